#include "engine/recorder/runtime/KernelRunner.h"

#include "engine/simulator/Simulator.h"

namespace warpline::recorder {
namespace {

constexpr std::size_t maxFamilySize = 100'000;
constexpr int maxFamilyDepth = 1000;

/// Estimates the time from a parent's start to the end of its last descendant. They follow it, at the pace of
/// the device's own launches, and may overlap one another.
Nanoseconds timeOfFamily(const std::vector<program::Launch>& family, const Program& recorded,
                         DeviceProfile device)
{
    constexpr std::size_t childStreams = 32;
    device.launchCall = device.childLaunch;
    Program program{.options = {.connections = childStreams, .isRecorded = true}};
    program.streams.add({.kind = StreamKind::LegacyDefault});
    for (std::size_t i = 0; i < childStreams; ++i)
        program.streams.add({});
    program.labels.add({});
    program.locations.add({});
    for (std::size_t i = 0; i < family.size(); ++i) {
        program::Launch launch = family[i];
        launch.kernel = program.kernels.add(recorded.kernels[launch.kernel]);
        launch.touches.clear();
        program.calls.add({std::move(launch), idAt<StreamId>(i == 0 ? 0 : 1 + i % childStreams)});
    }
    const Trace trace = simulate(program, device).trace;
    Interval time{trace.end(), 0};
    for (const Operation& operation : trace.operations)
        time = {std::min(time.start, operation.start), std::max(time.end, operation.end)};
    return time.length() + fromMicroseconds(device.childLatency);
}

} // namespace

std::optional<program::Action> KernelRunner::run(const PreparedLaunch& launch, StreamId stream)
{
    // A GPU runs nothing more once a kernel has failed.
    if (m_devices.hasFault())
        return std::nullopt;
    // Asking the simulator takes time, which only code that reads the GPU's clock is worth.
    if (launch.kernel->mayReadClock)
        m_startTime =
            std::max({m_startTime + microsecond, m_journal.now(), m_journal.clock.streamEnd(stream)});
    std::vector<program::Launch> family;
    runFamily(launch, 0, family);
    ++m_launches;
    program::Launch& parent = family.front();
    if (family.size() > 1) {
        parent.statedTime = timeOfFamily(family, m_journal.program, m_journal.setup.device);
        for (const program::Launch& child : std::span(family).subspan(1))
            parent.touches.insert(parent.touches.end(), child.touches.begin(), child.touches.end());
        m_journal.note(fmt::format(
            "The bar of {} includes the kernels that it launches, and its length is a rough estimate.",
            launch.kernel->row.name));
    }
    limitTouches(parent.touches);
    return std::move(parent);
}

/// Once the Program holds many ranges, a launch keeps an evenly spread few of its own.
void KernelRunner::limitTouches(std::vector<program::Touch>& touches)
{
    constexpr std::size_t manyTouches = 1'000'000;
    constexpr std::size_t fewTouches = 16;
    if (m_keptTouches > manyTouches && touches.size() > fewTouches) {
        std::vector<program::Touch> kept;
        for (std::size_t i = 0; i < fewTouches; ++i)
            kept.push_back(touches[i * (touches.size() - 1) / (fewTouches - 1)]);
        touches = std::move(kept);
        m_journal.note(
            "The launches touch so many ranges that only some of the later ones' are checked for races.");
    }
    m_keptTouches += touches.size();
}

void KernelRunner::runFamily(const PreparedLaunch& launch, int depth, std::vector<program::Launch>& family)
{
    if (family.size() == maxFamilySize || depth == maxFamilyDepth) {
        refuseProgram(fmt::format("Warpline follows at most {} launches from one kernel, {} deep.",
                                  withCommas(maxFamilySize), withCommas(maxFamilyDepth)));
    }
    const LoadedKernel& kernel = *launch.kernel;
    setRunning({kernel.row.name, launch.site});
    auto [parameters, result, cost] = executeOrRepeat(launch);
    report(result, kernel.row.name);
    setRunning({});
    if (m_devices.isWanted()) {
        const BlockResources resources = kernel.resources(launch.block.count(), launch.dynamicShared);
        m_totals.add({kernel.row.name, kernel.entry->location, resources, cost.limit, m_launches}, result);
    }
    family.push_back({.kernel = m_kernels.rowFor(kernel, cost.cost),
                      .grid = launch.grid,
                      .block = launch.block,
                      .arguments = {},
                      .shared = launch.dynamicShared,
                      .touches = std::move(result.touches)});
    for (ptx::ChildLaunch& child : result.children) {
        if (!m_devices.hasFault())
            runFamily(prepareChild(launch, std::move(child)), depth + 1, family);
    }
}

PreparedLaunch KernelRunner::prepareChild(const PreparedLaunch& parent, ptx::ChildLaunch child)
{
    const LoadedKernel& kernel = m_kernels.find(*parent.kernel->module, *child.entry);
    const BlockResources resources = kernel.resources(child.block.count(), child.dynamicShared);
    if (const Occupancy occupancy = computeOccupancy(m_journal.setup.device.architecture(), resources);
        occupancy.blocksPerSm == 0)
        refuseProgram(
            fmt::format("A kernel launches {}, whose blocks do not fit on this GPU.", kernel.row.name));
    return {&kernel,    child.grid, child.block, child.dynamicShared, std::move(child.parameters),
            parent.gpu, parent.site};
}

/// Even a sample of each launch can take too long. A late launch may therefore be taken to do what the last
/// one of its shape did: at once if it has the same arguments and the results are wrong already, and
/// otherwise when half as much again as the budget is spent.
KernelRunner::Outcome KernelRunner::executeOrRepeat(const PreparedLaunch& launch)
{
    const Nanoseconds budget = m_journal.setup.timeBudget;
    const auto& [kernel, grid, block, shared, parameters, gpu, site, isCooperative] = launch;
    const Shape shape{kernel, {grid.x, grid.y, grid.z, block.x, block.y, block.z, shared}};
    if (const auto known = m_lateOutcomes.find(shape); known != m_lateOutcomes.end()) {
        const bool isSame = known->second.parameters == parameters;
        if ((isSame && m_isSampled) || m_timeSpent - budget > budget / 2) {
            Outcome repeated = known->second;
            repeated.result.isSampled = true;
            repeated.result.output.clear();
            repeated.result.outOfBounds.clear();
            if (!isSame)
                repeated.result.touches.clear();
            return repeated;
        }
    }

    Outcome outcome{parameters, execute(launch), {}};
    outcome.cost = costOf(outcome.result, grid.count(), kernel->resources(block.count(), shared),
                          m_journal.program.buffers, m_journal.setup.device);
    if (budget > 0 && m_timeSpent > budget && outcome.result.children.empty())
        m_lateOutcomes[shape] = outcome;
    return outcome;
}

ptx::LaunchResult KernelRunner::execute(const PreparedLaunch& launch)
{
    const Setup& setup = m_journal.setup;
    const auto start = std::chrono::steady_clock::now();
    ptx::Launch request{.module = launch.kernel->module,
                        .entry = launch.kernel->entry,
                        .grid = launch.grid,
                        .block = launch.block,
                        .dynamicShared = launch.dynamicShared,
                        .isCooperative = launch.isCooperative,
                        .parameters = launch.parameters,
                        .regions = m_addresses.regionsFor(launch.gpu),
                        .sms = setup.device.sms,
                        .clockMhz = setup.device.clockMhz,
                        .startTime = m_startTime,
                        .heapBytes = m_devices.heapBytes()};
    if (setup.timeBudget > 0)
        request.sampleAfter = start + std::chrono::nanoseconds(setup.timeBudget - m_timeSpent);
    request.progress = [this](double share) {
        const std::scoped_lock lock(m_runningLock);
        m_running.share = share;
    };

    ptx::LaunchResult result;
    if (setup.recordsTraffic)
        m_journal.watch.withRegisteredOpen([&] { m_journal.traffic.beginLaunch(request); });
    m_journal.withTablesUnlocked(
        [&] { m_journal.watch.withRegisteredOpen([&] { result = ptx::run(request); }); });
    if (setup.recordsTraffic)
        m_journal.watch.withRegisteredOpen([&] { m_journal.traffic.endLaunch(request, result.touches); });
    m_timeSpent += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    return result;
}

void KernelRunner::report(const ptx::LaunchResult& result, const std::string& kernel)
{
    using Kind = ptx::Fault::Kind;
    m_devices.addOutput(result.output);
    m_isSampled = m_isSampled || result.isSampled;
    if (result.hasPartialTouches)
        m_journal.note(fmt::format(
            "The accesses of {} are so scattered that only some of them are checked for races.", kernel));
    if (!result.fault)
        return;

    const ptx::Fault& fault = *result.fault;
    switch (fault.kind) {
    case Kind::Unsupported: refuseProgram(fault.message, fault.location);
    case Kind::Deadlock: throw ProgramStopped(Ending::Deadlock, fault.message, fault.location);
    case Kind::StackOverflow: throw ProgramStopped(Ending::Crashed, fault.message, fault.location);
    case Kind::Trap: m_devices.addFault(Status::LaunchFailure); break;
    case Kind::Misaligned: m_devices.addFault(Status::MisalignedAddress); break;
    case Kind::Assertion: m_devices.addFault(Status::Assert); break;
    }
    m_failure = KernelFailure{kernel, fault.location, fault.message};
}

KernelRunner::Running KernelRunner::running() const
{
    const std::scoped_lock lock(m_runningLock);
    return m_running;
}

void KernelRunner::setRunning(Running running)
{
    const std::scoped_lock lock(m_runningLock);
    m_running = std::move(running);
}

} // namespace warpline::recorder
