#include "engine/cuda/CuptiApi.h"

#include "engine/base/Error.h"
#include "engine/base/System.h"
#include "engine/cuda/Nvtx.h"

namespace warpline::cuda {
namespace {

constexpr std::string_view takenByProfiler = "Another profiler, such as Nsight Systems, is using CUPTI.";

CuptiApi load()
{
    // Only the toolkit's own major version has the records that this build reads.
    const std::string name = fmt::format("libcupti.so.{}", CUDA_VERSION / 1000);
    auto library = SharedLibrary::open(name);
    if (!library)
        library = SharedLibrary::open(WARPLINE_CUPTI_FOLDER "/" + name);
    if (!library)
        fail(ErrorKind::Cuda, "{} was not found. Add its folder to LD_LIBRARY_PATH.", name);

    CuptiApi api{};
    const auto bind = [&]<class Function>(Function& function, const char* symbol) {
        function = reinterpret_cast<Function>(library->find(symbol));
        if (function == nullptr)
            fail(ErrorKind::Cuda, "{} lacks {}.", name, symbol);
    };
    bind(api.subscribe, "cuptiSubscribe");
    bind(api.unsubscribe, "cuptiUnsubscribe");
    bind(api.enableDomain, "cuptiEnableDomain");
    bind(api.registerCallbacks, "cuptiActivityRegisterCallbacks");
    bind(api.enable, "cuptiActivityEnable");
    bind(api.disable, "cuptiActivityDisable");
    bind(api.flushAll, "cuptiActivityFlushAll");
    bind(api.nextRecord, "cuptiActivityGetNextRecord");
    bind(api.timestamp, "cuptiGetTimestamp");
    bind(api.resultString, "cuptiGetResultString");
    return api;
}

} // namespace

const CuptiApi& cupti()
{
    // Under nsys even a refused attempt could disturb its capture.
    if (isUnderNsys())
        fail(ErrorKind::Cuda, "{}", takenByProfiler);
    static const CuptiApi api = load();
    return api;
}

void checkCupti(CUptiResult result, std::string_view call)
{
    if (result == CUPTI_SUCCESS)
        return;
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        fail(ErrorKind::Cuda, "{}", takenByProfiler);
    const char* text = "an unknown error";
    cupti().resultString(result, &text);
    fail(ErrorKind::Cuda, "{} failed with {}.", call, text);
}

} // namespace warpline::cuda
