#pragma once

#include "engine/base/Error.h"

#include <cuda_runtime_api.h>

#include <memory>
#include <string_view>

namespace warpline::cuda {

/// Throws an Error that names the call and tells a lost context from a passing failure.
[[noreturn]] void raise(cudaError_t status, std::string_view call);

inline void check(cudaError_t status, std::string_view call)
{
    if (status != cudaSuccess) [[unlikely]]
        raise(status, call);
}

/// Cleanup ignores errors: after a lost context every call fails, and there is nothing left to free.
template <auto Destroy>
struct Destroyer {
    template <class Handle>
    void operator()(Handle* handle) const
    {
        static_cast<void>(Destroy(handle));
    }
};

using OwnedStream = std::unique_ptr<CUstream_st, Destroyer<cudaStreamDestroy>>;
using OwnedEvent = std::unique_ptr<CUevent_st, Destroyer<cudaEventDestroy>>;
using OwnedGraph = std::unique_ptr<CUgraph_st, Destroyer<cudaGraphDestroy>>;
using OwnedGraphExec = std::unique_ptr<CUgraphExec_st, Destroyer<cudaGraphExecDestroy>>;

} // namespace warpline::cuda
