#pragma once

#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/process/Spawn.h"
#include "tests/engine/Expect.h"
#include "tests/support/ThisSystem.h"

#include <nlohmann/json.hpp>

namespace warpline::test {

/// Runs the real program in an empty folder, with no display and no GPU in sight.
class CommandLine : public testing::Test {
protected:
    struct Printed {
        int status;
        std::string output;
        std::string errors;
    };

    Printed warpline(const std::string& arguments) const
    {
        const int status = runWarplineIn(folder.path(), arguments);
        return {status, readFile(folder.file("out"), 16 * mib), readFile(folder.file("err"), mib)};
    }

    /// In the script, $W is the program.
    Outcome shell(const std::string& script) const
    {
        const std::string program = runningProgram().replace_filename("warpline").string();
        return runToEnd({"bash",
                         {"-c", "cd \"$0\"; " + script, folder.path().string()},
                         {"W=" + program, "CUDA_VISIBLE_DEVICES="}},
                        {});
    }

    std::string contentsOf(const std::string& name) const { return readFile(folder.file(name), 16 * mib); }

    nlohmann::json json(const std::string& arguments) const
    {
        return nlohmann::json::parse(warpline(arguments + " --json").output);
    }

    TemporaryFolder folder;
};

} // namespace warpline::test
