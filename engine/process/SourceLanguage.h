#pragma once

#include "engine/base/Text.h"

#include <filesystem>
#include <optional>

namespace warpline {

/// Returns the language as nvcc's -x names it, or nothing for a file that nvcc does not compile.
inline std::optional<std::string> languageOf(const std::filesystem::path& file)
{
    const std::string extension = lowerCase(file.extension().string());
    if (extension == ".cu" || extension == ".c")
        return extension.substr(1);
    if (extension == ".cpp" || extension == ".cc" || extension == ".cxx")
        return "c++";
    return std::nullopt;
}

} // namespace warpline
