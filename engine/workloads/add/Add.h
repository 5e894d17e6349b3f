#pragma once

#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Layouts.h"

namespace warpline::knobs {

inline constexpr Knob size = numberKnob(
    KnobType::Size, {"size", "Size per array", "Bytes in each array, rounded down to whole floats"},
    {.initial = "128MiB", .min = sizeof(float), .max = 1024 * gib},
    "64KiB 256KiB 1MiB 2MiB 4MiB 8MiB 16MiB 32MiB 64MiB 128MiB 256MiB 512MiB 1GiB");

inline constexpr Knob work = countKnob(
    {"work", "Work per element", "Extra multiply-adds for each element, which make the kernel take longer"},
    {.initial = "0", .min = 0, .max = 100'000},
    "0 50 100 250 500 750 1000 1500 2000 3000 4000 5000 7500 10000 20000");

inline constexpr std::array kernelChoices{
    Choice{"plain", "Plain", "One element per thread"},
    Choice{"tuned", "Tuned", "Four elements per thread, in 16-byte loads"}};
inline constexpr Knob kernel =
    choiceKnob({"kernel", "Kernel", "Which add kernel runs"}, kernelChoices, "plain");

inline constexpr std::array memoryChoices{
    Choice{"pageable", "Pageable", "malloc: the driver stages each copy, and the host waits"},
    Choice{"pinned", "Pinned", "cudaMallocHost: the copy engines read and write it directly"},
    Choice{"mapped", "Mapped", "No copies: the kernel reads and writes host memory over PCIe or NVLink"},
    Choice{"managed", "Managed", "cudaMallocManaged: pages move when they are touched"},
    Choice{"managed-prefetch", "Managed, prefetched", "Managed pages are moved ahead of each kernel"}};
inline constexpr Knob memory = choiceKnob(
    {"memory", "Host memory", "Where the host keeps the arrays", KnobGroup::Memory}, memoryChoices, "pinned");

inline constexpr Knob inputs = countKnob(
    {"inputs", "Input arrays", "How many arrays are uploaded. With one, C = A + A", KnobGroup::More},
    {.initial = "2", .min = 1, .max = 2}, "1 2");

inline constexpr Knob statedKernelTime = numberKnob(
    KnobType::Duration,
    {"kernel-time", "Stated kernel time",
     "In a simulated add: the kernel's time for the whole array, when it runs alone. With 0, the simulator "
     "estimates it",
     KnobGroup::More},
    {.initial = "0", .min = 0, .max = 100 * second}, "0 100us 500us 1ms 2ms 3ms 5ms 10ms 20ms 50ms");

} // namespace warpline::knobs
