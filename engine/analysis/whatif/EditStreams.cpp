// Work leaves the legacy default stream. A trace names no buffers, so the data is taken to flow as it most
// often does: from an upload to the next kernel, and from a kernel to the next download.

#include "engine/analysis/whatif/Edits.h"

#include <span>

namespace warpline::whatif {
namespace {

/// Whether `after` probably needs what `before` made, where the two were issued one after the other.
bool feeds(const Step& before, const Step& after)
{
    if (before.is(OpKind::Upload) || before.is(OpKind::Memset))
        return after.is(OpKind::Kernel);
    return before.is(OpKind::Kernel) && after.is(OpKind::Download);
}

struct LastMoved {
    CallId upload = none<CallId>;
    CallId kernel = none<CallId>;
};

class StreamMover {
public:
    explicit StreamMover(const Edit& edit) : m_edit(edit), m_plan(edit.plan), m_newStreams(edit.plan) {}

    std::int64_t run()
    {
        std::map<std::pair<HostThread, GpuOrdinal>, std::vector<Step*>> byTeam;
        for (Step& step : m_plan.steps) {
            if (step.kind == StepKind::Work && !step.isInGraph)
                byTeam[{m_edit.model.teams[step.thread], m_plan.streams[step.stream].gpu}].push_back(&step);
            else if (step.kind == StepKind::Marker && moves(step))
                removeCall(step);
        }
        for (const auto& [team, work] : byTeam)
            moveWork(work, team.first);
        redirectWaits();
        return std::ssize(m_origins);
    }

private:
    bool isLegacy(const Step& step) const
    {
        return m_plan.streams[step.stream].kind == StreamKind::LegacyDefault;
    }
    /// A non-blocking stream has no order with the default stream, so it cannot have relied on one.
    bool canBeJoined(const Step* step) const
    {
        return step != nullptr && !isLegacy(*step) &&
               m_plan.streams[step->stream].kind != StreamKind::NonBlocking;
    }
    bool moves(const Step& step) const { return isLegacy(step) && m_edit.appliesTo(step); }

    /// A wait for the default stream becomes one for each stream that its work went to.
    void redirectWaits()
    {
        std::map<StreamId, std::map<StreamId, CallId>> lastByOrigin;
        for (Step& step : m_plan.steps) {
            const auto origin = m_origins.find(step.id);
            if (origin != m_origins.end())
                lastByOrigin[origin->second][step.stream] = step.id;
            if (step.purpose != Purpose::Wait || step.awaits.empty())
                continue;
            const CallId awaited = std::ranges::max(step.awaits);
            if (!m_origins.contains(awaited))
                continue;
            for (const auto& [stream, last] : lastByOrigin[m_origins[awaited]]) {
                if (last < awaited)
                    step.awaits.push_back(last);
            }
            if (step.kind == StepKind::SyncStream && !isSet(m_edit.change.call))
                step.kind = StepKind::SyncWork;
        }
    }

    /// Takes each stretch of the thread's work that is in the default stream.
    void moveWork(const std::vector<Step*>& work, HostThread team)
    {
        for (std::size_t first = 0; first < work.size();) {
            std::size_t end = first;
            while (end < work.size() && moves(*work[end]))
                ++end;
            if (end > first) {
                const std::span stretch(work.data() + first, end - first);
                const Step* const before = first > 0 ? work[first - 1] : nullptr;
                const Step* const after = end < work.size() ? work[end] : nullptr;
                moveStretch(stretch, before, after, team);
            }
            first = end + 1;
        }
    }

    void moveStretch(std::span<Step* const> stretch, const Step* before, const Step* after, HostThread team)
    {
        for (const Step* step : stretch)
            m_origins[step->id] = step->stream;
        // What takes its input from a stream joins that stream, up to the next input of its own.
        if (canBeJoined(before) && feeds(*before, *stretch.front())) {
            for (; !stretch.empty() && !stretch.front()->is(OpKind::Upload); stretch = stretch.subspan(1))
                join(*stretch.front(), before->stream);
        }
        // What makes the input of a stream joins that one.
        while (canBeJoined(after) && !stretch.empty() && feeds(*stretch.back(), *after)) {
            join(*stretch.back(), after->stream);
            stretch = stretch.first(stretch.size() - 1);
        }
        for (Step* step : stretch)
            moveToOwnStream(*step, team);
    }

    void join(Step& step, StreamId stream) const
    {
        step.stream = stream;
        step.times.heldUntil = none<CallId>;
        // Only cudaMemcpyAsync takes a stream.
        if (step.crossesLink() && !step.isAsync && step.memory != MemoryKind::Pageable)
            makeAsync(step, m_edit.costs);
    }

    /// The rest gets a stream for each engine, and waits for the work that it followed, unless it is an
    /// upload.
    void moveToOwnStream(Step& step, HostThread team)
    {
        std::string name = "kernels";
        if (step.crossesLink())
            name = step.is(OpKind::Upload) ? "uploads" : "downloads";
        if (team != m_edit.model.teams[m_plan.steps.front().thread])
            name += fmt::format(" of thread {}", team);
        LastMoved& last = m_lastMoved[{team, step.stream}];
        step.stream = m_newStreams.beside(step.stream, name);
        if (step.is(OpKind::Upload)) {
            step.times.heldUntil = none<CallId>;
            last.upload = step.id;
            return;
        }
        // The next batch's upload may lie between a kernel and its download.
        const bool isDownload = step.is(OpKind::Download);
        const CallId input =
            isDownload && isSet(last.kernel) ? last.kernel : std::exchange(last.upload, none<CallId>);
        if (isSet(input))
            step.awaits.push_back(input);
        if (!isDownload)
            last.kernel = step.id;
    }

    const Edit& m_edit;
    Plan& m_plan;
    NewStreams m_newStreams;
    std::map<std::pair<HostThread, StreamId>, LastMoved> m_lastMoved;
    /// The stream that each moved Step was in.
    std::map<CallId, StreamId> m_origins;
};

} // namespace

StreamId NewStreams::beside(StreamId stream, const std::string& name)
{
    const auto [entry, isNew] = m_streams.try_emplace({stream, name});
    if (isNew) {
        Stream added = m_plan.streams[stream];
        added.name = "new: " + name;
        added.kind = StreamKind::NonBlocking;
        entry->second = m_plan.streams.add(std::move(added));
    }
    return entry->second;
}

std::int64_t leaveDefaultStream(const Edit& edit)
{
    return StreamMover(edit).run();
}

} // namespace warpline::whatif
