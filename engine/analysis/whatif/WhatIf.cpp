#include "engine/analysis/whatif/WhatIf.h"

#include "engine/analysis/whatif/Edits.h"
#include "engine/analysis/whatif/Part.h"
#include "engine/analysis/whatif/Stretches.h"
#include "engine/analysis/whatif/Wording.h"
#include "engine/base/Text.h"

namespace warpline {
namespace {

using whatif::Part;

/// Beyond either share of the span, no prediction is made.
constexpr double maxMiss = 0.05;
constexpr double maxUnexplained = 0.1;
constexpr std::size_t maxReplayedOperations = 1'000'000;

/// Two captures of one program differ by about this share.
constexpr double runToRun = 0.03;
/// A prediction is off by at most about this share of its gain.
constexpr double doubtOfGain = 0.4;

/// By what share of the predicted span such a change is seldom off, as seen in real pairs of captures.
double doubtOf(ChangeKind kind, bool isLinkAssumed)
{
    switch (kind) {
    case ChangeKind::Faster: return 0.05;
    case ChangeKind::Link: return 0.1;
    case ChangeKind::NoFree:
    case ChangeKind::NoSync:
    case ChangeKind::NoDefaultStream:
    case ChangeKind::Chunks: return 0.15;
    case ChangeKind::Pinned: return isLinkAssumed ? 0.3 : 0.15;
    case ChangeKind::Graph: break;
    }
    return 0.25;
}

Nanoseconds shareOf(Nanoseconds time, double share)
{
    return std::llround(static_cast<double>(time) * share);
}

/// A kernel can run faster on memory that is used again than on memory that has just been allocated.
bool keepsKernelsAndTheirStreams(const Change& change)
{
    return change.kind != ChangeKind::Faster && change.kind != ChangeKind::Chunks &&
           change.kind != ChangeKind::NoDefaultStream && change.kind != ChangeKind::NoFree;
}

Nanoseconds kernelTimeOfBusiestStream(const Part& part)
{
    const Trace& trace = part.model().trace;
    Table<StreamId, Nanoseconds> times(trace.streams.size());
    Nanoseconds longest = 0;
    for (const Operation& operation : trace.operations) {
        if (operation.kind == OpKind::Kernel && isSet(operation.stream))
            longest = std::max(longest, times[operation.stream] += operation.duration());
    }
    return longest;
}

bool hasIssuedWork(const Trace& trace)
{
    return std::ranges::any_of(
        trace.operations, [](const Operation& each) { return isSet(each.hostCall) && isSet(each.stream); });
}

std::string whyNoReplay(const Trace& trace)
{
    if (trace.operations.empty())
        return "There is no GPU work here to replay.";
    if (!hasIssuedWork(trace))
        return "The trace lacks the host's calls for this work, so it cannot be replayed. Use a capture that "
               "has "
               "them, such as an .nsys-rep file or its SQLite export.";
    if (trace.operations.size() > maxReplayedOperations)
        return fmt::format(
            "This has {} operations, and a what-if takes at most {}. Choose a step or a range.",
            withCommas(std::ssize(trace.operations)), withCommas(maxReplayedOperations));
    return {};
}

void requireKernel(const Trace& trace, const Change& change)
{
    if (change.kind != ChangeKind::Faster ||
        std::ranges::count(whatif::shapesCalled(trace, change.kernel), true) > 0)
        return;
    constexpr std::size_t maxNames = 6;
    std::vector<std::string> names;
    for (const LaunchShape& shape : trace.shapes) {
        std::string name = '"' + shortened(shortKernelName(trace.names[shape.kernel]), 40) + '"';
        if (names.size() < maxNames && std::ranges::find(names, name) == names.end())
            names.push_back(std::move(name));
    }
    fail(ErrorKind::Usage, "No kernel's name contains \"{}\". {}.", printable(change.kernel),
         names.empty() ? "The trace has no kernels" : "The first are " + listed(names, "and"));
}

} // namespace

struct Replay::State {
    std::vector<Part> parts;
    std::string refusal;
    Nanoseconds recorded = 0;
    /// The operations of all that is in focus, over those of the parts.
    double scale = 1;
    bool isSampled = false;

    template <class Figure>
    Nanoseconds sumOf(Figure figure) const
    {
        Nanoseconds sum = 0;
        for (const Part& part : parts)
            sum += std::invoke(figure, part);
        return sum;
    }

    void addSample(const Trace& trace, const whatif::Sample& sample, const DeviceProfile* device,
                   const std::stop_token& stop)
    {
        isSampled = true;
        recorded = sample.span;
        std::int64_t sampled = 0;
        for (const Focus& stretch : sample.stretches) {
            Slice slice = whatif::sliceToReplay(trace, stretch);
            if (!hasIssuedWork(slice.trace))
                continue;
            sampled += std::ssize(slice.trace.operations);
            parts.emplace_back(trace, std::move(slice), device, stop);
        }
        // A pause outside the stretches gains nothing, so this goes by operations and not by time.
        scale = std::min(ratio(sample.operations, sampled), ratio(recorded, sumOf(&Part::recordedSpan)));
    }

    Nanoseconds replay() const
    {
        return recorded + shareOf(sumOf(&Part::replayedSpan) - sumOf(&Part::recordedSpan), scale);
    }

    std::string judge() const
    {
        if (parts.empty())
            return "The trace lacks the host's calls for most of this work, so it cannot be replayed.";
        const Nanoseconds span = sumOf(&Part::recordedSpan);
        const Nanoseconds replayed = sumOf(&Part::replayedSpan);
        const Nanoseconds unexplained = sumOf([](const Part& part) { return part.model().unexplained; });
        const double miss = std::abs(ratio(replayed - span, span));
        std::string reason;
        if (miss > maxMiss)
            reason = fmt::format(
                "Replayed with no change, this takes {} and not the recorded {}. That is {} off, and "
                "a prediction needs {} or better. ",
                formatDuration(replay()), formatDuration(recorded), formatPercent(miss),
                formatPercent(maxMiss));
        if (ratio(unexplained, span) > (reason.empty() ? maxUnexplained : maxMiss / 2))
            reason +=
                fmt::format("For {} of the span, work or the host waited for something that the trace does "
                            "not show, such as another process or an event that was not recorded. ",
                            formatPercent(std::min(ratio(unexplained, span), 1.0)));
        return reason.empty() ? reason : reason + "Another step or range may replay better.";
    }

    Prediction predictionOf(Nanoseconds gainOfParts, const std::vector<Change>& changes) const
    {
        Prediction prediction{.recorded = recorded, .replay = replay()};
        prediction.predicted = prediction.replay - shareOf(gainOfParts, scale);
        double doubt = 0;
        for (const Change& change : changes)
            doubt = std::hypot(doubt, doubtOf(change.kind, parts.front().model().costs.isLinkAssumed));
        const Nanoseconds ofChange =
            std::min(shareOf(std::abs(prediction.gain()), doubtOfGain), shareOf(prediction.predicted, doubt));
        const Nanoseconds margin = ofChange + shareOf(prediction.predicted, runToRun);
        // What the replay missed may well come back.
        const Nanoseconds missed = recorded - prediction.replay;
        // A stream's kernels still run one after another.
        const Nanoseconds kernels = std::ranges::all_of(changes, keepsKernelsAndTheirStreams)
                                        ? shareOf(sumOf(kernelTimeOfBusiestStream), scale)
                                        : 0;
        prediction.low = std::max(prediction.predicted - margin + std::min<Nanoseconds>(missed, 0),
                                  shareOf(std::min(kernels, prediction.predicted), 1 - runToRun));
        prediction.high = prediction.predicted + margin + std::max<Nanoseconds>(missed, 0);
        return prediction;
    }

    void requireTrust() const
    {
        if (!refusal.empty())
            throw Error(ErrorKind::Limit, refusal);
    }
};

Replay::Replay(const Trace& whole, const std::optional<Focus>& focus, const DeviceProfile* device,
               Coverage coverage, const std::stop_token& stop)
{
    const auto state = std::make_shared<State>();
    m_state = state;
    const whatif::Sample sample =
        coverage == Coverage::Sample ? whatif::sampleOf(whole, focus) : whatif::Sample{};
    if (sample.stretches.empty()) {
        Slice slice = whatif::sliceToReplay(whole, focus);
        state->recorded = whatif::extentOfWork(slice.trace).length();
        state->refusal = whyNoReplay(slice.trace);
        if (!state->refusal.empty())
            return;
        state->parts.emplace_back(whole, std::move(slice), device, stop);
    } else {
        state->addSample(whole, sample, device, stop);
    }
    state->refusal = state->judge();
}

const std::string& Replay::refusal() const
{
    return m_state->refusal;
}

bool Replay::isSampled() const
{
    return m_state->isSampled;
}

Prediction Replay::unchanged() const
{
    if (m_state->parts.empty())
        return {.recorded = m_state->recorded};
    return m_state->predictionOf(0, {});
}

Prediction Replay::predict(const std::vector<Change>& changes, const std::stop_token& stop) const
{
    m_state->requireTrust();
    const Nanoseconds gain = m_state->sumOf(
        [&](const Part& part) { return part.replayedSpan() - part.change(changes, stop).span; });
    return m_state->predictionOf(gain, changes);
}

WhatIf Replay::whatIf(const Run& run, const std::vector<Change>& changes, const std::stop_token& stop) const
{
    for (const Change& change : changes)
        requireKernel(run.trace, change);
    m_state->requireTrust();
    if (isSampled())
        throw std::logic_error("A sample of a trace has no predicted run.");
    const Part& part = m_state->parts.front();
    const whatif::Model& model = part.model();
    whatif::Outcome outcome = part.change(changes, stop);
    if (outcome.times.gpu.empty())
        outcome.times = whatif::play(outcome.plan, model.costs, stop);

    WhatIf result{.changes = changes,
                  .prediction = m_state->predictionOf(part.replayedSpan() - outcome.span, changes),
                  .caveats = whatif::caveatsOf(changes, model)};
    for (std::size_t i = 0; i < changes.size(); ++i)
        result.effects.push_back(whatif::effectOf(changes[i], outcome.touched[i], model));

    const CaptureFile* capture = run.captureFile();
    Run predicted{.id = newRunId(),
                  .origin = CaptureFile{.fileName = "What if: " + describe(changes),
                                        .format = "prediction from " +
                                                  (capture != nullptr ? capture->fileName : "a run")},
                  .device = {.name = run.device.name},
                  .repeatTimes = {outcome.span},
                  .notes = result.caveats,
                  .trace = whatif::predictedTrace(model, outcome.plan, outcome.times)};
    predicted.notes.insert(predicted.notes.begin(),
                           "Warpline simulated this prediction: nothing in it ran on a GPU.");
    if (part.origin() != 0)
        shiftTimes(predicted.trace, part.origin());
    result.run = std::make_shared<const Run>(std::move(predicted));
    return result;
}

WhatIf whatIf(const Run& run, const std::optional<Focus>& focus, const std::vector<Change>& changes,
              const std::stop_token& stop)
{
    return Replay(run.trace, focus, &run.device, Replay::Coverage::Everything, stop)
        .whatIf(run, changes, stop);
}

} // namespace warpline
