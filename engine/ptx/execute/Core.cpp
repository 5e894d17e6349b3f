#include "engine/ptx/execute/Core.h"

#include "engine/ptx/execute/BlockRunner.h"
#include "engine/ptx/execute/WarpRunner.h"

#include <thread>

namespace warpline::ptx {
namespace {

using std::chrono::steady_clock;

/// A launch that ends sooner is not worth waking another core for.
constexpr std::chrono::microseconds soloTime{150};
constexpr std::chrono::microseconds batchTime{500};
constexpr std::chrono::microseconds napTime{20};
constexpr std::int64_t maxBatchBlocks = 1024;
/// All blocks must have stood still for this long before that counts as a deadlock.
constexpr Nanoseconds deadlockTime = 2 * second;
constexpr int roundsBetweenChecks = 256;

void countRepeats(Core& core)
{
    for (SiteState& site : core.sites)
        site.repeats.moveInto(*site.counts);
}

/// Runs one block at a time. Only when the blocks of all cores wait for memory to change does it start more,
/// as many as a GPU would hold at once.
class BlockScheduler {
public:
    explicit BlockScheduler(Core& core) : m_core(core), m_running(*core.running) { ++m_running.cores; }
    BlockScheduler(const BlockScheduler&) = delete;
    BlockScheduler& operator=(const BlockScheduler&) = delete;
    ~BlockScheduler()
    {
        setStalled(false);
        --m_running.cores;
    }

    void run()
    {
        while (!m_blocks.empty() || startNextBlock()) {
            const std::int64_t changes = m_core.changes;
            m_core.suspectsWait = false;
            const bool hasFinishedOne = runRound();
            const bool hasChanged = hasFinishedOne || m_core.changes != changes;
            setStalled(!hasFinishedOne && (!hasChanged || m_core.suspectsWait));
            if (m_isStalled)
                waitForOthers();
        }
    }

private:
    bool startNextBlock()
    {
        if (m_batch.begin == m_batch.end)
            takeBatch();
        if (m_batch.begin == m_batch.end)
            return false;
        if (m_batch.isSample && !m_core.tallyBeforeSample) {
            countRepeats(m_core);
            m_core.tallyBeforeSample = m_core.tally;
            m_core.tally.reset(*m_core.kernel);
        }
        if (!m_blocks.empty())
            ++m_running.extraBlocks;
        m_blocks.push_back(startBlock(m_core, m_batch.begin++));
        return true;
    }

    void takeBatch()
    {
        const SteadyTime now = steady_clock::now();
        m_core.checkIn(now);
        if (now - m_batchStart < batchTime)
            m_batchBlocks = std::min(2 * m_batchBlocks, maxBatchBlocks);
        else
            m_batchBlocks = std::max<std::int64_t>(m_batchBlocks / 2, 1);
        m_batchStart = now;
        m_batch = m_running.dispatcher.take(m_batchBlocks, !m_blocks.empty(), now);
    }

    /// Returns whether a block finished.
    bool runRound()
    {
        bool hasFinishedOne = false;
        for (auto block = m_blocks.begin(); block != m_blocks.end();) {
            if (!runBlock(m_core, **block)) {
                ++block;
                continue;
            }
            m_core.spareBlocks.push_back(std::move(*block));
            block = m_blocks.erase(block);
            if (!m_blocks.empty())
                --m_running.extraBlocks;
            hasFinishedOne = true;
        }
        return hasFinishedOne;
    }

    void setStalled(bool isStalled)
    {
        if (isStalled != m_isStalled)
            m_running.stalledCores += isStalled ? 1 : -1;
        m_isStalled = isStalled;
    }

    int maxResidentBlocks() const
    {
        constexpr int maxWarpsOfSm = 64;
        constexpr int maxBlocksOfSm = 32;
        const auto warps = static_cast<int>(m_running.threadRegisters.size());
        return m_running.launch.sms * std::min(maxWarpsOfSm / warps, maxBlocksOfSm);
    }

    /// Doubles its blocks, so that a barrier across the grid is met in few rounds. Returns whether it started
    /// any.
    bool startMoreBlocks()
    {
        const std::size_t before = m_blocks.size();
        while (m_blocks.size() < 2 * before &&
               m_running.cores + m_running.extraBlocks < maxResidentBlocks()) {
            if (!startNextBlock())
                break;
        }
        return m_blocks.size() > before;
    }

    void waitForOthers()
    {
        const bool areAllStalled = m_running.stalledCores == m_running.cores;
        if (areAllStalled && startMoreBlocks())
            return;
        // Each round counts as the kernel's work, so a core that waits for a busy one takes few.
        if (!areAllStalled && !m_core.suspectsWait)
            std::this_thread::sleep_for(napTime);
        else if (!m_core.suspectsWait)
            std::this_thread::yield();
        if (++m_stalledRounds % roundsBetweenChecks == 0)
            checkForDeadlock(areAllStalled);
    }

    /// A loop that will end by itself changes a register, at least.
    void checkForDeadlock(bool areAllStalled)
    {
        const SteadyTime now = steady_clock::now();
        m_core.checkIn(now);
        std::size_t state = m_core.changes;
        for (const std::unique_ptr<Block>& block : m_blocks)
            state = state * 31 + fingerprintOf(*block);
        const Nanoseconds time = std::chrono::nanoseconds(now - m_running.start).count();
        if (std::exchange(m_lastState, state) != state || !areAllStalled)
            m_running.lastSignOfLife = time;
        else if (time - m_running.lastSignOfLife > deadlockTime)
            stopAtEndlessWait(m_core, *m_blocks.front());
    }

    Core& m_core;
    RunningLaunch& m_running;
    std::vector<std::unique_ptr<Block>> m_blocks;
    Dispatcher::Batch m_batch;
    std::int64_t m_batchBlocks = 1;
    SteadyTime m_batchStart;
    bool m_isStalled = false;
    std::int64_t m_stalledRounds = 0;
    std::size_t m_lastState = 0;
};

void prepareCore(Core& core, RunningLaunch& running)
{
    const Kernel& kernel = running.kernel;
    core.running = &running;
    core.kernel = &kernel;
    core.shapes.resize(std::max(core.shapes.size(), kernel.sites.size()));
    core.sites.assign(kernel.sites.size(), {});
    core.touchMaps.clear();
    core.tally.reset(kernel);
    core.tallyBeforeSample.reset();
    core.evidence = {};
    // The last launch may have stopped in the middle of this warp.
    if (core.newWarp && core.newWarp->live != 0)
        core.newWarp.reset();
    core.scratch.growTo(kernel.scratchBytes);
    core.staging.growTo(maxOperands * bytesOf(Storage::Wide));
    core.setBank(Bank::Scratch, core.scratch);
    core.setBank(Bank::Launch, running.uniforms);
    // No Step has a result in this bank.
    core.setBank(Bank::Constant, const_cast<RegisterFile&>(kernel.constants));
    for (int index = 0; index < std::ssize(kernel.sites); ++index) {
        const Site& site = kernel.sites[index];
        SiteState& state = core.sites[index];
        state.shape = &core.shapes[site.shapeSite];
        state.counts = &core.tally.sites[index];
        state.ownsShape = site.shapeSite == index;
        state.accessWords = wordAccessOf(site, state.ownsShape);
        state.offset = site.offset + (site.base ? core.valueOf(*site.base, 0) : 0);
    }
}

void runUntilStopped(Core& core)
{
    BlockScheduler scheduler(core);
    try {
        scheduler.run();
    } catch (const LaunchStopped& stopped) {
        core.running->isStopped = true;
        core.evidence.fault = stopped.fault;
        if (stopped.fault)
            core.evidence.faultBlock = core.block->index;
    }
    countRepeats(core);
    for (SiteState& site : core.sites)
        site.markTouches();
}

} // namespace

Dim3 Core::threadOf(int lane) const
{
    const Dim3& sides = running->launch.block;
    const int index = warp->index * warpLanes + lane;
    const auto row = static_cast<int>(index / sides.x);
    return {index % sides.x, row % sides.y, row / sides.y};
}

std::string Core::describeThread(int lane) const
{
    const Dim3 thread = threadOf(lane);
    const Dim3& position = block->position;
    return fmt::format("thread ({}, {}, {}) of block ({}, {}, {})", thread.x, thread.y, thread.z, position.x,
                       position.y, position.z);
}

void Core::checkIn(SteadyTime now)
{
    if (running->isStopped.load(std::memory_order_relaxed))
        throw LaunchStopped();
    running->dispatcher.reportProgress(now);
    if (callsHelpers && now - running->start > soloTime) {
        callsHelpers = false;
        if (running->dispatcher.hasBlocksLeft())
            running->callHelpers();
    }
}

void stopLaunch(Fault::Kind kind, std::string message, SourceLocation location)
{
    LaunchStopped stopped;
    stopped.fault = Fault{kind, std::move(message), location};
    throw LaunchStopped(std::move(stopped));
}

void runBlocks(Core& core, RunningLaunch& running) noexcept
{
    core.failure = nullptr;
    try {
        prepareCore(core, running);
        runUntilStopped(core);
    } catch (...) {
        running.isStopped = true;
        core.failure = std::current_exception();
    }
}

} // namespace warpline::ptx
