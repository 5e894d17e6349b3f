#pragma once

#include "engine/program/Program.h"

#include <stop_token>

namespace warpline {

/// Two calls that touch the same bytes, at least one of them writing, with nothing to order them.
struct Race {
    /// In issue order.
    CallId first;
    CallId second;
    bool firstWrites;
    bool secondWrites;
    BufferId buffer;
};

/// Uses happens-before, so timing plays no part. It gives one race for every call that races with an earlier
/// one, in issue order. Only what CUDA promises counts as order: that an asynchronous copy of pageable memory
/// usually blocks does not. Throws an Error where so many ranges overlap that it would take minutes.
std::vector<Race> findRaces(const Program& program, const std::stop_token& stop = {});

} // namespace warpline
