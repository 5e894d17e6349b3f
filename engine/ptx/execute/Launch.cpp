#include "engine/ptx/Code.h"
#include "engine/ptx/execute/Core.h"
#include "engine/ptx/execute/HelperThreads.h"

#include <algorithm>
#include <cfenv>
#include <cstring>

namespace warpline::ptx {
namespace {

constexpr std::int64_t maxBlockThreads = 1024;
/// No GPU has as much. The caller holds a launch to the device's own limit.
constexpr Bytes maxSharedBytes = mib;

/// The person's program may have changed the rounding mode, or turned subnormal numbers off.
class DefaultFloatMode {
public:
    DefaultFloatMode()
    {
        std::fegetenv(&m_before);
        std::fesetenv(FE_DFL_ENV);
    }
    DefaultFloatMode(const DefaultFloatMode&) = delete;
    DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
    ~DefaultFloatMode() { std::fesetenv(&m_before); }

private:
    std::fenv_t m_before{};
};

std::int64_t sideOf(const Dim3& sides, Bytes axis)
{
    return std::array<std::int64_t, 3>{sides.x, sides.y, sides.z}[axis];
}

Bytes sharedBytesOf(const Launch& launch, const Kernel& kernel)
{
    return launch.dynamicShared > 0 ? kernel.dynamicSharedOffset + launch.dynamicShared : kernel.staticShared;
}

std::uint64_t parameterValue(const Launch& launch, const Uniform& uniform)
{
    std::uint64_t value = 0;
    const Bytes present = std::min(uniform.bytes, std::ssize(launch.parameters) - uniform.index);
    if (present > 0)
        std::memcpy(&value, &launch.parameters[uniform.index], present);
    const Bytes spareBits = 64 - 8 * uniform.bytes;
    if (uniform.isSigned)
        return static_cast<std::int64_t>(value << spareBits) >> spareBits;
    return value;
}

/// Where it is 0, grid.sync runs a trap instruction.
std::uint64_t workspaceOf(const Launch& launch)
{
    if (!launch.isCooperative)
        return 0;
    const std::span<std::byte> workspace = launch.module->code().gridWorkspace;
    std::ranges::fill(workspace, std::byte{});
    return reinterpret_cast<std::uintptr_t>(workspace.data());
}

std::uint64_t uniformValue(const Launch& launch, const Kernel& kernel, const Uniform& uniform)
{
    switch (uniform.kind) {
    case Uniform::Kind::Parameter: return parameterValue(launch, uniform);
    case Uniform::Kind::BlockSide: return sideOf(launch.block, uniform.index);
    case Uniform::Kind::GridSide: return sideOf(launch.grid, uniform.index);
    case Uniform::Kind::Workspace: return workspaceOf(launch) >> uniform.index;
    case Uniform::Kind::Sms: return launch.sms;
    case Uniform::Kind::DynamicShared: return launch.dynamicShared;
    case Uniform::Kind::TotalShared: return sharedBytesOf(launch, kernel);
    }
    return 0;
}

void fillLaunchBank(RegisterFile& bank, const Launch& launch, const Kernel& kernel)
{
    bank.growTo(kernel.uniformBytes);
    for (const auto& [uniform, offset] : kernel.uniforms)
        bank.fill(offset, uniform.storage, uniformValue(launch, kernel, uniform));
    std::array<void*, bankKinds> banks{};
    banks[static_cast<std::size_t>(Bank::Launch)] = bank.data();
    banks[static_cast<std::size_t>(Bank::Constant)] = const_cast<std::byte*>(kernel.constants.data());
    for (const Step& step : kernel.launchSteps)
        step.function({banks.data(), step.operands.data()}, allLanes, step.definition);
}

RegisterFile threadRegistersOf(const Dim3& block, std::uint32_t warp)
{
    constexpr auto count = static_cast<std::size_t>(ThreadRegister::Count);
    RegisterFile registers;
    registers.growTo(count * bytesOf(Storage::Word));
    const auto width = static_cast<std::uint32_t>(block.x);
    const auto height = static_cast<std::uint32_t>(block.y);
    for (std::uint32_t lane = 0; lane < warpLanes; ++lane) {
        const std::uint32_t index = warp * warpLanes + lane;
        const LaneMask own = maskOf(static_cast<int>(lane));
        const LaneMask lower = own - 1;
        // They are in the order of ThreadRegister.
        const std::array<std::uint32_t, count> values{index % width,
                                                      index / width % height,
                                                      index / width / height,
                                                      warp,
                                                      lane,
                                                      own,
                                                      lower,
                                                      lower | own,
                                                      ~(lower | own),
                                                      ~lower};
        for (std::size_t i = 0; i < count; ++i)
            reinterpret_cast<std::uint32_t*>(registers.data())[i * warpLanes + lane] = values[i];
    }
    return registers;
}

void requireRunnable(const Launch& launch, const Kernel& kernel)
{
    const auto isPositive = [](const Dim3& sides) { return sides.x > 0 && sides.y > 0 && sides.z > 0; };
    if (!isPositive(launch.grid) || !isPositive(launch.block) || launch.block.count() > maxBlockThreads)
        fail(ErrorKind::Limit, "A launch needs at least one block, of 1 to {} threads.",
             withCommas(maxBlockThreads));
    if (launch.dynamicShared > maxSharedBytes || sharedBytesOf(launch, kernel) > maxSharedBytes)
        fail(ErrorKind::Limit, "A block cannot have more than {} of shared memory.",
             formatBytes(maxSharedBytes));
}

/// Holds all that is kept between launches, so that a small launch costs little.
class Executor {
public:
    LaunchResult run(const Launch& launch)
    {
        const Kernel& kernel = launch.module->code().kernelOf(*launch.entry);
        requireRunnable(launch, kernel);
        const std::scoped_lock lock(m_mutex);
        const DefaultFloatMode floatMode;
        const int cores = launch.cores > 0 ? launch.cores : m_hostCores;
        while (std::ssize(m_cores) < cores)
            m_cores.push_back(std::make_unique<Core>());

        fillLaunchBank(m_uniforms, launch, kernel);

        const SteadyTime start = std::chrono::steady_clock::now();
        RunningLaunch running{launch,
                              kernel,
                              m_uniforms,
                              threadRegisters(launch.block),
                              sharedBytesOf(launch, kernel),
                              start,
                              GlobalMemory(launch, kernel),
                              Dispatcher(launch, cores, kernel.mayWaitForBlocks, start)};
        running.callHelpers = [&] {
            m_helpers.offer(cores - 1, [&](int number) {
                const DefaultFloatMode helpersMode;
                runBlocks(*m_cores[number], running);
            });
        };
        m_cores[0]->callsHelpers = cores > 1;
        runBlocks(*m_cores[0], running);
        return collect(running, std::span(m_cores).first(1 + m_helpers.finish()));
    }

private:
    std::span<RegisterFile> threadRegisters(const Dim3& block)
    {
        constexpr std::size_t maxKeptShapes = 64;
        if (m_threadRegisters.size() > maxKeptShapes)
            m_threadRegisters.clear();
        std::vector<RegisterFile>& warps = m_threadRegisters[{block.x, block.y, block.z}];
        while (std::ssize(warps) < divideRoundingUp(block.count(), warpLanes))
            warps.push_back(threadRegistersOf(block, static_cast<std::uint32_t>(warps.size())));
        return warps;
    }

    LaunchResult collect(const RunningLaunch& running, std::span<const std::unique_ptr<Core>> cores)
    {
        const double factor = running.dispatcher.sampleFactor();
        m_tally.reset(running.kernel);
        Evidence evidence;
        for (const std::unique_ptr<Core>& core : cores) {
            if (core->failure)
                std::rethrow_exception(core->failure);
            m_tally.add(core->tally, core->tallyBeforeSample ? factor : 1);
            if (core->tallyBeforeSample)
                m_tally.add(*core->tallyBeforeSample, 1);
            evidence.merge(std::move(core->evidence));
        }
        LaunchResult result{.isSampled = factor > 1};
        running.memory.collectTouches(result);
        summarize(running.kernel, m_tally, std::move(evidence), result);
        result.work.footprint =
            running.memory.footprint(result.isSampled ? 1 / running.dispatcher.shareThatRan() : 1);
        return result;
    }

    std::mutex m_mutex;
    int m_hostCores = static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
    std::vector<std::unique_ptr<Core>> m_cores;
    RegisterFile m_uniforms;
    std::map<std::array<std::int64_t, 3>, std::vector<RegisterFile>> m_threadRegisters;
    Tally m_tally;
    HelperThreads m_helpers;
};

} // namespace

LaunchResult run(const Launch& launch)
{
    // It is never destroyed, because a program's own destructors may still launch kernels.
    static auto* const executor = new Executor;
    return executor->run(launch);
}

} // namespace warpline::ptx
