#pragma once

#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/process/measured/MeasuredRun.h"
#include "tests/engine/Expect.h"
#include "tests/support/TraceFiles.h"

namespace warpline::test {

/// What the injection library wrote on an H200, for one scenario of tests/data/measured.
inline std::string recordedLog(const std::string& scenario)
{
    return readFile(dataFile("measured/" + scenario + ".log"), mib);
}

/// Keeps compiled files beside the test program, and out of the user's own cache.
struct TestCache {
    std::string folder = runningProgram().replace_filename("test-cache");
    ScopedVariable variable{"XDG_CACHE_HOME", folder};
};

inline Request requestFor(const std::string& file, std::vector<std::string> arguments = {})
{
    return {.experiment = experimentOf(""),
            .source =
                SourceProgram{.files = {dataFile("measured/" + file)}, .arguments = std::move(arguments)}};
}

inline std::vector<OpKind> kindsIn(const Trace& trace)
{
    std::vector<OpKind> kinds;
    for (const Operation& operation : trace.operations)
        kinds.push_back(operation.kind);
    return kinds;
}

/// The operations of the scenario "pipeline".
constexpr std::array pipelineKinds{OpKind::Memset, OpKind::Upload, OpKind::Kernel,  OpKind::Download,
                                   OpKind::Upload, OpKind::Kernel, OpKind::Download};

inline auto hasNote(const std::string& words)
{
    return testing::Field("notes", &Run::notes, testing::Contains(testing::HasSubstr(words)));
}

} // namespace warpline::test
