// NVTX 3 lives in its header, and hands its calls to a tool that is linked in. The older NVTX is a library.
// Not every installation has either's headers, so the few facts of their fixed interface stand here.
#include "Call.h"

#include <cstring>

namespace warpline::layer {

/// The layout of nvtxEventAttributes_t.
struct RangeAttributes {
    uint16_t version;
    uint16_t size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType;
    int32_t reserved;
    uint64_t payload;
    int32_t messageType;
    const char* message;
};

/// The layout of NvtxExportTableCallbacks.
struct NvtxCallbacks {
    size_t size;
    int (*findTable)(int module, void**** table, unsigned* count);
};

int pushRange(const char* name)
{
    int depth = 0;
    call("nvtxRangePush", CallKind::NotCuda,
         [&] { depth = runtime->host().pushRange(name != nullptr ? name : ""); });
    return depth;
}

int pushRangeWithAttributes(const RangeAttributes* range)
{
    constexpr int ascii = 1;
    constexpr int registered = 3;
    const bool hasText = range->messageType == ascii || range->messageType == registered;
    return pushRange(hasText ? range->message : nullptr);
}

int popRange()
{
    int depth = 0;
    call("nvtxRangePop", CallKind::NotCuda, [&] { depth = runtime->host().popRange(); });
    return depth;
}

template <class Function>
void install(const NvtxCallbacks& callbacks, int module, unsigned index, Function* function)
{
    void*** table = nullptr;
    unsigned count = 0;
    if (callbacks.findTable(module, &table, &count) != 0 && index < count)
        *table[index] = reinterpret_cast<void*>(function);
}

/// The numbers are those of nvtxTypes.h. NVTX makes the functions that are left out do nothing.
int injectIntoNvtx(const void* (*findExports)(uint32_t))
{
    constexpr int core = 1;
    constexpr int domains = 5;
    const auto& callbacks = *static_cast<const NvtxCallbacks*>(findExports(1));
    install(callbacks, core, 8, pushRangeWithAttributes);
    install(callbacks, core, 9, pushRange);
    install(
        callbacks, core, 10, +[](const wchar_t*) { return pushRange(nullptr); });
    install(callbacks, core, 11, popRange);
    install(
        callbacks, domains, 4,
        +[](void*, const RangeAttributes* range) { return pushRangeWithAttributes(range); });
    install(
        callbacks, domains, 5, +[](void*) { return popRange(); });
    // A registered string's handle is a copy of its text.
    install(
        callbacks, domains, 10, +[](void*, const char* text) { return strdup(text); });
    return 1;
}

} // namespace warpline::layer

extern "C" {

int (*InitializeInjectionNvtx2_fnptr)(const void* (*)(uint32_t)) = injectIntoNvtx;

int nvtxRangePushA(const char* name)
{
    return pushRange(name);
}

int nvtxRangePushEx(const RangeAttributes* range)
{
    return pushRangeWithAttributes(range);
}

int nvtxRangePop()
{
    return popRange();
}

void nvtxMarkA(const char*) {}
void nvtxNameOsThreadA(uint32_t, const char*) {}
void nvtxNameCudaStreamA(cudaStream_t, const char*) {}
void nvtxRangeEnd(uint64_t) {}

uint64_t nvtxRangeStartA(const char*)
{
    return 0;
}

} // extern "C"
