#pragma once

#include "Interface.h"

#include <cuda_runtime_api.h>
#include <cxxabi.h>

#include <cstdlib>

/// Stands for the program's library among the exit handlers of the whole process.
extern "C" __attribute__((visibility("hidden"))) void* __dso_handle;

namespace warpline::layer {

using recorder::StreamWork;

/// It is set before any of the program's own code runs.
inline Runtime* runtime = nullptr;

__attribute__((constructor(101))) static void attachToWarpline()
{
    const char* address = std::getenv(runtimeVariable);
    if (address == nullptr)
        std::abort();
    // NOLINTNEXTLINE(performance-no-int-to-ptr): The environment holds only text.
    runtime = reinterpret_cast<Runtime*>(std::strtoull(address, nullptr, 16));
    runtime->attach(static_cast<void*>(&runtime),
                    [] { abi::__cxa_finalize(static_cast<void*>(&__dso_handle)); });
}

template <class Body>
cudaError_t call(const char* name, CallKind kind, Body body)
{
    const auto run = [](void* context) { (*static_cast<Body*>(context))(); };
    return static_cast<cudaError_t>(runtime->call({name, kind, __builtin_frame_address(0)}, run, &body));
}

template <class Body>
cudaError_t call(const char* name, Body body)
{
    return call(name, CallKind::UsesGpu, body);
}

template <class Pointer>
Handle handleOf(Pointer pointer)
{
    return reinterpret_cast<Handle>(pointer);
}

inline void require(bool isMet, Status otherwise = Status::InvalidValue)
{
    if (!isMet)
        runtime->fail(otherwise);
}

/// Returns what a pointer parameter points to, which must not be null.
template <class Value>
Value& at(Value* pointer)
{
    require(pointer != nullptr);
    return *pointer;
}

template <class Pointer>
void setHandle(Pointer* result, Handle handle)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Nothing follows a handle.
    at(result) = reinterpret_cast<Pointer>(handle);
}

/// Makes a call whose work goes into a stream.
template <class Prepare>
cudaError_t enqueue(const char* name, cudaStream_t stream, Prepare prepare)
{
    return call(name, [&] { runtime->streams().enqueue(prepare(), handleOf(stream)); });
}

// Streams and graphs both take these kinds of work.
const StreamWork& linearCopy(void* target, const void* source, size_t bytes, cudaMemcpyKind kind,
                             Timing timing);
const StreamWork& volumeCopy(const cudaMemcpy3DParms& copy, Timing timing);
const StreamWork& hostFunction(cudaHostFn_t function, void* data);

constexpr Status badConfiguration =
    CUDART_VERSION >= 13000 ? Status::InvalidValue : Status::InvalidConfiguration;

inline Sides sidesOf(dim3 sides)
{
    return {sides.x, sides.y, sides.z};
}

} // namespace warpline::layer

// CUDA's functions stand outside any namespace.
using namespace warpline::layer;
