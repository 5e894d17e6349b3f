#pragma once

#include "engine/base/Units.h"
#include "engine/run/Knob.h"

#include <algorithm>
#include <array>

/// The functions that declare a knob, and the knobs that several workloads share.
namespace warpline::knobs {

/// The fields of a Knob that every type has.
struct Identity {
    std::string_view name;
    std::string_view label;
    std::string_view help;
    KnobGroup group = KnobGroup::Work;
};

struct Bounds {
    std::string_view initial;
    std::int64_t min;
    std::int64_t max;
};

/// `stops` are the values at which the slider stops.
constexpr Knob numberKnob(KnobType type, const Identity& id, const Bounds& bounds, std::string_view stops)
{
    return {id.name, id.label, id.help, id.group, type, bounds.initial, bounds.min, bounds.max, stops};
}

constexpr Knob countKnob(const Identity& id, const Bounds& bounds, std::string_view stops)
{
    return numberKnob(KnobType::Count, id, bounds, stops);
}

constexpr Knob choiceKnob(const Identity& id, std::span<const Choice> choices,
                          std::string_view initial) noexcept
{
    return {id.name, id.label, id.help, id.group, KnobType::Choice, initial, 0, 0, {}, choices};
}

constexpr Knob flagKnob(const Identity& id)
{
    return {id.name, id.label, id.help, id.group, KnobType::Flag, "off"};
}

extern const Knob workload;
extern const Knob hazard;

inline constexpr Knob block =
    countKnob({"block", "Block size", "Threads in each block"}, {.initial = "256", .min = 1, .max = 1024},
              "1 8 16 32 64 96 128 192 256 320 384 512 640 768 896 1024");

inline constexpr Knob shared = numberKnob(
    KnobType::Size,
    {"shared", "Extra shared memory", "Dynamic shared memory for each block, which lowers the occupancy",
     KnobGroup::More},
    {.initial = "0", .min = 0, .max = mib}, "0 4KiB 8KiB 16KiB 24KiB 32KiB 48KiB 64KiB 96KiB 160KiB 227KiB");

inline constexpr std::array registerChoices{
    Choice{"0", "The kernel's own", "As few as the kernel needs"},
    Choice{"32", "About 32", "The same work, in a kernel that needs 32"},
    Choice{"64", "About 64", "The same work, in a kernel that needs 64"},
    Choice{"128", "About 128", "The same work, in a kernel that needs 128"}};
inline constexpr Knob registers = choiceKnob(
    {"registers", "Registers per thread",
     "More registers per thread lower the occupancy. 0 leaves the kernel as compiled", KnobGroup::More},
    registerChoices, "0");

inline constexpr Knob chunks = countKnob({"chunks", "Chunks",
                                          "How many pieces the arrays are cut into, so that one piece can be "
                                          "copied while another is computed. In spin: kernels in each stream",
                                          KnobGroup::Streams},
                                         {.initial = "8", .min = 1, .max = 4096},
                                         "1 2 3 4 5 6 8 10 12 16 24 32 48 64 128 256 512 1024 2048 4096");

inline constexpr Knob streams =
    countKnob({"streams", "Streams",
               "How many streams share the work on each GPU. Work in different streams may overlap",
               KnobGroup::Streams},
              {.initial = "4", .min = 1, .max = 128}, "1 2 3 4 5 6 8 9 12 16 32 64 128");

inline constexpr Knob gpus = numberKnob(
    KnobType::GpuList,
    {"gpus", "GPU numbers", "The GPUs that share the work. One may be listed twice", KnobGroup::More},
    {.initial = "0", .min = 0, .max = 63}, "0 0,1 0,1,2,3 0,1,2,3,4,5,6,7");

inline constexpr std::array hostThreadChoices{
    Choice{"one", "One for all GPUs", "One thread issues every GPU's calls"},
    Choice{"per-gpu", "One per GPU", "A call that blocks holds up only its own GPU"}};
inline constexpr Knob hostThreads =
    choiceKnob({"host-threads", "Host threads",
                "How many host threads issue the calls when there are several GPUs", KnobGroup::More},
               hostThreadChoices, "one");

inline constexpr std::array defaultStreamChoices{
    Choice{"legacy", "Legacy", "It waits for all blocking streams, and they wait for it"},
    Choice{"per-thread", "Per thread", "Behaves like any other stream"}};
inline constexpr Knob defaultStream =
    choiceKnob({"default-stream", "Default stream",
                "How the default stream behaves, as nvcc's flag of this name sets it", KnobGroup::More},
               defaultStreamChoices, "legacy");

inline constexpr Knob connections =
    countKnob({"connections", "Connections", "Hardware queues for kernels (CUDA_DEVICE_MAX_CONNECTIONS)",
               KnobGroup::More},
              {.initial = "8", .min = 1, .max = 32}, "1 2 4 8 16 32");

inline constexpr Knob graph =
    flagKnob({"graph", "Launch as a CUDA graph", "Capture the calls once, and launch them with one call",
              KnobGroup::More});

inline constexpr Knob cold =
    flagKnob({"cold", "Cold start",
              "Time a fresh process once, with context creation, allocation and pinning", KnobGroup::More});

inline constexpr std::array timingChoices{
    Choice{"auto", "Automatic", "CUPTI if it is available, and otherwise events"},
    Choice{"cupti", "CUPTI records", "The GPU's own start and end of each operation"},
    Choice{"events", "Event pairs", "An event before and after each operation"},
    Choice{"none", "No bars", "Only the total time"}};
inline constexpr Knob timing =
    choiceKnob({"timing", "Timing of bars", "How a real GPU's operations are timed", KnobGroup::More},
               timingChoices, "auto");

inline constexpr Knob repeats = countKnob(
    {"repeats", "Repeats",
     "How often a real GPU repeats the run without tracing. The total time is their median", KnobGroup::More},
    {.initial = "5", .min = 1, .max = 1000}, "1 3 5 9 15 31 101");

/// Collects the choices of a table whose rows each have a `choice`.
template <class Row, std::size_t Count>
constexpr std::array<Choice, Count> choicesOf(const std::array<Row, Count>& rows)
{
    std::array<Choice, Count> choices{};
    for (std::size_t i = 0; i < Count; ++i)
        choices.at(i) = rows.at(i).choice;
    return choices;
}

/// Finds the row of such a table for a knob's value, which has been checked.
template <class Row, std::size_t Count>
const Row& rowNamed(const std::array<Row, Count>& rows, std::string_view name)
{
    return *std::ranges::find(rows, name, [](const Row& row) { return row.choice.name; });
}

} // namespace warpline::knobs
