#include "engine/analysis/Prerequisites.h"
#include "engine/analysis/Summary.h"

#include <fmt/format.h>

namespace warpline {
namespace {

std::string mentionOf(const Trace& trace, OpId id)
{
    return kindAndLabel(trace.operations[id].kind, trace.labelOf(trace.operations[id]));
}

std::string explainLateHost(const Trace& trace, const std::string& name, const Wait& wait)
{
    if (wait.hold == Hold::Nothing)
        return fmt::format("{} waited for the host, which had not issued it yet.", name);
    const std::string other = mentionOf(trace, wait.blocker);
    if (wait.hold == Hold::LazyLoading)
        return fmt::format(
            "{} waited for lazy loading: a kernel's first launch held the host until {} ended.", name, other);
    const std::string holder =
        wait.hold == Hold::FullQueue ? "a full launch queue" : trace.names[trace.hostCalls[wait.heldIn].name];
    return fmt::format("{} waited for the host, which {} held until {} ended.", name, holder, other);
}

std::string explainBusyEngine(const Trace& trace, const Operation& waiter, OpId blocker)
{
    const std::string name = trace.labelOf(waiter);
    const std::string other = mentionOf(trace, blocker);
    if (waiter.kind == OpKind::HostFunction)
        return fmt::format("{} waited for {}: a process runs one host function at a time.", name, other);
    if (waiter.kind == OpKind::PeerCopy)
        return fmt::format("{} waited for the link to the other GPU, which was busy with {}.", name, other);
    return fmt::format("{} waited for the {} engine, which was busy with {}.", name,
                       nameOf(engineKeyOf(trace, waiter).second), other);
}

/// Returns nothing for a wait that no graph has a part in.
std::optional<std::string> explainOrderOfGraph(const Trace& trace, const Operation& waiter, const Wait& wait)
{
    const Operation& blocker = trace.operations[wait.blocker];
    const std::string name = trace.labelOf(waiter);
    const std::string other = mentionOf(trace, wait.blocker);
    if (isInGraph(trace, waiter) && waiter.hostCall == blocker.hostCall)
        return fmt::format("{} waited for {}, on which it depends in its graph.", name, other);
    if (isInGraph(trace, waiter))
        return fmt::format("{} is in a graph, whose launch waited for {}{}.", name, other,
                           isInGraph(trace, blocker) ? " in an earlier launch" : "");
    if (isInGraph(trace, blocker) && wait.cause == CauseKind::Stream)
        return fmt::format("{} waited for a graph in its own stream, which ended with {}.", name, other);
    return std::nullopt;
}

std::string explainProbableWait(const Trace& trace, const Operation& waiter, const Wait& wait)
{
    const std::string name = trace.labelOf(waiter);
    if (!isSet(wait.blocker) && isSet(waiter.hostCall))
        return fmt::format("{} probably waited for the driver to pass its launch to the GPU.", name);
    if (!isSet(wait.blocker))
        return fmt::format("{} probably waited for the host. The file lacks the call that issued it.", name);
    const std::string other = mentionOf(trace, wait.blocker);
    if (wait.cause == CauseKind::SmResources)
        return fmt::format("{} probably waited for room on the SMs, which {} held.", name, other);
    return fmt::format("{} probably waited for {} in another stream. The file does not record that wait.",
                       name, other);
}

} // namespace

std::string explain(const Trace& trace, OpId operation, const Wait& wait)
{
    const Operation& waiter = trace.operations[operation];
    const std::string name = trace.labelOf(waiter);
    if (!isSet(waiter.stream) && isMigration(waiter.kind))
        return "These pages moved when they were first touched.";
    if (isMigration(waiter.kind) && trace.source == Source::Imported)
        return "These pages moved because the program prefetched them.";
    if (wait.isProbable)
        return explainProbableWait(trace, waiter, wait);
    if (wait.cause == CauseKind::Host)
        return explainLateHost(trace, name, wait);
    if (wait.cause == CauseKind::Unknown || !isSet(wait.blocker))
        return fmt::format("What {} waited for is unknown: the records do not show it.", name);

    const Operation& blocker = trace.operations[wait.blocker];
    const std::string other = mentionOf(trace, wait.blocker);
    if (wait.cause == CauseKind::Stream || wait.cause == CauseKind::Event ||
        wait.cause == CauseKind::DefaultStream) {
        if (const std::optional<std::string> sentence = explainOrderOfGraph(trace, waiter, wait))
            return *sentence;
    }
    switch (wait.cause) {
    case CauseKind::Event: return fmt::format("{} waited for an event recorded after {}.", name, other);
    case CauseKind::SmResources:
        return fmt::format("{} waited for room on the SMs, which {} held.", name, other);
    case CauseKind::Engine: return explainBusyEngine(trace, waiter, wait.blocker);
    case CauseKind::QueueHead:
        if (blocker.kind == OpKind::Kernel && waiter.kind != OpKind::Kernel)
            return fmt::format(
                "{} waited for {}: kernels issued back to back signal only when the last ends.", name, other);
        return fmt::format("{} was ready, but {} blocked the head of their shared queue.", name, other);
    case CauseKind::DefaultStream:
        if (isDefault(trace.streams[waiter.stream].kind))
            return fmt::format("{} is in the default stream, so it waited for {} in another stream.", name,
                               other);
        return fmt::format("{} waited for {} in the default stream.", name, other);
    default: return fmt::format("{} waited for {} in its own stream.", name, other);
    }
}

std::string explain(const Trace& trace, HostCallId call, const HostWait& wait)
{
    const std::string other = isSet(wait.awaited) ? mentionOf(trace, wait.awaited) : "";
    switch (wait.hold) {
    case Hold::Sync: return fmt::format("The host waited here until {} ended.", other);
    case Hold::OwnCopy: return fmt::format("The host waited here for {}, which this call issued.", other);
    case Hold::ImplicitSync: return fmt::format("This call waited for the whole GPU, until {} ended.", other);
    case Hold::FullQueue:
        return fmt::format("The stream's launch queue was full, so the host waited until {} ended.", other);
    case Hold::LazyLoading:
        return fmt::format("This first launch had to load its kernel, which waited until {} ended.", other);
    case Hold::Poll: return fmt::format("The host polled in a loop, probably until {} ended.", other);
    case Hold::Nothing: break;
    }
    const CallRole role = trace.hostCalls[call].role;
    if (role == CallRole::Marker)
        return "This call takes effect in its stream's order. The host does not wait for that.";
    return isSync(role) ? "The host waits here for the GPU." : "The time that the host spent in this call.";
}

std::string_view describe(CauseKind cause)
{
    constexpr std::array texts{"unknown",       "the host",       "stream order",       "an event",
                               "a busy engine", "a shared queue", "the default stream", "room on the SMs"};
    return texts.at(indexOf(cause));
}

std::string_view nameOf(CauseKind cause)
{
    constexpr std::array names{"unknown", "host",       "stream",         "event",
                               "engine",  "queue-head", "default-stream", "sm-resources"};
    return names.at(indexOf(cause));
}

} // namespace warpline
