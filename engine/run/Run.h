#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/Program.h"
#include "engine/run/BlockTrace.h"
#include "engine/run/Experiment.h"
#include "engine/run/Snapshot.h"
#include "engine/run/SourceProgram.h"
#include "engine/run/Trace.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>

namespace warpline {

/// Where the bars come from.
enum class BarTiming : std::uint8_t { Simulated, Cupti, Events, None, Nsys };

struct Verification {
    std::int64_t checked = 0;
    std::int64_t wrong = 0;
    /// Describes the first wrong element.
    std::string firstMismatch;

    bool passed() const { return wrong == 0; }
    bool operator==(const Verification&) const = default;
};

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

/// The file that an imported trace came from.
struct CaptureFile {
    /// The name has no folder.
    std::string fileName;
    /// "nsys 2025.3.1 export"
    std::string format;
    /// The file's own time at the trace's 0.
    Nanoseconds clock = 0;
    /// How many records were left out, by the reason: "operations with no time".
    std::map<std::string, std::int64_t> skipped;

    bool operator==(const CaptureFile&) const = default;
};

/// Where a Run came from: knobs, of which one may hold a script; a profiler's file; or CUDA source.
using Origin = std::variant<Experiment, CaptureFile, SourceProgram>;

struct Execution;

/// One finished experiment, or one imported trace. It never changes, so threads share it freely.
struct Run {
    std::string id;
    Origin origin;
    /// It is empty for a capture.
    Program program;
    /// A capture gives only the name.
    DeviceProfile device;
    /// The clean repeats. A simulation has one, and a capture's one is the span of its GPU work.
    std::vector<Nanoseconds> repeatTimes;
    /// The total of the repeat that gave the bars, where that was a further one.
    std::optional<Nanoseconds> tracedTime;
    BarTiming timing = BarTiming::Simulated;
    /// Only a real run computes anything.
    std::optional<Verification> verification;
    /// What a reader must know to trust the picture.
    std::vector<std::string> notes;
    Trace trace;

    /// These come from a real GPU's instrumented launch.
    std::optional<BlockTrace> blocks;
    /// These come from the last clean repeat.
    std::vector<TimerReading> readings;
    /// What a real GPU left in the buffers that are pictures.
    std::vector<Snapshot> snapshots;
    /// It is empty for this machine.
    std::string host;
    /// What had been measured of that machine, to predict the run with. The Program was built for `device`.
    std::optional<DeviceProfile> calibration;
    /// It is null unless a person's own code was compiled for the run.
    std::shared_ptr<const Execution> execution;

    bool hasKnobs() const { return std::holds_alternative<Experiment>(origin); }
    bool hasProgram() const { return !program.calls.empty(); }
    /// It has no settings where the run has no knobs.
    const Experiment& experiment() const;
    /// Returns null unless the run was imported.
    const CaptureFile* captureFile() const { return std::get_if<CaptureFile>(&origin); }
    /// Returns null unless the run is of a person's own program.
    const SourceProgram* sourceProgram() const { return std::get_if<SourceProgram>(&origin); }

    /// Returns the median of the clean repeats.
    Nanoseconds totalTime() const;
    /// "NVIDIA H100 at cluster"
    std::string whereItRan() const
    {
        return host.empty() || trace.source != Source::Measured ? device.name : device.name + " at " + host;
    }
    bool failedVerification() const { return verification && !verification->passed(); }
};

using RunPtr = std::shared_ptr<const Run>;

/// Finds the Program's call behind a host call of the Trace. It is `none` for a step of the set-up.
CallId callBehind(const Run& run, HostCallId hostCall);

/// `answerTo` gives the host's clock for a Timer, the time for an Elapsed and 0 for a Query; or nothing,
/// where the GPU was not ready.
std::vector<TimerReading> readingsOf(const Program& program,
                                     const std::function<std::optional<Nanoseconds>(CallId)>& answerTo);

/// "CPU timer launch: 4.10 µs"
std::string describe(const TimerReading& reading);

std::string newRunId();
std::string_view nameOf(BarTiming timing);

} // namespace warpline
