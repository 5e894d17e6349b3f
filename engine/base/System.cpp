// The part of System.h that is the same everywhere.

#include "engine/base/System.h"

#include <cstdlib>
#include <cxxabi.h>
#include <memory>

namespace warpline {

std::optional<std::string> environmentVariable(const char* name)
{
    const char* value = std::getenv(name);
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

bool isUnderNsys()
{
    static const bool isUnder = environmentVariable("NSYS_PROFILING_SESSION_ID").has_value();
    return isUnder;
}

std::string demangled(std::string_view symbol)
{
    std::string text(symbol);
    if (!symbol.starts_with("_Z"))
        return text;
    const std::unique_ptr<char, decltype(&std::free)> plain(
        abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
    return plain ? plain.get() : text;
}

} // namespace warpline
