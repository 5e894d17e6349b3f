#pragma once

#include "engine/base/Resources.h"
#include "engine/run/Execution.h"

#include <filesystem>

namespace warpline {

/// No source file or header is larger.
constexpr Bytes maxSourceBytes = 64 * mib;

/// What nvcc made of one file.
struct CompiledUnit {
    /// It is empty where the file did not compile.
    std::string object;
    std::string log;
    /// The file and the headers that are not the toolkit's, byte for byte, by the paths that nvcc knew.
    std::vector<SourceFile> inputs;
};

/// Whether nvcc can take the path. It hands its arguments to a shell, and splits some of them at commas.
bool isSafeForNvcc(const std::filesystem::path& path);

/// Keeps compiled files between runs, in the user's cache folder. It also holds the files that Warpline
/// writes for nvcc, at paths that depend only on their contents. Several processes may share it.
class BuildCache {
public:
    /// Where the user's folder cannot be used, the cache lasts only as long as the process.
    BuildCache();

    /// Returns nothing unless all the unit's inputs are still as they were.
    std::optional<CompiledUnit> find(const std::string& key) const;
    /// Makes room by removing what was used longest ago. A full disk is no failure here.
    void keep(const std::string& key, const CompiledUnit& unit) const;

    /// Returns a folder that holds these files.
    std::filesystem::path stage(std::span<const EmbeddedFile> files) const;
    /// Returns a path to the folder that is safe for nvcc.
    std::filesystem::path safePathTo(const std::filesystem::path& folder) const;
    /// Whether the path leads through this cache.
    bool holds(const std::filesystem::path& path) const;

private:
    std::filesystem::path entryFor(std::string_view key) const;
    void trim() const;

    std::filesystem::path m_folder;
};

} // namespace warpline
