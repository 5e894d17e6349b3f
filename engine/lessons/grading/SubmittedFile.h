#pragma once

#include "engine/base/Input.h"

#include <vector>

namespace warpline::lessons {

/// A file that was handed in, on disk or in a zip. Listing it reads nothing.
struct SubmittedFile {
    /// How reports name it: its path, or its zip's path and then its own.
    std::string path;
    /// Its path within the folder or the zip that holds it, with forward slashes.
    std::string innerPath;
    /// Throws an Error that says why, and leaves naming the file to the caller. Any thread may call it.
    std::function<Input()> open;

    /// Its last part.
    std::string name() const { return innerPath.substr(innerPath.rfind('/') + 1); }
};

/// A file that is reported with this reason, and never read.
SubmittedFile unreadableFile(std::string path, std::string innerPath, std::string reason);

/// It refuses to open a pipe or a device, or a link that leads out of `folder`.
SubmittedFile fileOnDisk(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Lists the files below the folder in the order of their paths, without hidden ones or those that an
/// operating system adds. A folder in it that has no such files is listed as a file that cannot be read.
std::vector<SubmittedFile> filesInFolder(const std::filesystem::path& folder);

/// These two list a zip in the same way. They throw an Error where it is damaged.
std::vector<SubmittedFile> filesInZip(const std::filesystem::path& path);
std::vector<SubmittedFile> filesInZip(const SubmittedFile& zip);

bool isHeader(const SubmittedFile& file);
bool hasZipSuffix(std::string_view name);
/// Whether a part of the path is hidden, or is something like __MACOSX or Thumbs.db.
bool isClutter(std::string_view innerPath);

/// Throws an Error once more than `limit` has been read.
Input limitedTo(Input input, Bytes limit);

} // namespace warpline::lessons
