#include "ui/source/LineNotes.h"

#include "engine/analysis/LineCosts.h"
#include "engine/base/Text.h"
#include "ui/Text.h"

namespace warpline::ui {
namespace {

using Severity = LineNote::Severity;

/// The Findings and Output tabs have the rest.
constexpr int maxNotesPerLine = 3;
/// Every message of Warpline's own fits. Only a compiler's list of templates is longer.
constexpr std::size_t maxNoteBytes = 1800;

void addNote(std::vector<LineNote>& notes, SourceLocation location, Severity severity, std::string_view text)
{
    location.column = 0;
    LineNote note{location, severity, qt(shortened(printable(text), maxNoteBytes))};
    if (text.size() > maxNoteBytes)
        note.text += " The whole message is in the tabs under the timeline.";
    if (location.line > 0 && std::ranges::count(notes, location, &LineNote::location) < maxNotesPerLine &&
        std::ranges::find(notes, note) == notes.end())
        notes.push_back(note);
}

bool isAboutWaste(const Finding& finding)
{
    return std::ranges::any_of(allWastes, [&](Waste waste) { return nameOf(waste) == finding.id; });
}

void addFindingNotes(std::vector<LineNote>& notes, const Finding& finding)
{
    // Each costly line, and the ending, has a note of its own.
    if (isAboutWaste(finding) || finding.id == endingFindingId)
        return;
    const bool isFault = finding.id == raceFindingId || finding.id == outOfBoundsFindingId ||
                         finding.id == kernelFailureFindingId;
    if (!isFault && !finding.isWarning)
        return;
    // A fault is explained at its first line. Anything else only points to the Findings tab.
    bool explains = isFault;
    for (const SourceLocation& location : finding.locations) {
        const std::string text = explains ? finding.title + ": " + finding.text : finding.title;
        addNote(notes, location, isFault ? Severity::Error : Severity::Warning, text);
        explains = false;
    }
}

void addCostNotes(std::vector<LineNote>& notes, const KernelCounts& kernel)
{
    for (const CostlyLine& costly : costlyLinesOf(kernel)) {
        const Severity severity =
            slowsKernel(costly.waste, kernel.limit) ? Severity::Warning : Severity::Remark;
        addNote(notes, costly.line->location, severity,
                capitalized(describe(costly.waste, costly.line->counts)) + ".");
    }
}

} // namespace

std::vector<LineNote> lineNotesOf(const Execution& execution, const Result* result)
{
    std::vector<LineNote> notes;
    for (const bool isError : {true, false}) {
        for (const Diagnostic& diagnostic : execution.diagnostics) {
            if (diagnostic.isError == isError)
                addNote(notes, diagnostic.location, isError ? Severity::Error : Severity::Warning,
                        diagnostic.message);
        }
    }
    const bool isExplained = execution.ending == Ending::CompileError && !notes.empty();
    if (execution.ending != Ending::Exited && !isExplained)
        addNote(notes, execution.endingLocation, Severity::Error, execution.endingMessage);
    if (result != nullptr) {
        for (const Finding& finding : result->analysis.findings)
            addFindingNotes(notes, finding);
    }
    for (const KernelCounts& kernel : execution.kernels)
        addCostNotes(notes, kernel);
    std::ranges::stable_sort(notes, {}, &LineNote::severity);
    return notes;
}

} // namespace warpline::ui
