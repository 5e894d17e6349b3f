#pragma once

#include "engine/analysis/findings/Evidence.h"

#include <algorithm>

// What the rules about blocked host calls share.
namespace warpline::findings {

/// `longest` may be `none`.
inline HostCallId longerOf(const Trace& trace, HostCallId longest, HostCallId call)
{
    if (isSet(longest) && trace.hostCalls[longest].duration() >= trace.hostCalls[call].duration())
        return longest;
    return call;
}

/// The calls that blocked for one reason.
struct HeldCalls {
    std::vector<HostCallId> calls;
    std::vector<OpId> awaited;
    Nanoseconds time = 0;
    HostCallId longest = none<HostCallId>;

    /// `operation` is what the call waited for, or `none`.
    void add(const Trace& trace, HostCallId call, OpId operation)
    {
        calls.push_back(call);
        if (isSet(operation))
            awaited.push_back(operation);
        time += trace.hostCalls[call].duration();
        longest = longerOf(trace, longest, call);
    }
};

template <class Test>
HeldCalls callsHeldBy(const Evidence& evidence, Hold hold, Test counts)
{
    HeldCalls held;
    for (const HostCallId id : evidence.trace.hostCalls.ids()) {
        const HostWait& wait = evidence.prerequisites.hostWaits[id];
        if (wait.hold == hold && counts(id))
            held.add(evidence.trace, id, wait.awaited);
    }
    return held;
}

/// "kernel K3"
inline std::string awaitedIn(const Evidence& evidence, HostCallId call)
{
    const Operation& awaited = evidence.trace.operations[evidence.prerequisites.hostWaits[call].awaited];
    return kindAndLabel(awaited.kind, evidence.trace.labelOf(awaited));
}

/// The part of a call that is left once the work that it waited for has ended.
inline Nanoseconds timeAfterWait(const Evidence& evidence, HostCallId id)
{
    const HostCall& call = evidence.trace.hostCalls[id];
    const OpId awaited = evidence.prerequisites.hostWaits[id].awaited;
    if (!isSet(awaited))
        return call.duration();
    return call.end - std::clamp(evidence.trace.operations[awaited].end, call.start, call.end);
}

} // namespace warpline::findings
