#pragma once

#include "engine/base/Units.h"
#include "engine/run/Knob.h"

#include <array>

/// The knobs that several workloads share.
namespace warpline::knobs {

extern const Knob workload;
extern const Knob hazard;

inline constexpr Knob block{.name = "block",
                            .label = "Block size",
                            .help = "Threads in each block",
                            .group = KnobGroup::Work,
                            .type = KnobType::Count,
                            .defaultText = "256",
                            .minimum = 1,
                            .maximum = 1024,
                            .stops = "1 8 16 32 64 96 128 192 256 320 384 512 640 768 896 1024"};

inline constexpr Knob shared{.name = "shared",
                             .label = "Extra shared memory",
                             .help = "Dynamic shared memory for each block, which lowers the occupancy",
                             .group = KnobGroup::More,
                             .type = KnobType::Size,
                             .defaultText = "0",
                             .minimum = 0,
                             .maximum = mib,
                             .stops = "0 4KiB 8KiB 16KiB 24KiB 32KiB 48KiB 64KiB 96KiB 160KiB 227KiB"};

inline constexpr std::array registerChoices{
    Choice{"0", "The kernel's own", "As few as the kernel needs"},
    Choice{"32", "About 32", "The same work, in a kernel that needs 32"},
    Choice{"64", "About 64", "The same work, in a kernel that needs 64"},
    Choice{"128", "About 128", "The same work, in a kernel that needs 128"}};
inline constexpr Knob registers{
    .name = "registers",
    .label = "Registers a thread",
    .help = "Registers that each thread holds, which lowers the occupancy. 0 is the kernel's own",
    .group = KnobGroup::More,
    .type = KnobType::Choice,
    .defaultText = "0",
    .choices = registerChoices};

inline constexpr Knob chunks{.name = "chunks",
                             .label = "Chunks",
                             .help = "Pieces that the arrays are cut into. In spin: kernels in each stream",
                             .group = KnobGroup::Streams,
                             .type = KnobType::Count,
                             .defaultText = "8",
                             .minimum = 1,
                             .maximum = 4096,
                             .stops = "1 2 3 4 5 6 8 10 12 16 24 32 48 64 128 256 512 1024 2048 4096"};

inline constexpr Knob streams{.name = "streams",
                              .label = "Streams",
                              .help = "Streams that share the work on each GPU",
                              .group = KnobGroup::Streams,
                              .type = KnobType::Count,
                              .defaultText = "4",
                              .minimum = 1,
                              .maximum = 128,
                              .stops = "1 2 3 4 5 6 8 9 12 16 32 64 128"};

inline constexpr Knob gpus{.name = "gpus",
                           .label = "GPU numbers",
                           .help = "The GPUs that share the work. One may be listed twice",
                           .group = KnobGroup::More,
                           .type = KnobType::GpuList,
                           .defaultText = "0",
                           .minimum = 0,
                           .maximum = 63,
                           .stops = "0 0,1 0,1,2,3 0,1,2,3,4,5,6,7"};

inline constexpr std::array hostThreadChoices{
    Choice{"one", "One for all GPUs", "One thread issues every GPU's calls"},
    Choice{"per-gpu", "One per GPU", "A call that blocks holds up only its own GPU"}};
inline constexpr Knob hostThreads{.name = "host-threads",
                                  .label = "Host threads",
                                  .help = "Who issues the calls when there are several GPUs",
                                  .group = KnobGroup::More,
                                  .type = KnobType::Choice,
                                  .defaultText = "one",
                                  .choices = hostThreadChoices};

inline constexpr std::array defaultStreamChoices{
    Choice{"legacy", "Legacy", "Waits for all other streams, and they for it"},
    Choice{"per-thread", "Per thread", "Behaves like any other stream"}};
inline constexpr Knob defaultStream{.name = "default-stream",
                                    .label = "Default stream",
                                    .help =
                                        "How the default stream behaves, as nvcc's flag of this name sets it",
                                    .group = KnobGroup::More,
                                    .type = KnobType::Choice,
                                    .defaultText = "legacy",
                                    .choices = defaultStreamChoices};

inline constexpr Knob connections{.name = "connections",
                                  .label = "Connections",
                                  .help = "Hardware queues for kernels (CUDA_DEVICE_MAX_CONNECTIONS)",
                                  .group = KnobGroup::More,
                                  .type = KnobType::Count,
                                  .defaultText = "8",
                                  .minimum = 1,
                                  .maximum = 32,
                                  .stops = "1 2 4 8 16 32"};

inline constexpr Knob graph{.name = "graph",
                            .label = "Launch as a CUDA graph",
                            .help = "Capture the calls once, and launch them with one call",
                            .group = KnobGroup::More,
                            .type = KnobType::Flag,
                            .defaultText = "off"};

inline constexpr Knob cold{.name = "cold",
                           .label = "Cold start",
                           .help = "Time a fresh process once, with context creation, allocation and pinning",
                           .group = KnobGroup::More,
                           .type = KnobType::Flag,
                           .defaultText = "off"};

inline constexpr std::array timingChoices{
    Choice{"auto", "Automatic", "CUPTI where it can be had, else events"},
    Choice{"cupti", "CUPTI records", "The GPU's own start and end of each operation"},
    Choice{"events", "Event pairs", "An event before and after each operation"},
    Choice{"none", "No bars", "Only the total time"}};
inline constexpr Knob timing{.name = "timing",
                             .label = "Timing of bars",
                             .help = "How a real GPU's operations are timed",
                             .group = KnobGroup::More,
                             .type = KnobType::Choice,
                             .defaultText = "auto",
                             .choices = timingChoices};

inline constexpr Knob repeats{.name = "repeats",
                              .label = "Repeats",
                              .help = "Clean repeats on a real GPU. Their median is the total time",
                              .group = KnobGroup::More,
                              .type = KnobType::Count,
                              .defaultText = "5",
                              .minimum = 1,
                              .maximum = 1000,
                              .stops = "1 3 5 9 15 31 101"};

/// The choices of a table whose rows each have a `choice`.
template <class Row, std::size_t Count>
constexpr std::array<Choice, Count> choicesOf(const std::array<Row, Count>& rows)
{
    std::array<Choice, Count> choices{};
    for (std::size_t i = 0; i < Count; ++i)
        choices.at(i) = rows.at(i).choice;
    return choices;
}

} // namespace warpline::knobs
