#include "engine/lessons/RunReader.h"

#include "engine/base/Files.h"
#include "engine/base/Lines.h"
#include "engine/base/Resources.h"
#include "engine/files/session/SessionFile.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/workloads/Workloads.h"

namespace warpline::lessons {
namespace {

constexpr std::size_t maxRuns = 32;
constexpr std::string_view programPrefix = "program=";

/// The name becomes that of a file on a student's machine.
void requireProgramName(const std::string& name)
{
    const auto isPlain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
    };
    if (!name.ends_with(".cu") || name.starts_with('.') || name.starts_with('-') ||
        !std::ranges::all_of(name, isPlain))
        fail(ErrorKind::File,
             "\"{}\" is no name for a program. It has letters, digits, - and _, ends in .cu and names no "
             "folder.",
             shortened(printable(name), 60));
}

} // namespace

RunReader::RunReader(std::filesystem::path folder, NsysExporter exporter)
    : m_folder(std::move(folder)), m_exporter(std::move(exporter))
{
}

void RunReader::addScript(const Field& field)
{
    m_scripts[field.name] = {field.block(), field.location.line};
}

void RunReader::addProgram(const Field& field)
{
    requireProgramName(field.name);
    m_programs[field.name] = field.block();
}

void RunReader::addRun(const Field& field)
{
    if (m_runs.size() == maxRuns)
        fail(ErrorKind::File, "A lesson can have {} runs.", maxRuns);
    if (programOf(field))
        fail(ErrorKind::File,
             "Only a challenge can have a program, since opening a lesson runs no one's code.");
    m_runs.push_back(runOf(field));
    m_names[field.name] = nullptr;
}

std::filesystem::path RunReader::fileBeside(const std::string& name) const
{
    if (m_folder.empty())
        fail(ErrorKind::File,
             "It needs the file \"{}\", and only a lesson that is a file itself can have others.",
             shortened(printable(name), 60));
    return m_folder / name;
}

DeviceProfile RunReader::profile(const std::string& name) const
{
    return contains(name, ".") ? loadProfile(fileBeside(name).string()) : builtInProfile(lowerCase(name));
}

std::optional<std::string_view> RunReader::builtInFile(const std::string& name) const
{
    if (std::error_code ignored; !m_folder.empty() && std::filesystem::exists(m_folder / name, ignored))
        return std::nullopt;
    return embeddedFile(std::string(builtInFolder) + name);
}

RunPtr RunReader::trace(const std::string& name) const
{
    if (const std::optional<std::string_view> builtIn = builtInFile(name))
        return importTrace(Input::ofBytes(*builtIn), name, {}, ignoreProgress);
    return openFile(fileBeside(name), {}, ignoreProgress, m_exporter).session.numbered({}).run.load();
}

std::optional<ProgramFile> RunReader::programOf(const Field& field) const
{
    for (const std::string& word : field.words()) {
        if (!word.starts_with(programPrefix))
            continue;
        const std::string name = word.substr(programPrefix.size());
        requireProgramName(name);
        if (const auto found = m_programs.find(name); found != m_programs.end())
            return ProgramFile{name, found->second};
        if (const std::optional<std::string_view> builtIn = builtInFile(name))
            return ProgramFile{name, std::string(*builtIn)};
        return ProgramFile{name, plainText(readFile(fileBeside(name), mib)) + '\n'};
    }
    return std::nullopt;
}

const std::string& RunReader::scriptNamed(const std::string& name) const
{
    const auto found = m_scripts.find(name);
    if (found == m_scripts.end())
        fail(ErrorKind::File, "No script called \"{}\" stands above this.", name);
    return found->second.text;
}

const LessonRun& RunReader::runNamed(std::string_view name) const
{
    const auto found = std::ranges::find(m_runs, name, &LessonRun::name);
    if (found == m_runs.end())
        fail(ErrorKind::File, "No run called \"{}\" stands above this.", name);
    return *found;
}

LessonRun RunReader::runOf(const Field& field) const
{
    LessonRun run{.experiment = makeExperiment()};
    KnobTexts knobs;
    const std::vector<std::string> words = field.words();
    for (const std::string& word : words) {
        const std::size_t equals = word.find('=');
        const std::string name = word.substr(0, equals);
        const std::string value = word.substr(equals + 1);
        if (equals == std::string::npos && &word != &words.front())
            fail(ErrorKind::File, "\"{}\" is no KNOB=VALUE. An earlier run's name must come first.", word);
        if (equals == std::string::npos)
            run = runNamed(word);
        else if (name == "device")
            run.device = profile(value);
        else if (name == "trace")
            run.trace = trace(value);
        else if (name == "script")
            knobs.emplace_back(name, scriptNamed(value));
        else if (name != "program")
            knobs.emplace_back(name, value);
    }
    if (run.trace && field.key != "run")
        fail(ErrorKind::File, "A challenge needs knobs, a script or a program, and not a trace.");
    return {field.name, withKnobs(run.experiment, knobs), run.device, run.trace, field.location};
}

void RunReader::requireRunnable(const LessonRun& run, const DeviceProfile& lessonsDevice) const
{
    try {
        if (!run.trace)
            buildProgram(run.experiment, run.device.value_or(lessonsDevice));
    } catch (const Error& error) {
        for (const auto& [name, script] : m_scripts) {
            if (error.location() && run.experiment == withKnobs(run.experiment, {{"script", script.text}}))
                failAt({script.line + error.location()->line}, "{}", error.message());
        }
        throw errorAt(run.location, error);
    }
}

} // namespace warpline::lessons
