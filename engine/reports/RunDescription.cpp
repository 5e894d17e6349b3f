// The sentences that say what ran, and how it was timed.

#include "engine/reports/Headline.h"

#include "engine/analysis/SourceLines.h"
#include "engine/base/ShellWords.h"
#include "engine/base/Text.h"
#include "engine/workloads/Workloads.h"

namespace warpline {
namespace {

/// From this difference on, the bars give a false idea of the total.
constexpr double farFromHeadline = 0.15;

std::string describeOrigin(const Run& run, FileName fileName)
{
    std::vector<std::string> sentences;
    if (fileName == FileName::Given)
        sentences.push_back(fmt::format("Imported from {}.", describeSubject(run)));
    std::vector<std::string> reasons;
    std::int64_t skipped = 0;
    for (const auto& [what, count] : run.captureFile()->skipped) {
        reasons.push_back(fmt::format("{} ({})", what, withCommas(count)));
        skipped += count;
    }
    if (skipped > 0)
        sentences.push_back(
            fmt::format("Skipped {}: {}.", counted(skipped, "record"), joined(reasons, "; ")));
    sentences.insert(sentences.end(), run.notes.begin(), run.notes.end());
    return joined(sentences, " ");
}

std::string describeOwnProgram(const Run& run)
{
    std::vector<std::string> sentences;
    if (isSampled(run))
        sentences.emplace_back(sampledWarning);
    if (run.trace.operations.empty()) {
        sentences.emplace_back("The program gave the GPU no work, so there is no timeline.");
    } else if (run.trace.source != Source::Measured) {
        sentences.push_back(
            fmt::format("Simulated from a profile of {}: nothing ran on a GPU. The kernels ran on the CPU, "
                        "and their times are estimates. The host's own computing takes no time here.",
                        run.device.name));
    } else {
        sentences.emplace_back("The program ran once on the GPU, and its bars were timed with CUPTI.");
        if (run.hasProgram())
            sentences.emplace_back("The races and counts come from another run, on the CPU.");
    }
    sentences.insert(sentences.end(), run.notes.begin(), run.notes.end());
    return joined(sentences, " ");
}

/// Returns the words that follow "warpline run". It names no folders, since figures carry it to other people.
std::string describeCommand(const SourceProgram& source)
{
    std::vector<std::string> words;
    if (source.isKernelInPipeline())
        words.emplace_back("--kernel");
    for (const std::string& file : source.files)
        words.push_back(shellQuoted(split(file, '/').back()));
    if (const std::string knobs = makeExperiment(source.pipeline).commandLine(); !knobs.empty())
        words.push_back(knobs);
    for (const std::string& define : source.defines)
        words.push_back("-D " + shellQuoted(define));
    if (!source.arguments.empty())
        words.emplace_back("--");
    for (const std::string& argument : source.arguments)
        words.push_back(shellQuoted(argument));
    return printable(joined(words, " "));
}

std::string describeRepeats(const Run& run)
{
    if (!run.verification)
        return fmt::format("Simulated from a profile of {}: nothing ran on a GPU.", run.device.name);

    std::string text;
    if (!run.verification->passed()) {
        text = fmt::format("WRONG RESULT in {} of {}: {}. ", withCommas(run.verification->wrong),
                           counted(run.verification->checked, "element"), run.verification->firstMismatch);
    }
    const char* timer = run.timing == BarTiming::Cupti ? "CUPTI" : "events";
    if (run.tracedTime) {
        const double change = ratio(*run.tracedTime, run.totalTime()) - 1;
        text += fmt::format(
            "The total comes from clean repeats; the bars from one more, traced with {}, that took {}.",
            timer, formatDuration(*run.tracedTime));
        if (std::abs(change) >= farFromHeadline) {
            text += fmt::format(" That is {} {}: read the bars for their order, not for the total.",
                                formatPercent(std::abs(change)), change > 0 ? "longer" : "shorter");
        }
    } else if (run.timing == BarTiming::Nsys) {
        text += "The total comes from clean repeats under nsys; the bars are nsys's record of the last.";
    } else if (run.timing == BarTiming::None) {
        text += "No repeat was traced, so there are no bars.";
    } else {
        text += fmt::format(
            "A cold start happens once, so the total and the bars (timed with {}) are of one repeat.", timer);
    }
    if (run.verification->checked == 0)
        text += " There is no result to verify.";
    else if (hasSourceText(run.experiment()) && run.verification->passed())
        text += " The result is that of the same calls made one at a time.";
    else if (hasSourceText(run.experiment()))
        text += " The right result is taken from the same calls made one at a time.";
    else if (run.verification->passed())
        text += " Result verified.";
    for (const std::string& note : run.notes)
        text += " " + note;
    return text;
}

} // namespace

std::string titleOf(const Run& run)
{
    if (const SourceProgram* source = run.sourceProgram())
        return source->files.empty() ? "A program" : printable(split(source->files.front(), '/').back());
    return run.captureFile() != nullptr ? run.captureFile()->fileName : titleOf(run.experiment());
}

std::string describeSubject(const Run& run)
{
    if (const SourceProgram* source = run.sourceProgram())
        return describeCommand(*source);
    const CaptureFile* file = run.captureFile();
    return file != nullptr ? fmt::format("{} ({})", file->fileName, file->format)
                           : describeKnobs(run.experiment());
}

std::string describeTiming(const Result& result, FileName fileName)
{
    const Run& run = *result.run;
    std::string text;
    if (result.part)
        text =
            fmt::format("Figures and findings are limited to {}. ", describe(run.trace, result.part->focus));
    if (run.sourceProgram() != nullptr)
        return text + describeOwnProgram(run);
    return text + (run.captureFile() != nullptr ? describeOrigin(run, fileName) : describeRepeats(run));
}

std::string_view describe(PredictionBasis basis)
{
    if (basis == PredictionBasis::Nominal)
        return "uncalibrated";
    return basis == PredictionBasis::FirstUse ? "from a short measurement of this GPU"
                                              : "from a calibrated profile";
}

std::string describePrediction(const Result& result)
{
    if (result.predictedSpan) {
        const double error = ratio(*result.predictedSpan, result.whole.span) - 1;
        return fmt::format("Predicted a span of {} ({} {} the measured one), {}. The prediction leaves out "
                           "the host's own computing.",
                           formatDuration(*result.predictedSpan), formatPercent(std::abs(error)),
                           error > 0 ? "over" : "under", describe(result.predictionBasis));
    }
    const auto against = [&](Nanoseconds time) {
        const double error = ratio(time, result.run->totalTime()) - 1;
        return fmt::format("{} ({} {} the total)", formatDuration(time), formatPercent(std::abs(error)),
                           error > 0 ? "over" : "under");
    };
    std::vector<std::string> parts;
    if (result.predictedTime)
        parts.push_back(fmt::format("Predicted {}, {}.", against(*result.predictedTime),
                                    describe(result.predictionBasis)));
    if (result.textbookTime)
        parts.push_back(fmt::format("Textbook estimate {}.", against(*result.textbookTime)));
    return joined(parts, " ");
}

std::string describeBlocks(const BlockTrace& blocks, const Run& run)
{
    const Architecture& architecture = run.device.architecture();
    const Occupancy limit = computeOccupancy(architecture, blocks.resources);
    const bool isMeasured = run.trace.source == Source::Measured;
    const std::string registers = " with its " + counted(blocks.resources.registersPerThread, "register");
    std::string text = fmt::format(
        "{} of {} in {}: {} achieved occupancy, of {} theoretical. At most {} at once on an SM, where {} "
        "fit{}. The SMs had work for {} of the time.",
        isMeasured ? "An instrumented launch" : "A simulated launch", counted(blocks.blocks, "block"),
        formatDuration(blocks.length), formatPercent(blocks.achievedOccupancy(architecture)),
        formatPercent(limit.share()), counted(blocks.maxResident, "block"), limit.blocksPerSm,
        isMeasured ? registers : "", formatPercent(blocks.activeShare()));
    if (blocks.every > 1)
        text += fmt::format(" The picture samples one block in {}; the figures are for all.",
                            withCommas(blocks.every));
    return text;
}

std::string describeReadings(const Run& run)
{
    std::vector<std::string> parts;
    for (const TimerReading& reading : run.readings)
        parts.push_back(describe(reading));
    return joined(parts, ". ") + (parts.size() == maxReadings ? ". Later ones are left out." : ".");
}

std::string describeMemory(const Run& run)
{
    if (!run.hasProgram())
        return {};
    std::vector<Bytes> needs;
    for (const GpuOrdinal gpu : run.program.gpus())
        needs.push_back(run.program.deviceBytes(gpu));
    const auto [least, most] = std::ranges::minmax(needs);
    std::string text = formatBytes(most) + " of device memory";
    if (needs.size() > 1)
        text += formatBytes(least) == formatBytes(most) ? " on each GPU" : " on the fullest GPU";
    return text;
}

std::string endingNote(const Run& run)
{
    if (run.execution == nullptr)
        return "";
    std::string note = isSampled(run) ? ", sampled and unchecked" : "";
    if (run.execution->ending != Ending::Exited)
        note += ", did not finish";
    else if (run.execution->exitStatus != 0)
        note += fmt::format(", exit status {}", run.execution->exitStatus);
    return note;
}

} // namespace warpline
