#include "app/Outputs.h"

#include "app/Gui.h"
#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/program/script/Script.h"
#include "engine/reports/TraceExport.h"
#include "engine/run/Execution.h"
#include "engine/workloads/script/ScriptWorkload.h"

#include <algorithm>

namespace warpline::app {

bool hasSuffix(const std::string& path, std::string_view suffix)
{
    return lowerCase(path).ends_with(suffix);
}

bool isPicture(const std::string& path)
{
    return hasSuffix(path, ".png") || hasSuffix(path, ".svg") || hasSuffix(path, ".pdf");
}

void requireOutput(const std::string& path, const std::vector<std::string>& suffixes)
{
    if (std::ranges::none_of(suffixes, [&](const std::string& suffix) { return hasSuffix(path, suffix); }))
        fail(ErrorKind::Usage, "-o must name a {} file, not \"{}\".", listed(suffixes, "or"), path);
    if (isPicture(path))
        requirePictures();
    requireWritable(path);
}

void saveResult(const std::string& path, const NamedResult& run, const ResultPtr& baseline,
                const PictureOptions& look)
{
    const ResultPtr& result = run.result;
    if (isPicture(path))
        return savePicture(path, look, {run}, baseline);
    const Experiment& experiment = result->run->experiment();
    const DeviceProfile& device = result->run->device;
    if (const auto& execution = result->run->execution;
        execution && hasSuffix(path, ".cu") && !execution->files.empty())
        return writeFile(path, execution->files.front().text);
    if (result->run->sourceProgram() != nullptr && hasSuffix(path, script::fileSuffix))
        fail(ErrorKind::Usage, "A program of your own cannot be written as a script.");
    if (!result->run->hasKnobs() && (hasSuffix(path, ".cu") || hasSuffix(path, script::fileSuffix)))
        fail(ErrorKind::Usage, "An imported trace does not hold the code that made it.");
    if (hasSuffix(path, ".cu"))
        return writeFile(path, textOf(cudaSourceOf(experiment, device).lines));
    if (hasSuffix(path, script::fileSuffix))
        return writeFile(path, sourceTextOf(asScript(experiment, device)) + '\n');
    if (!hasSuffix(path, sessionSuffix))
        return exportTrace(*result, path, hasSuffix(path, ".csv") ? TraceFormat::Csv : TraceFormat::Chrome);

    Session session;
    if (baseline)
        session = {.runs = {{baseline->run}}, .baseline = 0, .baselineMode = BaselineMode::Pinned};
    session.current = session.runs.size();
    session.runs.push_back({.run = result->run, .name = run.name, .pins = run.pins});
    if (result->part)
        session.view.focus = result->part->focus;
    saveSession(session, path);
}

} // namespace warpline::app
