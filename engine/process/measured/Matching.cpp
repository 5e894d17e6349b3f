#include "engine/process/measured/Matching.h"

#include "engine/base/Text.h"
#include "engine/process/measured/WorkComparer.h"

#include <algorithm>
#include <set>

namespace warpline::measured {
namespace {

/// One host call of the Program, and the calls whose work it issues: itself, none, or a graph's nodes.
struct Step {
    CallId call{};
    std::vector<CallId> work = {};
};

/// The real call that one of the Program's stands for.
struct Sought {
    std::string_view function;
    /// It is a poll that found work unfinished.
    bool isNotReady = false;

    auto operator<=>(const Sought&) const = default;
};

/// Gives the name that Program::functionOf() has for a function that does the same.
std::string_view usualFunction(std::string_view name)
{
    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> others{
        {{"cudaHostAlloc", "cudaMallocHost"},
         {"cudaMallocPitch", "cudaMalloc"},
         {"cudaMalloc3D", "cudaMalloc"},
         {"cudaMallocFromPoolAsync", "cudaMallocAsync"},
         {"cudaEventRecordWithFlags", "cudaEventRecord"},
         {"cudaStreamAddCallback", "cudaLaunchHostFunc"},
         {"cudaThreadSynchronize", "cudaDeviceSynchronize"}}};
    for (const auto& [other, usual] : others) {
        if (name == other)
            return usual;
    }
    return name;
}

class Matcher {
public:
    Matcher(const Program& program, const ActivityLog& log) : m_program(program), m_log(log) {}

    Match match() &&
    {
        // Threads start in any order, so each takes the first of the real ones that did the same work. Those
        // that did none come last.
        std::vector<RealThread> threads = realThreads();
        std::vector<std::vector<Step>> recorded = recordedThreads();
        std::stable_partition(recorded.begin(), recorded.end(), [](const std::vector<Step>& steps) {
            return std::ranges::any_of(steps, [](const Step& step) { return !step.work.empty(); });
        });
        threads.resize(std::max(threads.size(), recorded.size()));
        recorded.resize(threads.size());
        for (const std::vector<Step>& steps : recorded) {
            const auto same = std::ranges::find_if(
                threads, [&](const RealThread& calls) { return differenceOf(steps, calls).empty(); });
            if (same == threads.end())
                return {{}, differenceOf(steps, threads.front())};
            threads.erase(same);
        }
        return {std::move(m_counterparts), {}};
    }

private:
    using RealThread = std::vector<Counterpart>;
    using Cursor = RealThread::const_iterator;

    static bool issuesWork(const Counterpart& real)
    {
        return !real.operations.empty() && real.operations.front().record.kind != OpKind::OtherCopy;
    }

    std::vector<RealThread> realThreads() const
    {
        std::map<std::pair<import::FileId, import::FileId>, std::size_t> indices;
        std::vector<RealThread> threads;
        for (const LoggedCall& call : m_log.calls) {
            const auto [entry, isNew] = indices.try_emplace({call.process, call.thread}, threads.size());
            if (isNew)
                threads.emplace_back();
            threads[entry->second].push_back({&call, m_log.operationsOf(call)});
        }
        return threads;
    }

    std::vector<std::vector<Step>> recordedThreads() const
    {
        std::vector<std::vector<Step>> threads(m_program.threadCount());
        std::size_t graphEnd = 0;
        HostThread thread = 0;
        for (const CallId id : m_program.calls.ids()) {
            const Call& call = m_program.calls[id];
            if (indexOf(id) >= graphEnd) {
                thread = call.thread;
                threads[thread].push_back({id});
            }
            if (const auto* graph = std::get_if<program::GraphLaunch>(&call.action))
                graphEnd = indexOf(id) + graph->length + 1;
            if (m_work.leavesRecord(call))
                threads[thread].back().work.push_back(id);
        }
        return threads;
    }

    /// A graph's nodes need not be numbered in the order in which the Program lists them.
    bool pairNodes(const Step& step, Operations nodes)
    {
        if (nodes.size() != step.work.size())
            return false;
        std::set<const LoggedOperation*> left;
        for (const LoggedOperation& node : nodes)
            left.insert(&node);
        for (const CallId id : step.work) {
            const auto found = std::ranges::find_if(left, [&](const LoggedOperation* node) {
                return m_work.agree(m_program.calls[id], {node, 1});
            });
            if (found == left.end())
                return false;
            m_counterparts[id] = {nullptr, {*found, 1}};
            left.erase(found);
        }
        return true;
    }

    bool pairWork(const Step& step, const Counterpart& real)
    {
        if (step.work.front() != step.call) {
            m_counterparts[step.call] = {real.call};
            return pairNodes(step, real.operations);
        }
        m_counterparts[step.call] = real;
        return m_work.agree(m_program.calls[step.call], real.operations);
    }

    /// The recorder writes a poll that says "ready", and cudaDeviceReset, as a wait with the function for a
    /// label.
    Sought soughtFor(const Call& call) const
    {
        const std::string& label = m_program.labels[call.label];
        if (isSync(roleOf(call)) && (label.ends_with("Query") || label == "cudaDeviceReset"))
            return {label};
        return {m_program.functionOf(call),
                program::holdsOneOf<program::Query, program::QueryEvent>(call.action)};
    }

    /// Pairs calls that issue no work with the real ones that lie between the same two pieces of work.
    void pairOthers(std::span<const Step> steps, Cursor next, Cursor end)
    {
        // Each is sought in vain only once, which keeps this linear.
        std::set<Sought> absent;
        for (const Step& step : steps) {
            const Sought sought = soughtFor(m_program.calls[step.call]);
            m_counterparts[step.call] = {};
            if (absent.contains(sought))
                continue;
            // A poll that the real run did not need must not take one from a later loop.
            const auto found = std::find_if(next, end, [&](const Counterpart& real) {
                return usualFunction(real.call->function) == sought.function &&
                       (sought.isNotReady || !real.call->isNotReady());
            });
            if (found == end) {
                absent.insert(sought);
            } else if (found->call->isNotReady() == sought.isNotReady) {
                m_counterparts[step.call] = {found->call};
                next = std::next(found);
            }
        }
    }

    std::string describeStep(const Step& step) const
    {
        if (step.work.front() != step.call)
            return "a graph of " + counted(std::ssize(step.work), "operation");
        return describe(m_work.factsOf(m_program.calls[step.call]));
    }

    std::string describeCall(const Counterpart& real) const
    {
        if (contains(real.call->function, "Graph"))
            return "a graph of " + counted(std::ssize(real.operations), "operation");
        return describe(m_work.factsOf(real.operations));
    }

    /// Pairs the calls of two threads as far as they agree. Returns an empty text if they do to the end.
    std::string differenceOf(const std::vector<Step>& steps, const RealThread& calls)
    {
        auto step = steps.begin();
        auto real = calls.begin();
        for (std::int64_t number = 1;; ++number) {
            const auto work =
                std::find_if(step, steps.end(), [](const Step& each) { return !each.work.empty(); });
            const auto realWork = std::find_if(real, calls.end(), issuesWork);
            pairOthers({step, work}, real, realWork);
            const bool hasWork = work != steps.end();
            const bool hasRealWork = realWork != calls.end();
            if (!hasWork && !hasRealWork)
                return {};
            if (!hasWork || !hasRealWork || !pairWork(*work, *realWork)) {
                return fmt::format("Operation {} was {} on the GPU, and {} on the CPU.", withCommas(number),
                                   hasRealWork ? describeCall(*realWork) : "missing",
                                   hasWork ? describeStep(*work) : "missing");
            }
            step = std::next(work);
            real = std::next(realWork);
        }
    }

    const Program& m_program;
    const ActivityLog& m_log;
    WorkComparer m_work{m_program, m_log};
    Table<CallId, Counterpart> m_counterparts{m_program.calls.size()};
};

} // namespace

Match matchCalls(const Program& program, const ActivityLog& log)
{
    return Matcher(program, log).match();
}

} // namespace warpline::measured
