#include "engine/lessons/Handout.h"

#include "engine/base/Text.h"
#include "engine/lessons/Fields.h"
#include "engine/lessons/Judge.h"

#include <set>

namespace warpline::lessons {
namespace {

std::string textOf(std::string_view firstLine, const std::vector<Field>& fields)
{
    std::string text = fmt::format("{}\n", firstLine);
    for (const Field& field : fields) {
        text += fmt::format("{}{}{}:{}\n", field.key, field.name.empty() ? "" : " ", field.name, field.value);
        for (const std::string& line : field.lines) {
            if (!isComment(line))
                text += line + '\n';
        }
    }
    return text;
}

Field blockOf(const ProgramFile& program)
{
    Field field{.key = "program", .name = program.name};
    for (const std::string_view line : split(program.text, '\n'))
        field.lines.push_back(line.empty() ? "" : "  " + std::string(line));
    return field;
}

/// Puts each starting program above its first challenge, and leaves out all other programs.
void keepStartingPrograms(std::vector<Field>& fields, const Lesson& lesson)
{
    std::erase_if(fields, [](const Field& field) { return field.key == "program"; });
    std::set<std::string> added;
    for (const Challenge& challenge : lesson.challenges) {
        if (challenge.program && added.insert(challenge.program->name).second)
            fields.insert(std::ranges::find(fields, challenge.words.location, &Field::location),
                          blockOf(*challenge.program));
    }
}

/// Removes each script and run without which the lesson can still be read.
void dropUnused(std::vector<Field>& fields, std::string_view firstLine, const Lesson& lesson,
                const NsysExporter& exporter)
{
    for (std::size_t i = fields.size(); i-- > 0;) {
        if (fields[i].key != "script" && fields[i].key != "run")
            continue;
        std::vector<Field> fewer = fields;
        fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
        try {
            parseLesson(textOf(firstLine, fewer), lesson.file.parent_path(), exporter);
            fields = std::move(fewer);
        } catch (const Error&) {
            continue;
        }
    }
}

void warnOfFiles(std::vector<std::string>& warnings, const std::vector<Field>& fields, const Lesson& lesson)
{
    std::set<std::string> names;
    for (const Field& field : fields) {
        if (field.key == "device")
            names.insert(field.passage().text);
        if (field.key != "run" && field.key != "start")
            continue;
        for (const std::string& word : field.words()) {
            if (word.starts_with("trace=") || word.starts_with("device="))
                names.insert(word.substr(word.find('=') + 1));
        }
    }
    for (const std::string& name : names) {
        std::error_code ignored;
        if (!lesson.file.empty() && contains(name, ".") &&
            std::filesystem::exists(lesson.file.parent_path() / name, ignored))
            warnings.push_back(fmt::format("The lesson needs {} beside it, so hand that out too.", name));
    }
}

void warnOfPassingRuns(std::vector<std::string>& warnings, const Lesson& handout)
{
    for (const Challenge& challenge : handout.challenges) {
        if (challenge.program)
            continue;
        const Judge judge(challenge);
        for (const LessonRun& run : handout.runs) {
            if (!run.trace && judge.grade(run.experiment, run.device).passed())
                warnings.push_back(fmt::format("The run \"{}\" passes challenge {}. It stays in the handout, "
                                               "because the lesson's pages use it.",
                                               run.name, challenge.name));
        }
    }
}

} // namespace

Handout handoutOf(const Lesson& lesson, const NsysExporter& exporter)
{
    const std::string_view firstLine = split(lesson.source, '\n').front();
    std::vector<Field> fields = fieldsOf(trimmed(lesson.source));
    std::erase_if(fields, [](const Field& field) { return field.key == "solution"; });
    keepStartingPrograms(fields, lesson);
    dropUnused(fields, firstLine, lesson, exporter);

    Handout handout{textOf(firstLine, fields)};
    warnOfFiles(handout.warnings, fields, lesson);
    warnOfPassingRuns(handout.warnings, parseLesson(handout.text, lesson.file.parent_path(), exporter));
    return handout;
}

} // namespace warpline::lessons
