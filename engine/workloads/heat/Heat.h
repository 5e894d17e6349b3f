#pragma once

#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workload.h"

namespace warpline {

const Workload& heatWorkload();

namespace knobs {

inline constexpr Knob columns{.name = "columns",
                              .label = "Columns",
                              .help = "In heat: the plate's width, a multiple of 64",
                              .group = KnobGroup::More,
                              .type = KnobType::Count,
                              .defaultText = "2048",
                              .minimum = 64,
                              .maximum = 32'768,
                              .stops = "64 256 512 1024 2048 4096 8192"};
inline constexpr Knob rows{.name = "rows",
                           .label = "Rows",
                           .help = "In heat: the plate's height, a multiple of 64",
                           .group = KnobGroup::More,
                           .type = KnobType::Count,
                           .defaultText = "8192",
                           .minimum = 64,
                           .maximum = 32'768,
                           .stops = "64 256 512 1024 2048 4096 8192 16384"};
inline constexpr Knob steps{.name = "steps",
                            .label = "Steps",
                            .help = "In heat: steps from one snapshot to the next",
                            .group = KnobGroup::Work,
                            .type = KnobType::Count,
                            .defaultText = "200",
                            .minimum = 1,
                            .maximum = 2000,
                            .stops = "1 10 25 50 100 150 200 300 400 600 1000"};
inline constexpr Knob snapshots{.name = "snapshots",
                                .label = "Snapshots",
                                .help = "In heat: how many the host stores",
                                .group = KnobGroup::Work,
                                .type = KnobType::Count,
                                .defaultText = "5",
                                .minimum = 1,
                                .maximum = 64,
                                .stops = "1 2 3 4 5 6 8 10 15 20"};
inline constexpr Knob store{.name = "store",
                            .label = "Store",
                            .help = "In heat: the host's work for each snapshot",
                            .group = KnobGroup::Work,
                            .type = KnobType::Duration,
                            .defaultText = "5ms",
                            .minimum = 0,
                            .maximum = second,
                            .stops = "0 500us 1ms 2ms 5ms 10ms 20ms 50ms"};

inline constexpr std::array variantChoices{
    Choice{"sync", "In turn", "Steps, download and store, one after another"},
    Choice{"store-overlap", "Store overlaps", "A blocking download, then the store beside the next steps"},
    Choice{"racy", "Racy", "A second stream downloads the live field while the next steps change it"},
    Choice{"buffered", "Buffered",
           "A copy on the device first, so download and store both overlap the next steps"}};
inline constexpr Knob variant{.name = "variant",
                              .label = "Variant",
                              .help = "In heat: how a snapshot reaches the host",
                              .group = KnobGroup::Streams,
                              .type = KnobType::Choice,
                              .defaultText = "sync",
                              .choices = variantChoices};

inline constexpr std::array snapshotMemoryChoices{
    Choice{"pageable", "Pageable", "malloc: the driver stages each download, and the host waits"},
    Choice{"pinned", "Pinned", "cudaMallocHost: the copy engine writes it directly"}};
inline constexpr Knob snapshotMemory{.name = "memory",
                                     .label = "Host memory",
                                     .help = "In heat: where the snapshots go",
                                     .group = KnobGroup::Memory,
                                     .type = KnobType::Choice,
                                     .defaultText = "pinned",
                                     .choices = snapshotMemoryChoices};

} // namespace knobs
} // namespace warpline
