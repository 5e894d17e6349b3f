#include "app/WhatIfCommands.h"

#include "app/Console.h"
#include "app/Gui.h"
#include "engine/base/Text.h"
#include "engine/reports/WhatIfReport.h"

namespace warpline::app {
namespace {

/// A refusal comes back in the result, so that the JSON can still be printed.
WhatIf askWhatIf(const std::vector<Change>& changes, const Result& result)
{
    const Run& run = *result.run;
    const Replay replay(run.trace, result.part ? std::optional(result.part->focus) : std::nullopt,
                        &run.device);
    if (!replay.refusal().empty())
        return {.changes = changes, .prediction = replay.unchanged(), .refusal = replay.refusal()};
    return replay.whatIf(run, changes);
}

/// A run of its own begins at 0, and not where its part lay in the capture.
RunPtr standingAlone(const Run& predicted, const Result& recorded)
{
    Run run = predicted;
    if (recorded.part)
        shiftTimes(run.trace, -recorded.part->extent.start);
    return std::make_shared<const Run>(std::move(run));
}

void failIfRefused(const WhatIf& whatIf)
{
    if (!whatIf.refusal.empty())
        fail(ErrorKind::Limit, "No prediction is made. {}", whatIf.refusal);
}

} // namespace

std::vector<Change> changesIn(const Options& options)
{
    std::vector<Change> changes;
    for (const std::string& text : options.whatIf) {
        if (lowerCase(text) != "none")
            changes.push_back(parseChange(text));
    }
    return changes;
}

void reportWhatIf(const Options& options, const std::vector<Change>& changes, const Result& result,
                  const Result* baseline, const json::FileFacts& file)
{
    const WhatIf whatIf = askWhatIf(changes, result);
    if (options.json)
        print(json::fileReport(result, baseline, file, &whatIf));
    failIfRefused(whatIf);
    if (!options.json)
        print(text::whatIfReport(result, whatIf));
}

void exportWhatIf(const Options& options, const std::vector<Change>& changes, const NamedResult& named)
{
    const ResultPtr& recorded = named.result;
    if (options.stack || options.baselineFile || options.baselineRun)
        fail(ErrorKind::Usage,
             "--what-if compares with the recorded run, so it goes with no --stack or --baseline.");
    const WhatIf whatIf = askWhatIf(changes, *recorded);
    if (whatIf.refusal.empty() && isPicture(*options.output))
        savePicture(*options.output, options.look, named, whatIf);
    else if (whatIf.refusal.empty())
        saveResult(*options.output, {analyzeRun(standingAlone(*whatIf.run, *recorded))}, recorded,
                   options.look);
    if (options.json)
        print(json::runReport(*recorded, nullptr, &whatIf));
    failIfRefused(whatIf);
}

} // namespace warpline::app
