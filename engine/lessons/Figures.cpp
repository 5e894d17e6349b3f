#include "engine/lessons/Figures.h"

#include "engine/program/HappensBefore.h"
#include "engine/program/script/Tokens.h"
#include "engine/run/Execution.h"
#include "engine/workloads/Workloads.h"

#include <algorithm>

namespace warpline::lessons {
namespace {

double rateOf(const Result& result, OpKind kind)
{
    Bytes bytes = 0;
    Nanoseconds time = 0;
    for (const Operation& operation : result.run->trace.operations) {
        if (operation.kind == kind) {
            bytes += operation.bytes;
            time += operation.duration();
        }
    }
    return time > 0 ? ratio(bytes, time) : noFigure;
}

double busyShare(const Result& result, Engine engine)
{
    const auto use = std::ranges::find(result.whole.engines, engine, &EngineUse::engine);
    return use == result.whole.engines.end() ? noFigure : result.whole.shareOf(use->busy);
}

template <auto Field>
double summed(const Result& result)
{
    return static_cast<double>(result.whole.*Field);
}

/// Lists the times at which the host does work of its own, in a call or in a host function.
std::vector<Interval> hostWorkOf(const Run& run)
{
    std::set<std::string> names;
    for (const Call& call : run.program.calls) {
        if (std::holds_alternative<program::HostWork>(call.action))
            names.insert(run.program.labelOf(call));
    }
    std::vector<Interval> work;
    for (const HostCall& call : run.trace.hostCalls) {
        if (call.role == CallRole::HostOnly && names.contains(run.trace.names[call.name]))
            work.push_back({call.start, call.end});
    }
    for (const Operation& operation : run.trace.operations) {
        if (operation.kind == OpKind::HostFunction)
            work.push_back({operation.start, operation.end});
    }
    return work;
}

/// Returns the share of the host's own work during which a GPU works too.
double hostOverlap(const Result& result)
{
    struct Change {
        int hostWork = 0;
        int gpuWork = 0;
    };
    std::map<Nanoseconds, Change> changes;
    for (const Interval& work : hostWorkOf(*result.run)) {
        ++changes[work.start].hostWork;
        --changes[work.end].hostWork;
    }
    for (const Operation& operation : result.run->trace.operations) {
        if (operation.kind != OpKind::HostFunction) {
            ++changes[operation.start].gpuWork;
            --changes[operation.end].gpuWork;
        }
    }
    Change running;
    Nanoseconds since = 0;
    Nanoseconds all = 0;
    Nanoseconds hidden = 0;
    for (const auto& [time, change] : changes) {
        all += running.hostWork * (time - since);
        if (running.gpuWork > 0)
            hidden += running.hostWork * (time - since);
        running = {running.hostWork + change.hostWork, running.gpuWork + change.gpuWork};
        since = time;
    }
    return all > 0 ? ratio(hidden, all) : noFigure;
}

/// Sums the times of the kernels in a default stream.
double defaultStreamTime(const Result& result)
{
    const Trace& trace = result.run->trace;
    Nanoseconds time = 0;
    for (const Operation& operation : trace.operations) {
        if (operation.kind == OpKind::Kernel && isSet(operation.stream) &&
            isDefault(trace.streams[operation.stream].kind))
            time += operation.duration();
    }
    return static_cast<double>(time);
}

/// Sums the sizes of the device buffers that some call uses while they do not come from cudaMallocAsync.
double unpooledMemory(const Result& result)
{
    const Program& program = result.run->program;
    std::set<BufferId> pooled;
    std::set<BufferId> unpooled;
    for (const Call& call : program.calls) {
        if (const auto* made = std::get_if<program::PoolAllocate>(&call.action))
            pooled.insert(made->buffer);
        else if (const auto* plain = std::get_if<program::Allocate>(&call.action))
            pooled.erase(plain->buffer);
        for (const program::Touch& touch : touchesOf(program, call)) {
            const BufferId buffer = touch.range.buffer;
            if (program.buffers[buffer].memory == MemoryKind::Device && !pooled.contains(buffer))
                unpooled.insert(buffer);
        }
    }
    Bytes bytes = 0;
    for (const BufferId buffer : unpooled)
        bytes += program.buffers[buffer].bytes;
    return result.run->hasProgram() ? static_cast<double>(bytes) : noFigure;
}

/// Sums a count over the kernels of a person's own program.
double kernelTotal(const Result& result, std::int64_t (*count)(const WarpCounts&))
{
    if (result.run->execution == nullptr)
        return noFigure;
    double total = 0;
    for (const KernelCounts& kernel : result.run->execution->kernels)
        total += static_cast<double>(count(kernel.total));
    return total;
}

/// Counts the synchronizations, and the copies for which the host waits, among the first `count` calls.
double waitsAmong(const Result& result, std::size_t count)
{
    using namespace program;
    const Program& calls = result.run->program;
    const MemoryKinds kinds(calls);
    double waits = 0;
    for (const CallId id : IdRange<CallId>{count}) {
        const Action& action = calls.calls[id].action;
        bool isWait = holdsOneOf<SyncStream, SyncEvent, SyncDevice>(action);
        if (const auto* copy = std::get_if<Copy>(&action)) {
            const MemoryKind target = kinds.at(id, copy->target.buffer);
            const bool isOnDevice =
                target == MemoryKind::Device && kinds.at(id, copy->source.buffer) == MemoryKind::Device;
            isWait = target == MemoryKind::Pageable || (!copy->async && !isOnDevice);
        }
        waits += isWait ? 1 : 0;
    }
    return waits;
}

double hostWaits(const Result& result)
{
    return waitsAmong(result, result.run->program.calls.size());
}

/// Counts the waits of a host that still has GPU work to issue.
double earlyWaits(const Result& result)
{
    const Program& program = result.run->program;
    std::size_t lastWork = 0;
    for (const CallId id : program.calls.ids()) {
        if (isGpuWork(program.calls[id]))
            lastWork = indexOf(id);
    }
    return waitsAmong(result, lastWork);
}

/// Sums the sizes of the buffers that the run allocates and never frees.
double leakedMemory(const Result& result)
{
    const Program& program = result.run->program;
    std::set<BufferId> allocated;
    for (const Call& call : program.calls) {
        if (const auto* pooled = std::get_if<program::PoolAllocate>(&call.action))
            allocated.insert(pooled->buffer);
        else if (const auto* plain = std::get_if<program::Allocate>(&call.action))
            allocated.insert(plain->buffer);
        else if (const auto* returned = std::get_if<program::PoolFree>(&call.action))
            allocated.erase(returned->buffer);
        else if (const auto* freed = std::get_if<program::Free>(&call.action))
            allocated.erase(freed->buffer);
    }
    Bytes bytes = 0;
    for (const BufferId buffer : allocated)
        bytes += program.buffers[buffer].bytes;
    return result.run->hasProgram() ? static_cast<double>(bytes) : noFigure;
}

double timerReading(const Result& result, const std::string& name)
{
    for (const TimerReading& reading : result.run->readings) {
        if (reading.name == name && reading.isReady)
            return static_cast<double>(reading.time);
    }
    return noFigure;
}

bool isLaunch(const Call& call)
{
    return std::holds_alternative<program::Launch>(call.action);
}

/// Says whether the CPU timer starts before every kernel's launch, and first stops when the host has waited
/// for them all. Like the race checker, it counts only what CUDA promises.
double timesKernels(const Result& result, const std::string& name)
{
    const Program& program = result.run->program;
    races::HappensBefore order(program);
    std::vector<races::Use> kernels;
    bool isRunning = false;
    for (const CallId id : program.calls.ids()) {
        const Call& call = program.calls[id];
        const races::Track track = order.add(id).track;
        if (isLaunch(call))
            kernels.push_back({id, track, false});
        const auto* timer = std::get_if<program::Timer>(&call.action);
        if (timer == nullptr || program.labels[call.label] != name)
            continue;
        if (!timer->stops) {
            isRunning = kernels.empty();
            continue;
        }
        const races::Clock& known = order.hostClock(call.thread);
        const auto finished =
            std::ranges::count_if(kernels, [&](const races::Use& each) { return each.isBefore(known); });
        const auto launches = std::ranges::count_if(program.calls, isLaunch);
        return isRunning && finished == launches ? 1 : 0;
    }
    return 0;
}

double hasFinding(const Result& result, const std::string& id)
{
    return std::ranges::count(result.analysis.findings, id, &Finding::id) > 0 ? 1 : 0;
}

void requireFindingId(const std::string& id)
{
    if (std::ranges::count(findingIds, id) == 0)
        fail(ErrorKind::Usage, "There is no finding \"{}\".{}", id,
             script::didYouMean(id, {findingIds.begin(), findingIds.end()}));
}

double knobNumber(const Result& result, const std::string& name)
{
    for (const auto& [knob, value] : result.run->experiment().settings()) {
        if (const auto* number = std::get_if<std::int64_t>(&value); number != nullptr && knob->name == name)
            return static_cast<double>(*number);
    }
    return noFigure;
}

/// `setting` is KNOB=VALUE.
double hasSetting(const Result& result, const std::string& setting)
{
    const std::size_t equals = setting.find('=');
    for (const Experiment::Setting& each : result.run->experiment().settings()) {
        if (each.knob->name == setting.substr(0, equals))
            return attempt([&] { return each.knob->parse(setting.substr(equals + 1)); }) == each.value ? 1
                                                                                                       : 0;
    }
    return 0;
}

void requireSetting(const std::string& setting)
{
    const std::size_t equals = setting.find('=');
    const std::string name = setting.substr(0, equals);
    requireKnobName(name);
    const auto takesIt = [&](const Knob* knob) {
        return knob->name == name && attempt([&] { return knob->parse(setting.substr(equals + 1)); });
    };
    if (equals == std::string::npos || std::ranges::none_of(allKnobs(), takesIt))
        fail(ErrorKind::Usage, "\"{}\" is no KNOB=VALUE with a value that {} takes.", setting, name);
}

} // namespace

std::span<const Figure> figures()
{
    using R = const Result&;
    using C = const WarpCounts&;
    static constexpr std::array all{
        Figure{"total", Unit::Time, [](R r) { return static_cast<double>(r.run->totalTime()); }},
        Figure{"span", Unit::Time, summed<&Summary::span>},
        Figure{"kernel_time", Unit::Time, summed<&Summary::kernelTime>},
        Figure{"copy_time", Unit::Time, summed<&Summary::copyTime>},
        Figure{"kernels", Unit::None, summed<&Summary::kernels>},
        Figure{"copies", Unit::None, summed<&Summary::copies>},
        Figure{"peer_copies", Unit::None, summed<&Summary::peerCopies>},
        Figure{"streams", Unit::None, summed<&Summary::streams>},
        Figure{"graph_launches", Unit::None,
               [](R r) { return static_cast<double>(r.run->program.graphSpans().size()); }},
        Figure{"default_stream_time", Unit::Time, defaultStreamTime},
        Figure{"unpooled_memory", Unit::Size, unpooledMemory},
        Figure{"overlap", Unit::Share, [](R r) { return r.whole.overlapShare(); }},
        Figure{"host_overlap", Unit::Share, hostOverlap},
        Figure{"upload_rate", Unit::Rate, [](R r) { return rateOf(r, OpKind::Upload); }},
        Figure{"download_rate", Unit::Rate, [](R r) { return rateOf(r, OpKind::Download); }},
        Figure{"peer_rate", Unit::Rate, [](R r) { return rateOf(r, OpKind::PeerCopy); }},
        Figure{"upload_busy", Unit::Share, [](R r) { return busyShare(r, Engine::Upload); }},
        Figure{"compute_busy", Unit::Share, [](R r) { return busyShare(r, Engine::Compute); }},
        Figure{"bandwidth", Unit::Rate, [](R r) { return r.bandwidth ? r.bandwidth->rate : noFigure; }},
        Figure{"occupancy", Unit::Share,
               [](R r) { return r.analysis.occupancy ? r.analysis.occupancy->occupancy.share() : noFigure; }},
        Figure{"waits", Unit::None, hostWaits},
        Figure{"early_waits", Unit::None, earlyWaits},
        Figure{"leaked_memory", Unit::Size, leakedMemory},
        Figure{"load_sectors", Unit::None,
               [](R r) { return kernelTotal(r, [](C c) { return c.loads.sectors; }); }},
        Figure{"store_sectors", Unit::None,
               [](R r) { return kernelTotal(r, [](C c) { return c.stores.sectors; }); }},
        Figure{"shared_passes", Unit::None,
               [](R r) { return kernelTotal(r, [](C c) { return c.sharedPasses; }); }},
        Figure{"instructions", Unit::None,
               [](R r) { return kernelTotal(r, [](C c) { return c.threadInstructions; }); }},
        Figure{"races", Unit::None, [](R r) { return static_cast<double>(r.races.size()); }},
    };
    return all;
}

std::span<const FigureFunction> figureFunctions()
{
    static constexpr std::array all{
        FigureFunction{"timer", Unit::Time, timerReading},
        FigureFunction{"times_kernels", Unit::Truth, timesKernels},
        FigureFunction{"finds", Unit::Truth, hasFinding, requireFindingId},
        FigureFunction{"knob", Unit::None, knobNumber, requireKnobName},
        FigureFunction{"uses", Unit::Truth, hasSetting, requireSetting},
    };
    return all;
}

void requireKnobName(const std::string& name)
{
    std::vector<std::string> names;
    for (const Knob* knob : allKnobs())
        names.emplace_back(knob->name);
    if (std::ranges::count(names, name) == 0)
        fail(ErrorKind::Usage, "There is no knob \"{}\".{}", name, script::didYouMean(name, names));
}

} // namespace warpline::lessons
