#include "engine/process/measured/Matching.h"

#include "engine/base/Text.h"
#include "engine/run/RunRecorder.h"

#include <algorithm>
#include <set>

namespace warpline::measured {
namespace {

using Operations = std::span<const LoggedOperation>;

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

/// What a copy, memset or kernel is compared by.
struct WorkFacts {
    OpKind kind = OpKind::Kernel;
    Bytes bytes = 0;
    std::string kernel = {};
    Dimensions grid{};
    Dimensions block{};

    bool operator==(const WorkFacts&) const = default;
};

std::string describe(const WorkFacts& work)
{
    if (work.kind != OpKind::Kernel)
        return fmt::format("the {} of {}", nameOf(work.kind), counted(work.bytes, "byte"));
    const auto sides = [](const Dimensions& each) {
        if (each[1] == 1 && each[2] == 1)
            return std::to_string(each[0]);
        return fmt::format("({}, {}, {})", each[0], each[1], each[2]);
    };
    return fmt::format("{}<<<{}, {}>>>", work.kernel, sides(work.grid), sides(work.block));
}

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
    Matcher(const Program& program, const ActivityLog& log) : m_program(program), m_log(log)
    {
        for (const Kernel& kernel : program.kernels)
            m_recordedNames.add(shortKernelName(kernel.name));
        for (const std::string& name : log.kernels)
            m_loggedNames.push_back(shortKernelName(name));
    }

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
            if (leavesRecord(call))
                threads[thread].back().work.push_back(id);
        }
        return threads;
    }

    MemoryKind memoryOf(const program::Range& range) const { return m_program.buffers[range.buffer].memory; }

    /// CUPTI gives no operation for a prefetch, a host function, or work that the host does itself.
    bool leavesRecord(const Call& call) const
    {
        const auto isOnGpu = [this](const program::Range& range) {
            return range.bytes > 0 &&
                   (memoryOf(range) == MemoryKind::Device || memoryOf(range) == MemoryKind::Managed);
        };
        if (const auto* copy = std::get_if<program::Copy>(&call.action))
            return isOnGpu(copy->source) || isOnGpu(copy->target);
        if (const auto* set = std::get_if<program::Memset>(&call.action))
            return set->target.bytes > 0;
        return program::holdsOneOf<program::Launch, program::PeerCopy>(call.action);
    }

    WorkFacts factsOf(const Call& call) const
    {
        WorkFacts facts{opKindOf(m_program, call)};
        if (const auto* launch = std::get_if<program::Launch>(&call.action)) {
            facts.kernel = m_recordedNames[launch->kernel];
            facts.grid = {launch->grid.x, launch->grid.y, launch->grid.z};
            facts.block = {launch->block.x, launch->block.y, launch->block.z};
        } else if (const auto* copy = std::get_if<program::Copy>(&call.action)) {
            facts.bytes = copy->target.bytes;
        } else if (const auto* peer = std::get_if<program::PeerCopy>(&call.action)) {
            facts.bytes = peer->target.bytes;
        } else {
            facts.bytes = std::get<program::Memset>(call.action).target.bytes;
        }
        return facts;
    }

    WorkFacts factsOf(Operations operations) const
    {
        const LoggedOperation& first = operations.front();
        WorkFacts facts{.kind = first.record.kind, .grid = first.grid, .block = first.block};
        if (facts.kind == OpKind::Kernel)
            facts.kernel = m_loggedNames[first.kernel];
        // A copy between GPUs that goes through the host counts only on its way down.
        for (const LoggedOperation& each : operations)
            facts.bytes += each.record.kind == facts.kind ? each.record.bytes : 0;
        return facts;
    }

    bool agree(const Call& call, Operations operations) const
    {
        const WorkFacts recorded = factsOf(call);
        const WorkFacts real = factsOf(operations);
        if (real.kind == OpKind::Kernel) {
            // CUB and Thrust tune their grids to the architecture that they were compiled for.
            const bool isTuned = contains(m_log.kernels[operations.front().kernel], "cub::");
            return recorded == real || (isTuned && recorded.kernel == real.kernel);
        }
        // The direction of a copy of managed memory follows from where its pages are.
        const auto* copy = std::get_if<program::Copy>(&call.action);
        const bool isManaged = copy != nullptr && (memoryOf(copy->source) == MemoryKind::Managed ||
                                                   memoryOf(copy->target) == MemoryKind::Managed);
        const bool takesAnyDirection = isManaged || recorded.kind == OpKind::PeerCopy;
        return recorded.bytes == real.bytes &&
               (recorded.kind == real.kind || (takesAnyDirection && isExplicitCopy(real.kind)));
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
                return agree(m_program.calls[id], {node, 1});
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
        return agree(m_program.calls[step.call], real.operations);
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
        return describe(factsOf(m_program.calls[step.call]));
    }

    std::string describeCall(const Counterpart& real) const
    {
        if (contains(real.call->function, "Graph"))
            return "a graph of " + counted(std::ssize(real.operations), "operation");
        return describe(factsOf(real.operations));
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
    Table<KernelId, std::string> m_recordedNames;
    std::vector<std::string> m_loggedNames;
    Table<CallId, Counterpart> m_counterparts{m_program.calls.size()};
};

} // namespace

Match matchCalls(const Program& program, const ActivityLog& log)
{
    return Matcher(program, log).match();
}

} // namespace warpline::measured
