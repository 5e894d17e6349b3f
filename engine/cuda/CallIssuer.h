#pragma once

#include "engine/cuda/Workspace.h"
#include "kernels/BlockLog.h"

namespace warpline::cuda {

/// Makes the CUDA call that a Program's call stands for.
class CallIssuer {
public:
    CallIssuer(const Program& program, Handles handles);

    /// Puts memory in the state in which a repeat expects it.
    void reset();
    /// The call's GPU must be current.
    void issue(CallId id);
    /// Launches the instrumented variant of the call's kernel.
    void issueWatched(const Call& call, kernels::BlockLog log) const;

    /// Returns a timer's or a query's last result.
    std::optional<Nanoseconds> answerTo(CallId call) const { return m_answers[call]; }

    cudaStream_t streamOf(StreamId stream) const { return m_handles.streams[stream]; }
    std::byte* addressOf(const program::Range& range) const
    {
        return m_handles.buffers[range.buffer] + range.offset;
    }

private:
    cudaError_t perform(const program::Copy& copy, const Call& call) const;
    cudaError_t perform(const program::Launch& launch, const Call& call,
                        kernels::BlockLog* log = nullptr) const;
    cudaError_t perform(const program::Prefetch& prefetch, const Call& call) const;
    cudaError_t noteAnswer(CallId call, cudaError_t status, Nanoseconds answer);
    void make(BufferId buffer);

    const Program& m_program;
    Handles m_handles;
    Table<BufferId, Lifetime> m_lifetimes;
    /// The buffers that the Program allocates or frees.
    Table<BufferId, Allocation> m_transient;
    Table<CallId, std::optional<Nanoseconds>> m_answers;
};

} // namespace warpline::cuda
