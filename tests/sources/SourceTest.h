#pragma once

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/process/source/CpuRun.h"
#include "engine/process/source/Nvcc.h"
#include "tests/engine/Expect.h"
#include "tests/support/TraceFiles.h"

namespace warpline::test {

/// Has a folder to work in, and the real program to run there.
class FolderTest : public testing::Test {
protected:
    /// Returns the file's path.
    std::string write(const std::string& name, std::string_view text) const
    {
        std::filesystem::create_directories((folder.path() / name).parent_path());
        writeFile(folder.file(name), text);
        return folder.file(name);
    }

    std::string contentsOf(const std::string& name) const { return readFile(folder.file(name), 16 * mib); }

    /// In the script, $W is the program.
    Outcome shell(const std::string& script) const
    {
        const std::string program = runningProgram().replace_filename("warpline");
        return runToEnd({"bash",
                         {"-c", "cd \"$0\"; exec </dev/null; " + script, folder.path()},
                         {"W=" + program, "CUDA_VISIBLE_DEVICES="}},
                        {});
    }

    TemporaryFolder folder;
};

/// These tests share a cache beside the test program, so that each file is compiled once.
class SourceTest : public FolderTest {
protected:
    void SetUp() override
    {
        if (!findNvcc())
            GTEST_SKIP() << "There is no nvcc.";
    }

    static CpuRun runOnT4(const SourceProgram& source, const Supervision& terms = {},
                          const std::stop_token& stop = {}, const ProgressCallback& progress = ignoreProgress)
    {
        return runOnCpu({.source = source}, builtInProfile("t4"), terms, stop, progress);
    }

    static std::string lineAt(const Execution& execution, const SourceLocation& location)
    {
        if (location.line == 0)
            return {};
        return std::string(split(execution.files.at(location.file).text, '\n').at(location.line - 1));
    }

private:
    ScopedVariable m_cache{"XDG_CACHE_HOME", runningProgram().replace_filename("test-cache")};
};

} // namespace warpline::test
