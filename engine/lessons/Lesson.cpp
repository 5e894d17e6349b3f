#include "engine/lessons/Lesson.h"

#include "engine/base/Files.h"
#include "engine/base/Lines.h"
#include "engine/base/Resources.h"
#include "engine/base/System.h"
#include "engine/lessons/LessonReader.h"

namespace warpline::lessons {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "warpline lesson ";
constexpr std::int64_t newestFormat = 2;

} // namespace

const Challenge* Lesson::findChallenge(std::string_view nameOrNumber) const
{
    for (std::size_t i = 0; i < challenges.size(); ++i) {
        if (lowerCase(challenges[i].name) == lowerCase(nameOrNumber) || std::to_string(i + 1) == nameOrNumber)
            return &challenges[i];
    }
    return nullptr;
}

int Lesson::totalPoints() const
{
    int total = 0;
    for (const Challenge& challenge : challenges)
        total += challenge.points;
    return total;
}

bool isLesson(std::string_view text)
{
    return lowerCase(plainText(text.substr(0, 64))).starts_with(magic);
}

Lesson parseLesson(std::string_view text, const fs::path& folder, const NsysExporter& exporter)
{
    const std::string plain = plainText(text);
    const std::vector<std::string_view> lines = split(plain, '\n');
    const std::int64_t format = isLesson(plain) ? parseInteger(lines[0].substr(magic.size())).value_or(0) : 0;
    if (format > newestFormat)
        failAt({1}, "This lesson has format {}, and this Warpline reads up to {}. Update Warpline.", format,
               newestFormat);
    if (format < 1)
        failAt({1}, "A lesson begins with \"{}{}\".", magic, newestFormat);
    LessonReader reader(static_cast<int>(format), folder, exporter);
    for (const Field& field : fieldsOf(plain))
        at(field.location, [&] { reader.read(field); });
    Lesson lesson = std::move(reader).finish({static_cast<int>(lines.size())});
    lesson.source = plain + '\n';
    return lesson;
}

const std::vector<LessonPtr>& builtInLessons()
{
    static const std::vector<LessonPtr> all = [] {
        std::vector<LessonPtr> lessons;
        for (const EmbeddedFile& file : embeddedFiles()) {
            if (file.path.starts_with(builtInFolder) && file.path.ends_with(".lesson"))
                lessons.push_back(std::make_shared<const Lesson>(parseLesson(file.contents)));
        }
        return lessons;
    }();
    return all;
}

LessonPtr loadLesson(const std::string& idOrPath, const NsysExporter& exporter)
{
    if (std::error_code ignored; !fs::is_regular_file(idOrPath, ignored)) {
        const auto found = std::ranges::find(builtInLessons(), lowerCase(idOrPath), &Lesson::id);
        if (found == builtInLessons().end())
            fail(ErrorKind::Usage,
                 "\"{}\" is neither a lesson's id nor a file. \"warpline lessons\" lists the ids.",
                 printable(idOrPath));
        return *found;
    }
    const std::string text = readFile(idOrPath, mib);
    return withContext("Cannot open " + printable(idOrPath), [&] {
        const fs::path file = absolutePath(idOrPath);
        Lesson lesson = parseLesson(text, file.parent_path(), exporter);
        lesson.file = file;
        return std::make_shared<const Lesson>(std::move(lesson));
    });
}

} // namespace warpline::lessons
