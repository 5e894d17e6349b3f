#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// "void at::native::fill<float>(float*, int)" gives "fill". A library's wrapper gives the name of what it
/// runs, so "cutlass::Kernel2<cutlass_80_sgemm>(Params)" gives "cutlass_80_sgemm".
std::string shortKernelName(std::string_view name);

/// The first example gives "fill<float>": the whole name without scopes and parameters.
std::string plainKernelName(std::string_view name);

/// Short names for kernels that are shown together. Those that would share one get the words in which they
/// differ, as in "fill<float>" and "fill<long>". Equal names give equal results.
std::vector<std::string> distinctKernelNames(const std::vector<std::string_view>& names,
                                             std::size_t maxBytes = 80);

/// Whether the kernel exchanges data between GPUs, as those of NCCL, RCCL and NVSHMEM do. To ask about a
/// trace's operations, use CommunicationKernels.
bool isCommunicationKernel(std::string_view name);

} // namespace warpline
