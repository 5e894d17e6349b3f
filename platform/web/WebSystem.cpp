#include "engine/base/System.h"

#include <emscripten/heap.h>
#include <emscripten/version.h>
#include <fmt/format.h>
#include <malloc.h>

namespace warpline {

std::optional<Bytes> availableHostMemory(const std::filesystem::path& /*root*/)
{
    return static_cast<Bytes>(emscripten_get_heap_max() - mallinfo().uordblks);
}

std::string describeSystem()
{
    return fmt::format("WebAssembly, from Emscripten {}.{}.{}", __EMSCRIPTEN_major__, __EMSCRIPTEN_minor__,
                       __EMSCRIPTEN_tiny__);
}

std::optional<std::string> describeDriver()
{
    return std::nullopt;
}

/// The page keeps this folder in the browser's storage.
std::filesystem::path userDataFolder()
{
    return "/data";
}

} // namespace warpline
