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
        std::ranges::sort(m_found, {}, [](const Pipeline& each) { return each.work.back(); });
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
        if (!canSplit)
            return;
        if (open.work.empty())
            open.round = m_waits.size();
        open.work.push_back(index);
    }

    /// A memset may come before or amid the uploads.
    bool startsAnew(const Step& step, const Pipeline& open) const
    {
        const Step& last = m_steps[open.work.back()];
        const bool lastPrepares = last.is(OpKind::Memset) && step.is(OpKind::Upload);
        return (stageOf(step) < stageOf(last) && !lastPrepares) || step.thread != last.thread;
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
            !has([&](const Step& step) { return m_edit.appliesTo(step); }))
            return;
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

    /// Takes the pipeline's Steps out of the Plan, and returns those that replace them.
    std::vector<Step> split(const Pipeline& pipeline)
    {
        std::vector<Step> parts;
        const Step& last = m_plan.steps[pipeline.work.back()];
        const std::size_t count = pipeline.work.size();
        for (int chunk = 0; chunk < pipeline.parts; ++chunk) {
            for (std::size_t i = 0; i < count; ++i) {
                Step part = partOf(m_plan.steps[pipeline.work[i]], chunk, pipeline.parts);
                part.recorded = {last.recorded.end, last.recorded.end};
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
    static void removeKeepingOneTimeCost(Step& step)
    {
        const Nanoseconds own = step.crossesLink() ? 0 : step.times.untilIssue + step.times.untilReturn;
        removeCall(step);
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
        times.hostWork = chunk == 0 ? 0 : std::min(whole.times.hostWork, maxDispatch);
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
                .recorded = lastPart.recorded,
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
    std::vector<std::vector<Step>> added;
    for (const Pipeline& pipeline : pipelines) {
        added.push_back(splitter.split(pipeline));
        changed += std::ssize(pipeline.work);
    }
    std::vector<Step> steps;
    std::size_t next = 0;
    for (std::size_t index = 0; index < edit.plan.steps.size(); ++index) {
        steps.push_back(std::move(edit.plan.steps[index]));
        if (next < pipelines.size() && pipelines[next].work.back() == index)
            std::ranges::move(added[next++], std::back_inserter(steps));
    }
    edit.plan.steps = std::move(steps);
    return changed;
}

} // namespace warpline::whatif
