#pragma once

#include "engine/base/Error.h"
#include "tests/support/Experiments.h"

#include <gmock/gmock.h>

namespace warpline::test {

/// Matches a function that throws an Error whose message has these words.
inline auto failsWith(const std::string& words)
{
    return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

inline double inMilliseconds(Nanoseconds time)
{
    return ratio(time, millisecond);
}

inline const Operation& operationOf(const Trace& trace, std::string_view label)
{
    return trace.operations[findOperation(trace, label)];
}

} // namespace warpline::test
