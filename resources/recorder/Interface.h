#pragma once

#include <cstddef>
#include <cstdint>

namespace warpline::recorder {
/// A copy, a launch or the like that has been checked, and is ready to go into a stream or a graph.
struct StreamWork;
} // namespace warpline::recorder

/// What the layer asks of Warpline. The person's compiler builds one side and Warpline's the other, so only
/// plain values cross it, and none of CUDA's types. The names of the calls that use a function say what it
/// does, and any of them may end the call with a Status.
namespace warpline::layer {

/// The layer finds the Runtime's address in this environment variable, in hexadecimal.
constexpr const char* runtimeVariable = "WARPLINE_RUNTIME_ADDRESS";

/// The numbers are those of cudaError_t.
enum class Status : int {
    Success = 0,
    InvalidValue = 1,
    MemoryAllocation = 2,
    InvalidConfiguration = 9,
    InvalidPitchValue = 12,
    InvalidSymbol = 13,
    InvalidMemcpyDirection = 21,
    InvalidDevice = 101,
    UnsupportedLimit = 215,
    PeerAccessUnsupported = 217,
    InvalidResourceHandle = 400,
    IllegalState = 401,
    NotReady = 600,
    LaunchOutOfResources = 701,
    PeerAccessAlreadyEnabled = 704,
    PeerAccessNotEnabled = 705,
    Assert = 710,
    HostMemoryAlreadyRegistered = 712,
    HostMemoryNotRegistered = 713,
    MisalignedAddress = 716,
    LaunchFailure = 719,
    CooperativeLaunchTooLarge = 720,
    NotPermitted = 800,
    StreamCaptureUnsupported = 900,
    StreamCaptureInvalidated = 901,
    StreamCaptureMerge = 902,
    StreamCaptureUnmatched = 903,
    StreamCaptureUnjoined = 904,
    StreamCaptureIsolation = 905,
    StreamCaptureImplicit = 906,
    CapturedEvent = 907,
    GraphExecUpdateFailure = 910,
};

/// The value of a cudaStream_t, a cudaEvent_t or the like.
using Handle = std::uintptr_t;
/// Stands for the place in the program from which a call was made.
enum class Site : std::uint32_t {};

// The numbers of these three are those of cudaMemcpyKind, cudaStreamCaptureMode and cudaGraphNodeType.
enum class Direction : int { HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Default };
enum class CaptureMode : int { Global, ThreadLocal, Relaxed };
enum class NodeType : int {
    Kernel = 0,
    Copy = 1,
    Memset = 2,
    Host = 3,
    Empty = 5,
    Wait = 6,
    Record = 7,
    Allocate = 10,
    Free = 11
};

enum class Space : int { Pageable, Device, Pinned, Mapped, Managed };

struct DeviceFacts {
    const char* name;
    int major;
    int minor;
    int sms;
    int clockKhz;
    double memoryBytesPerSecond;
    std::size_t memoryBytes;
    int cacheBytes;
    int copyEngines;
    bool hasConcurrentKernels;
    bool hasConcurrentManagedAccess;
    bool isIntegrated;
    int threadsPerBlock;
    int blocksPerGrid;
    int threadsPerSm;
    int blocksPerSm;
    int registersPerSm;
    int registersPerBlock;
    int sharedPerSm;
    int sharedPerBlock;
    int sharedPerBlockWithOptIn;
    int reservedShared;
};

class Devices {
public:
    virtual ~Devices() = default;
    virtual int count() = 0;
    virtual int current() = 0;
    virtual void setCurrent(int device) = 0;
    virtual DeviceFacts facts(int device) = 0;
    virtual bool canAccessPeer(int device, int peer) = 0;
    virtual void setPeerAccess(int peer, bool isEnabled) = 0;
    virtual void setHeapBytes(std::size_t bytes) = 0;
    virtual void setProfiling(bool isOn) = 0;
};

struct PointerFacts {
    Space space;
    int device;
};

class Memory {
public:
    virtual ~Memory() = default;
    virtual void* allocate(Space space, std::size_t bytes) = 0;
    virtual void release(void* pointer, bool isOnHost) = 0;
    virtual const recorder::StreamWork& allocateInOrder(void** pointer, std::size_t bytes, int device) = 0;
    virtual const recorder::StreamWork& releaseInOrder(void* pointer) = 0;
    virtual void pin(void* pointer, std::size_t bytes) = 0;
    virtual void unpin(void* pointer) = 0;
    virtual PointerFacts facts(const void* pointer) = 0;
    virtual std::size_t freeBytes() = 0;
};

/// Rows that lie `pitch` bytes apart, in slices that lie `slicePitch` bytes apart.
struct Pitched {
    const void* start;
    std::size_t pitch;
    std::size_t slicePitch;
};
/// The width is in bytes.
struct Extent {
    std::size_t width;
    std::size_t height;
    std::size_t depth;
};
enum class Timing : int { Blocking, Async };

class Copies {
public:
    virtual ~Copies() = default;
    virtual const recorder::StreamWork& copy(Pitched target, Pitched source, Extent extent,
                                             Direction direction, Timing timing) = 0;
    /// Repeats the lowest `valueBytes` of the value.
    virtual const recorder::StreamWork& fill(Pitched target, Extent extent, unsigned value,
                                             unsigned valueBytes, Timing timing) = 0;
    /// A device below 0 is the host.
    virtual const recorder::StreamWork& prefetch(const void* start, std::size_t bytes, int device) = 0;
    virtual void advise(const void* start, std::size_t bytes) = 0;
};

struct Symbol {
    char* address;
    std::size_t bytes;
};

class Modules {
public:
    virtual ~Modules() = default;
    virtual Handle add(const void* fatBinary) = 0;
    virtual void addKernel(Handle module, const void* function, const char* name) = 0;
    virtual void addVariable(Handle module, const void* shadow, const char* name) = 0;
    /// Returns the address at which the host finds it.
    virtual void* addManagedVariable(Handle module, const char* name) = 0;
    virtual Symbol symbol(const void* shadow) = 0;
};

struct Sides {
    unsigned x;
    unsigned y;
    unsigned z;
};
struct LaunchRequest {
    const void* function;
    Sides grid;
    Sides block;
    void** arguments;
    std::size_t dynamicShared;
    bool isCooperative;
    Site site;
    /// What this toolkit returns for a grid or a block that no GPU can have.
    Status badConfiguration;
};
struct KernelFacts {
    int registers;
    int maxThreads;
    std::size_t staticShared;
    int maxDynamicShared;
    /// It is 80 for compute_80.
    int ptxTarget;
};

class Kernels {
public:
    virtual ~Kernels() = default;
    virtual const recorder::StreamWork& launch(const LaunchRequest& request) = 0;
    virtual KernelFacts facts(const void* function) = 0;
    virtual void setMaxDynamicShared(const void* function, int bytes) = 0;
    virtual int blocksPerSm(const void* function, int threads, std::size_t dynamicShared) = 0;
};

struct StreamFacts {
    int device;
    int priority;
    bool isNonBlocking;
};

class Streams {
public:
    virtual ~Streams() = default;
    virtual Handle create(bool isNonBlocking, int priority) = 0;
    virtual void destroy(Handle stream) = 0;
    virtual StreamFacts facts(Handle stream) = 0;
    virtual void enqueue(const recorder::StreamWork& work, Handle stream) = 0;
    virtual void synchronize(Handle stream) = 0;
    virtual void synchronizeDevice() = 0;
    virtual void query(Handle stream) = 0;
};

class Events {
public:
    virtual ~Events() = default;
    virtual Handle create(bool hasTiming) = 0;
    virtual void destroy(Handle event) = 0;
    virtual void record(Handle event, Handle stream) = 0;
    virtual void wait(Handle event, Handle stream) = 0;
    /// These two stay what they are in a graph, where they reach work outside it.
    virtual const recorder::StreamWork& externalRecord(Handle event) = 0;
    virtual const recorder::StreamWork& externalWait(Handle event) = 0;
    virtual void synchronize(Handle event) = 0;
    virtual void query(Handle event) = 0;
    virtual std::int64_t nanosecondsBetween(Handle start, Handle end) = 0;
};

struct CaptureFacts {
    /// It is 0 for a stream that is not being captured.
    Handle graph;
    bool isInvalidated;
};
struct Handles {
    const Handle* first;
    std::size_t count;
};

class Graphs {
public:
    virtual ~Graphs() = default;
    virtual void beginCapture(Handle stream, CaptureMode mode) = 0;
    virtual Handle endCapture(Handle stream) = 0;
    virtual CaptureFacts captureFacts(Handle stream) = 0;
    virtual CaptureMode exchangeCaptureMode(CaptureMode mode) = 0;

    virtual Handle create() = 0;
    virtual Handle clone(Handle graph) = 0;
    /// It takes a graph or an executable.
    virtual void destroy(Handle graph) = 0;
    /// Without work, the node is empty.
    virtual Handle addNode(Handle graph, Handles dependencies, const recorder::StreamWork* work) = 0;
    virtual Handle addChild(Handle graph, Handles dependencies, Handle child) = 0;
    virtual void addDependency(Handle from, Handle to) = 0;
    virtual std::size_t nodeCount(Handle graph) = 0;
    virtual Handle nodeAt(Handle graph, std::size_t index) = 0;
    virtual NodeType typeOf(Handle node) = 0;
    /// Changes the node in an executable, or in its own graph where that is 0.
    virtual void replace(Handle executable, Handle node, const recorder::StreamWork& work) = 0;

    virtual Handle instantiate(Handle graph) = 0;
    /// Returns false, and changes nothing, if the graph has another shape.
    virtual bool update(Handle executable, Handle graph) = 0;
    virtual void launch(Handle executable, Handle stream) = 0;
};

/// Where one host thread hands its time on to others.
enum class Handover : int { Start, End };

/// The host's own time, which is the simulator's. Times are nanoseconds since the program began.
class Host {
public:
    virtual ~Host() = default;
    virtual std::int64_t readClock() = 0;
    virtual void sleep(std::int64_t time) = 0;
    virtual void arrive(Handover handover) = 0;
    /// The thread goes on from the latest time at which any has arrived there.
    virtual void follow(Handover handover) = 0;
    /// These two return the range's depth, or -1 if there is none to pop.
    virtual int pushRange(const char* name) = 0;
    virtual int popRange() = 0;
    /// It copies the `bytes` at `data`, and gives the function that copy and any kernel's failure.
    virtual const recorder::StreamWork& function(void (*run)(const void*, Status), const void* data,
                                                 std::size_t bytes) = 0;
};

enum class CallKind : int {
    UsesGpu, ///< It fails once a kernel has.
    Unsafe,  ///< As UsesGpu, and only a relaxed stream capture allows it meanwhile.
    Asks,    ///< It works even after a kernel has failed.
    NotCuda, ///< It leaves the last error alone, and a stream's host function may make it.
};

struct Entry {
    /// The function's name, which must outlive the program.
    const char* name;
    CallKind kind;
    /// The frame of one of the layer's functions, from which the program's own can be reached.
    const void* frame;
};

class Runtime {
public:
    virtual ~Runtime() = default;
    /// It comes before all else, with any address inside the program's library.
    virtual void attach(const void* address, void (*runExitHandlers)()) = 0;
    /// The operating system is about to read or write this memory.
    virtual void beforeSystemCall(const void* address, std::size_t bytes, bool writes) = 0;
    virtual Status lastError(bool clears) = 0;
    [[noreturn]] virtual void exit(int status, bool runsHandlers) = 0;
    /// Runs the body of one call while other threads wait. All that follows is for such a body alone.
    virtual Status call(const Entry& entry, void (*body)(void*), void* context) = 0;

    [[noreturn]] virtual void fail(Status status) = 0;
    /// Ends the program, because it uses `what`, such as "thread block clusters".
    [[noreturn]] virtual void refuse(const char* what) = 0;
    virtual Site site() = 0;
    virtual void resetDevice() = 0;
    virtual Devices& devices() = 0;
    virtual Memory& memory() = 0;
    virtual Copies& copies() = 0;
    virtual Modules& modules() = 0;
    virtual Kernels& kernels() = 0;
    virtual Streams& streams() = 0;
    virtual Events& events() = 0;
    virtual Graphs& graphs() = 0;
    virtual Host& host() = 0;
};

} // namespace warpline::layer
