#pragma once

#include "engine/workloads/Workloads.h"

namespace warpline {

// Each workload's folder defines one of these.
const Workload& addWorkload();
const Workload& spinWorkload();
const Workload& heatWorkload();
const Workload& scriptWorkload();
const Workload& scaleWorkload();
const Workload& strideWorkload();
const Workload& banksWorkload();
const Workload& divergeWorkload();
const Workload& nestedWorkload();

struct ListedWorkload {
    Choice choice;
    const Workload& (*workload)();
};

/// The window offers the workloads in this order.
inline constexpr std::array workloadList{
    ListedWorkload{{"add", "Vector add", "C = A + B, as a pipeline of uploads, kernels and downloads"},
                   addWorkload},
    ListedWorkload{{"spin", "Kernel chains", "Chains of small kernels in several streams"}, spinWorkload},
    ListedWorkload{{"heat", "Heat stencil", "A simulation whose snapshots the host stores"}, heatWorkload},
    ListedWorkload{{"script", "Your script", "Calls that you write yourself"}, scriptWorkload},
    ListedWorkload{{"scale", "Lab: grid size",
                    "y = a·x on doubles in a grid-stride loop: how many warps hide the latency"},
                   scaleWorkload},
    ListedWorkload{{"stride", "Lab: coalescing", "Strided reads: how many sectors a warp touches"},
                   strideWorkload},
    ListedWorkload{{"banks", "Lab: banks", "Strided reads of shared memory: bank conflicts"}, banksWorkload},
    ListedWorkload{
        {"diverge", "Lab: divergence", "Branches that split a warp, against the same split between warps"},
        divergeWorkload},
    ListedWorkload{
        {"nested", "Lab: nested", "Kernels that launch kernels, against the same launches from the host"},
        nestedWorkload},
};

} // namespace warpline
