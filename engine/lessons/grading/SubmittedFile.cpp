#include "engine/lessons/grading/SubmittedFile.h"

#include "engine/base/Text.h"

#include <algorithm>

namespace warpline::lessons {
namespace {

namespace fs = std::filesystem;

void requirePlainFile(const fs::path& path, const fs::path& folder)
{
    std::error_code error;
    if (fs::is_symlink(path, error)) {
        const fs::path target = fs::canonical(path, error);
        if (error)
            fail(ErrorKind::File, "It is a link to a file that is not there.");
        if (*target.lexically_relative(fs::weakly_canonical(folder)).begin() == "..")
            fail(ErrorKind::File, "It is a link out of its folder, which grading does not follow.");
    }
    const fs::file_status status = fs::status(path, error);
    if (error)
        fail(ErrorKind::File, "{}.", error.message());
    if (fs::is_fifo(status))
        fail(ErrorKind::File, "It is a pipe, and not a file.");
    if (fs::is_directory(status))
        fail(ErrorKind::File, "It is a link to a folder, which grading does not follow.");
    if (!fs::is_regular_file(status))
        fail(ErrorKind::File, "It is a device or a socket, and not a file.");
}

/// `own` is the folder that links must not leave: that of the class, and then that of one student.
void addFolder(const fs::path& root, const fs::path& folder, const fs::path& own, int depth,
               std::vector<SubmittedFile>& files)
{
    constexpr int maxDepth = 12;
    const std::size_t countBefore = files.size();
    std::error_code error;
    for (fs::directory_iterator entry(folder, error);
         !error && depth < maxDepth && entry != fs::directory_iterator(); entry.increment(error)) {
        const fs::path& path = entry->path();
        std::error_code ignored;
        if (isClutter(path.filename().string()))
            continue;
        if (fs::is_directory(entry->symlink_status(ignored))) {
            addFolder(root, path, depth == 0 ? path : own, depth + 1, files);
        } else {
            files.push_back(fileOnDisk(path, own));
            files.back().innerPath = path.lexically_relative(root).generic_string();
        }
    }
    const std::string innerPath = folder.lexically_relative(root).generic_string() + '/';
    if (error)
        files.push_back(unreadableFile(folder.string(), innerPath, error.message() + '.'));
    else if (depth == maxDepth)
        files.push_back(unreadableFile(folder.string(), innerPath, "It lies too many folders deep."));
    else if (depth == 1 && files.size() == countBefore)
        files.push_back(unreadableFile(folder.string(), innerPath, "It is a folder with no files."));
}

} // namespace

SubmittedFile unreadableFile(std::string path, std::string innerPath, std::string reason)
{
    return {std::move(path), std::move(innerPath),
            [why = std::move(reason)]() -> Input { throw Error(ErrorKind::File, why); }};
}

SubmittedFile fileOnDisk(const fs::path& path, const fs::path& folder)
{
    const auto open = [file = path.string(), own = folder.string()] {
        requirePlainFile(file, own);
        return Input::ofFile(file, {}, ignoreProgress);
    };
    return {path.string(), path.filename().string(), open};
}

std::vector<SubmittedFile> filesInFolder(const fs::path& folder)
{
    std::vector<SubmittedFile> files;
    addFolder(folder, folder, folder, 0, files);
    std::ranges::sort(files, {}, &SubmittedFile::innerPath);
    return files;
}

bool isHeader(const SubmittedFile& file)
{
    const std::string name = lowerCase(file.name());
    return name.ends_with(".h") || name.ends_with(".cuh") || name.ends_with(".hpp");
}

bool hasZipSuffix(std::string_view name)
{
    return lowerCase(name).ends_with(".zip");
}

bool isClutter(std::string_view innerPath)
{
    return std::ranges::any_of(split(innerPath, '/'), [](std::string_view part) {
        const bool isHidden = part.starts_with('.') && part != "." && part != "..";
        // Word keeps a file named ~$... beside an open document.
        return isHidden || part.starts_with("~$") || part == "__MACOSX" || part == "Thumbs.db" ||
               part == "desktop.ini";
    });
}

Input limitedTo(Input input, Bytes limit)
{
    return Input([source = std::make_shared<Input>(std::move(input)), limit,
                  total = Bytes{0}](std::span<char> buffer) mutable {
        const std::size_t count = source->peek().copy(buffer.data(), buffer.size());
        source->skip(count);
        total += static_cast<Bytes>(count);
        if (total > limit)
            fail(ErrorKind::File, "It holds more than {}, which is the limit.", formatBytes(limit));
        return count;
    });
}

} // namespace warpline::lessons
