#pragma once

#include "engine/run/Trace.h"
#include "engine/simulator/KernelDemand.h"

namespace warpline::simulator {

/// What the host waits for after it has issued a call.
enum class HostWait : std::uint8_t { Nothing, Start, End };

/// What carries out a call's work. It need not be the Engine in whose lane the work is drawn.
enum class Unit : std::uint8_t {
    Uploads, ///< With one copy engine, this serves both directions.
    Downloads,
    Inline,   ///< A tiny upload can travel with its command.
    OnDevice, ///< A copy within the GPU whose time is stated. Any other runs on the SMs.
    Peer,
    Sms,
    HostThread,
};
/// The units before Sms each move one copy at a time.
constexpr std::size_t copyUnitCount = indexOf(Unit::Sms);

/// A link has a port for each direction on each GPU. Copies that use one port share its rate.
struct Route {
    static constexpr std::int16_t host = -1;
    std::int16_t from = host;
    std::int16_t to = host;
    bool isNvlink = false;
};

/// What staging, freeing and page faults add to a call. Most calls have none, and share one empty row.
struct Delays {
    /// The host's further time before the work is issued, just after that, and after the wait.
    Nanoseconds beforeIssue = 0;
    Nanoseconds afterIssue = 0;
    Nanoseconds afterWait = 0;
    /// The host cannot make the call until these have ended, and so left the two halves of the staging
    /// buffer.
    std::array<CallId, 2> stagingRoomOf{none<CallId>, none<CallId>};
    /// Managed bytes that the call's page faults move.
    Bytes faulted = 0;
    /// Only a capture gives these. RecordedCall describes them.
    Nanoseconds hostWork = 0;
    Nanoseconds handOver = -1;
    Nanoseconds notBefore = 0;
    CallId follows = none<CallId>;

    bool operator==(const Delays&) const = default;
};
enum class DelaysId : std::uint32_t {};

/// What one call costs, whenever it runs. Times are in nanoseconds.
struct Task {
    CallRole role = CallRole::HostOnly;
    Engine engine = Engine::Compute;
    Unit unit = Unit::Sms;
    /// The host's staging sets the pace, so a copy in the other direction does not slow it.
    bool staged = false;
    /// A kernel's first launch in a fresh process, which waits for an idle GPU to load its code.
    bool loadsCode = false;
    bool isInGraph = false;
    HostWait hostWait = HostWait::Nothing;
    GpuOrdinal gpu = 0;
    Route route = {};
    /// The event loop reads these two here, since the Call is far larger and would crowd the CPU's cache.
    HostThread thread = 0;
    StreamId stream{};
    /// An index into Tasks::kernels, for work on the SMs.
    std::uint32_t kernel = 0;
    /// The host cannot make this call until that one has ended, and so made room in the stream's launch
    /// queue.
    CallId queueRoomOf = none<CallId>;
    DelaysId delays{};

    /// In a graph, this is the call's part of the launch.
    Nanoseconds callTime = 0;
    /// A copy's or a host function's time on its unit, alone.
    double setupTime = 0;
    double moveTime = 0;

    bool isKernel() const { return role == CallRole::Work && engine == Engine::Compute; }
    bool goesToDevice() const { return route.from == Route::host; }
};

/// `waiter` cannot take effect before `awaited` has ended, as if an event joined them.
struct StatedWait {
    CallId waiter;
    CallId awaited;
};

/// A capture's own latencies from the end of some work to the start of work that waited for it.
class HandOvers {
public:
    /// Each kind of hand-over has its own latency.
    struct Kind {
        bool isFromSms = false;
        bool isToSms = false;
        bool isWithinStream = false;

        std::size_t index() const
        {
            return (isFromSms ? 4 : 0) + (isToSms ? 2 : 0) + (isWithinStream ? 1 : 0);
        }
    };
    static constexpr std::size_t kindCount = 8;

    Nanoseconds& operator[](Kind kind) { return m_latencies.at(kind.index()); }
    Nanoseconds operator[](Kind kind) const { return m_latencies.at(kind.index()); }

private:
    std::array<Nanoseconds, kindCount> m_latencies{};
};

struct Tasks {
    Table<CallId, Task> byCall;
    std::vector<KernelDemand> kernels;
    std::vector<GraphSpan> graphs;
    Table<DelaysId, Delays> delays{1};
    /// Only a capture gives these. Its hand-overs replace the device's.
    std::vector<StatedWait> waits;
    std::optional<HandOvers> handOvers;

    const Delays& delaysOf(CallId call) const { return delays[byCall[call].delays]; }
};

Tasks planTasks(const Program& program, const DeviceProfile& device);

/// Fills in what follows from the kind of call alone.
Task taskOfRole(const Program& program, const Call& call, const DeviceProfile& device);

Nanoseconds allocationTime(const Buffer& buffer, const DeviceProfile& device);

} // namespace warpline::simulator
