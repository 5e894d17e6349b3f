#include "app/Scripts.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/lessons/Lesson.h"
#include "engine/workloads/script/ScriptWorkload.h"

#include <algorithm>

namespace warpline::app {

Experiment experimentOf(KnobTexts knobs, const std::optional<std::string>& scriptFile)
{
    if (!scriptFile)
        return makeExperiment(knobs);
    for (const auto& [name, value] : knobs) {
        if (name == knobs::script.name || (name == knobs::workload.name && value != "script"))
            fail(ErrorKind::Usage, "--{} does not go with a script's file.", name);
    }
    if (std::error_code ignored; !std::filesystem::exists(*scriptFile, ignored))
        fail(ErrorKind::Usage, "\"{}\" is neither a flag nor a script's file.", printable(*scriptFile));
    if (isSessionFile(*scriptFile))
        fail(ErrorKind::Usage, "{} is a session, and no script. \"warpline report\" reads it.",
             printable(*scriptFile));
    const std::string text = readFile(*scriptFile, knobs::script.maximum);
    if (lessons::isLesson(text))
        fail(ErrorKind::Usage, "{} is a lesson, and no script. \"warpline lessons run\" runs it.",
             printable(*scriptFile));
    knobs.emplace_back(knobs::script.name, text);
    return makeExperiment(knobs);
}

Error withScriptLine(const Error& error, const Experiment& experiment,
                     const std::optional<std::string>& scriptFile)
{
    const std::optional<SourceLocation> place = error.location();
    if (!place || !hasSourceText(experiment))
        return error;
    const std::vector<std::string_view> lines = split(sourceTextOf(experiment), '\n');
    const std::string line = printable(lines.at(std::min<std::size_t>(place->line, lines.size()) - 1));
    const std::string marked =
        line.size() > 200 ? "" : fmt::format("\n    {}\n    {:>{}}", line, '^', std::max(place->column, 1));
    return {error.kind(),
            fmt::format("{}: {}{}", printable(scriptFile.value_or("--script")), error.what(), marked)};
}

} // namespace warpline::app
