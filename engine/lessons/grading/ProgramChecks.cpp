#include "engine/lessons/grading/ProgramChecks.h"

#include "engine/analysis/ProgramFindings.h"
#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"
#include "engine/lessons/grading/SameBytes.h"

#include <set>

namespace warpline::lessons {
namespace {

/// An answer may move this share of what is needed, since counts of sectors are rounded.
constexpr double neededShare = 0.9;
/// Less than this can travel in a kernel's arguments or in constant memory, where no sector counts it.
constexpr Bytes uncountedBytes = 64 * kib;

/// Arrays of one name are numbered: "out 0", "out 1".
bool isNamed(const HostTraffic::Piece& piece, const std::string& name)
{
    return piece.array == name || piece.array.starts_with(name + ' ');
}

std::vector<HostTraffic::Piece> namedResults(const std::vector<HostTraffic::Piece>& downloads,
                                             const std::vector<std::string>& names)
{
    std::vector<HostTraffic::Piece> results;
    std::set<std::string> missing(names.begin(), names.end());
    std::set<std::string> known;
    for (const HostTraffic::Piece& piece : downloads) {
        known.insert(piece.array);
        const auto name = std::ranges::find_if(names, [&](const auto& each) { return isNamed(piece, each); });
        if (name != names.end() && piece.isFinal) {
            results.push_back({piece.array, piece.bytes});
            missing.erase(*name);
        }
    }
    if (!missing.empty())
        fail(ErrorKind::File, "The lesson names the result \"{}\", but its program downloads only {}.",
             printable(*missing.begin()), listed({known.begin(), known.end()}, "and"));
    return results;
}

Bytes totalBytesOf(const std::vector<HostTraffic::Piece>& pieces)
{
    Bytes total = 0;
    for (const HostTraffic::Piece& piece : pieces)
        total += std::ssize(piece.bytes);
    return total;
}

/// The bytes that the kernels' threads asked to load or to store, however scattered those were.
double requestedBytes(const std::vector<KernelCounts>& kernels, SectorCounts WarpCounts::*direction)
{
    constexpr double bytesPerSector = 32;
    double sectors = 0;
    for (const KernelCounts& kernel : kernels)
        sectors += static_cast<double>((kernel.total.*direction).idealSectors) +
                   static_cast<double>(kernel.total.atomics.idealSectors);
    return sectors * bytesPerSector;
}

Verdict checkResults(const ReferenceWork& reference, const HostTraffic& traffic, Tolerance tolerance)
{
    const std::optional<MissingResult> missing =
        findMissingResult(reference.results, traffic.downloads, tolerance);
    if (!missing)
        return {fmt::format("The GPU gives the host the same results as in {}.", reference.name), true};
    const std::string rule = fmt::format("The results must be those of {}", reference.name);
    if (traffic.downloads.empty())
        return {rule + ", but nothing comes back from the GPU."};
    if (missing->timesDelivered > 0)
        return {fmt::format("{}, which downloads {} {}. Yours does so {}.", rule, missing->array,
                            counted(missing->timesExpected, "time"),
                            counted(missing->timesDelivered, "time"))};
    // The first bytes of a wrong number often agree.
    const Bytes offset = missing->offset / 4 * 4;
    return {fmt::format("{}. Of the {} that it downloads to {}, yours are wrong or missing from byte {} on. "
                        "Check each offset and size, and that all the work is done on the GPU.",
                        rule, formatBytes(missing->arrayBytes), missing->array, withCommas(offset))};
}

std::optional<std::string> findChangedInput(const ReferenceWork& reference, const HostTraffic& traffic)
{
    if (const std::optional<std::string> array = findForeignUpload(reference.uploads, traffic.uploads))
        return fmt::format(
            "The GPU must get the same input as in {}, but your {} holds other data. Leave the "
            "input as it is, and do not compute on the host.",
            reference.name, *array);
    const Bytes needed = essentialBytesOf(reference.uploads);
    if (ratio(traffic.uploadedBytes, needed) < neededShare && needed > 0)
        return fmt::format("The GPU must get all {} of the input, and yours gets {}.", formatBytes(needed),
                           formatBytes(std::max<Bytes>(traffic.uploadedBytes, 0)));
    return std::nullopt;
}

std::optional<std::string> findSkippedWork(const ReferenceWork& reference,
                                           const std::vector<KernelCounts>& kernels, bool hasFreeInputs)
{
    if (kernels.empty() && !reference.kernels.empty())
        return "The GPU must do the work, but your program runs no kernel.";
    const auto shortfall = [&](SectorCounts WarpCounts::*direction, Bytes data,
                               std::string_view verb) -> std::optional<std::string> {
        const double needed =
            std::min(requestedBytes(reference.kernels, direction), static_cast<double>(data));
        const double done = requestedBytes(kernels, direction);
        if (needed < uncountedBytes || done >= neededShare * needed)
            return std::nullopt;
        return fmt::format("The GPU must do the work, but your kernels {} only {} of its {}.", verb,
                           formatBytes(std::llround(done)), formatBytes(std::llround(needed)));
    };
    const Bytes input = hasFreeInputs ? 0 : essentialBytesOf(reference.uploads);
    if (auto unread = shortfall(&WarpCounts::loads, input, "read"))
        return unread;
    if (auto unwritten = shortfall(&WarpCounts::stores, totalBytesOf(reference.results), "write"))
        return unwritten;

    // A loop whose every pass gives the same result could otherwise be cut short.
    for (const KernelCounts& theirs : reference.kernels) {
        const auto ours = std::ranges::find(kernels, theirs.name, &KernelCounts::name);
        if (ours != kernels.end() && ours->launches < theirs.launches &&
            ratio(ours->total.threadInstructions, ours->launches) ==
                ratio(theirs.total.threadInstructions, theirs.launches))
            return fmt::format("The work must be the same, but {} runs {} in {} and {} in yours.",
                               theirs.name, counted(theirs.launches, "time"), reference.name,
                               counted(ours->launches, "time"));
    }
    return std::nullopt;
}

/// A program that never looks at its results has no race, even if it ends before they arrive. This finds the
/// call that a last look would race with.
std::optional<SourceLocation> findUnawaitedResult(Program program, const std::stop_token& stop)
{
    Table<CallId, Call> calls;
    for (Call& call : program.calls) {
        if (!program::holdsOneOf<program::Free, program::Unregister>(call.action))
            calls.add(std::move(call));
    }
    if (calls.empty())
        return std::nullopt;
    program::HostWork lastLook;
    for (const BufferId id : program.buffers.ids()) {
        if (program.buffers[id].memory != MemoryKind::Device)
            lastLook.touches.push_back({{id, 0, program.buffers[id].bytes}});
    }
    const CallId last = calls.add({std::move(lastLook)});
    program.calls = std::move(calls);
    for (const Race& race : findRaces(program, stop)) {
        if (race.second == last)
            return program.locations[program.calls[race.first].statement];
    }
    return std::nullopt;
}

Verdict checkRaces(const Result& result, const std::stop_token& stop)
{
    for (const Finding& finding : result.analysis.findings) {
        if (finding.id == raceFindingId)
            return {"It has a data race. " + finding.text};
        if (finding.id == uncheckedFindingId)
            return {"It must have no data race. " + finding.text};
    }
    if (const std::optional<SourceLocation> location = findUnawaitedResult(result.run->program, stop))
        return {fmt::format("The host never waits for a result{}, so it could not use it. Synchronize before "
                            "the results are read.",
                            locationNote(*result.run, *location))};
    return {"It has no data race.", true};
}

} // namespace

ReferenceWork referenceWorkOf(std::string name, ObservedRun observed, const ProgramRules& rules)
{
    HostTraffic& traffic = observed.traffic;
    if (!traffic.isComplete)
        fail(ErrorKind::File,
             "The assignment cannot be graded: {} moves more than {} or {} separate pieces "
             "between the host and the GPU.",
             name, formatBytes(HostTraffic::maxBytes), withCommas(HostTraffic::maxPieces));
    if (traffic.downloads.empty())
        fail(ErrorKind::File, "The assignment cannot be graded: {} brings no results back from the GPU.",
             name);
    if (!rules.results.empty())
        traffic.downloads = namedResults(traffic.downloads, rules.results);
    return {std::move(name), observed.run->execution->kernels, std::move(traffic.uploads),
            std::move(traffic.downloads)};
}

std::string whyUnfinished(const Run& run)
{
    const Execution& execution = *run.execution;
    if (execution.ending == Ending::Exited)
        return "";
    const auto error = std::ranges::find(execution.diagnostics, true, &Diagnostic::isError);
    if (execution.ending != Ending::CompileError || error == execution.diagnostics.end())
        return shortened(describeEnding(run), 600);
    return fmt::format("The program does not compile{}: {}", locationNote(run, error->location),
                       shortened(printable(error->message), 300));
}

std::vector<Verdict> checkSoundness(const Result& result, const std::stop_token& stop)
{
    std::vector<Verdict> checks;
    if (const int status = result.run->execution->exitStatus; status == 0)
        checks.push_back({"It compiles, runs to its end, and exits with status 0.", true});
    else
        checks.push_back({fmt::format("Its own check fails: it exits with status {}, and not 0.", status)});
    for (const Finding& fault : faultFindings(*result.run)) {
        if (fault.id != endingFindingId)
            checks.push_back({fmt::format("{}. {}", fault.title, fault.text)});
    }
    checks.push_back(checkRaces(result, stop));
    return checks;
}

std::vector<Verdict> checkSameWork(const ReferenceWork& reference, const ObservedRun& answer,
                                   const ProgramRules& rules)
{
    if (!answer.traffic.isComplete)
        return {{fmt::format("Its results cannot be compared, since it moves more than {} or {} separate "
                             "pieces between the host and the GPU. Use fewer and larger copies.",
                             formatBytes(HostTraffic::maxBytes), withCommas(HostTraffic::maxPieces))}};
    std::vector<Verdict> checks{checkResults(reference, answer.traffic, rules.tolerance)};
    std::optional<std::string> change;
    if (!rules.hasFreeInputs)
        change = findChangedInput(reference, answer.traffic);
    if (!change)
        change = findSkippedWork(reference, answer.run->execution->kernels, rules.hasFreeInputs);
    if (change)
        checks.push_back({*change});
    return checks;
}

} // namespace warpline::lessons
