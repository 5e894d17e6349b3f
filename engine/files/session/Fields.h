#pragma once

#include "engine/run/Execution.h"
#include "engine/run/Run.h"

#include <tuple>

/// The fields of each stored type, in their stored order. One list serves both reading and writing.
/// docs/formats.md fixes the order, so a change needs a new format version.
namespace warpline::stored {

#define WARPLINE_FIELDS(Type, ...)                                                                           \
    template <program::OneOf<Type, const Type> Self>                                                         \
    auto fieldsOf([[maybe_unused]] Self& it)                                                                 \
    {                                                                                                        \
        return std::tie(__VA_ARGS__);                                                                        \
    }

WARPLINE_FIELDS(Operation, it.start, it.end, it.waited, it.bytes, it.name, it.chunk, it.stream, it.hostCall,
                it.call, it.shape, it.blocker, it.cause, it.kind, it.memory, it.gpu)
WARPLINE_FIELDS(HostCall, it.start, it.end, it.name, it.stream, it.event, it.role, it.thread)
WARPLINE_FIELDS(HostRange, it.start, it.end, it.name, it.thread, it.kind, it.domain)
WARPLINE_FIELDS(LaunchShape, it.kernel, it.grid, it.block.threads, it.block.registersPerThread,
                it.block.shared, it.block.barriers, it.gridSides, it.blockSides)
WARPLINE_FIELDS(Stream, it.name, it.kind, it.priority, it.gpu, it.process)
WARPLINE_FIELDS(Thread, it.name, it.process)
WARPLINE_FIELDS(TraceDevice, it.ordinal, it.name, it.capability.major, it.capability.minor, it.sms,
                it.copyEngines, it.concurrentKernels, it.kernelQueues, it.copiesInIssueOrder,
                it.delayedKernelSignals, it.integrated)
WARPLINE_FIELDS(BlockRecord, it.start, it.end, it.sm, it.parent)
WARPLINE_FIELDS(BlockTrace, it.resources.threads, it.resources.registersPerThread, it.resources.shared,
                it.resources.barriers, it.blocks, it.every, it.sms, it.length, it.blockTime, it.activeSmTime,
                it.maxResident)
WARPLINE_FIELDS(TimerReading, it.kind, it.name, it.isReady, it.time)

WARPLINE_FIELDS(Program, it.options, it.buffers, it.streams, it.events, it.kernels, it.labels, it.locations,
                it.calls)
WARPLINE_FIELDS(LaunchOptions, it.connections, it.graph, it.cold, it.launchesAreFamily, it.isRecorded)
WARPLINE_FIELDS(Buffer, it.name, it.memory, it.bytes, it.gpu, it.isPlaceholder)
WARPLINE_FIELDS(Kernel, it.name, it.key, it.parameters, it.registers, it.staticShared, it.usesBarrier,
                it.cost)
WARPLINE_FIELDS(ThreadCost, it.instructions, it.dependentSteps, it.accessWidth, it.fixedTime, it.memoryRounds,
                it.memoryBytes, it.scattering, it.sharedPasses, it.childBlocks, it.block)
WARPLINE_FIELDS(BlockCost, it.latencyCycles, it.arithmeticCycles, it.loadStoreCycles, it.cacheCycles,
                it.serialCycles, it.cacheBytes, it.memoryBytes, it.tailCycles)
WARPLINE_FIELDS(SourceLocation, it.line, it.column, it.file)
WARPLINE_FIELDS(Call, it.action, it.stream, it.label, it.chunk, it.thread, it.statement, it.loopIndices)
WARPLINE_FIELDS(Dim3, it.x, it.y, it.z)
WARPLINE_FIELDS(program::Range, it.buffer, it.offset, it.bytes)
WARPLINE_FIELDS(program::Touch, it.range, it.writes, it.count, it.stride, it.isAtomic)
WARPLINE_FIELDS(program::Copy, it.target, it.source, it.async, it.statedTime, it.rows)
WARPLINE_FIELDS(program::Memset, it.target, it.async, it.rows)
WARPLINE_FIELDS(program::Launch, it.kernel, it.grid, it.block, it.arguments, it.statedTime, it.shared,
                it.registers, it.touches)
WARPLINE_FIELDS(program::Prefetch, it.range, it.toDevice)
WARPLINE_FIELDS(program::Record, it.event)
WARPLINE_FIELDS(program::Wait, it.event)
WARPLINE_FIELDS(program::SyncEvent, it.event)
WARPLINE_FIELDS(program::Allocate, it.buffer)
WARPLINE_FIELDS(program::Free, it.buffer)
WARPLINE_FIELDS(program::HostRead, it.range)
WARPLINE_FIELDS(program::HostWork, it.time, it.touches)
WARPLINE_FIELDS(program::Timer, it.stops)
WARPLINE_FIELDS(program::Elapsed, it.from, it.to)
WARPLINE_FIELDS(program::PeerCopy, it.target, it.source, it.link, it.rows)
WARPLINE_FIELDS(program::PoolAllocate, it.buffer)
WARPLINE_FIELDS(program::PoolFree, it.buffer, it.async)
WARPLINE_FIELDS(program::HostFunction, it.time, it.touches)
WARPLINE_FIELDS(program::Register, it.buffer)
WARPLINE_FIELDS(program::Unregister, it.buffer)
WARPLINE_FIELDS(program::QueryEvent, it.event)
WARPLINE_FIELDS(program::Annotate, it.ends)
WARPLINE_FIELDS(program::GraphLaunch, it.graph, it.start, it.length)

WARPLINE_FIELDS(Execution, it.files, it.diagnostics, it.ending, it.exitStatus, it.endingMessage,
                it.endingLocation, it.output, it.kernels, it.outOfBounds, it.isSampled, it.kernelFailure)
WARPLINE_FIELDS(KernelFailure, it.kernel, it.location, it.message)
WARPLINE_FIELDS(SourceFile, it.path, it.text)
WARPLINE_FIELDS(Diagnostic, it.location, it.isError, it.message)
WARPLINE_FIELDS(KernelCounts, it.name, it.location, it.launches, it.resources.threads,
                it.resources.registersPerThread, it.resources.shared, it.resources.barriers, it.limit,
                it.total, it.lines, it.isSampled)
WARPLINE_FIELDS(WarpCounts, it.warpInstructions, it.threadInstructions, it.loads.requests, it.loads.sectors,
                it.loads.idealSectors, it.stores.requests, it.stores.sectors, it.stores.idealSectors,
                it.atomics.requests, it.atomics.sectors, it.atomics.idealSectors, it.sharedRequests,
                it.sharedPasses, it.idealSharedPasses, it.branches, it.divergentBranches)
WARPLINE_FIELDS(LineCounts, it.location, it.counts, it.globalSample, it.sharedSample, it.branchSample)
WARPLINE_FIELDS(SampleAccess, it.addresses, it.width)
WARPLINE_FIELDS(OutOfBounds, it.kernel, it.location, it.count, it.launch, it.block, it.thread, it.writes,
                it.width, it.buffer, it.bufferBytes, it.offset)

#undef WARPLINE_FIELDS

/// Counts the last fields of a type that format 2 lacks. They keep their defaults when it is read.
template <class Type>
constexpr std::size_t fieldsSinceFormat3 =
    program::OneOf<Type, LaunchOptions, ThreadCost, SourceLocation, program::Touch, program::Copy,
                   program::Memset, program::PeerCopy>
        ? 1
        : 0;

} // namespace warpline::stored
