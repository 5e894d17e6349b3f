#pragma once

#include "engine/program/Program.h"

#include <stop_token>

namespace warpline {

/// Two calls that touch the same bytes, at least one of them writing, with nothing to order them. Two atomics
/// do not race. A call that allocates, frees or unregisters a buffer counts as writing all of it.
struct Race {
    /// In issue order.
    CallId first;
    CallId second;
    bool firstWrites;
    bool secondWrites;
    BufferId buffer;
};

/// Uses happens-before, so timing plays no part. It gives one race for every call that races with an earlier
/// one, in issue order. Only what CUDA promises counts as order, and not what a driver usually does. Throws
/// an Error where so many ranges overlap that it would take minutes.
std::vector<Race> findRaces(const Program& program, const std::stop_token& stop = {});

/// Says whether findRaces() can name this call.
bool canRace(const Program& program, const Call& call);

/// Lists the launches of kernels and host functions that name no ranges, so that no race of theirs is found.
std::vector<CallId> uncheckedLaunches(const Program& program);

/// Returns the cudaGraphLaunch that issues a node of a script's graph, and any other call itself.
CallId issuingCall(const Program& program, CallId call);

} // namespace warpline
