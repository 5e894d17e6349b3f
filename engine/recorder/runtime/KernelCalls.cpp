#include "engine/recorder/runtime/KernelCalls.h"

#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/recorder/LaunchCost.h"
#include "engine/recorder/runtime/Names.h"

#include <cstring>

namespace warpline::recorder {
namespace {

/// Programs are compiled for compute_80, whatever the device.
constexpr int compiledTarget = 80;
/// For a kernel of which ptxas said nothing.
constexpr int typicalRegisters = 32;

Dim3 dim3Of(layer::Sides sides)
{
    return {sides.x, static_cast<int>(sides.y), static_cast<int>(sides.z)};
}

bool fitsIn(layer::Sides sides, std::int64_t width, std::int64_t height, std::int64_t depth)
{
    return sides.x > 0 && sides.y > 0 && sides.z > 0 && sides.x <= width && sides.y <= height &&
           sides.z <= depth;
}

std::vector<std::byte> packArguments(const ptx::Entry& entry, void* const* arguments)
{
    std::vector<std::byte> packed;
    for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
        const auto [offset, bytes] = entry.parameters[i];
        require(arguments != nullptr && arguments[i] != nullptr);
        packed.resize(std::max<std::size_t>(packed.size(), offset + bytes));
        std::memcpy(packed.data() + offset, arguments[i], bytes);
    }
    return packed;
}

} // namespace

KernelCalls::Function& KernelCalls::functionOf(const void* pointer)
{
    const GpuOrdinal gpu = thisThread().gpu;
    if (const auto known = m_functions.find({pointer, gpu}); known != m_functions.end())
        return known->second;
    const RegisteredKernel* registered = m_modules.findKernel(pointer);
    require(registered != nullptr, Status::InvalidResourceHandle);
    const ptx::Module& module = m_modules.load(registered->module, gpu);
    const ptx::Entry* entry = module.findEntry(registered->mangledName);
    require(entry != nullptr, Status::InvalidResourceHandle);
    Kernel row = rowOf(*entry);
    const Bytes maxDynamicShared = std::max<Bytes>(m_devices.facts(gpu).sharedPerBlock - row.staticShared, 0);
    return m_functions[{pointer, gpu}] = {&module, entry, std::move(row), maxDynamicShared};
}

Kernel KernelCalls::rowOf(const ptx::Entry& entry)
{
    const std::string declaration = demangled(entry.name);
    Kernel row{.name = kernelNameOf(declaration),
               .key = entry.name,
               .parameters = {},
               .registers = typicalRegisters,
               .staticShared = entry.staticShared,
               .usesBarrier = entry.usesBarrier};
    // Overloads, and templates whose arguments are too long to show, are told apart by a number.
    const std::string shortName = row.name;
    for (int number = 2; m_names.try_emplace(row.name, entry.name).first->second != entry.name; ++number)
        row.name = fmt::format("{} ({})", shortName, number);

    const std::vector<CompiledKernel>& compiled = m_journal.setup.kernels;
    const auto found = std::ranges::find(compiled, shortened(declaration, 4 * kib), &CompiledKernel::name);
    if (found != compiled.end()) {
        row.registers = found->resources.registersPerThread;
        row.staticShared = found->resources.shared;
    }
    row.registers = std::min(row.registers, m_journal.setup.device.architecture().registersPerThread);
    return row;
}

BlockResources KernelCalls::resourcesOf(const Function& function, std::int64_t threads, Bytes dynamicShared)
{
    return {.threads = static_cast<int>(threads),
            .registersPerThread = function.row.registers,
            .shared = function.row.staticShared + dynamicShared,
            .barriers = function.row.usesBarrier ? 1 : 0};
}

layer::KernelFacts KernelCalls::facts(const void* function)
{
    const Function& kernel = functionOf(function);
    const Architecture& sm = m_journal.setup.device.architecture();
    int threads = kernel.entry->maxThreads > 0 ? kernel.entry->maxThreads : sm.threadsPerBlock();
    while (threads > warpSize && computeOccupancy(sm, resourcesOf(kernel, threads, 0)).blocksPerSm == 0)
        threads -= warpSize;
    return {.registers = kernel.row.registers,
            .maxThreads = threads,
            .staticShared = static_cast<std::size_t>(kernel.row.staticShared),
            .maxDynamicShared = static_cast<int>(kernel.maxDynamicShared),
            .ptxTarget = compiledTarget};
}

void KernelCalls::setMaxDynamicShared(const void* function, int bytes)
{
    Function& kernel = functionOf(function);
    require(bytes >= 0 &&
            kernel.row.staticShared + bytes <= m_journal.setup.device.architecture().sharedPerBlock);
    kernel.maxDynamicShared = bytes;
}

int KernelCalls::blocksPerSm(const void* function, int threads, std::size_t dynamicShared)
{
    const Function& kernel = functionOf(function);
    const Architecture& sm = m_journal.setup.device.architecture();
    require(threads > 0);
    if (threads > sm.threadsPerBlock() || dynamicShared > static_cast<std::size_t>(kernel.maxDynamicShared))
        return 0;
    return computeOccupancy(sm, resourcesOf(kernel, threads, static_cast<Bytes>(dynamicShared))).blocksPerSm;
}

void KernelCalls::requireLaunchable(const Function& function, const layer::LaunchRequest& request)
{
    constexpr int maxGridSide = 65'535;
    constexpr int maxBlockDepth = 64;
    const DeviceProfile& device = m_journal.setup.device;
    const int maxThreads = device.architecture().threadsPerBlock();
    require(fitsIn(request.grid, device.architecture().blocksPerGrid(), maxGridSide, maxGridSide) &&
                fitsIn(request.block, maxThreads, maxThreads, maxBlockDepth) &&
                dim3Of(request.block).count() <= maxThreads,
            request.badConfiguration);
    const auto threads = static_cast<int>(dim3Of(request.block).count());
    require(request.dynamicShared <= static_cast<std::size_t>(function.maxDynamicShared));
    require(function.entry->maxThreads == 0 || threads <= function.entry->maxThreads);
    const int resident = blocksPerSm(request.function, threads, request.dynamicShared);
    require(resident > 0, Status::LaunchOutOfResources);
    require(!request.isCooperative || dim3Of(request.grid).count() <= std::int64_t{resident} * device.sms,
            Status::CooperativeLaunchTooLarge);
}

const StreamWork& KernelCalls::launch(const layer::LaunchRequest& request)
{
    const Function& function = functionOf(request.function);
    requireLaunchable(function, request);
    const Prepared prepared{.function = &function,
                            .grid = dim3Of(request.grid),
                            .block = dim3Of(request.block),
                            .dynamicShared = static_cast<Bytes>(request.dynamicShared),
                            .parameters = packArguments(*function.entry, request.arguments),
                            .gpu = thisThread().gpu,
                            .site = static_cast<StatementId>(request.site)};
    return m_journal.prepare({.type = layer::NodeType::Kernel,
                              .run = [this, prepared](const StreamWork::Context&) { return run(prepared); },
                              .site = prepared.site,
                              .gpu = prepared.gpu});
}

std::optional<program::Action> KernelCalls::run(const Prepared& launch)
{
    // A GPU runs nothing more once a kernel has failed.
    if (m_devices.hasFault())
        return std::nullopt;
    const Function& function = *launch.function;
    ptx::LaunchResult result = execute(launch);
    m_devices.addOutput(result.output);
    if (result.fault)
        report(*result.fault, function.row.name);
    setRunning({});
    m_isSampled = m_isSampled || result.isSampled;
    if (result.hasPartialTouches) {
        m_journal.note(
            fmt::format("The accesses of {} are so scattered that only some of them are checked for races.",
                        function.row.name));
    }

    const BlockResources resources = resourcesOf(function, launch.block.count(), launch.dynamicShared);
    const LaunchCost cost = costOf(result, launch.grid.count(), resources, m_journal.setup.device);
    if (m_devices.isWanted())
        m_totals.add({function.row.name, function.entry->location, resources, cost.limit, m_launches},
                     result);
    ++m_launches;

    const auto [row, isNew] = m_rows.try_emplace({&function, cost.cost});
    if (isNew) {
        row->second = m_journal.program.kernels.add(function.row);
        m_journal.program.kernels[row->second].cost = cost.cost;
    }
    return program::Launch{.kernel = row->second,
                           .grid = launch.grid,
                           .block = launch.block,
                           .arguments = {},
                           .shared = launch.dynamicShared,
                           .touches = std::move(result.touches)};
}

ptx::LaunchResult KernelCalls::execute(const Prepared& launch)
{
    const Setup& setup = m_journal.setup;
    const auto start = std::chrono::steady_clock::now();
    ptx::Launch request{.module = launch.function->module,
                        .entry = launch.function->entry,
                        .grid = launch.grid,
                        .block = launch.block,
                        .dynamicShared = launch.dynamicShared,
                        .parameters = launch.parameters,
                        .regions = m_addresses.regionsFor(launch.gpu),
                        .sms = setup.device.sms,
                        .clockMhz = setup.device.clockMhz,
                        .heapBytes = m_devices.heapBytes()};
    if (setup.timeBudget > 0)
        request.sampleAfter = start + std::chrono::nanoseconds(setup.timeBudget) - m_timeSpent;
    request.progress = [this](double share) {
        const std::scoped_lock lock(m_runningLock);
        m_running.share = share;
    };

    ptx::LaunchResult result;
    setRunning({launch.function->row.name, launch.site});
    m_journal.withTablesUnlocked(
        [&] { m_journal.watch.withRegisteredOpen([&] { result = ptx::run(request); }); });
    m_timeSpent += std::chrono::steady_clock::now() - start;
    return result;
}

void KernelCalls::report(const ptx::Fault& fault, const std::string& kernel)
{
    using Kind = ptx::Fault::Kind;
    switch (fault.kind) {
    case Kind::Unsupported: refuseProgram(fault.message, fault.location);
    case Kind::Deadlock: throw ProgramStopped(Ending::Deadlock, fault.message, fault.location);
    case Kind::StackOverflow: throw ProgramStopped(Ending::Crashed, fault.message, fault.location);
    case Kind::Trap: m_devices.addFault(Status::LaunchFailure); break;
    case Kind::Misaligned: m_devices.addFault(Status::MisalignedAddress); break;
    case Kind::Assertion: m_devices.addFault(Status::Assert); break;
    }
    const std::string place = fault.location.line > 0 ? fmt::format(" at line {}", fault.location.line) : "";
    m_journal.note(fmt::format("The kernel {} failed{}, so later CUDA calls fail too, as on a GPU. {}",
                               kernel, place, fault.message));
}

KernelCalls::Running KernelCalls::running() const
{
    const std::scoped_lock lock(m_runningLock);
    return m_running;
}

void KernelCalls::setRunning(Running running)
{
    const std::scoped_lock lock(m_runningLock);
    m_running = std::move(running);
}

} // namespace warpline::recorder
