#pragma once

#include <string>
#include <vector>

namespace warpline::lessons {

/// What the results of an answer may differ by, where another order of arithmetic is allowed.
struct Tolerance {
    /// A share of each value, or of 1 for a smaller one. 0 asks for the same bits.
    double relative = 0;
    /// The results are doubles and not floats.
    bool isOfDoubles = false;
};

/// How the answers to a CUDA assignment are run, and what counts as the same work.
struct ProgramRules {
    /// Every run of the starting program, and of an answer, gets these.
    std::vector<std::string> arguments = {};
    /// Names the starting program's host arrays whose last contents an answer must download too. Without any,
    /// it must download all that the starting program does.
    std::vector<std::string> results = {};
    Tolerance tolerance = {};
    /// An answer may upload other bytes than the starting program, such as another layout of its data.
    bool hasFreeInputs = false;
};

} // namespace warpline::lessons
