#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace warpline {

struct EmbeddedFile {
    /// The path within the source tree.
    std::string_view path;
    std::string_view contents;
};

/// What the build embedded, in the order of the paths.
std::span<const EmbeddedFile> embeddedFiles();

inline std::optional<std::string_view> embeddedFile(std::string_view path)
{
    for (const EmbeddedFile& file : embeddedFiles()) {
        if (file.path == path)
            return file.contents;
    }
    return std::nullopt;
}

} // namespace warpline
