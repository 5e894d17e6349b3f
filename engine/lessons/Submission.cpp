#include "engine/lessons/Submission.h"

#include "engine/base/Files.h"
#include "engine/base/Lines.h"
#include "engine/files/session/SessionFile.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/CommandText.h"
#include "engine/workloads/Workloads.h"

namespace warpline::lessons {

Submission readSubmission(const std::filesystem::path& path, const Challenge& challenge)
{
    if (isSessionFile(path)) {
        const Session session = openFile(path).session;
        // The window grades the knobs as they are set, which may not have run yet.
        if (session.knobs)
            return {*session.knobs, session.profile, session.answerTo ? session.answerTo->id : ""};
        const SessionRun& shown =
            session.current ? session.numbered(*session.current + 1) : session.numbered({});
        const Run& run = shown.run.outline();
        if (run.sourceProgram() != nullptr)
            fail(ErrorKind::File, "{} shows a program of a person's own, which grading never runs.",
                 printable(path.string()));
        if (!run.hasKnobs())
            fail(ErrorKind::File, "{} shows an imported trace, which cannot be run again.",
                 printable(path.string()));
        return {run.experiment(), run.device};
    }
    const std::string text = plainText(readFile(path, mib));
    // A name may stand above a command line.
    const std::vector<std::string_view> lines = split(text, '\n');
    const auto line = std::ranges::find_if(lines, isCommand);
    if (line == lines.end() && !hasSourceText(challenge.start.experiment))
        fail(ErrorKind::File, "{} is no session, and has no line that begins with \"warpline run\".",
             printable(path.string()));
    if (line == lines.end())
        return {withKnobs(challenge.start.experiment, {{"script", text}})};
    const CommandText command = parseCommand(
        line->ends_with('\\') ? std::string_view(text).substr(line->data() - text.data()) : *line);
    return {command.experiment,
            command.device.empty() ? std::nullopt : std::optional(builtInProfile(command.device))};
}

} // namespace warpline::lessons
