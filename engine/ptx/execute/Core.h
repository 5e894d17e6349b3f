#pragma once

#include "engine/ptx/execute/Dispatcher.h"
#include "engine/ptx/execute/GlobalMemory.h"
#include "engine/ptx/execute/Repeats.h"
#include "engine/ptx/execute/ReuseFilter.h"
#include "engine/ptx/execute/Warp.h"

namespace warpline::ptx {

/// What the cores that run one launch have in common.
struct RunningLaunch {
    const Launch& launch;
    const Kernel& kernel;
    /// The Launch bank, and the Thread bank of each warp of a block.
    RegisterFile& uniforms;
    std::span<RegisterFile> threadRegisters;
    Bytes sharedBytes = 0;
    SteadyTime start;
    GlobalMemory memory;
    Dispatcher dispatcher;
    /// The first core calls it once the launch has proved long enough to share.
    std::function<void()> callHelpers = {};

    std::atomic<bool> isStopped = false;
    std::atomic<Bytes> outputBytes = 0;
    /// The cores that are at work, and those among them whose blocks all wait for memory to change.
    std::atomic<int> cores = 0;
    std::atomic<int> stalledCores = 0;
    /// The blocks that were started while their core still had another.
    std::atomic<int> extraBlocks = 0;
    /// When a stalled core last saw anything change, in nanoseconds from `start`.
    std::atomic<Nanoseconds> lastSignOfLife = 0;
};

struct Core;
struct SiteState;
using WordAccess = void (*)(Core& core, const Step& step, LaneMask lanes, SiteState& state);

/// What one core remembers of a Site during a launch.
struct SiteState {
    WordAccess accessWords = nullptr;
    /// Unless it owns this, an earlier Site has just brought it up to date.
    Shape* shape = nullptr;
    bool ownsShape = true;
    SiteCounts* counts = nullptr;
    /// The Site's offset and base together.
    std::uint64_t offset = 0;
    /// The region of its last request to global memory.
    Region region;
    std::uint64_t lastOffset = 0;
    TouchMap* touches = nullptr;
    /// Bytes that it has touched and that are not yet marked. They grow while requests follow on one another.
    TouchMap::Extent unmarked;
    /// Bytes that are known to be marked.
    TouchMap::Extent marked;
    unsigned notedRepeats = 0;
    /// The cost of its samples.
    std::int64_t mostSectors = 0;
    std::int64_t mostPasses = 0;
    Repeats repeats;

    void markTouches()
    {
        if (touches != nullptr && unmarked.end > unmarked.begin)
            touches->mark(unmarked);
        unmarked = {};
    }

    /// Returns false where the request at `start` in the region must go to noteTouches().
    bool coverTouches(const Shape& request, std::uint64_t start)
    {
        const std::uint64_t end = start + request.span();
        if (start >= marked.begin && end <= marked.end)
            return true;
        if (!request.isOneRun() || start < unmarked.begin || start > unmarked.end)
            return false;
        unmarked.end = std::max(unmarked.end, end);
        return true;
    }

    /// The runs begin at `start` in the region.
    void noteTouches(std::span<const Shape::Run> runs, std::uint64_t start)
    {
        if (touches == nullptr)
            return;
        if (runs.size() > 1) {
            for (const Shape::Run& run : runs)
                touches->mark({start + run.begin, start + run.end});
            return;
        }
        if (start < unmarked.begin || start > unmarked.end) {
            markTouches();
            unmarked.begin = start;
        }
        unmarked.end = std::max(unmarked.end, start + runs[0].end);
    }
};

/// Thrown to leave a launch. It has no fault where another core has stopped the launch.
struct LaunchStopped : std::exception {
    std::optional<Fault> fault;
};

/// One of the host's cores as it runs blocks. It keeps its memory from one launch to the next.
struct Core {
    RunningLaunch* running = nullptr;
    const Kernel* kernel = nullptr;
    /// These say what is running.
    Block* block = nullptr;
    Warp* warp = nullptr;
    Activation* activation = nullptr;
    std::array<void*, bankKinds> banks{};
    std::span<std::byte> shared;

    /// Both are by Site.
    std::vector<Shape> shapes;
    std::vector<SiteState> sites;
    std::map<std::pair<const Region*, Action>, TouchMap*> touchMaps;
    ReuseFilter reuse;
    Tally tally;
    /// Once it runs a sample, `tally` is of the sample and this is of the blocks before.
    std::optional<Tally> tallyBeforeSample;
    Evidence evidence;
    std::exception_ptr failure;

    /// Counts its writes to global and shared memory, and whatever else shows that a warp is not stuck.
    std::int64_t changes = 0;
    /// A warp has polled memory for so long that it may be waiting, although it changes something.
    bool suspectsWait = false;
    /// Counts turns of loops, and calls.
    std::uint32_t turns = 0;
    bool callsHelpers = false;

    RegisterFile scratch;
    /// Room for the operands of one Step, where they cannot be written in place.
    RegisterFile staging;
    /// A warp is here during its first run.
    std::unique_ptr<Warp> newWarp;
    std::vector<std::unique_ptr<Warp>> spareWarps;
    std::vector<std::unique_ptr<Block>> spareBlocks;
    std::vector<std::unique_ptr<Activation>> spareActivations;

    Operands operandsOf(const Step& step) const { return {banks.data(), step.operands.data()}; }
    void* at(const Operand& operand) const { return Operands(banks.data(), &operand)[0]; }
    std::uint64_t valueOf(const Operand& operand, int lane) const
    {
        return valueIn(at(operand), operand.storage, lane);
    }
    void* staged(int operand) { return staging.data() + operand * bytesOf(Storage::Wide); }
    void setBank(Bank bank, RegisterFile& registers)
    {
        banks[static_cast<std::size_t>(bank)] = registers.data();
    }
    void enter(Activation& call)
    {
        activation = &call;
        setBank(Bank::Frame, call.registers);
    }
    void enter(Warp& next)
    {
        warp = &next;
        setBank(Bank::Thread, running->threadRegisters[next.index]);
    }

    /// The threadIdx of a lane of the running warp.
    Dim3 threadOf(int lane) const;
    /// "thread (3, 0, 0) of block (1, 0, 0)"
    std::string describeThread(int lane) const;
    /// Reports progress, calls the other cores, and throws LaunchStopped if one of them has stopped.
    void checkIn(SteadyTime now);
};

[[noreturn]] void stopLaunch(Fault::Kind kind, std::string message, SourceLocation location);

/// Takes an object that an earlier warp or block has left, or else makes one.
template <class Object>
std::unique_ptr<Object> takeSpare(std::vector<std::unique_ptr<Object>>& spares)
{
    if (spares.empty())
        return std::make_unique<Object>();
    std::unique_ptr<Object> object = std::move(spares.back());
    spares.pop_back();
    return object;
}

/// Runs blocks of the launch until none is left. What goes wrong is left in the core.
void runBlocks(Core& core, RunningLaunch& running) noexcept;

} // namespace warpline::ptx
