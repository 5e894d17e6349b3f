#pragma once

#include "engine/analysis/Result.h"
#include "tests/support/TraceFiles.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace warpline::test {

/// Tests on other people's traces, which lie beside the checkout.
class SharedTraces : public testing::Test {
protected:
    void SetUp() override
    {
        if (!std::filesystem::exists(pathOf("EXPECTED.tsv")))
            GTEST_SKIP() << "The traces are not beside this checkout.";
    }

    static std::string pathOf(const std::string& name) { return publicTrace(name); }
    static ResultPtr analyzed(const std::string& name) { return analyzeRun(opened(pathOf(name))); }
};

/// Writes a trace as PyTorch's profiler would. Times are in microseconds.
class MadeUpCapture {
public:
    struct Launch {
        std::string name;
        /// A negative time leaves the call out.
        std::int64_t issued = 0;
        std::int64_t start = 0;
        std::int64_t length = 0;
        int blocks = 8;
        int thread = 1;
    };

    void add(const Launch& launch)
    {
        ++m_correlation;
        if (launch.issued >= 0)
            slice("cuda_runtime", "cudaLaunchKernel", launch.issued, 1, launch.thread, correlation());
        node(launch);
    }

    /// Adds one more kernel to the last call, as a graph has.
    void node(const Launch& launch)
    {
        slice("kernel", launch.name, launch.start, launch.length, 7,
              fmt::format(R"({},"device":0,"grid":[{},1,1],"block":[64,1,1])", correlation(), launch.blocks));
    }

    void range(const std::string& name, std::int64_t start, std::int64_t length, int thread = 1)
    {
        slice("user_annotation", name, start, length, thread);
    }

    void slice(const char* category, const std::string& name, std::int64_t start, std::int64_t length,
               int thread, const std::string& arguments = "")
    {
        m_events +=
            fmt::format(R"({{"ph":"X","cat":"{}","name":"{}","ts":{},"dur":{},"tid":{},"args":{{{}}}}},)",
                        category, name, start, length, thread, arguments);
    }

    std::string text() const { return R"({"traceEvents":[)" + m_events + "{}]}"; }
    ResultPtr analyzed() const { return analyzeRun(openedBytes(text())); }

private:
    std::string correlation() const { return fmt::format(R"("correlation":{})", m_correlation); }

    std::string m_events;
    int m_correlation = 0;
};

} // namespace warpline::test
