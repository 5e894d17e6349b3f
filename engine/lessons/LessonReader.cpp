#include "engine/lessons/LessonReader.h"

#include "engine/base/Text.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/lessons/Comparing.h"
#include "engine/lessons/NumberAnswers.h"
#include "engine/program/script/Tokens.h"
#include "engine/workloads/Workloads.h"

namespace warpline::lessons {
namespace {

constexpr int maxPoints = 1000;

Passage checked(Passage passage, const Runs& names)
{
    filledIn(passage, names);
    return passage;
}

std::string lineOf(const Field& field)
{
    return printable(field.passage().text);
}

Assertion assertionOf(const Field& field, const Runs& names)
{
    const std::string text = lineOf(field);
    const std::size_t bar = text.rfind('|');
    if (bar == std::string::npos)
        fail(ErrorKind::File, "Write this as \"{}: SENTENCE | CONDITION\".", field.key);
    const Passage condition{std::string(trimmed(text.substr(bar + 1))), field.location};
    holds(condition, names);
    return {checked({std::string(trimmed(text.substr(0, bar))), field.location}, names), condition};
}

Tolerance toleranceOf(const Field& field)
{
    constexpr int digits = 18;
    const std::vector<std::string> words = field.words();
    const std::string type = words.size() == 2 ? words.back() : "float";
    const std::int64_t parts = words.empty() ? -1 : parseDecimal(words.front(), digits).value_or(-1);
    const double share = static_cast<double>(parts) / std::pow(10.0, digits);
    if (share < 0 || share >= 1 || words.size() > 2 || (type != "float" && type != "double"))
        fail(ErrorKind::File,
             "A tolerance is a share below 1, such as 1e-5, and then \"double\" for doubles.");
    return {share, type == "double"};
}

bool saysFree(const Field& field)
{
    if (lineOf(field) != "free" && lineOf(field) != "same")
        fail(ErrorKind::File, "The inputs are \"same\" or \"free\".");
    return lineOf(field) == "free";
}

} // namespace

LessonReader::LessonReader(int format, std::filesystem::path folder, NsysExporter exporter)
    : m_format(format), m_runs(std::move(folder), std::move(exporter))
{
    m_lesson.device = builtInProfile("h200");
    // Format 1 has one question and one challenge, whose fields may stand in any order.
    if (format == 1) {
        m_lesson.questions.emplace_back();
        m_lesson.challenges.push_back({.name = "1"});
    }
}

std::span<const LessonReader::Key> LessonReader::keys()
{
    using R = LessonReader&;
    using F = const Field&;
    using enum Count;
    static constexpr std::array all{
        Key{"id", [](R r, F f) { r.m_lesson.id = lineOf(f); }, OnceInLesson},
        Key{"title", [](R r, F f) { r.m_lesson.title = lineOf(f); }, OnceInLesson},
        Key{"summary", [](R r, F f) { r.m_lesson.summary = lineOf(f); }, OnceInLesson, 2},
        Key{"topic", [](R r, F f) { r.m_lesson.topic = lineOf(f); }, OnceInLesson, 2},
        Key{"device", [](R r, F f) { r.m_lesson.device = r.m_runs.profile(lineOf(f)); }, OnceInLesson},
        Key{"script", [](R r, F f) { r.m_runs.addScript(f); }, OncePerName},
        Key{"program", [](R r, F f) { r.m_runs.addProgram(f); }, OncePerName, 2},
        Key{"run", [](R r, F f) { r.m_runs.addRun(f); }, OncePerName},
        Key{"show", [](R r, F f) { r.show(f); }},
        Key{"intro", [](R r, F f) { r.addPage(f, PageKind::Introduction); }, Any, 2},
        Key{"question", [](R r, F f) { r.addQuestion(f); }},
        Key{"choice", [](R r, F f) { r.addChoice(f); }},
        Key{"answer", [](R r, F f) { r.setAnswer(f); }, OnceInPart, 2},
        Key{"hint", [](R r, F f) { r.addHint(f); }, Any, 2},
        Key{"explain", [](R r, F f) { r.addPage(f, PageKind::Explanation); }},
        Key{"claim", [](R r, F f) { r.m_lesson.claims.push_back(assertionOf(f, r.m_runs.names())); }},
        Key{"challenge", [](R r, F f) { r.addChallenge(f); }},
        Key{"points", [](R r, F f) { r.setPoints(f); }, OnceInPart, 2},
        Key{"start", [](R r, F f) { r.setStart(f); }, OnceInPart},
        Key{"free", [](R r, F f) { r.setFree(f); }, OnceInPart},
        Key{"goal",
            [](R r, F f) {
                r.challenge(f).goals.push_back(assertionOf(f, {{"you", nullptr}, {"start", nullptr}}));
            }},
        Key{"solution", [](R r, F f) { r.setSolution(f); }, OnceInPart},
        Key{"arguments", [](R r, F f) { r.programRules(f).arguments = f.words(); }, OnceInPart, 2},
        Key{"results", [](R r, F f) { r.programRules(f).results = f.words(); }, OnceInPart, 2},
        Key{"tolerance", [](R r, F f) { r.programRules(f).tolerance = toleranceOf(f); }, OnceInPart, 2},
        Key{"inputs", [](R r, F f) { r.programRules(f).hasFreeInputs = saysFree(f); }, OnceInPart, 2},
    };
    return all;
}

const LessonReader::Key& LessonReader::keyOf(const Field& field) const
{
    const std::span<const Key> all = keys();
    const auto key = std::ranges::find(all, field.key, &Key::name);
    if (key == all.end()) {
        std::vector<std::string> known;
        for (const Key& each : all)
            known.emplace_back(each.name);
        const std::string word = shortened(printable(field.key), 40);
        fail(ErrorKind::File, "\"{}\" is no key of a lesson.{}", word, script::didYouMean(word, known));
    }
    if (key->format > m_format)
        fail(ErrorKind::File, "\"{}:\" needs a first line of \"warpline lesson {}\".", field.key,
             key->format);
    return *key;
}

void LessonReader::requireNew(const Field& field, Count count)
{
    const bool isNew =
        m_seen.insert(count == Count::OncePerName ? field.key + " " + field.name : field.key).second;
    const bool isNewInPart = m_seenInPart.insert(field.key).second;
    if (m_format == 1 && (count == Count::OnceInPart || field.key == "question" || field.key == "challenge"))
        count = Count::OnceInLesson;
    if (!isNew && (count == Count::OnceInLesson || count == Count::OncePerName))
        fail(ErrorKind::File, "The lesson has this \"{}\" already.", field.key);
    if (!isNewInPart && count == Count::OnceInPart)
        fail(ErrorKind::File, "This question or challenge has its \"{}\" already.", field.key);
}

void LessonReader::read(const Field& field)
{
    const Key& key = keyOf(field);
    const bool needsName = key.count == Count::OncePerName;
    const bool mayHaveName = needsName || (field.key == "challenge" && m_format > 1);
    if (field.name.empty() ? needsName : !mayHaveName)
        fail(ErrorKind::File, "Write this as \"{}{}:\".", field.key, needsName ? " NAME" : "");
    requireNew(field, key.count);
    key.read(*this, field);
}

void LessonReader::show(const Field& field)
{
    m_page = Page();
    for (const std::string& word : field.words()) {
        const std::string value = word.substr(word.find('=') + 1);
        if (word.starts_with("view=") && std::ranges::count(viewNames, value) > 0) {
            m_page.view = value;
        } else if (word == "lanes=streams" || word == "rows=streams") {
            m_page.lanes = LaneMode::Streams;
        } else if (word.starts_with("knobs=")) {
            for (const std::string_view name : split(value, ','))
                m_page.knobs.emplace_back(name);
        } else if (!contains(word, "=")) {
            m_page.shown.push_back(m_runs.runNamed(word).name);
        } else if (word != "lanes=engines" && word != "rows=engines") {
            fail(ErrorKind::File, "\"{}\" is not rows=streams, knobs=NAME,NAME or view= with {}.", word,
                 listed({viewNames.begin(), viewNames.end()}, "or"));
        }
    }
    if (m_page.shown.size() > 2 || (m_page.shown.empty() && m_format == 1))
        fail(ErrorKind::File, "A page shows one run, or a baseline and a run.");
    for (const std::string& name : m_page.knobs)
        requireKnobName(name);
}

void LessonReader::addPage(const Field& field, PageKind kind)
{
    if (m_format == 1 && m_page.shown.empty() && kind != PageKind::Challenge)
        fail(ErrorKind::File, "A \"show:\" must stand above this, to say which runs are on screen.");
    Page& page = m_lesson.pages.emplace_back(m_page);
    page.kind = kind;
    page.words =
        checked(field.passage(), kind == PageKind::Challenge ? Runs{{"start", nullptr}} : m_runs.names());
    if (kind != PageKind::Explanation && m_format > 1) {
        m_part = kind;
        m_seenInPart.clear();
    }
    if (kind == PageKind::Challenge)
        page.challenge = m_lesson.challenges.size() - 1;
    else if (m_part == PageKind::Question || m_format == 1)
        page.question = m_lesson.questions.size() - 1;
}

Question& LessonReader::question(const Field& field)
{
    if (m_format > 1 && m_part != PageKind::Question)
        fail(ErrorKind::File, "\"{}:\" belongs under a \"question:\".", field.key);
    return m_lesson.questions.back();
}

Challenge& LessonReader::challenge(const Field& field)
{
    if (m_format > 1 && m_part != PageKind::Challenge)
        fail(ErrorKind::File, "\"{}:\" belongs under a \"challenge:\".", field.key);
    return m_lesson.challenges.back();
}

ProgramRules& LessonReader::programRules(const Field& field)
{
    if (!challenge(field).program)
        fail(ErrorKind::File, "\"start: program=FILE.cu\" must stand above this.");
    return challenge(field).programRules;
}

void LessonReader::addQuestion(const Field& field)
{
    if (m_format > 1)
        m_lesson.questions.emplace_back();
    addPage(field, PageKind::Question);
    question(field).words = m_lesson.pages.back().words;
}

void LessonReader::addChoice(const Field& field)
{
    std::vector<Assertion>& choices = question(field).choices;
    if (choices.size() == maxChoices)
        fail(ErrorKind::File, "A question can have {} choices.", maxChoices);
    choices.push_back(assertionOf(field, m_runs.names()));
}

void LessonReader::setAnswer(const Field& field)
{
    question(field).number = parseNumberAnswer({lineOf(field), field.location}, m_runs.names());
}

void LessonReader::addHint(const Field& field)
{
    if (m_part == PageKind::Introduction)
        fail(ErrorKind::File, "\"hint:\" belongs under a \"question:\" or a \"challenge:\".");
    if (m_part == PageKind::Question)
        question(field).hints.push_back(checked(field.passage(), m_runs.names()));
    else
        challenge(field).hints.push_back(checked(field.passage(), {{"start", nullptr}}));
}

void LessonReader::addChallenge(const Field& field)
{
    if (m_format > 1) {
        const auto isPlain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '-'; };
        if (!std::ranges::all_of(field.name, isPlain) || parseInteger(field.name))
            fail(ErrorKind::File, "A challenge's name has letters, digits and -, and is no number.");
        if (m_lesson.findChallenge(field.name) != nullptr)
            fail(ErrorKind::File, "The lesson has a challenge called \"{}\" already.", field.name);
        const std::string number = std::to_string(m_lesson.challenges.size() + 1);
        m_lesson.challenges.push_back({.name = field.name.empty() ? number : field.name});
    }
    addPage(field, PageKind::Challenge);
    challenge(field).words = m_lesson.pages.back().words;
}

void LessonReader::setPoints(const Field& field)
{
    const std::int64_t points = parseInteger(lineOf(field)).value_or(-1);
    if (points < 0 || points > maxPoints)
        fail(ErrorKind::File, "The points are a whole number from 0 to {}.", withCommas(maxPoints));
    challenge(field).points = static_cast<int>(points);
}

void LessonReader::setStart(const Field& field)
{
    challenge(field).start = m_runs.runOf(field);
    challenge(field).program = m_runs.programOf(field);
    if (m_format == 1 && challenge(field).program)
        fail(ErrorKind::File, "program= needs a first line of \"warpline lesson 2\".");
}

void LessonReader::setFree(const Field& field)
{
    Challenge& current = challenge(field);
    if (!m_seenInPart.contains("start"))
        fail(ErrorKind::File, "\"start:\" must stand above this.");
    if (current.program)
        fail(ErrorKind::File, "A challenge with a program has no knobs to set free.");
    current.free = field.words();
    for (const std::string& name : current.free) {
        if (name != "device")
            knobNamed(current.start.experiment, name);
    }
}

void LessonReader::setSolution(const Field& field)
{
    Challenge& current = challenge(field);
    current.programSolution = m_runs.programOf(field);
    if (!current.programSolution)
        current.solution = m_runs.runOf(field).experiment;
}

void LessonReader::finishChallenge(Challenge& finished) const
{
    const SourceLocation location = finished.words.location;
    if (finished.start.location.line == 0)
        failAt(location, "This challenge has no \"start:\".");
    if (finished.free.empty() && !finished.program)
        failAt(location, "This challenge has no \"free:\".");
    if (finished.goals.empty())
        failAt(location, "This challenge has no \"goal:\".");
    if (finished.program ? finished.solution.has_value() : finished.programSolution.has_value())
        failAt(location, "The start and the solution of a challenge must both have program=, or neither.");
    finished.start.device = finished.start.device.value_or(m_lesson.device);
    if (!finished.program)
        m_runs.requireRunnable(finished.start, m_lesson.device);
}

void LessonReader::finishPage(Page& page) const
{
    if (page.challenge) {
        page.shown.clear();
        for (const std::string& name : m_lesson.challenges[*page.challenge].free) {
            if (std::ranges::count(page.knobs, name) == 0)
                page.knobs.push_back(name);
        }
    } else if (page.knobs.empty() && !page.shown.empty()) {
        const LessonRun& shown = m_runs.runNamed(page.shown.back());
        // A script on its own teaches by its text.
        const bool goesByBaseline = hasSourceText(shown.experiment);
        page.knobs = variedKnobs(shown, goesByBaseline ? std::vector{m_runs.runNamed(page.shown.front())}
                                                       : m_runs.runs());
    }
}

Lesson LessonReader::finish(SourceLocation end) &&
{
    std::vector<std::string> required{"id", "title"};
    if (m_format == 1)
        required.insert(required.end(),
                        {"question", "choice", "explain", "challenge", "start", "free", "goal"});
    for (const std::string& key : required) {
        if (!m_seen.contains(key))
            failAt(end, "The lesson ends here, and has no \"{}:\".", key);
    }
    if (m_lesson.pages.empty())
        failAt(end, "The lesson ends here, and has no \"intro:\", \"question:\" or \"challenge:\".");
    for (const Question& each : m_lesson.questions) {
        if (each.choices.empty() != each.number.has_value())
            failAt(each.words.location, "This question needs either \"choice:\" lines or one \"answer:\".");
    }
    for (const LessonRun& run : m_runs.runs())
        m_runs.requireRunnable(run, m_lesson.device);
    for (Challenge& each : m_lesson.challenges)
        finishChallenge(each);
    if (m_format == 1) {
        std::ranges::stable_sort(m_lesson.pages, {}, &Page::kind);
        m_lesson.pages.back().view = m_lesson.pages.front().view;
        m_lesson.pages.back().lanes = m_lesson.pages.front().lanes;
    }
    for (Page& page : m_lesson.pages)
        finishPage(page);
    m_lesson.runs = m_runs.runs();
    return std::move(m_lesson);
}

} // namespace warpline::lessons
