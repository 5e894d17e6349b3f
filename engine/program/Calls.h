#pragma once

#include "engine/base/Ids.h"
#include "engine/program/KernelDefinition.h"
#include "engine/program/Terms.h"

#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace warpline {

/// One period of a buffer's contents. It is a function, so that a simulation never pays for it.
using Pattern = std::function<std::vector<float>()>;

struct Buffer {
    std::string name;
    MemoryKind memory = MemoryKind::Device;
    Bytes bytes = 0;
    /// Without one, the buffer is poisoned before a run.
    Pattern contents = {};
    /// With one, every element is checked after a run.
    Pattern expected = {};
    GpuOrdinal gpu = 0;
    /// Then the patterns hold each double as two floats with its bits.
    bool holdsDoubles = false;
    /// The Program may write over `contents`, so they are made afresh for each run.
    bool isRewritten = false;
    /// For an array whose elements each expect something else. Unrolling turns it into their `expected`.
    std::function<std::vector<float>(std::int64_t element)> expectedOfElement = {};
    /// Above 0, the buffer is a field with rows of this many floats, of which a run keeps a Snapshot.
    std::int64_t pictureWidth = 0;
};

struct Stream {
    std::string name;
    StreamKind kind = StreamKind::Blocking;
    /// As in CUDA, lower numbers go first.
    int priority = 0;
    GpuOrdinal gpu = 0;
    ProcessIndex process = 0;
};

/// What a process must be told before the first call.
struct LaunchOptions {
    int connections = 8;
    /// The calls before the first synchronization are captured and launched as one CUDA graph.
    bool graph = false;
    /// The run includes the set-up of a fresh process.
    bool cold = false;
    /// The first launch's blocks are the parents of the later launches.
    bool launchesAreFamily = false;
    /// No buffer has expected contents. The right result is that of the same calls, made one at a time.
    bool checksItself = false;
};

/// The host calls, written once for both of their forms. In a Schedule, `Terms` has expressions and names;
/// in a Program, numbers and ids.
template <class Terms>
struct Actions {
    using Number = typename Terms::Number;
    using Event = typename Terms::Event;

    struct Range {
        typename Terms::Buffer buffer;
        Number offset; ///< Bytes
        Number bytes;
        bool operator==(const Range&) const = default;
    };
    using Argument = std::variant<Range, Number>;
    struct Touch {
        Range range;
        bool writes;
    };

    struct Copy {
        Range target;
        Range source;
        bool async = true; ///< cudaMemcpyAsync rather than cudaMemcpy
    };
    struct Memset {
        Range target;
        bool async = true;
    };
    struct Launch {
        const KernelDefinition* kernel;
        Number grid;
        Number block;
        std::vector<Argument> arguments;
        /// Above 0, the simulator takes this as the launch's length on an idle GPU.
        Number statedTime = 0;
        /// Dynamic shared memory, in bytes.
        Number shared = 0;
        /// Above 0, a thread's registers. A real GPU has only kernels::registerClasses.
        int registers = 0;
        /// What a kernel of stated length stands for reading and writing.
        std::vector<Touch> touches = {};
    };
    struct Prefetch {
        Range range;
        bool toDevice;
    };
    struct Record {
        Event event;
    };
    struct Wait {
        Event event;
    };
    struct Query {};
    struct SyncStream {};
    struct SyncEvent {
        Event event;
    };
    struct SyncDevice {};
    struct Allocate {
        typename Terms::Buffer buffer;
    };
    struct Free {
        typename Terms::Buffer buffer;
    };
    /// The host reads one value from each page of the range.
    struct HostRead {
        Range range;
    };

    /// The host is busy for a time.
    struct HostWork {
        Number time;
        std::vector<Touch> touches = {};
    };
    /// Reads the host's clock, for the timer that the call's label names.
    struct Timer {
        bool stops;
    };
    struct Elapsed {
        Event from;
        Event to;
    };

    using Action = std::variant<Copy, Memset, Launch, Prefetch, Record, Wait, Query, SyncStream, SyncEvent,
                                SyncDevice, Allocate, Free, HostRead, HostWork, Timer, Elapsed>;
};

} // namespace warpline
