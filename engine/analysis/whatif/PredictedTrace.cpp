#include "engine/analysis/whatif/Playback.h"
#include "engine/base/Sorting.h"

namespace warpline::whatif {
namespace {

using simulator::CallTimes;

/// Says where a recorded instant lies in the prediction, by stretching the time between known instants.
class TimeMap {
public:
    void add(Nanoseconds recorded, Nanoseconds predicted)
    {
        m_known.push_back(
            {std::max(recorded, m_known.back().recorded), std::max(predicted, m_known.back().predicted)});
    }
    bool isEmpty() const { return m_known.size() == 1; }

    Nanoseconds at(Nanoseconds recorded) const
    {
        const auto after =
            std::ranges::upper_bound(m_known.begin() + 1, m_known.end(), recorded, {}, &Instant::recorded);
        const Instant& before = after[-1];
        if (after == m_known.end())
            return before.predicted + recorded - before.recorded;
        const double stretch = ratio(after->predicted - before.predicted, after->recorded - before.recorded);
        return before.predicted + std::llround(static_cast<double>(recorded - before.recorded) * stretch);
    }

    template <class Row>
    Row moved(Row row) const
    {
        row.start = at(row.start);
        row.end = at(row.end);
        return row;
    }

private:
    struct Instant {
        Nanoseconds recorded;
        Nanoseconds predicted;
    };
    std::vector<Instant> m_known = {{0, 0}};
};

class HostClocks {
public:
    HostClocks(const Model& model, const Plan& plan, const CallTimes& times) : m_threads(model.teams.size())
    {
        for (const CallId call : times.host.ids()) {
            const Step& step = plan.steps[indexOf(call)];
            if (!isSet(step.call))
                continue;
            TimeMap& map = m_threads[model.teams[step.thread]];
            map.add(step.recorded.start, times.host[call].start);
            map.add(step.recorded.end, times.host[call].end);
        }
        m_teams = model.teams;
    }

    /// A thread that issued nothing goes by the first that did.
    const TimeMap& of(HostThread thread) const
    {
        if (thread < m_teams.size() && !m_threads[m_teams[thread]].isEmpty())
            return m_threads[m_teams[thread]];
        return *std::ranges::min_element(m_threads, {}, &TimeMap::isEmpty);
    }

private:
    std::vector<TimeMap> m_threads;
    std::vector<HostThread> m_teams;
};

/// A passenger moves with the kernel during which it began, or else with the host.
std::vector<Operation> movedPassengers(const Model& model, const Plan& plan, const CallTimes& times)
{
    if (model.passengers.empty())
        return {};
    const auto recordedAs = [&](CallId call) -> const Operation& {
        return model.trace.operations[plan.steps[indexOf(call)].operation];
    };
    const auto startOf = [&](CallId call) { return recordedAs(call).start; };
    std::vector<CallId> kernels;
    for (const CallId call : times.gpu.ids()) {
        if (plan.steps[indexOf(call)].is(OpKind::Kernel))
            kernels.push_back(call);
    }
    sortBy(kernels, startOf);

    const HostClocks clocks(model, plan, times);
    std::vector<Operation> moved;
    for (const OpId id : model.passengers) {
        Operation passenger = model.trace.operations[id];
        passenger.hostCall = none<HostCallId>;
        passenger.blocker = none<OpId>;
        passenger.call = none<CallId>;
        const auto after = std::ranges::upper_bound(kernels, passenger.start, {}, startOf);
        if (after == kernels.begin() || recordedAs(after[-1]).end <= passenger.start) {
            moved.push_back(clocks.of(0).moved(passenger));
            continue;
        }
        TimeMap kernel;
        kernel.add(recordedAs(after[-1]).start, times.gpu[after[-1]].start);
        kernel.add(recordedAs(after[-1]).end, times.gpu[after[-1]].end);
        moved.push_back(kernel.moved(passenger));
    }
    return moved;
}

class TraceWriter {
public:
    TraceWriter(const Model& model, const Plan& plan, const CallTimes& times)
        : m_model(model), m_plan(plan), m_times(times),
          m_clocks(model, plan, times), m_trace{.devices = model.trace.devices,
                                                .streams = plan.streams,
                                                .names = model.trace.names,
                                                .shapes = model.trace.shapes,
                                                .threads = model.trace.threads},
          m_graphLaunch(m_trace.names.add("cudaGraphLaunch")),
          m_asyncCopy(m_trace.names.add("cudaMemcpyAsync")),
          m_sync(m_trace.names.add("cudaStreamSynchronize"))
    {
    }

    Trace run() &&
    {
        addOperations(addHostCalls());
        for (const Operation& passenger : movedPassengers(m_model, m_plan, m_times))
            m_trace.operations.add(passenger);
        for (const HostRange& range : m_model.trace.ranges) {
            if (range.kind == RangeKind::Nvtx)
                m_trace.ranges.push_back(m_clocks.of(range.thread).moved(range));
        }
        sortBy(m_trace.ranges, &HostRange::start);
        m_trace.projections = projectRanges(m_trace);
        return std::move(m_trace);
    }

private:
    struct NewCall {
        HostCall row;
        /// The call's first Step, by its index.
        CallId step = none<CallId>;
    };

    HostCall callOf(const Step& step, Interval time) const
    {
        HostCall row = m_model.trace.hostCalls[step.call];
        row.start = time.start;
        row.end = time.end;
        if (step.kind != StepKind::Work)
            return row;
        const Step* const recorded =
            indexOf(step.id) < m_model.plan.steps.size() ? &m_model.plan.steps[indexOf(step.id)] : nullptr;
        row.stream = step.stream;
        if (step.isInGraph)
            row.name = m_graphLaunch;
        else if (step.crossesLink() && step.isAsync && (recorded == nullptr || !recorded->isAsync))
            row.name = m_asyncCopy;
        return row;
    }

    /// Returns each Step's row. The calls that are no Steps stay in the host's work, where that is left.
    Table<CallId, HostCallId> addHostCalls()
    {
        std::vector<NewCall> calls;
        calls.reserve(m_model.trace.hostCalls.size());
        std::vector<bool> isStep(m_model.trace.hostCalls.size());
        std::vector<std::size_t> lastOfTeam(m_model.teams.size());
        Table<CallId, CallId> firstOfCall(m_plan.steps.size(), none<CallId>);
        for (const CallId index : m_times.host.ids()) {
            const Step& step = m_plan.steps[indexOf(index)];
            if (!isSet(step.call)) {
                // Chunks replace a blocking copy with this wait.
                const auto [start, end] = m_times.host[index];
                if (step.kind == StepKind::SyncWork)
                    calls.push_back({{.start = start,
                                      .end = end,
                                      .name = m_sync,
                                      .role = CallRole::SyncStream,
                                      .thread = step.thread}});
                continue;
            }
            isStep[indexOf(step.call)] = true;
            std::size_t& last = lastOfTeam[m_model.teams[step.thread]];
            if (step.continuesCall && last < calls.size()) {
                calls[last].row.end = std::max(calls[last].row.end, m_times.host[index].end);
                firstOfCall[index] = calls[last].step;
            } else if (step.kind != StepKind::Removed) {
                last = calls.size();
                calls.push_back({callOf(step, m_times.host[index]), index});
                firstOfCall[index] = index;
            }
        }
        for (const HostCallId id : m_model.trace.hostCalls.ids()) {
            const HostCall& recorded = m_model.trace.hostCalls[id];
            if (isStep[indexOf(id)] || recorded.role == CallRole::Work)
                continue;
            const HostCall row = m_clocks.of(recorded.thread).moved(recorded);
            if (2 * row.duration() >= recorded.duration())
                calls.push_back({row});
        }
        sortBy(calls, [](const NewCall& call) { return call.row.start; });

        Table<CallId, HostCallId> rows(m_plan.steps.size(), none<HostCallId>);
        m_trace.hostCalls.reserve(calls.size());
        for (NewCall& call : calls) {
            call.row.event = none<EventId>;
            const HostCallId row = m_trace.hostCalls.add(call.row);
            if (isSet(call.step))
                rows[call.step] = row;
        }
        for (const CallId index : rows.ids()) {
            if (isSet(firstOfCall[index]))
                rows[index] = rows[firstOfCall[index]];
        }
        return rows;
    }

    void addOperations(const Table<CallId, HostCallId>& hostCalls)
    {
        Table<CallId, OpId> operations(m_plan.steps.size(), none<OpId>);
        m_trace.operations.reserve(m_plan.steps.size() + m_model.passengers.size());
        for (const CallId index : m_times.gpu.ids()) {
            const Step& step = m_plan.steps[indexOf(index)];
            if (step.kind != StepKind::Work)
                continue;
            Operation row = m_model.trace.operations[step.operation];
            row.start = m_times.gpu[index].start;
            row.end = m_times.gpu[index].end;
            row.waited = 0;
            row.bytes = step.bytes;
            row.chunk = step.chunk;
            row.stream = step.stream;
            row.hostCall = hostCalls[index];
            row.call = none<CallId>;
            row.memory = step.memory;
            row.cause = m_times.causes[index].kind;
            operations[index] = m_trace.operations.add(row);
        }
        for (const CallId index : operations.ids()) {
            const CallId blocker = m_times.causes[index].blocker;
            if (isSet(operations[index]))
                m_trace.operations[operations[index]].blocker =
                    isSet(blocker) ? operations[blocker] : none<OpId>;
        }
    }

    const Model& m_model;
    const Plan& m_plan;
    const CallTimes& m_times;
    HostClocks m_clocks;
    Trace m_trace;
    NameId m_graphLaunch;
    NameId m_asyncCopy;
    NameId m_sync;
};

} // namespace

Nanoseconds spanOf(const Model& model, const Plan& plan, const CallTimes& times)
{
    Interval all{simulator::never, 0};
    const auto include = [&](const auto& row) {
        all = {std::min(all.start, row.start), std::max(all.end, row.end)};
    };
    for (const CallId call : times.gpu.ids()) {
        if (plan.steps[indexOf(call)].kind == StepKind::Work)
            include(times.gpu[call]);
    }
    std::ranges::for_each(movedPassengers(model, plan, times), include);
    return std::max<Nanoseconds>(all.length(), 0);
}

Trace predictedTrace(const Model& model, const Plan& plan, const CallTimes& times)
{
    return TraceWriter(model, plan, times).run();
}

} // namespace warpline::whatif
