#include "engine/base/Text.h"
#include "engine/lessons/grading/SubmittedFile.h"

#include <zip.h>

#include <algorithm>

namespace warpline::lessons {
namespace {

/// An open zip. Nothing is ever unpacked to disk, so no name in it can lead anywhere.
struct Archive {
    /// A zip within a zip is read from these.
    std::string bytes;
    std::unique_ptr<zip_t, decltype(&zip_discard)> zip{nullptr, zip_discard};
    /// libzip is not thread-safe.
    std::mutex mutex;
};

using ArchivePtr = std::shared_ptr<Archive>;

void openArchive(Archive& archive, const std::function<zip_source_t*(zip_error_t*)>& makeSource)
{
    zip_error_t error;
    zip_error_init(&error);
    if (zip_source_t* source = makeSource(&error)) {
        archive.zip.reset(zip_open_from_source(source, ZIP_RDONLY, &error));
        if (!archive.zip)
            zip_source_free(source);
    }
    const std::string reason = zip_error_strerror(&error);
    zip_error_fini(&error);
    if (!archive.zip)
        fail(ErrorKind::File, "It cannot be opened as a zip: {}.", reason);
}

Input openEntry(const ArchivePtr& archive, zip_uint64_t index)
{
    std::unique_lock lock(archive->mutex);
    zip_file_t* opened = zip_fopen_index(archive->zip.get(), index, 0);
    if (opened == nullptr)
        fail(ErrorKind::File, "It cannot be unpacked: {}.", zip_strerror(archive->zip.get()));
    lock.unlock();
    const std::shared_ptr<zip_file_t> entry(opened, [archive](zip_file_t* file) {
        const std::scoped_lock closing(archive->mutex);
        zip_fclose(file);
    });
    return Input([archive, entry](std::span<char> buffer) {
        const std::scoped_lock reading(archive->mutex);
        const zip_int64_t count = zip_fread(entry.get(), buffer.data(), buffer.size());
        if (count < 0)
            fail(ErrorKind::File, "It cannot be unpacked: {}.", zip_file_strerror(entry.get()));
        return static_cast<std::size_t>(count);
    });
}

/// Says why an entry is not to be read, if its record shows that.
std::string whyRefused(zip_t* zip, zip_uint64_t index)
{
    constexpr zip_uint32_t fileTypeBits = 0170000;
    constexpr zip_uint32_t symbolicLink = 0120000;
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    zip_file_get_external_attributes(zip, index, 0, &system, &attributes);
    if (system == ZIP_OPSYS_UNIX && (attributes >> 16U & fileTypeBits) == symbolicLink)
        return "It is a link, which grading does not follow.";

    // The sizes may be false, so readers have limits of their own.
    constexpr zip_uint64_t maxExpansion = 200;
    zip_stat_t sizes{};
    zip_stat_index(zip, index, 0, &sizes);
    if (sizes.size > mib && sizes.size / maxExpansion > sizes.comp_size)
        return fmt::format("It would unpack to over {} times its size, as a zip bomb does.", maxExpansion);
    return "";
}

std::vector<SubmittedFile> listEntries(const ArchivePtr& archive, const std::string& path,
                                       zip_int64_t maxEntries)
{
    zip_t* zip = archive->zip.get();
    const zip_int64_t count = zip_get_num_entries(zip, 0);
    if (count > maxEntries)
        fail(ErrorKind::File, "It has more than {} files, which is the limit.", withCommas(maxEntries));
    std::vector<SubmittedFile> files;
    for (zip_int64_t index = 0; index < count; ++index) {
        const char* stored = zip_get_name(zip, index, ZIP_FL_ENC_GUESS);
        std::string name = stored != nullptr ? stored : "";
        // Some tools of Windows store its own separator.
        std::ranges::replace(name, '\\', '/');
        if (name.starts_with("./"))
            name.erase(0, 2);
        if (name.empty() || name.ends_with('/') || isClutter(name))
            continue;
        std::string fullPath = fmt::format("{}/{}", path, name);
        if (std::string reason = whyRefused(zip, index); !reason.empty())
            files.push_back(unreadableFile(std::move(fullPath), name, std::move(reason)));
        else
            files.push_back(
                {std::move(fullPath), name, [archive, index] { return openEntry(archive, index); }});
    }
    if (files.empty())
        fail(ErrorKind::File, "It is a zip with no files.");
    std::ranges::stable_sort(files, {}, &SubmittedFile::innerPath);
    return files;
}

} // namespace

std::vector<SubmittedFile> filesInZip(const std::filesystem::path& path)
{
    const auto archive = std::make_shared<Archive>();
    openArchive(*archive, [&](zip_error_t* error) {
        return zip_source_file_create(path.string().c_str(), 0, -1, error);
    });
    return listEntries(archive, path.string(), 100'000);
}

std::vector<SubmittedFile> filesInZip(const SubmittedFile& zip)
{
    const auto archive = std::make_shared<Archive>();
    archive->bytes = limitedTo(zip.open(), 32 * mib).peekAll();
    openArchive(*archive, [&](zip_error_t* error) {
        return zip_source_buffer_create(archive->bytes.data(), archive->bytes.size(), 0, error);
    });
    return listEntries(archive, zip.path, 2000);
}

} // namespace warpline::lessons
