#include "engine/lessons/Lesson.h"

#include "engine/base/Files.h"
#include "engine/base/Lines.h"
#include "engine/base/Resources.h"
#include "engine/base/ShellWords.h"
#include "engine/files/session/SessionFile.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/program/script/Tokens.h"
#include "engine/workloads/Workloads.h"

#include <set>

namespace warpline::lessons {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "warpline lesson ";
constexpr std::int64_t version = 1;
constexpr std::string_view builtInFolder = "resources/lessons/";
constexpr std::size_t maxRuns = 16;
constexpr std::size_t maxChoices = 4;

/// "key name: value", with the indented lines after it.
struct Field {
    std::string key;
    std::string name;
    std::vector<std::string> lines;
    SourceLocation location;

    Passage passage() const
    {
        std::vector<std::string> words;
        for (const std::string& line : lines) {
            if (!trimmed(line).empty())
                words.push_back(printable(trimmed(line)));
        }
        if (words.empty())
            failAt(location, "Nothing follows \"{}:\".", key);
        return {joined(words, " "), location};
    }
};

std::vector<Field> fieldsOf(std::string_view text)
{
    std::vector<Field> fields;
    int number = 0;
    for (const std::string_view line : split(text, '\n')) {
        const SourceLocation location{++number};
        const bool continues = line.empty() || line.starts_with(' ') || line.starts_with('\t');
        if (number == 1 || (fields.empty() && (line.empty() || line.starts_with('#'))))
            continue;
        if (!fields.empty() && (continues || line.starts_with('#'))) {
            fields.back().lines.emplace_back(continues ? line : "");
            continue;
        }
        const std::size_t colon = line.find(':');
        const std::vector<std::string_view> head = split(trimmed(line.substr(0, colon)), ' ');
        if (continues || colon == std::string_view::npos || head.size() > 2)
            failAt(location,
                   "Expected \"key: value\". A line that goes on from the one before must be indented.");
        fields.push_back({lowerCase(head[0]),
                          std::string(head.size() > 1 ? head[1] : ""),
                          {std::string(line.substr(colon + 1))},
                          location});
    }
    return fields;
}

class Reader {
public:
    Reader(fs::path folder, NsysExporter exporter)
        : m_folder(std::move(folder)), m_exporter(std::move(exporter))
    {
        m_lesson.device = builtInProfile("h200");
    }

    void read(const Field& field)
    {
        const Runs startName{{"start", nullptr}};
        const Runs goalNames{{"you", nullptr}, {"start", nullptr}};
        const std::map<std::string, std::function<void()>> keys{
            {"id", [&] { m_lesson.id = field.passage().text; }},
            {"title", [&] { m_lesson.title = field.passage().text; }},
            {"device", [&] { m_lesson.device = profile(field.passage().text); }},
            {"script", [&] { addScript(field); }},
            {"run", [&] { addRun(field); }},
            {"show", [&] { show(field); }},
            {"question", [&] { m_lesson.question = page(field); }},
            {"choice", [&] { m_lesson.choices.push_back(assertion(field, m_names)); }},
            {"explain", [&] { m_lesson.explanation.push_back(page(field)); }},
            {"claim", [&] { m_lesson.claims.push_back(assertion(field, m_names)); }},
            {"challenge", [&] { challenge().words = checked(field.passage(), startName); }},
            {"start", [&] { challenge().start = runOf(field); }},
            {"free", [&] { setFree(field); }},
            {"goal", [&] { challenge().goals.push_back(assertion(field, goalNames)); }},
            {"solution", [&] { challenge().solution = runOf(field).experiment; }}};
        const auto found = keys.find(field.key);
        if (found == keys.end()) {
            std::vector<std::string> known;
            for (const auto& each : keys)
                known.push_back(each.first);
            fail(ErrorKind::File, "\"{}\" is no key of a lesson.{}", shortened(field.key, 40),
                 script::didYouMean(shortened(field.key, 40), known));
        }
        const bool isNamed = field.key == "run" || field.key == "script";
        if (isNamed == field.name.empty())
            fail(ErrorKind::File, "Write this as \"{}{}:\".", field.key, isNamed ? " NAME" : "");
        if (field.key == "choice" && m_lesson.choices.size() == maxChoices)
            fail(ErrorKind::File, "A question can have {} choices.", maxChoices);
        const bool repeats = field.key == "show" || field.key == "choice" || field.key == "explain" ||
                             field.key == "claim" || field.key == "goal";
        if (!m_seen.insert(field.key + (isNamed ? " " + field.name : "")).second && !repeats)
            fail(ErrorKind::File, "The lesson has this \"{}\" already.", field.key);
        found->second();
    }

    Lesson finish(SourceLocation end) &&
    {
        for (const char* key :
             {"id", "title", "question", "choice", "explain", "challenge", "start", "free", "goal"}) {
            if (!m_seen.contains(key))
                failAt(end, "The lesson ends here, and has no \"{}:\".", key);
        }
        challenge().start.device = challenge().start.device.value_or(m_lesson.device);
        for (const LessonRun& run : m_lesson.runs)
            requireRunnable(run);
        requireRunnable(m_lesson.challenge.start);
        return std::move(m_lesson);
    }

private:
    struct Script {
        std::string text;
        /// The line of its "script NAME:".
        int line;
    };

    Challenge& challenge() { return m_lesson.challenge; }

    void requireRunnable(const LessonRun& run) const
    {
        try {
            if (!run.trace)
                buildProgram(run.experiment, run.device.value_or(m_lesson.device));
        } catch (const Error& error) {
            for (const auto& [name, script] : m_scripts) {
                if (error.location() &&
                    run.experiment == withKnobs(run.experiment, {{"script", script.text}}))
                    failAt({script.line + error.location()->line}, "{}", error.message());
            }
            throw errorAt(run.location, error);
        }
    }

    static Passage checked(Passage passage, const Runs& names)
    {
        filledIn(passage, names);
        return passage;
    }

    static Assertion assertion(const Field& field, const Runs& names)
    {
        const std::string text = field.passage().text;
        const std::size_t bar = text.rfind('|');
        if (bar == std::string::npos)
            fail(ErrorKind::File, "Write this as \"{}: SENTENCE | CONDITION\".", field.key);
        const Passage condition{std::string(trimmed(text.substr(bar + 1))), field.location};
        holds(condition, names);
        return {checked({std::string(trimmed(text.substr(0, bar))), field.location}, names), condition};
    }

    DeviceProfile profile(const std::string& name) const
    {
        return contains(name, ".") ? loadProfile(m_folder / name) : builtInProfile(lowerCase(name));
    }

    RunPtr trace(const std::string& name) const
    {
        const std::optional<std::string_view> builtIn = embeddedFile(std::string(builtInFolder) + name);
        if (std::error_code ignored; builtIn && (m_folder.empty() || !fs::exists(m_folder / name, ignored)))
            return importTrace(Input::ofBytes(*builtIn), name, {}, ignoreProgress);
        return openFile(m_folder / name, {}, ignoreProgress, m_exporter).session.numbered({}).run.load();
    }

    void addScript(const Field& field)
    {
        const std::span<const std::string> lines = std::span(field.lines).subspan(1);
        if (!trimmed(field.lines.front()).empty() || lines.empty())
            fail(ErrorKind::File, "A script stands in indented lines under its \"script NAME:\".");
        const std::size_t indent = lines.front().find_first_not_of(" \t");
        std::string text;
        for (const std::string& line : lines)
            text += line.substr(std::min({indent, line.find_first_not_of(" \t"), line.size()})) + '\n';
        m_scripts[field.name] = {text, field.location.line};
    }

    const LessonRun& runNamed(std::string_view name) const
    {
        const auto found = std::ranges::find(m_lesson.runs, name, &LessonRun::name);
        if (found == m_lesson.runs.end())
            fail(ErrorKind::File, "No run called \"{}\" stands above this.", name);
        return *found;
    }

    /// An earlier run's name takes its settings, and KNOB=VALUE changes them.
    LessonRun runOf(const Field& field) const
    {
        LessonRun run{.experiment = makeExperiment()};
        KnobTexts knobs;
        for (const std::string& word : shellWords(field.passage().text)) {
            const std::size_t equals = word.find('=');
            const std::string name = word.substr(0, equals);
            const std::string value = word.substr(equals + 1);
            if (equals == std::string::npos && !field.passage().text.starts_with(word))
                fail(ErrorKind::File, "\"{}\" is no KNOB=VALUE. An earlier run's name must come first.",
                     word);
            if (equals == std::string::npos)
                run = runNamed(word);
            else if (name == "device")
                run.device = profile(value);
            else if (name == "trace")
                run.trace = trace(value);
            else if (name == "script" && !m_scripts.contains(value))
                fail(ErrorKind::File, "No script called \"{}\" stands above this.", value);
            else
                knobs.emplace_back(name, name == "script" ? m_scripts.at(value).text : value);
        }
        if (run.trace && field.key != "run")
            fail(ErrorKind::File, "A challenge needs knobs or a script, and not a trace.");
        return {field.name, withKnobs(run.experiment, knobs), run.device, run.trace, field.location};
    }

    void addRun(const Field& field)
    {
        if (m_lesson.runs.size() == maxRuns)
            fail(ErrorKind::File, "A lesson can have {} runs.", maxRuns);
        m_lesson.runs.push_back(runOf(field));
        m_names[field.name] = nullptr;
    }

    void show(const Field& field)
    {
        m_page = Page();
        for (const std::string& word : shellWords(field.passage().text)) {
            if (word.starts_with("view=") && std::ranges::count(viewNames, word.substr(5)) > 0)
                m_page.view = word.substr(5);
            else if (word == "lanes=streams" || word == "lanes=engines")
                m_page.lanes = word == "lanes=streams" ? LaneMode::Streams : LaneMode::Engines;
            else if (contains(word, "="))
                fail(ErrorKind::File, "\"{}\" is neither lanes=streams, nor view= with {}.", word,
                     listed({viewNames.begin(), viewNames.end()}, "or"));
            else
                m_page.shown.push_back(runNamed(word).name);
        }
        if (m_page.shown.empty() || m_page.shown.size() > 2)
            fail(ErrorKind::File, "A page shows one run, or a baseline and a run.");
    }

    Page page(const Field& field) const
    {
        if (m_page.shown.empty())
            fail(ErrorKind::File, "A \"show:\" must stand above this, to say which runs are on screen.");
        Page made = m_page;
        made.words = checked(field.passage(), m_names);
        return made;
    }

    void setFree(const Field& field)
    {
        if (!m_seen.contains("start"))
            fail(ErrorKind::File, "\"start:\" must stand above this.");
        challenge().free = shellWords(field.passage().text);
        for (const std::string& name : challenge().free) {
            if (name != "device")
                knobNamed(challenge().start.experiment, name);
        }
    }

    fs::path m_folder;
    NsysExporter m_exporter;
    Lesson m_lesson;
    Runs m_names;
    std::map<std::string, Script> m_scripts;
    /// The keys that have been read.
    std::set<std::string> m_seen;
    /// What the next pages show.
    Page m_page;
};

} // namespace

bool isLesson(std::string_view text)
{
    return lowerCase(plainText(text.substr(0, 64))).starts_with(magic);
}

Lesson parseLesson(std::string_view text, const fs::path& folder, const NsysExporter& exporter)
{
    const std::string plain = plainText(text);
    const std::vector<std::string_view> lines = split(plain, '\n');
    const std::int64_t given = isLesson(plain) ? parseInteger(lines[0].substr(magic.size())).value_or(0) : 0;
    if (given > version)
        failAt({1}, "This lesson has format {}, and this Warpline reads up to {}. Update Warpline.", given,
               version);
    if (given != version)
        failAt({1}, "A lesson begins with \"{}{}\".", magic, version);
    Reader reader(folder, exporter);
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
        const fs::path file = fs::absolute(idOrPath);
        Lesson lesson = parseLesson(text, file.parent_path(), exporter);
        lesson.file = file;
        return std::make_shared<const Lesson>(std::move(lesson));
    });
}

} // namespace warpline::lessons
