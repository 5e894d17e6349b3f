#include "engine/analysis/Prerequisites.h"

#include <fmt/format.h>

namespace warpline {

std::string explain(const Trace& trace, OpId operation, const Wait& wait)
{
    const Operation& waiter = trace.operations[operation];
    const std::string name = trace.labelOf(waiter);
    if (!isSet(waiter.stream) && isMigration(waiter.kind))
        return "These pages moved when they were first touched.";
    if (isMigration(waiter.kind) && trace.source == Source::Imported)
        return "These pages moved because the program prefetched them.";
    if (wait.cause == CauseKind::Host)
        return fmt::format("{} waited for the host, which had not issued it yet.", name);
    if (wait.cause == CauseKind::Unknown || !isSet(wait.blocker))
        return fmt::format("What {} waited for is unknown: the records do not show it.", name);

    const Operation& blocker = trace.operations[wait.blocker];
    const std::string other = fmt::format("{} {}", nameOf(blocker.kind), trace.labelOf(blocker));
    switch (wait.cause) {
    case CauseKind::Event: return fmt::format("{} waited for an event recorded after {}.", name, other);
    case CauseKind::SmResources:
        return fmt::format("{} waited for room on the SMs, which {} held.", name, other);
    case CauseKind::Engine:
        return fmt::format("{} waited for the {} engine, which was busy with {}.", name,
                           nameOf(engineOf(waiter.kind, trace.device(waiter.gpu).copyEngines)), other);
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
