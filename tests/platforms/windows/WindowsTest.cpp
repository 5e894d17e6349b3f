// What only Windows can get wrong.

#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/process/LocalBackend.h"
#include "engine/process/RemoteBackend.h"
#include "engine/run/Execution.h"
#include "tests/engine/CommandLineTest.h"
#include "tests/support/TraceFiles.h"

namespace warpline::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// It has spaces, three alphabets, and a character that takes two units of UTF-16.
constexpr const char* anyAlphabet = "Übung 课程 Ж 𝔾";

class Windows : public CommandLine {
protected:
    Windows() { fs::create_directory(inner("")); }

    std::string inner(const std::string& name) const
    {
        return folder.file(fmt::format("{}/{}", anyAlphabet, name));
    }

    /// Puts the stand-in on the PATH, under this name.
    ScopedVariable pretend(const std::string& program) const
    {
        fs::copy_file(runningProgram().replace_filename("warpline_pretend_worker.exe"), inner(program));
        return {"PATH", inner("")};
    }
};

TEST_F(Windows, ANameInAnyAlphabetIsThatNameOnDisk)
{
    const std::string session = fmt::format("'{0}/{0}.warpline'", anyAlphabet);
    const auto saved = json("run --chunks 3 -o " + session);
    EXPECT_TRUE(fs::exists(folder.path() / L"Übung 课程 Ж 𝔾" / L"Übung 课程 Ж 𝔾.warpline"));
    EXPECT_EQ(json("report " + session).at("total_ns"), saved.at("total_ns"));

    writeFile(inner("trace.sqlite"), unzipped(readFile(dataFile("traces/h200-depth-pinned.sqlite.gz"), mib)));
    // It has 16 kernels and 51 copies.
    EXPECT_EQ(opened(inner("trace.sqlite"))->trace.operations.size(), 67);
}

TEST_F(Windows, APathThatBeginsAsANetworkPathDoesIsNotMadeALocalOne)
{
    // This form reaches the local disk, so it needs no server.
    const std::string share = "//./" + inner("");
    saveSession({{{simulated(""), {}, share + "report.nsys-rep"}}}, share + "a.warpline");
    EXPECT_TRUE(fs::exists(inner("a.warpline")));
    saveSession({{{simulated(""), {}, share + "report.nsys-rep"}}}, folder.file("local.warpline"));
    for (const std::string& session : {share + "a.warpline", folder.file("local.warpline")})
        EXPECT_EQ(withForwardSlashes(openFile(session).session.runs.at(0).report), share + "report.nsys-rep");

    writeFile(share + "trace.sqlite", databaseBytes("odd-nsys.sql"));
    EXPECT_EQ(opened(share + "trace.sqlite")->trace.operations.size(), 7);
}

TEST_F(Windows, ASaveThatFailsOrIsDroppedLeavesTheOldFileAndNoOther)
{
    writeFile(inner("a.wls"), "first");
    writeFile(inner("a.wls"), "second\n");
    AtomicFile(inner("a.wls")).write("dropped");
    {
        const OwnedFile reader(openToRead(inner("a.wls")));
        EXPECT_THAT([&] { writeFile(inner("a.wls"), "blocked"); }, failsWith("Cannot write"));
    }
    EXPECT_EQ(readFile(inner("a.wls"), kib), "second\n");
    EXPECT_EQ(std::distance(fs::directory_iterator(inner("")), {}), 1);
    EXPECT_EQ(OwnedFile(createToWrite(inner("a.wls"))), nullptr);
}

TEST_F(Windows, ALargeSpoolLeavesNoFile)
{
    const ScopedVariable temporary("TMP", inner(""));
    {
        Spool spool;
        const std::string bytes(5 * mib, '\n');
        EXPECT_EQ(spool.read(spool.append(bytes)), bytes);
        EXPECT_FALSE(fs::is_empty(inner("")));
    }
    EXPECT_TRUE(fs::is_empty(inner("")));
}

TEST_F(Windows, AClassIsGradedFromAFolder)
{
    writeFile(inner("学生-01.txt"), "warpline run --chunks 1\r\n");
    const auto grades = json(fmt::format("lessons check pipelining '{}' -o grades.csv", anyAlphabet));
    EXPECT_EQ(grades.at("submissions").at(0).at("student"), "学生-01");
    EXPECT_THAT(contentsOf("grades.csv"), HasSubstr("学生-01"));
}

TEST_F(Windows, ARemoteGpuIsReachedThroughTheSshOnThePath)
{
    const ScopedVariable path = pretend("ssh.exe");
    // A file of that name in the working folder is no program, and must not be tried.
    writeFile(folder.file("ssh.exe"), "downloaded");
    const Printed printed =
        warpline("run --remote lab --remote-program '~/my tools/warpline' --predict-with h100");
    EXPECT_THAT(printed.output, HasSubstr("measured on Pretend GPU at lab")) << printed.errors;
    EXPECT_THAT(readFile(inner("arguments"), kib), HasSubstr("|--|lab|~/'my tools/warpline' worker --idle "));
}

TEST_F(Windows, AProgramGoesToWslUnderLinuxPathsAndComesBackUnderItsOwn)
{
    writeFile(inner("a.cu"), "#include \"b.cuh\"\n");
    writeFile(inner("b.cuh"), "");
    const Request request{.experiment = makeExperiment(),
                          .simulated = builtInProfile("t4"),
                          .source = SourceProgram{.files = {inner("a.cu")}}};
    {
        const ScopedVariable withoutWsl("PATH", folder.path().string());
        EXPECT_THAT([&] { LocalBackend().run(request, {}, ignoreProgress); }, failsWith("install WSL2"));
    }
    const ScopedVariable path = pretend("wsl.exe");
    const RunPtr run = LocalBackend().run(request, {}, ignoreProgress);
    EXPECT_THAT(readFile(inner("arguments"), kib), HasSubstr("--exec|sh|-lc|warpline worker"));
    EXPECT_THAT(run->execution->output, testing::StartsWith("/C/"));
    EXPECT_EQ(run->execution->files.at(0).path, inner("a.cu"));
    EXPECT_EQ(run->execution->files.at(1).path, inner("b.cuh"));
}

} // namespace
} // namespace warpline::test
