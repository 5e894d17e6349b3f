#pragma once

#include "engine/program/Program.h"

#include <stop_token>

namespace warpline::lessons {

/// A kernel of a stated time holds less of the GPU when its grid shrinks, so that several could run side by
/// side at no cost. This is the answer with each such launch as wide as the work that it stands for.
struct WidenedAnswer {
    Program program;
    /// Names the first launch that was too narrow, and says how to mend it.
    std::string reason;
};

struct WorkComparison {
    /// Says what differs, in sentences that a student can act on. It is empty for the same work.
    std::string difference;
    std::optional<WidenedAnswer> widened = {};
};

/// Two scripts do the same work if the same bytes flow through the same kernels and host work to the same
/// results, however they are cut, ordered, named or declared. It follows the calls in issue order, which is
/// true only of programs without a race. Throws an Error where the comparison would take minutes.
WorkComparison compareWork(const Program& start, const Program& answer, const std::stop_token& stop = {});

} // namespace warpline::lessons
