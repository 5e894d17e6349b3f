#include "app/Inputs.h"

#include "app/Console.h"
#include "app/SourceInputs.h"
#include "engine/base/Lines.h"
#include "engine/base/System.h"
#include "engine/lessons/Lesson.h"
#include "engine/process/LocalBackend.h"
#include "engine/process/Nsys.h"
#include "engine/process/RemoteBackend.h"
#include "engine/workloads/script/ScriptWorkload.h"

#include <algorithm>

namespace warpline::app {

std::int64_t parseNumber(std::string_view flag, KnobType type, std::int64_t minimum, std::int64_t maximum,
                         const std::string& text)
{
    const Knob knob{
        .name = flag, .group = KnobGroup::More, .type = type, .minimum = minimum, .maximum = maximum};
    return std::get<std::int64_t>(knob.parse(text));
}

OpenedFile openWithProgress(const std::string& path)
{
    return openFile(path, {}, consoleProgress(), nsys::exportReport);
}

ToolOutput readToolOutput(const std::string& path)
{
    const std::string name = path == "-" ? "standard input" : path;
    const std::string text =
        path == "-" ? readToEnd(stdin, name, maxPastedTextBytes) : readFile(path, maxPastedTextBytes);
    return withContext("Cannot use " + name, [&] { return parseToolOutput(text); });
}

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
    if (isSourceFile(*scriptFile))
        fail(ErrorKind::Usage, "{} is a program's source, and no script. \"warpline run\" runs it.",
             printable(*scriptFile));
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
    const std::optional<SourceLocation> location = error.location();
    if (!location || !hasSourceText(experiment))
        return error;
    const std::vector<std::string_view> lines = split(sourceTextOf(experiment), '\n');
    const std::string line = printable(lines.at(std::min<std::size_t>(location->line, lines.size()) - 1));
    const std::string marked =
        line.size() > 200 ? ""
                          : fmt::format("\n    {}\n    {:>{}}", line, '^', std::max(location->column, 1));
    return {error.kind(),
            fmt::format("{}: {}{}", printable(scriptFile.value_or("--script")), error.what(), marked)};
}

std::optional<RemoteHost> remoteHostOf(const RemoteOptions& options)
{
    if (!options.host)
        return std::nullopt;
    const std::optional<std::int64_t> thousandths = parseDecimal(options.idle, 3);
    if (!thousandths || *thousandths < 0 || *thousandths > 1'440'000)
        fail(ErrorKind::Usage, "--remote-idle takes minutes from 0 to 1440, not \"{}\".", options.idle);
    RemoteHost remote{*options.host, options.launcher, options.program, *thousandths * 60 * millisecond};
    // This checks the names, so that the window does not open for a wrong one.
    sshCommandFor(remote);
    return remote;
}

std::unique_ptr<Backend> backendFor(const RemoteOptions& options)
{
    const std::optional<RemoteHost> host = remoteHostOf(options);
    if (!host) {
        auto local = std::make_unique<LocalBackend>();
        local->shareStandardInput();
        return local;
    }
    auto remote = std::make_unique<RemoteBackend>(*host);
    // Progress goes out in whole lines, since a redrawn line would overwrite ssh's password prompt.
    std::string last;
    remote->connect({}, [&](const Progress& step) {
        if (!host->launcher.empty() && step.stage != last)
            tell(step.stage);
        last = step.stage;
    });
    return remote;
}

std::unique_ptr<CalibratedBackend> calibratedBackendFor(const RemoteOptions& options,
                                                        std::optional<DeviceProfile> model)
{
    return std::make_unique<CalibratedBackend>(
        backendFor(options),
        CalibratedBackend::Options{userDataFolder(), options.host.value_or(""), tell, std::move(model)});
}

} // namespace warpline::app
