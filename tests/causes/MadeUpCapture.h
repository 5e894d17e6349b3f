#pragma once

#include "engine/analysis/Result.h"
#include "engine/base/Text.h"
#include "tests/support/TraceFiles.h"

#include <gmock/gmock.h>

namespace warpline::test {

/// Writes a PyTorch trace, event by event. Times are in microseconds.
class MadeUpCapture {
public:
    static constexpr std::string_view upload = "Memcpy HtoD (Pinned -> Device)";
    static constexpr std::string_view pageableUpload = "Memcpy HtoD (Pageable -> Device)";
    static constexpr std::string_view download = "Memcpy DtoH (Device -> Pinned)";
    static constexpr std::string_view pageableDownload = "Memcpy DtoH (Device -> Pageable)";

    MadeUpCapture& call(std::string_view name, int start, int length = 4, int thread = 0)
    {
        return add("cuda_runtime", name, start, length, hostProcess, thread + 1, ++m_lastCall);
    }

    /// A kernel or a copy that the last call issued.
    MadeUpCapture& work(std::string_view name, int start, int length, int stream = 20)
    {
        return add(name.starts_with("Memcpy") ? "gpu_memcpy" : "kernel", name, start, length, 0, stream,
                   m_lastCall);
    }

    /// The same, with an asynchronous call of its own at `issued`.
    MadeUpCapture& launch(std::string_view name, int issued, int start, int length, int stream = 20)
    {
        call(name.starts_with("Memcpy") ? "cudaMemcpyAsync" : "cudaLaunchKernel", issued);
        return work(name, start, length, stream);
    }

    MadeUpCapture& range(std::string_view name, int start, int length, int thread = 0)
    {
        const char* category = name.starts_with("aten::") ? "cpu_op" : "user_annotation";
        return add(category, name, start, length, hostProcess, thread + 1, 0);
    }

    ResultPtr result() const
    {
        return analyzeRun(openedBytes(fmt::format(R"({{"traceEvents": [{}]}})", joined(m_events, ","))));
    }

private:
    static constexpr int hostProcess = 9;

    MadeUpCapture& add(std::string_view category, std::string_view name, int start, int length, int pid,
                       int tid, int correlation)
    {
        // A copy moves 10 GB/s, except that the shortest move one word.
        const std::int64_t bytes = length <= 2 ? 4 : std::int64_t{length} * 10'000;
        m_events.push_back(
            fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": {}, "ts": {},
                                            "dur": {}, "args": {{"correlation": {}, "bytes": {}}}}})",
                        category, name, pid, tid, start, length, correlation, bytes));
        return *this;
    }

    std::vector<std::string> m_events;
    int m_lastCall = 0;
};

inline std::optional<Finding> findingIn(const ResultPtr& result, std::string_view id)
{
    const auto found = std::ranges::find(result->analysis.findings, id, &Finding::id);
    return found != result->analysis.findings.end() ? std::optional(*found) : std::nullopt;
}

inline std::vector<std::string> changesOf(const Finding& finding)
{
    std::vector<std::string> texts;
    for (const Change& change : finding.changes)
        texts.push_back(toString(change));
    return texts;
}

} // namespace warpline::test
