#pragma once

#include "engine/files/import/Collector.h"

/// A person's own program on a real GPU.
namespace warpline::measured {

struct LoggedOperation {
    /// It has no shape, and its time is all 0 where the operation had not finished.
    import::GpuRecord record;
    /// It counts the nodes of a graph.
    std::int64_t node = 0;

    /// The rest is a kernel's. The name is an index into ActivityLog::kernels.
    std::size_t kernel = 0;
    Dimensions grid{};
    Dimensions block{};
    int registers = 0;
    Bytes shared = 0;

    bool hasFinished() const { return record.time.start > 0 && record.time.end >= record.time.start; }
};

struct LoggedCall {
    Interval time;
    import::FileId process = 0;
    import::FileId thread = 0;
    import::FileId correlation = 0;
    /// It is a cudaError_t, or the driver's CUresult.
    int result = 0;
    std::string function;

    /// It returned cudaErrorNotReady, which is no failure.
    bool isNotReady() const { return result == 600; }
};

struct LoggedStream {
    import::FileId process = 0;
    import::FileId stream = 0;
    import::StreamFacts facts;
};

/// What the library in resources/injection wrote while a program ran.
struct ActivityLog {
    /// They are sorted by their start. Of the driver's calls, it has only those that order or issue work
    /// outside any call of the runtime.
    std::vector<LoggedCall> calls;
    /// They are sorted by process, call and node.
    std::vector<LoggedOperation> operations;
    std::vector<std::string> kernels;
    std::vector<LoggedStream> streams;
    std::vector<import::CallArguments> arguments;

    /// Counts the processes that used CUDA, and those of them that wrote their last records.
    int processes = 0;
    int completeProcesses = 0;
    /// Later records were dropped.
    bool isFull = false;
    /// CUPTI's name for the error that kept it from recording.
    std::string error;

    bool isComplete() const { return processes > 0 && completeProcesses >= processes && !isFull; }
    std::span<const LoggedOperation> operationsOf(const LoggedCall& call) const;
};

/// Leaves out the time in which CUDA started, and any line that is damaged.
ActivityLog parseActivityLog(std::string_view text);

/// Keeps only what was issued between cudaProfilerStart and cudaProfilerStop.
void keepProfiledRange(ActivityLog& log);

/// Whole sentences about what the log lacks, and about the first call that failed.
std::vector<std::string> notesOn(const ActivityLog& log);

/// Makes a Trace of the log alone, as of a profiler's file. Each GPU is taken to be like `device`.
Trace traceOf(const ActivityLog& log, const DeviceProfile& device);

} // namespace warpline::measured
