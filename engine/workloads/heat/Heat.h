#pragma once

#include "engine/workloads/CommonKnobs.h"

namespace warpline::knobs {

inline constexpr Knob columns =
    countKnob({"columns", "Columns", "In heat: the plate's width, a multiple of 64", KnobGroup::More},
              {.initial = "2048", .min = 64, .max = 32'768}, "64 256 512 1024 2048 4096 8192");
inline constexpr Knob rows =
    countKnob({"rows", "Rows", "In heat: the plate's height, a multiple of 64", KnobGroup::More},
              {.initial = "8192", .min = 64, .max = 32'768}, "64 256 512 1024 2048 4096 8192 16384");
inline constexpr Knob steps =
    countKnob({"steps", "Steps", "In heat: steps from one snapshot to the next"},
              {.initial = "200", .min = 1, .max = 2000}, "1 10 25 50 100 150 200 300 400 600 1000");
inline constexpr Knob snapshots =
    countKnob({"snapshots", "Snapshots", "In heat: how many snapshots the host stores"},
              {.initial = "5", .min = 1, .max = 64}, "1 2 3 4 5 6 8 10 15 20");
inline constexpr Knob store =
    numberKnob(KnobType::Duration, {"store", "Time to store", "In heat: the host's work for each snapshot"},
               {.initial = "5ms", .min = 0, .max = second}, "0 500us 1ms 2ms 5ms 10ms 20ms 50ms");

inline constexpr std::array variantChoices{
    Choice{"sync", "Sequential", "Steps, download and store, one after another"},
    Choice{"store-overlap", "Store overlaps", "A blocking download, then the store beside the next steps"},
    Choice{"racy", "Racy", "A second stream downloads the live field while the next steps change it"},
    Choice{"buffered", "Buffered",
           "A copy on the device first, so download and store both overlap the next steps"}};
inline constexpr Knob variant =
    choiceKnob({"variant", "Variant", "In heat: how a snapshot reaches the host", KnobGroup::Streams},
               variantChoices, "sync");

inline constexpr std::array snapshotMemoryChoices{
    Choice{"pageable", "Pageable", "malloc: the driver stages each download, and the host waits"},
    Choice{"pinned", "Pinned", "cudaMallocHost: the copy engine writes it directly"}};
inline constexpr Knob snapshotMemory =
    choiceKnob({"memory", "Host memory", "In heat: where the snapshots go", KnobGroup::Memory},
               snapshotMemoryChoices, "pinned");

} // namespace warpline::knobs
