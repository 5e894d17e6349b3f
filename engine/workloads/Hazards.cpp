#include "engine/workloads/Workload.h"
#include "engine/workloads/spin/SpinKernel.h"

namespace warpline {
namespace {

using namespace schedule;

// It is small, so that any loss of overlap comes from the call's ordering and not from its work.
constexpr Bytes scratchBytes = 4 * kib;
constexpr std::int64_t maxAllocations = 32'768;

/// Where the call is issued.
struct Site {
    Schedule& schedule;
    Expr occurrence;
    Expr count;

    Range scratch(const std::string& name = "scratch", MemoryKind memory = MemoryKind::Device) const
    {
        return {schedule.declare(DeclaredBuffer{name, memory, scratchBytes}), 0, scratchBytes};
    }

    Label label(const std::string& letter) const { return {{letter}, occurrence}; }

    /// Declares one buffer for each occurrence, and returns the current one.
    BufferRef spareBuffer(MemoryKind memory) const
    {
        if (const std::int64_t allocations = count.evaluate(schedule.constants);
            allocations > maxAllocations) {
            fail(ErrorKind::Usage, "This --hazard would make {} allocations, and the limit is {}.",
                 withCommas(allocations), withCommas(maxAllocations));
        }
        const DeclaredBuffer spare{"spare", memory, scratchBytes};
        if (memory == MemoryKind::Device)
            return schedule.declare(spare, count)[occurrence];
        // Host buffers are not repeated for each GPU, so each GPU takes its own part of one array.
        const BufferRef all = schedule.declare(spare, count * Expr::named("gpus"));
        return all[Expr::named("gpu") * count + occurrence];
    }
};

Block blockOf(Action action, Label label = {})
{
    return {{Issue{std::move(action), {}, std::move(label)}}};
}

struct Hazard {
    Choice choice;
    Block (*calls)(const Site& site);
};

constexpr std::array hazards{
    Hazard{{"none", "None", "No extra call"}, [](const Site&) { return Block{}; }},
    Hazard{
        {"default-stream", "Default-stream kernel", "An empty kernel in the default stream"},
        [](const Site& site) {
            return blockOf(Launch{&spinKernel(), 1, 1, {site.scratch(), Expr(0), Expr(0)}}, site.label("X"));
        }},
    Hazard{{"sync-copy", "cudaMemcpy to the GPU", "A small blocking upload"},
           [](const Site& site) {
               return blockOf(Copy{site.scratch(), site.scratch("host scratch", MemoryKind::Pinned), false},
                              site.label("X"));
           }},
    Hazard{{"sync-memset", "cudaMemset", "A small memset in the default stream"},
           [](const Site& site) {
               return blockOf(Memset{site.scratch(), false}, site.label("M"));
           }},
    Hazard{{"device-copy", "cudaMemcpy on the GPU", "A small device-to-device copy in the default stream"},
           [](const Site& site) {
               return blockOf(Copy{site.scratch(), site.scratch("second scratch"), false}, site.label("D"));
           }},
    Hazard{{"device-sync", "cudaDeviceSynchronize", "The host waits for the whole GPU"},
           [](const Site&) { return blockOf(SyncDevice{}); }},
    Hazard{{"free", "cudaFree", "Frees a small device buffer"},
           [](const Site& site) { return blockOf(Free{site.spareBuffer(MemoryKind::Device)}); }},
    Hazard{{"malloc", "cudaMalloc", "Allocates a small device buffer"},
           [](const Site& site) { return blockOf(Allocate{site.spareBuffer(MemoryKind::Device)}); }},
    Hazard{{"malloc-host", "cudaMallocHost", "Pins a small host buffer"},
           [](const Site& site) { return blockOf(Allocate{site.spareBuffer(MemoryKind::Pinned)}); }},
};
constexpr auto hazardChoices = knobs::choicesOf(hazards);

} // namespace

constinit const Knob knobs::hazard = choiceKnob(
    {"hazard", "Call after each chunk",
     "Adds a call after each chunk, to show whether that call serializes the streams", KnobGroup::More},
    hazardChoices, "none");

Block hazardCalls(const Experiment& experiment, Schedule& schedule, const Expr& occurrence, const Expr& count)
{
    return knobs::rowNamed(hazards, experiment.choice(knobs::hazard)).calls({schedule, occurrence, count});
}

} // namespace warpline
