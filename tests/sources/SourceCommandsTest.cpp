#include "tests/sources/SourceTest.h"

#include <nlohmann/json.hpp>

namespace warpline::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

class SourceCommands : public SourceTest {
protected:
    /// Runs the command with --json, and expects that exit status.
    Json jsonOf(const std::string& command, int status, const std::string& rest = {}) const
    {
        const Outcome outcome = shell(fmt::format("$W {} --json >out {}", command, rest));
        EXPECT_EQ(outcome.status, status) << outcome.output;
        return Json::parse(contentsOf("out"));
    }

    const std::string endings = fmt::format("'{}' --device t4", dataFile("sources/endings.cu"));
};

TEST_F(SourceCommands, AProgramGetsItsArgumentsAndInputAndItsFailureIsWarplines)
{
    const Json echoed = jsonOf("run " + endings, 0, "-- echo '' 'a b' --json -- '[1,2]'");
    EXPECT_EQ(echoed["program_output"], "answer 42\n\"warning\" {\nlast[][a b][--json][--][[1,2]]");

    write("input", "17\n");
    const Json compared = jsonOf("run --baseline args=read --device t4 " + endings, 0, "-- read <input");
    EXPECT_THAT(compared["program_output"].get<std::string>(), testing::EndsWith("read 17"));
    EXPECT_EQ(compared["speed_up"], 1.0);

    const Json failed = jsonOf("run -o failed.warpline " + endings, 1, "-- fail");
    EXPECT_EQ(failed["program_exit"], 3);
    // Opening a session needs no nvcc, since it compiles nothing.
    const ScopedVariable noNvcc("WARPLINE_NVCC", "/nowhere");
    const Json reported = jsonOf("report failed.warpline", 0);
    for (const auto& field : failed.items())
        EXPECT_EQ(reported[field.key()], field.value()) << field.key();
    EXPECT_EQ(shell("$W export failed.warpline -o source.cu").status, 0);
    EXPECT_EQ(contentsOf("source.cu"), readFile(dataFile("sources/endings.cu"), mib));
}

TEST_F(SourceCommands, ASweepVariesMacrosAndArgumentsAndGoesOnAfterAFailure)
{
    write("size.c", "#include <stdio.h>\n#define FIXED 1\n"
                    "int main(int count, char** words) { printf(\"%d %d\", Size, count); }\n");
    const Json points =
        jsonOf("sweep size.c --device t4 -DSize=0 --vary 'Size=4,lost' --vary 'args=a,a b'", 1)["points"];
    ASSERT_EQ(points.size(), 4);
    EXPECT_EQ(points[0]["program_output"], "4 2");
    EXPECT_THAT(points[1]["error"].get<std::string>(), HasSubstr("does not compile"));
    EXPECT_EQ(points[2]["program_output"], "4 3");
    EXPECT_EQ(points[2]["settings"], (Json{{"Size", "4"}, {"args", "a b"}}));

    EXPECT_THAT(shell("$W sweep size.c --device t4 -D Size=4 --vary 'args==1' -o points.csv").output,
                HasSubstr("GPU span"));
    EXPECT_THAT(contentsOf("points.csv"), testing::StartsWith("args,span_ns,source,"));
    EXPECT_THAT(contentsOf("points.csv"), HasSubstr("'=1"));

    EXPECT_THAT(shell("$W sweep size.c --device t4 -D Size=1 --vary FIXED=2").output,
                HasSubstr("defines FIXED itself at line 2"));
    EXPECT_THAT(shell("$W sweep size.c --device t4 -D Size=1 --vary size=2").output,
                HasSubstr("never uses the macro size"));
}

TEST_F(SourceCommands, EndingWarplineEndsTheProgram)
{
    write("wait.c",
          "#include <stdio.h>\n#include <unistd.h>\n"
          "int main(void) { FILE* f = fopen(\"pid\", \"w\"); fprintf(f, \"%d\", getpid()); fclose(f);"
          " for (;;) pause(); }\n");
    for (const char* signal : {"TERM", "KILL"}) {
        const Outcome outcome = shell(fmt::format("rm -f pid; TMPDIR=$PWD $W run wait.c --device t4 & until "
                                                  "[ -s pid ] || ! kill -0 $!; do sleep 0.05; done; "
                                                  "kill -{} $! || exit 2; "
                                                  "for i in $(seq 200); do grep -qs ') [RS] ' "
                                                  "/proc/$(<pid)/stat || exit 0; sleep 0.05; done; exit 1",
                                                  signal));
        EXPECT_EQ(outcome.status, 0) << signal << outcome.output;
    }
}

using SourceUsage = FolderTest;

TEST_F(SourceUsage, MistakesAreNamedBeforeNvccIsNeeded)
{
    write("a.cu", "");
    const ScopedVariable noNvcc("WARPLINE_NVCC", "/nowhere");
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"run b.cu", "There is no \"b.cu\""},
        {"run a.cu 1024", "arguments go after --"},
        {"run a.cu --chunks 4", "--chunks does not go with a program"},
        {"run a.cu --time-budget soon", "--time-budget takes seconds"},
        {"run a.cu -I nowhere", "which is no folder"},
        {"run a.cu -o a.wls", "-o must name"},
        {"run -D N=1", "only with a .cu file"},
        {"sweep a.cu", "needs --vary"},
        {"sweep a.cu --vary 'a b=1'", "neither a macro"},
        {"profile a.cu", "is a program's source"},
    };
    for (const auto& [arguments, words] : mistakes) {
        const Outcome outcome = shell("$W " + arguments);
        EXPECT_EQ(outcome.status, 2) << arguments;
        EXPECT_THAT(outcome.output, HasSubstr(words));
    }
    EXPECT_THAT(shell("$W run a.cu").output, HasSubstr("WARPLINE_NVCC names /nowhere"));
}

TEST_F(SourceUsage, InstallingAsksFirstAndAFailureKeepsTheEarlierCopy)
{
    const std::string python =
        write("bin/python3", "#!/bin/sh\n[ -e offline ] && echo 'ERROR: no route' && exit 1\n"
                             "echo \"$@\" >asked; mkdir -p \"$5/nvidia/cu13/bin\"\n"
                             "cp \"$0\" \"$5/nvidia/cu13/bin/nvcc\"\n");
    std::filesystem::permissions(python, std::filesystem::perms::owner_all);
    const std::string install = "PATH=$PWD/bin:$PATH XDG_DATA_HOME=$PWD/data $W install-nvcc";
    const std::string nvcc = folder.file("data/warpline/cuda-13.0/nvidia/cu13/bin/nvcc");

    const Outcome declined = shell(install);
    EXPECT_THAT(declined.output, HasSubstr("nvidia-cuda-nvcc==13.0.88"));
    EXPECT_EQ(declined.status, 1);
    EXPECT_FALSE(std::filesystem::exists(folder.file("asked")));

    EXPECT_EQ(shell("echo Yes | " + install).status, 0);
    EXPECT_THAT(contentsOf("asked"), HasSubstr("nvidia-nvvm==13.0.88"));
    EXPECT_TRUE(isExecutable(nvcc));

    write("offline", "");
    EXPECT_THAT(shell(install + " --yes").output, HasSubstr("pip says: ERROR: no route"));
    EXPECT_TRUE(isExecutable(nvcc));
    EXPECT_FALSE(std::filesystem::exists(folder.file("data/warpline/cuda-13.0.part")));
}

} // namespace
} // namespace warpline::test
