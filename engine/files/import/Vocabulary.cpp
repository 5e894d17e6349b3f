#include "engine/files/import/Vocabulary.h"

#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace warpline::import {

std::string_view barLabelOf(OpKind kind)
{
    constexpr std::array<std::string_view, opKindCount> labels{
        "HtoD",       "kernel",     "DtoH", "DtoD",  "memset", "pages HtoD",
        "pages DtoH", "pages DtoD", "copy", "graph", "PtoP",   "host function"};
    return labels.at(indexOf(kind));
}

OpKind copyKindOf(std::int64_t code)
{
    // 3 to 7 have an array at one end or both.
    constexpr std::array kinds{OpKind::OtherCopy,     OpKind::Upload,         OpKind::Download,
                               OpKind::Upload,        OpKind::Download,       OpKind::DeviceCopy,
                               OpKind::DeviceCopy,    OpKind::DeviceCopy,     OpKind::DeviceCopy,
                               OpKind::OtherCopy,     OpKind::PeerCopy,       OpKind::MigrationUp,
                               OpKind::MigrationDown, OpKind::MigrationAcross};
    return code >= 0 && code < std::ssize(kinds) ? kinds.at(code) : OpKind::OtherCopy;
}

OpKind copyKindOf(std::string_view name)
{
    const std::string text = lowerCase(name);
    const auto hasAny = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(words, [&](std::string_view word) { return contains(text, word); });
    };
    const bool migrates = hasAny({"unified", "uvm"});
    if (hasAny({"htod", "htoa", "host-to-device", "host-to-array", "hosttodevice", "h2d"}))
        return migrates ? OpKind::MigrationUp : OpKind::Upload;
    if (hasAny({"dtoh", "atoh", "device-to-host", "array-to-host", "devicetohost", "d2h"}))
        return migrates ? OpKind::MigrationDown : OpKind::Download;
    if (migrates)
        return OpKind::MigrationAcross;
    if (hasAny({"ptop", "peer-to-peer", "p2p"}))
        return OpKind::PeerCopy;
    const bool onDevice = hasAny({"dtod", "dtoa", "atod", "atoa", "device-to-device", "-to-array",
                                  "array-to-", "devicetodevice", "d2d"});
    return onDevice ? OpKind::DeviceCopy : OpKind::OtherCopy;
}

MemoryKind memoryKindOf(std::int64_t code)
{
    constexpr std::array kinds{MemoryKind::Pageable, MemoryKind::Pinned,  MemoryKind::Device,
                               MemoryKind::Device,   MemoryKind::Managed, MemoryKind::Device,
                               MemoryKind::Managed};
    return code >= 0 && code < std::ssize(kinds) ? kinds.at(code) : MemoryKind::Unknown;
}

MemoryKind memoryKindOf(std::string_view name)
{
    const std::string text = lowerCase(name);
    for (const MemoryKind kind :
         {MemoryKind::Pageable, MemoryKind::Pinned, MemoryKind::Managed, MemoryKind::Device}) {
        if (contains(text, nameOf(kind)))
            return kind;
    }
    return MemoryKind::Unknown;
}

MemoryKind hostEndOf(OpKind kind, MemoryKind source, MemoryKind target)
{
    if (kind == OpKind::Upload)
        return source;
    return kind == OpKind::Download ? target : MemoryKind::Device;
}

std::string_view plainFunctionName(std::string_view name)
{
    for (std::size_t mark = name.rfind('_'); mark != std::string_view::npos; mark = name.rfind('_')) {
        const std::string_view suffix = name.substr(mark + 1);
        const bool isVersion = suffix.size() > 1 && suffix.front() == 'v' &&
                               suffix.find_first_not_of("0123456789", 1) == std::string_view::npos;
        if (!isVersion && suffix != "ptsz" && suffix != "ptds")
            break;
        name = name.substr(0, mark);
    }
    return name;
}

CallRole roleOfFunction(std::string_view name)
{
    constexpr std::array<std::pair<std::string_view, CallRole>, 11> endings{
        {{"EventRecord", CallRole::Record},
         {"EventRecordWithFlags", CallRole::Record},
         {"StreamWaitEvent", CallRole::Wait},
         {"StreamSynchronize", CallRole::SyncStream},
         {"EventSynchronize", CallRole::SyncEvent},
         {"DeviceSynchronize", CallRole::SyncDevice},
         {"ThreadSynchronize", CallRole::SyncDevice},
         {"CtxSynchronize", CallRole::SyncDevice},
         {"Free", CallRole::SyncDevice},
         {"FreeHost", CallRole::SyncDevice},
         {"HostUnregister", CallRole::SyncDevice}}};
    for (const auto& [ending, role] : endings) {
        if (name.ends_with(ending))
            return role;
    }
    return CallRole::HostOnly;
}

std::optional<std::string_view> driverOverheadOf(std::string_view name)
{
    const std::string text = lowerCase(name);
    for (const std::string_view known : {commandBufferFullName, lazyLoadingName, moduleLoadingName}) {
        if (contains(text, lowerCase(known)))
            return known;
    }
    return std::nullopt;
}

std::string functionOfCallback(bool isDriver, std::int64_t callback)
{
    // The usual functions, with their numbers in cupti_runtime_cbid.h and cupti_driver_cbid.h.
    using Names = std::map<std::int64_t, const char*>;
    // clang-format off
    static const Names runtime{
        {3, "cudaGetDeviceCount"}, {4, "cudaGetDeviceProperties"}, {8, "cudaConfigureCall"},
        {9, "cudaSetupArgument"}, {10, "cudaGetLastError"}, {11, "cudaPeekAtLastError"}, {13, "cudaLaunch"},
        {15, "cudaFuncGetAttributes"}, {16, "cudaSetDevice"}, {17, "cudaGetDevice"},
        {19, "cudaSetDeviceFlags"}, {20, "cudaMalloc"}, {21, "cudaMallocPitch"}, {22, "cudaFree"},
        {23, "cudaMallocArray"}, {24, "cudaFreeArray"}, {25, "cudaMallocHost"}, {26, "cudaFreeHost"},
        {27, "cudaHostAlloc"}, {28, "cudaHostGetDevicePointer"}, {30, "cudaMemGetInfo"}, {31, "cudaMemcpy"},
        {32, "cudaMemcpy2D"}, {33, "cudaMemcpyToArray"}, {39, "cudaMemcpyToSymbol"},
        {40, "cudaMemcpyFromSymbol"}, {41, "cudaMemcpyAsync"}, {42, "cudaMemcpyToArrayAsync"},
        {44, "cudaMemcpy2DAsync"}, {47, "cudaMemcpyToSymbolAsync"}, {48, "cudaMemcpyFromSymbolAsync"},
        {49, "cudaMemset"}, {50, "cudaMemset2D"}, {51, "cudaMemsetAsync"}, {52, "cudaMemset2DAsync"},
        {55, "cudaBindTexture"}, {58, "cudaUnbindTexture"}, {126, "cudaThreadSynchronize"},
        {129, "cudaStreamCreate"}, {130, "cudaStreamDestroy"}, {131, "cudaStreamSynchronize"},
        {132, "cudaStreamQuery"}, {133, "cudaEventCreate"}, {134, "cudaEventCreateWithFlags"},
        {135, "cudaEventRecord"}, {136, "cudaEventDestroy"}, {137, "cudaEventSynchronize"},
        {138, "cudaEventQuery"}, {139, "cudaEventElapsedTime"}, {142, "cudaMemset3D"},
        {143, "cudaMemset3DAsync"}, {144, "cudaMemcpy3D"}, {145, "cudaMemcpy3DAsync"},
        {147, "cudaStreamWaitEvent"}, {152, "cudaHostRegister"}, {153, "cudaHostUnregister"},
        {160, "cudaMemcpyPeer"}, {161, "cudaMemcpyPeerAsync"}, {164, "cudaDeviceReset"},
        {165, "cudaDeviceSynchronize"}, {171, "cudaProfilerStart"}, {172, "cudaProfilerStop"},
        {197, "cudaStreamAddCallback"}, {198, "cudaStreamCreateWithFlags"}, {200, "cudaDeviceGetAttribute"},
        {201, "cudaStreamDestroy"}, {202, "cudaStreamCreateWithPriority"}, {206, "cudaMallocManaged"},
        {211, "cudaLaunchKernel"}, {213, "cudaLaunch"}, {214, "cudaLaunchKernel"}, {215, "cudaMemcpy"},
        {216, "cudaMemcpy2D"}, {217, "cudaMemcpyToArray"}, {223, "cudaMemcpyToSymbol"},
        {224, "cudaMemcpyFromSymbol"}, {225, "cudaMemcpyAsync"}, {226, "cudaMemcpyToArrayAsync"},
        {228, "cudaMemcpy2DAsync"}, {231, "cudaMemcpyToSymbolAsync"}, {232, "cudaMemcpyFromSymbolAsync"},
        {233, "cudaMemset"}, {234, "cudaMemset2D"}, {235, "cudaMemsetAsync"}, {236, "cudaMemset2DAsync"},
        {239, "cudaStreamSynchronize"}, {240, "cudaStreamQuery"}, {242, "cudaEventRecord"},
        {243, "cudaMemset3D"}, {244, "cudaMemset3DAsync"}, {245, "cudaMemcpy3D"},
        {246, "cudaMemcpy3DAsync"}, {247, "cudaStreamWaitEvent"}, {248, "cudaStreamAddCallback"},
        {252, "cudaMemPrefetchAsync"}, {253, "cudaMemPrefetchAsync"}, {254, "cudaMemAdvise"},
        {269, "cudaLaunchCooperativeKernel"}, {270, "cudaLaunchCooperativeKernel"},
        {284, "cudaLaunchHostFunc"}, {285, "cudaLaunchHostFunc"}, {311, "cudaGraphLaunch"},
        {312, "cudaGraphLaunch"}, {317, "cudaStreamIsCapturing"}, {318, "cudaStreamIsCapturing"},
        {370, "cudaEventRecordWithFlags"}, {371, "cudaEventRecordWithFlags"}, {373, "cudaMallocAsync"},
        {374, "cudaMallocAsync"}, {375, "cudaFreeAsync"}, {376, "cudaFreeAsync"},
        {430, "cudaLaunchKernelExC"}, {431, "cudaLaunchKernelExC"}};
    static const Names driver{
        {1, "cuInit"}, {2, "cuDriverGetVersion"}, {3, "cuDeviceGet"}, {4, "cuDeviceGetCount"},
        {5, "cuDeviceGetName"}, {6, "cuDeviceComputeCapability"}, {7, "cuDeviceTotalMem"},
        {8, "cuDeviceGetProperties"}, {9, "cuDeviceGetAttribute"}, {10, "cuCtxCreate"},
        {17, "cuCtxSynchronize"}, {19, "cuModuleLoadData"}, {22, "cuModuleUnload"},
        {23, "cuModuleGetFunction"}, {27, "cuMemGetInfo"}, {29, "cuMemAlloc"}, {33, "cuMemFree"},
        {38, "cuMemFreeHost"}, {39, "cuMemHostAlloc"}, {43, "cuMemcpyHtoD"}, {45, "cuMemcpyDtoH"},
        {47, "cuMemcpyDtoD"}, {60, "cuMemcpyHtoDAsync"}, {62, "cuMemcpyDtoHAsync"},
        {64, "cuMemcpyDtoDAsync"}, {71, "cuMemsetD8"}, {75, "cuMemsetD32"}, {118, "cuEventCreate"},
        {119, "cuEventRecord"}, {120, "cuEventQuery"}, {121, "cuEventSynchronize"}, {122, "cuEventDestroy"},
        {123, "cuEventElapsedTime"}, {124, "cuStreamCreate"}, {125, "cuStreamQuery"},
        {126, "cuStreamSynchronize"}, {127, "cuStreamDestroy"}, {216, "cuMemsetD8Async"},
        {220, "cuMemsetD32Async"}, {235, "cuCtxCreate"}, {242, "cuMemGetInfo"}, {243, "cuMemAlloc"},
        {245, "cuMemFree"}, {248, "cuMemcpy"}, {249, "cuMemsetD8"}, {251, "cuMemsetD32"},
        {259, "cuDeviceTotalMem"}, {271, "cuMemHostAlloc"}, {276, "cuMemcpyHtoD"},
        {277, "cuMemcpyHtoDAsync"}, {278, "cuMemcpyDtoH"}, {279, "cuMemcpyDtoHAsync"},
        {280, "cuMemcpyDtoD"}, {281, "cuMemcpyDtoDAsync"}, {295, "cuStreamWaitEvent"},
        {303, "cuCtxSetCurrent"}, {304, "cuCtxGetCurrent"}, {305, "cuMemcpy"}, {306, "cuMemcpyAsync"},
        {307, "cuLaunchKernel"}, {325, "cuEventDestroy"}, {326, "cuStreamDestroy"},
        {332, "cuDeviceGetPCIBusId"}, {371, "cuMemAllocManaged"}, {386, "cuDevicePrimaryCtxRetain"},
        {388, "cuDevicePrimaryCtxSetFlags"}, {397, "cuMemcpyHtoD"}, {398, "cuMemcpyDtoH"},
        {399, "cuMemcpyDtoD"}, {408, "cuMemcpy"}, {411, "cuMemsetD8"}, {413, "cuMemsetD32"},
        {418, "cuMemcpyAsync"}, {421, "cuMemcpyHtoDAsync"}, {422, "cuMemcpyDtoHAsync"},
        {423, "cuMemcpyDtoDAsync"}, {428, "cuMemsetD8Async"}, {430, "cuMemsetD32Async"},
        {436, "cuStreamWaitEvent"}, {439, "cuStreamQuery"}, {440, "cuStreamSynchronize"},
        {441, "cuEventRecord"}, {442, "cuLaunchKernel"}, {467, "cuMemPrefetchAsync"},
        {468, "cuMemPrefetchAsync"}, {482, "cuDeviceGetUuid"}, {514, "cuGraphLaunch"},
        {515, "cuGraphLaunch"}, {546, "cuDevicePrimaryCtxSetFlags"}, {645, "cuCtxCreate"},
        {647, "cuDeviceGetUuid"}, {652, "cuLaunchKernelEx"}, {653, "cuLaunchKernelEx"}};
    // clang-format on
    const Names& names = isDriver ? driver : runtime;
    const auto found = names.find(callback);
    return found != names.end() ? found->second
                                : fmt::format("{} call {}", isDriver ? "driver" : "runtime", callback);
}

} // namespace warpline::import
