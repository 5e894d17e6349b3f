#include "engine/lessons/grading/Roster.h"

#include "engine/base/Text.h"

#include <map>
#include <regex>
#include <set>

namespace warpline::lessons {
namespace {

/// Whose a file is.
struct Owner {
    std::string name;
    std::string id = {};
    /// What the student called the file. It is empty where that is all of its name.
    std::string ownName = {};
    /// Canvas numbers each file too. This is all of the name up to there.
    std::string uploadKey = {};
};

/// Reads the name that Moodle or Blackboard gave to a file or a folder.
std::optional<Owner> ownerByMoodleOrBlackboard(const std::string& name)
{
    // Full Name_1234_assignsubmission_file_, and then the file's name or the folder's end
    static const std::regex moodle(R"((.+)_(\d+)_assignsubmission_[a-z]+_?(.*))");
    // Assignment_username_attempt_2026-01-31-23-59-00_answer.txt, or a receipt with no name after the time
    static const std::regex blackboard(R"([^_]*_(.+)_attempt_\d{4}(?:-\d\d){5}_?(.*))");
    std::smatch parts;
    if (contains(name, "_assignsubmission_") && std::regex_match(name, parts, moodle))
        return Owner{parts[1], parts[2], parts[3]};
    if (contains(name, "_attempt_") && std::regex_match(name, parts, blackboard))
        return Owner{parts[1], "", parts[2] == ".txt" ? std::string(receiptName) : parts.str(2)};
    return std::nullopt;
}

std::optional<Owner> ownerByCanvas(const std::string& name)
{
    // lastfirst_LATE_1234_567890_answer.txt, or lastfirst_1234_text.html for what was typed in
    static const std::regex canvas(R"(((.+?)_(?:LATE_|late_)?(\d{2,})_(?:\d{2,}_|(?=text\.html$)))(.+))");
    std::smatch parts;
    if (!std::regex_match(name, parts, canvas))
        return std::nullopt;
    return Owner{parts[2], parts[3], parts[4], parts[1]};
}

/// Reads the names that a course site gave to the file and to the folders that lead to it.
std::optional<Owner> ownerBySite(const std::filesystem::path& path)
{
    // std::regex takes stack in proportion to its text.
    constexpr std::size_t maxPathBytes = 2000;
    if (path.string().size() > maxPathBytes)
        return std::nullopt;
    for (const std::filesystem::path& folder : path.parent_path()) {
        if (const std::optional<Owner> owner = ownerByMoodleOrBlackboard(folder.string()))
            return Owner{owner->name, owner->id};
    }
    const std::optional<Owner> owner = ownerByMoodleOrBlackboard(path.filename().string());
    return owner ? owner : ownerByCanvas(path.filename().string());
}

/// The folder that holds all of a class, as in a zip that was made of that folder. It ends with a slash.
std::string sharedFolderOf(const std::vector<SubmittedFile>& files)
{
    // The files are sorted, so the first and the last differ the soonest.
    const std::string& first = files.front().innerPath;
    const std::string same(first.begin(), std::ranges::mismatch(first, files.back().innerPath).in1);
    // A lone file's folder is its student's.
    return files.size() == 1 ? "" : same.substr(0, same.rfind('/') + 1);
}

/// Only a known extension goes, since "first.last" may be all of a student's name.
std::string withoutExtension(const std::string& fileName)
{
    constexpr std::string_view known =
        " bat cmd cpp cu cuh doc docx eml gz h hpp htm html jpeg jpg log md odt pages pdf "
        "png ps1 rtf sh text txt warpline wls zip ";
    const std::size_t dot = fileName.rfind('.');
    if (dot == std::string::npos || !contains(known, ' ' + lowerCase(fileName.substr(dot + 1)) + ' '))
        return fileName;
    return fileName.substr(0, dot);
}

/// Gives each header that lies loose among programs to the students of those programs.
void shareLooseHeaders(std::vector<Student>& students)
{
    const auto folderOf = [](const SubmittedFile& file) {
        return std::filesystem::path(file.path).parent_path();
    };
    const auto hasOnlyHeaders = [](const Student& student) {
        return std::ranges::all_of(student.files, isHeader);
    };
    std::multimap<std::filesystem::path, SubmittedFile> loose;
    for (const Student& student : students) {
        // A name from a course site says that the header is one student's.
        if (hasOnlyHeaders(student) && !ownerBySite(student.files.front().path))
            loose.emplace(folderOf(student.files.front()), student.files.front());
    }
    std::set<std::string> shared;
    for (Student& student : students) {
        if (hasOnlyHeaders(student))
            continue;
        const auto [first, end] = loose.equal_range(folderOf(student.files.front()));
        for (auto header = first; header != end; ++header) {
            student.files.push_back(header->second);
            shared.insert(header->second.path);
        }
    }
    std::erase_if(students,
                  [&](const Student& student) { return shared.contains(student.files.front().path); });
}

class RosterBuilder {
public:
    RosterBuilder(const Lesson& lesson, std::filesystem::path gradebook)
        : m_ownFiles{lesson.file, std::move(gradebook)}
    {
        // The window saves homework as STUDENT-LESSON[-CHALLENGE].warpline or STUDENT-PROGRAM.cu.
        for (const Challenge& challenge : lesson.challenges) {
            m_suffixes.push_back(fmt::format("-{}-{}", lesson.id, challenge.name));
            if (challenge.program)
                m_suffixes.push_back('-' + std::filesystem::path(challenge.program->name).stem().string());
        }
        m_suffixes.push_back('-' + lesson.id);
        std::ranges::stable_sort(m_suffixes, std::greater<>(), &std::string::size);
    }

    /// `prefix` goes before each name that no course site gave, to keep apart those of different folders.
    void addFile(const SubmittedFile& file, const std::string& prefix)
    {
        add(prefix + studentInName(file.name()), file);
    }

    void addClass(std::vector<SubmittedFile> files, const std::string& prefix)
    {
        std::erase_if(files, [&](const SubmittedFile& file) { return isOwnFile(file.path); });
        const std::size_t sharedLength = files.empty() ? 0 : sharedFolderOf(files).size();
        for (const SubmittedFile& file : files) {
            const std::string inner = file.innerPath.substr(sharedLength);
            const std::size_t slash = inner.find('/');
            const std::string name =
                slash != std::string::npos ? inner.substr(0, slash) : studentInName(inner);
            add(prefix + name, file);
        }
    }

    std::vector<Student> students() &&
    {
        std::vector<Student> all;
        std::map<std::pair<std::string, std::string>, std::size_t> indices;
        forgetCanvasIfAllHaveOneOwner();
        for (Entry& entry : m_entries) {
            // Names such as cs_101_2026_A.txt and cs_101_2026_B.txt only look like Canvas's.
            const bool isBySite = entry.bySite && m_uploadKeyCounts[entry.bySite->uploadKey] <= 1;
            const Owner owner = isBySite ? *entry.bySite : Owner{entry.plainName};
            const auto [index, isNew] = indices.try_emplace({owner.name, owner.id}, all.size());
            if (isNew)
                all.push_back({printable(owner.name), owner.id});
            if (!owner.ownName.empty())
                entry.file.innerPath = owner.ownName;
            all[index->second].files.push_back(std::move(entry.file));
        }
        shareLooseHeaders(all);
        return all;
    }

private:
    struct Entry {
        SubmittedFile file;
        /// The student's name, unless a course site gives one.
        std::string plainName;
        std::optional<Owner> bySite;
    };

    /// Names such as hw_2026_1001_A.txt and hw_2026_1002_B.txt would make a class into one student.
    void forgetCanvasIfAllHaveOneOwner()
    {
        std::set<std::string> ids;
        for (const Entry& entry : m_entries) {
            if (entry.bySite && !entry.bySite->uploadKey.empty())
                ids.insert(entry.bySite->id);
        }
        if (ids.size() != 1 || m_uploadKeyCounts.size() < 2)
            return;
        for (Entry& entry : m_entries) {
            if (entry.bySite && !entry.bySite->uploadKey.empty())
                entry.bySite.reset();
        }
    }

    bool isOwnFile(const std::filesystem::path& path) const
    {
        return std::ranges::any_of(m_ownFiles, [&](const std::filesystem::path& own) {
            std::error_code ignored;
            return own.filename() == path.filename() && std::filesystem::equivalent(own, path, ignored);
        });
    }

    std::string studentInName(const std::string& fileName) const
    {
        std::string stem = withoutExtension(fileName);
        for (const std::string& suffix : m_suffixes) {
            if (stem.size() > suffix.size() && stem.ends_with(suffix))
                return stem.substr(0, stem.size() - suffix.size());
        }
        return stem;
    }

    void add(std::string plainName, const SubmittedFile& file)
    {
        const std::optional<Owner> bySite = ownerBySite(file.path);
        if (bySite && !bySite->uploadKey.empty())
            ++m_uploadKeyCounts[bySite->uploadKey];
        m_entries.push_back({file, std::move(plainName), bySite});
    }

    std::array<std::filesystem::path, 2> m_ownFiles;
    std::vector<std::string> m_suffixes;
    std::vector<Entry> m_entries;
    std::map<std::string, int> m_uploadKeyCounts;
};

} // namespace

std::vector<Student> listStudents(const std::vector<std::string>& paths, const Lesson& lesson,
                                  const std::filesystem::path& gradebook)
{
    using Path = std::filesystem::path;
    const bool isAlone = paths.size() == 1;
    const bool shareFolder = std::ranges::all_of(
        paths, [&](const Path& path) { return path.parent_path() == Path(paths.front()).parent_path(); });
    RosterBuilder roster(lesson, gradebook);
    for (const Path path : paths) {
        std::error_code ignored;
        // One of several paths may come from a wildcard, and so be a student's link.
        const auto status =
            isAlone ? std::filesystem::status(path, ignored) : std::filesystem::symlink_status(path, ignored);
        const std::string classPrefix = isAlone ? "" : (path / "").generic_string();
        const std::string filePrefix = shareFolder ? "" : (path.parent_path() / "").generic_string();
        try {
            if (std::filesystem::is_directory(status)) {
                std::vector<SubmittedFile> files = filesInFolder(path);
                if (files.empty())
                    fail(ErrorKind::File, "It is a folder with no files.");
                roster.addClass(std::move(files), classPrefix);
            } else if (std::filesystem::is_regular_file(status) && hasZipSuffix(path.string()) &&
                       (isAlone || !ownerBySite(path))) {
                roster.addClass(filesInZip(path), classPrefix);
            } else {
                roster.addFile(fileOnDisk(path, path.has_parent_path() ? path.parent_path() : "."),
                               filePrefix);
            }
        } catch (const Error& error) {
            roster.addFile(unreadableFile(path.string(), path.filename().string(), error.what()), filePrefix);
        }
    }
    return std::move(roster).students();
}

} // namespace warpline::lessons
