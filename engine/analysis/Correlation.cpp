#include "engine/analysis/Correlation.h"

#include "engine/base/Error.h"
#include "engine/base/Statistics.h"
#include "engine/base/Text.h"
#include "engine/run/RunRecorder.h"
#include "engine/run/Slice.h"

#include <algorithm>

namespace warpline {
namespace {

/// A capture may have begun after the domain was named, so a range with no domain counts too.
std::string_view ownName(const Trace& trace, const HostRange& range)
{
    const bool isOurs = !isSet(range.domain) || trace.names[range.domain] == "warpline";
    return isOurs ? std::string_view(trace.names[range.name]) : "";
}

/// The last repeat is the traced one, where there is one.
std::optional<std::uint32_t> lastRepeatOf(const Trace& capture, const Run& run)
{
    const std::string runName = "run " + run.id;
    const HostRange* outer = nullptr;
    std::optional<std::uint32_t> last;
    for (std::uint32_t i = 0; i < capture.ranges.size(); ++i) {
        const HostRange& range = capture.ranges[i];
        const std::string_view name = ownName(capture, range);
        if (name == runName)
            outer = &range;
        else if (outer != nullptr && name.starts_with("repeat ") && range.thread == outer->thread &&
                 range.end <= outer->end)
            last = i;
    }
    return last;
}

[[noreturn]] void refuse(const Run& run, const Run& capture)
{
    if (!capture.captureFile())
        fail(ErrorKind::File,
             "The second file must be a trace of nsys, and it is a session of Warpline's own runs.");
    if (run.trace.source != Source::Measured)
        fail(ErrorKind::File, "This run was {}, so no capture can hold it.", nameOf(run.trace.source));
    std::vector<std::string> others;
    for (const HostRange& range : capture.trace.ranges) {
        const std::string name(ownName(capture.trace, range));
        if (name.starts_with("run ") && name.size() == 4 + run.id.size() &&
            std::ranges::find(others, name) == others.end() && others.size() < 4)
            others.push_back(name);
    }
    fail(ErrorKind::File, "{} is a trace of some other run: it has no NVTX range \"run {}\"{}.",
         capture.captureFile()->fileName, run.id,
         !others.empty() ? ", but " + listed(others, "and")
         : capture.trace.ranges.empty()
             ? ", nor any other. Capture with --trace=cuda,nvtx, and give the report or its SQLite export"
             : ", nor that of any run of Warpline");
}

class Join {
public:
    Join(const RunPtr& run, const Run& capture, std::uint32_t repeat)
        : m_own(run->trace), m_program(run->program),
          m_slice(sliceOf(capture.trace, focusOnRange(capture.trace, repeat))), m_theirs(m_slice.trace),
          m_operationsOf(m_theirs.hostCalls.size()), m_ownOf(m_program.calls.size(), none<OpId>),
          m_result{run, nullptr, capture.trace.names[capture.trace.ranges[repeat].name],
                   capture.captureFile()->clock + m_slice.extent.start}
    {
        for (const OpId id : m_theirs.operations.ids()) {
            if (const HostCallId call = m_theirs.operations[id].hostCall; isSet(call))
                m_operationsOf[call].push_back(id);
        }
        for (const OpId id : m_own.operations.ids()) {
            if (m_ownOf.contains(m_own.operations[id].call))
                m_ownOf[m_own.operations[id].call] = id;
        }
        for (const HostRange& range : m_theirs.ranges)
            m_ranges.try_emplace(std::string(ownName(m_theirs, range)), range);
    }

    Correlation finish(const Run& capture) &&
    {
        const std::size_t graphLength = m_program.graphLength();
        if (graphLength > 0)
            joinGraph(graphLength);
        for (const CallId id : m_program.calls.ids()) {
            if (indexOf(id) >= graphLength && roleOf(m_program.calls[id]) == CallRole::Work)
                joinCall(id);
        }
        m_result.onlyInNsys = std::ssize(m_theirs.operations) - m_claimed;

        // Both clocks saw each host call begin.
        const Nanoseconds firstCall = m_theirs.hostCalls.empty() ? 0 : m_theirs.hostCalls[HostCallId{}].start;
        const Nanoseconds shift =
            m_shifts.empty() ? -m_firstIssue.value_or(firstCall) : std::llround(median(m_shifts));
        shiftTimes(m_theirs, shift);
        m_result.clock -= shift;
        if (m_result.run->timing != BarTiming::Nsys)
            measureErrors();

        Run aligned{
            .id = capture.id, .origin = capture.origin, .device = capture.device, .timing = BarTiming::None};
        std::get<CaptureFile>(aligned.origin).clock = m_result.clock;
        aligned.repeatTimes = {m_theirs.end()};
        // Each "op" range has one operation, so its projection would only repeat that.
        m_theirs.projections.clear();
        aligned.trace = std::move(m_theirs);
        m_result.aligned = std::make_shared<const Run>(std::move(aligned));
        return std::move(m_result);
    }

private:
    /// Empty where the capture lacks the range.
    std::optional<std::vector<OpId>> issuedIn(const std::string& rangeName) const
    {
        const auto found = m_ranges.find(rangeName);
        if (found == m_ranges.end())
            return std::nullopt;
        const HostRange& range = found->second;
        const auto& calls = m_theirs.hostCalls;
        std::vector<OpId> operations;
        for (auto call = std::ranges::lower_bound(calls, range.start, {}, &HostCall::start);
             call != calls.end() && call->start <= range.end; ++call) {
            if (call->thread == range.thread)
                std::ranges::copy(m_operationsOf[idAt<HostCallId>(call - calls.begin())],
                                  std::back_inserter(operations));
        }
        return operations;
    }

    void noteClocks(OpId own, OpId theirs)
    {
        const Nanoseconds issued = m_theirs.hostCalls[m_theirs.operations[theirs].hostCall].start;
        m_firstIssue = std::min(issued, m_firstIssue.value_or(issued));
        if (isSet(own) && isSet(m_own.operations[own].hostCall))
            m_shifts.push_back(m_own.hostCalls[m_own.operations[own].hostCall].start - issued);
    }

    void joinCall(CallId id)
    {
        const Call& call = m_program.calls[id];
        const std::string label = m_program.labelOf(call);
        const OpKind kind = opKindOf(m_program, call);
        const auto issued = issuedIn(fmt::format("op {} {}", indexOf(id), label));
        const auto twin = std::ranges::find(issued ? *issued : m_nothing, kind,
                                            [this](OpId each) { return m_theirs.operations[each].kind; });
        if (!issued) {
            m_result.unmatched.push_back({label, "the capture lacks its NVTX range"});
        } else if (twin == issued->end()) {
            m_result.unmatched.push_back({label, isMigration(kind)
                                                     ? "nsys links no migration to a prefetch"
                                                     : "nsys has no such GPU record for its call"});
        } else {
            ++m_claimed;
            m_result.twins.push_back({m_ownOf[id], *twin});
            noteClocks(m_ownOf[id], *twin);
            Operation& operation = m_theirs.operations[*twin];
            operation.name = labelled(call.label);
            operation.chunk = call.chunk;
            operation.call = id;
        }
    }

    NameId labelled(LabelId label)
    {
        const auto [entry, isNew] = m_labels.try_emplace(label);
        if (isNew)
            entry->second = m_theirs.names.add(m_program.labels[label]);
        return entry->second;
    }

    static Nanoseconds spanOf(const Trace& trace, const std::vector<OpId>& operations)
    {
        Interval all{std::numeric_limits<Nanoseconds>::max(), 0};
        for (const OpId id : operations)
            all = {std::min(all.start, trace.operations[id].start),
                   std::max(all.end, trace.operations[id].end)};
        return std::max<Nanoseconds>(all.length(), 0);
    }

    void joinGraph(std::size_t length)
    {
        const std::vector<OpId> nodes = issuedIn("graph launch").value_or(m_nothing);
        std::map<OpKind, std::int64_t> left;
        for (const OpId id : nodes)
            ++left[m_theirs.operations[id].kind];

        GraphTwin graph;
        std::vector<OpId> own;
        for (const CallId id : IdRange<CallId>{length}) {
            const Call& call = m_program.calls[id];
            if (roleOf(call) != CallRole::Work)
                continue;
            if (left[OpKind::Graph] > 0 || left[opKindOf(m_program, call)]-- > 0)
                ++graph.operations;
            else
                m_result.unmatched.push_back(
                    {m_program.labelOf(call), "the graph's launch has too few nodes of its kind"});
            if (isSet(m_ownOf[id]))
                own.push_back(m_ownOf[id]);
        }
        if (nodes.empty())
            return;
        m_claimed += left[OpKind::Graph] > 0 ? left[OpKind::Graph] : graph.operations;
        noteClocks(own.empty() ? none<OpId> : own.front(), nodes.front());
        graph.ownSpan = spanOf(m_own, own);
        graph.nsysSpan = spanOf(m_theirs, nodes);
        m_result.graph = graph;
    }

    void measureErrors()
    {
        std::map<OpKind, std::vector<Twin>> byKind;
        for (const Twin& twin : m_result.twins) {
            if (isSet(twin.own))
                byKind[m_own.operations[twin.own].kind].push_back(twin);
        }
        for (const auto& entry : byKind) {
            const auto medianOf = [&](auto figure) {
                std::vector<double> values;
                for (const Twin& twin : entry.second)
                    values.push_back(static_cast<double>(
                        figure(m_own.operations[twin.own], m_theirs.operations[twin.theirs])));
                return median(std::move(values));
            };
            using Op = const Operation&;
            const auto error = [](Op own, Op theirs) { return std::abs(own.duration() - theirs.duration()); };
            m_result.errors.push_back(
                {entry.first, std::ssize(entry.second),
                 std::llround(medianOf([](Op, Op theirs) { return theirs.duration(); })),
                 std::llround(medianOf(error)),
                 medianOf([&](Op own, Op theirs) { return ratio(error(own, theirs), theirs.duration()); }),
                 std::llround(medianOf([](Op own, Op theirs) { return own.duration() - theirs.duration(); })),
                 std::llround(
                     medianOf([](Op own, Op theirs) { return std::abs(own.start - theirs.start); }))});
        }
    }

    const Trace& m_own;
    const Program& m_program;
    Slice m_slice;
    Trace& m_theirs;
    Table<HostCallId, std::vector<OpId>> m_operationsOf;
    Table<CallId, OpId> m_ownOf;
    std::map<std::string, HostRange> m_ranges;
    std::map<LabelId, NameId> m_labels;
    const std::vector<OpId> m_nothing;
    std::vector<Nanoseconds> m_shifts;
    std::optional<Nanoseconds> m_firstIssue;
    std::int64_t m_claimed = 0;
    Correlation m_result;
};

} // namespace

bool holdsRun(const Run& capture, const Run& run)
{
    const std::string name = "run " + run.id;
    return capture.captureFile() && run.trace.source == Source::Measured &&
           std::ranges::any_of(capture.trace.ranges,
                               [&](const HostRange& range) { return ownName(capture.trace, range) == name; });
}

Correlation correlate(const RunPtr& run, const Run& capture)
{
    if (!holdsRun(capture, *run))
        refuse(*run, capture);
    const std::optional<std::uint32_t> repeat = lastRepeatOf(capture.trace, *run);
    const bool needsTraced = run->timing == BarTiming::Events || run->timing == BarTiming::Cupti;
    if (!repeat ||
        (needsTraced && !capture.trace.names[capture.trace.ranges[*repeat].name].ends_with("traced")))
        fail(ErrorKind::File, "{} has a part of run {}, but not the repeat that gave its bars.",
             capture.captureFile()->fileName, run->id);
    return Join(run, capture, *repeat).finish(capture);
}

RunPtr withBarsFromNsys(const Correlation& correlation)
{
    Run run = *correlation.run;
    run.timing = BarTiming::Nsys;
    run.trace = correlation.aligned->trace;
    run.trace.source = Source::Measured;
    run.trace.ranges.clear();

    run.trace.devices = run.trace.devices.empty() ? correlation.run->trace.devices : run.trace.devices;
    return std::make_shared<const Run>(std::move(run));
}

} // namespace warpline
