#pragma once

#include "engine/program/Program.h"

#include <optional>

namespace warpline {

/// What one of a Program's own timers or queries told it.
struct TimerReading {
    // Sessions store the numbers: add only at the end.
    enum class Kind : std::uint8_t { CpuTimer, EventTimer, Query };
    Kind kind = Kind::CpuTimer;
    std::string name;
    /// It is false where the call returned cudaErrorNotReady.
    bool isReady = true;
    Nanoseconds time = 0;

    bool operator==(const TimerReading&) const = default;
};

/// A run drops the readings beyond these.
constexpr std::size_t maxReadings = 64;

/// `answerTo` gives the host's clock for a Timer, the time for an Elapsed and 0 for a Query; or nothing,
/// where the GPU was not ready.
std::vector<TimerReading> readingsOf(const Program& program,
                                     const std::function<std::optional<Nanoseconds>(CallId)>& answerTo);

/// "CPU timer launch: 4.10 µs"
std::string describe(const TimerReading& reading);

} // namespace warpline
