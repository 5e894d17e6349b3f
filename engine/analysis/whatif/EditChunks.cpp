// Uploads, the kernels after them and the downloads after those are split into chunks that overlap.

#include "engine/analysis/whatif/Edits.h"

#include <set>

namespace warpline::whatif {
namespace {

/// Smaller copies are not worth splitting.
constexpr Bytes minBytesToSplit = 256 * kib;
/// Each chunk of a kernel takes about this long to start and to drain.
constexpr Nanoseconds kernelStartAndDrain = 2 * microsecond;
/// Up to this much of the host's time for a call is spent again for each chunk.
constexpr Nanoseconds maxDispatch = 30 * microsecond;
/// Work that the host issues after a longer pause is no part of the same pipeline.
constexpr Nanoseconds maxPauseInPipeline = millisecond;
/// A longer sequence is a model's layers, whose launches would cost more than their chunks gain.
constexpr std::size_t maxWorkInPipeline = 256;

enum class Stage : std::uint8_t { Upload, Compute, Download };

Stage stageOf(const Step& step)
{
    if (step.crossesLink())
        return step.is(OpKind::Upload) ? Stage::Upload : Stage::Download;
    return Stage::Compute;
}

/// One stream's work from its uploads to its downloads.
struct Pipeline {
    /// These are indices of Steps.
    std::vector<std::size_t> work;
    /// The host's waits amid that work.
    std::vector<std::size_t> waits;
    /// Counts the host's waits before it. Pipelines with the same count ran side by side.
    std::size_t round = 0;
    int parts = 1;
    /// The work before it in its stream, unless that is split too.
    CallId before = none<CallId>;
};

class PipelineFinder {
public:
    explicit PipelineFinder(const Edit& edit) : m_edit(edit), m_steps(edit.plan.steps) {}

    std::vector<Pipeline> run() &&
    {
        for (std::size_t index = 0; index < m_steps.size(); ++index) {
            const Step& step = m_steps[index];
            if (step.kind == StepKind::Work)
                addWork(index);
            else if (step.purpose == Purpose::Wait)
                m_waits.push_back(index);
        }
        for (auto& [stream, open] : m_open)
            close(open);
        std::ranges::sort(m_found, {}, [](const Pipeline& each) { return each.work.front(); });
        return std::move(m_found);
    }

private:
    void addWork(std::size_t index)
    {
        const Step& step = m_steps[index];
        Pipeline& open = m_open[step.stream];
        const bool canSplit = !step.isInGraph && isSet(step.call) && !step.continuesCall &&
                              (step.crossesLink() || runsOnSms(step.work));
        if (!open.work.empty() && (!canSplit || startsAnew(step, open)))
            close(open);
        if (!canSplit) {
            open.before = step.id;
            return;
        }
        if (open.work.empty())
            open.round = m_waits.size();
        open.work.push_back(index);
    }

    /// The host's time since the call of the Step at `index`, apart from its waits.
    Nanoseconds pauseBefore(const Step& step, std::size_t index) const
    {
        Nanoseconds pause = step.recorded.start - m_steps[index].recorded.end;
        for (auto wait = m_waits.rbegin(); wait != m_waits.rend() && *wait > index; ++wait) {
            if (m_steps[*wait].thread == step.thread)
                pause -= m_steps[*wait].recorded.length();
        }
        return pause;
    }

    /// A memset may come before or amid the uploads.
    bool startsAnew(const Step& step, const Pipeline& open) const
    {
        const Step& last = m_steps[open.work.back()];
        const bool lastPrepares = last.is(OpKind::Memset) && step.is(OpKind::Upload);
        // The chunks are issued where the first work was, so they cannot wait for what was issued later.
        const auto isLater = [&](CallId awaited) { return awaited > m_steps[open.work.front()].id; };
        return (stageOf(step) < stageOf(last) && !lastPrepares) || step.thread != last.thread ||
               std::ranges::any_of(step.awaits, isLater) ||
               pauseBefore(step, open.work.back()) > maxPauseInPipeline;
    }

    void close(Pipeline& open)
    {
        Pipeline pipeline = std::exchange(open, {});
        const auto has = [&](auto test) {
            return std::ranges::any_of(pipeline.work,
                                       [&](std::size_t index) { return test(m_steps[index]); });
        };
        if (!has([](const Step& step) { return step.crossesLink() && step.bytes >= minBytesToSplit; }) ||
            !has([](const Step& step) { return step.is(OpKind::Kernel); }) ||
            !has([&](const Step& step) { return m_edit.appliesTo(step); }) ||
            pipeline.work.size() > maxWorkInPipeline) {
            open.before = pipeline.work.empty() ? pipeline.before : m_steps[pipeline.work.back()].id;
            return;
        }
        const HostThread thread = m_steps[pipeline.work.front()].thread;
        for (std::size_t i = pipeline.round; i < m_waits.size() && m_waits[i] < pipeline.work.back(); ++i) {
            if (m_steps[m_waits[i]].thread == thread)
                pipeline.waits.push_back(m_waits[i]);
        }
        m_found.push_back(std::move(pipeline));
    }

    const Edit& m_edit;
    const std::vector<Step>& m_steps;
    std::map<StreamId, Pipeline> m_open;
    std::vector<std::size_t> m_waits;
    std::vector<Pipeline> m_found;
};

/// Work that is spread over several streams is in chunks already, and those count towards the number.
void chooseParts(const Edit& edit, std::vector<Pipeline>& pipelines)
{
    struct Round {
        std::set<StreamId> streams;
        int pipelines = 0;
    };
    std::map<std::pair<std::size_t, GpuOrdinal>, Round> rounds;
    const auto streamOf = [&](const Pipeline& each) { return edit.plan.steps[each.work.front()].stream; };
    const auto roundOf = [&](const Pipeline& each) -> Round& {
        return rounds[{each.round, edit.plan.streams[streamOf(each)].gpu}];
    };
    for (const Pipeline& each : pipelines) {
        roundOf(each).streams.insert(streamOf(each));
        ++roundOf(each).pipelines;
    }
    std::int64_t calls = std::ssize(edit.plan.steps);
    for (Pipeline& each : pipelines) {
        const int chunksNow = roundOf(each).streams.size() > 1 ? roundOf(each).pipelines : 1;
        each.parts = static_cast<int>(std::lround(edit.change.amount / chunksNow));
        calls += each.parts * std::ssize(each.work);
    }
    std::erase_if(pipelines, [](const Pipeline& each) { return each.parts < 2; });
    if (calls > maxCalls)
        fail(ErrorKind::Limit,
             "{} would make {} calls, and a what-if takes at most {}. Choose fewer chunks or a range.",
             toString(edit.change), withCommas(calls), withCommas(maxCalls));
}

class Splitter {
public:
    explicit Splitter(const Edit& edit) : m_edit(edit), m_plan(edit.plan), m_newStreams(edit.plan) {}

    /// Takes the pipeline's Steps out of the Plan, and returns those that replace them. The last of these
    /// joins the chunks.
    std::vector<Step> split(const Pipeline& pipeline)
    {
        std::vector<Step> parts;
        const Step& last = m_plan.steps[pipeline.work.back()];
        const Nanoseconds start = m_plan.steps[pipeline.work.front()].recorded.start;
        const std::size_t count = pipeline.work.size();
        for (int chunk = 0; chunk < pipeline.parts; ++chunk) {
            for (std::size_t i = 0; i < count; ++i) {
                Step part = partOf(m_plan.steps[pipeline.work[i]], chunk, pipeline.parts);
                part.recorded = {start, start};
                if (i == 0 && isSet(pipeline.before))
                    part.awaits.push_back(pipeline.before);
                if (i > 0 && parts.back().stream != part.stream)
                    part.awaits.push_back(parts.back().id);
                parts.push_back(std::move(part));
            }
        }
        // An engine that keeps to issue order would let each download hold up the next upload.
        if (m_edit.costs.device.copiesInIssueOrder)
            std::stable_partition(parts.begin(), parts.end(),
                                  [](const Step& part) { return !part.is(OpKind::Download); });
        parts.push_back(joinAfter(parts.back(), last));
        for (const auto* replaced : {&pipeline.work, &pipeline.waits}) {
            for (const std::size_t index : *replaced)
                removeKeepingOneTimeCost(m_plan.steps[index]);
        }
        return parts;
    }

private:
    /// What made a launch slow, such as loading its kernel, still happens once.
    void removeKeepingOneTimeCost(Step& step)
    {
        const Nanoseconds own = step.crossesLink() ? 0 : step.times.untilIssue + step.times.untilReturn;
        const bool wasWork = step.kind == StepKind::Work;
        removeCall(step);
        // The first chunk has the host's work before the call, and the last chunk has its id.
        if (wasWork) {
            step.times = {};
            step.id = idAt<CallId>(m_plan.idCount++);
        }
        step.times.untilIssue = std::max<Nanoseconds>(own - maxDispatch, 0);
    }

    Step partOf(const Step& whole, int chunk, int parts)
    {
        Step part = whole;
        const bool isLast = chunk + 1 == parts;
        // What waited for the whole now waits for its last part.
        part.id = isLast ? whole.id : idAt<CallId>(m_plan.idCount++);
        part.chunk = std::max(whole.chunk, 0) * parts + chunk;
        part.bytes = whole.bytes * (chunk + 1) / parts - whole.bytes * chunk / parts;
        const DeviceProfile& device = m_edit.costs.device;
        simulator::RecordedCall& times = part.times;
        const Nanoseconds fixed = std::min(
            times.length, whole.crossesLink() ? fromMicroseconds(device.uploadSetup) : kernelStartAndDrain);
        times = {.length = fixed + (times.length - fixed) / parts,
                 .notBefore = times.notBefore,
                 .share = times.share};
        times.untilIssue = fromMicroseconds(whole.crossesLink() ? device.copyCall : device.launchCall);
        times.hostWork = chunk == 0 ? whole.times.hostWork : std::min(whole.times.hostWork, maxDispatch);
        times.follows = chunk == 0 ? whole.times.follows : none<CallId>;
        if (!whole.crossesLink())
            return part;
        part.stream = m_newStreams.beside(whole.stream, whole.is(OpKind::Upload) ? "uploads" : "downloads");
        part.isAsync = true;
        if (whole.memory == MemoryKind::Pageable) {
            // The host still stages each part.
            times.hostWait = whole.times.hostWait;
            times.untilIssue += whole.times.untilIssue / parts;
            times.untilReturn = whole.times.untilReturn / parts;
        }
        return part;
    }

    /// Later work in the stream follows all the chunks, and so does the host if it waited before.
    Step joinAfter(const Step& lastPart, const Step& whole)
    {
        const bool hostWaits = whole.times.hostWait == simulator::HostWait::End;
        return {.id = idAt<CallId>(m_plan.idCount++),
                .kind = hostWaits ? StepKind::SyncWork : StepKind::Marker,
                .purpose = hostWaits ? Purpose::Wait : Purpose::Other,
                .thread = whole.thread,
                .stream = whole.stream,
                .recorded = {whole.recorded.end, whole.recorded.end},
                .awaits = {lastPart.id}};
    }

    const Edit& m_edit;
    Plan& m_plan;
    NewStreams m_newStreams;
};

} // namespace

std::int64_t splitIntoChunks(const Edit& edit)
{
    std::vector<Pipeline> pipelines = PipelineFinder(edit).run();
    chooseParts(edit, pipelines);
    if (pipelines.empty())
        return 0;
    Splitter splitter(edit);
    std::int64_t changed = 0;
    // The chunks take the place of a pipeline's first work, and their join that of its last.
    std::map<std::size_t, std::vector<Step>> added;
    for (const Pipeline& pipeline : pipelines) {
        std::vector<Step> parts = splitter.split(pipeline);
        added[pipeline.work.back()].push_back(std::move(parts.back()));
        parts.pop_back();
        added[pipeline.work.front()] = std::move(parts);
        changed += std::ssize(pipeline.work);
    }
    std::vector<Step> steps;
    auto next = added.begin();
    for (std::size_t index = 0; index < edit.plan.steps.size(); ++index) {
        steps.push_back(std::move(edit.plan.steps[index]));
        if (next != added.end() && next->first == index)
            std::ranges::move((next++)->second, std::back_inserter(steps));
    }
    edit.plan.steps = std::move(steps);
    return changed;
}

} // namespace warpline::whatif
