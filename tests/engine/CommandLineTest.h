#pragma once

#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/process/Spawn.h"
#include "tests/engine/Expect.h"

#include <nlohmann/json.hpp>

#include <sys/wait.h>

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
        const std::string command = fmt::format(
            "cd '{}' && env -u DISPLAY -u WAYLAND_DISPLAY -u QT_QPA_PLATFORM CUDA_VISIBLE_DEVICES= '{}' {} "
            ">out 2>err",
            folder.path().string(), runningProgram().replace_filename("warpline").string(), arguments);
        const int status = std::system(command.c_str()); // NOLINT(cert-env33-c): the shell is the user here
        return {WEXITSTATUS(status), readFile(folder.file("out"), 16 * mib),
                readFile(folder.file("err"), mib)};
    }

    /// In the script, $W is the program.
    Outcome shell(const std::string& script) const
    {
        const std::string program = runningProgram().replace_filename("warpline");
        return runToEnd({"bash",
                         {"-c", "cd \"$0\"; " + script, folder.path()},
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
