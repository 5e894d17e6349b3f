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
        // These waits name their work, and so follow it to its new stream.
        for (Step& step : m_plan.steps) {
            if (m_moved > 0 && step.kind == StepKind::SyncStream && !isSet(m_edit.change.call) && moves(step))
                step.kind = StepKind::SyncWork;
        }
        return m_moved;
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
        m_moved += std::ssize(stretch);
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
        const Step*& last = m_lastMoved[{team, step.stream}];
        step.stream = m_newStreams.beside(step.stream, name);
        if (step.is(OpKind::Upload))
            step.times.heldUntil = none<CallId>;
        else if (last != nullptr && last->stream != step.stream && !last->is(OpKind::Download))
            step.awaits.push_back(last->id);
        last = &step;
    }

    const Edit& m_edit;
    Plan& m_plan;
    NewStreams m_newStreams;
    std::map<std::pair<HostThread, StreamId>, const Step*> m_lastMoved;
    std::int64_t m_moved = 0;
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
