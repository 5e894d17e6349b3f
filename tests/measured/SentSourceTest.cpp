#include "engine/base/ShellWords.h"
#include "engine/process/Messages.h"
#include "engine/process/RemoteBackend.h"
#include "engine/process/source/Nvcc.h"
#include "tests/measured/Logs.h"
#include "tests/support/SshServer.h"

namespace warpline::test {
namespace {

namespace fs = std::filesystem;

/// A program with headers beside it, above it and in an include folder. It makes no CUDA call, and stands in
/// for the injection library by copying the log that its argument names.
class Project {
public:
    Project()
    {
        write("src/main.cpp", "\xEF\xBB\xBF#include <cstdio>\r\n"
                              "#include <cstdlib>\r\n"
                              "  #  include \"near.h\" // \xE9\r\n"
                              "#include<far.h>\r\n"
                              R"(int main(int, char** argv) {
                                     const char* records = getenv("WARPLINE_RECORDS");
                                     if (records == nullptr)
                                         return 0;
                                     FILE* from = fopen(argv[1], "r");
                                     FILE* to = fopen(records, "a");
                                     for (int c; (c = fgetc(from)) != EOF;)
                                         fputc(c, to);
                                     printf("%d on GPU %s", NEAR + UP + FAR + GIVEN, getenv("CUDA_VISIBLE_DEVICES"));
                                     return 5;
                                 })");
        write("src/near.h", "#pragma once\n#include \"../up.h\"\n#define NEAR 1\n");
        write("up.h", "#pragma once\n#include \"src/near.h\"\n#define UP 20\n");
        write("my headers/far.h", "#define FAR 300\n");
        write("my headers/unused.h", "");
        write("toolkit/cuda_runtime.h", "");
    }

    std::string path(const std::string& name) const { return m_folder.file(name); }

    void write(const std::string& name, std::string_view text) const
    {
        fs::create_directories(fs::path(path(name)).parent_path());
        writeFile(path(name), text);
    }

    Request request() const
    {
        return {.experiment = experimentOf(""),
                .source = SourceProgram{{path("src/main.cpp")},
                                        {path("my headers"), path("toolkit")},
                                        {"GIVEN=4000"},
                                        {dataFile("measured/pipeline.log")}}};
    }

private:
    TemporaryFolder m_folder;
};

/// Gives back the first file as it found it.
class Reader final : public Backend {
public:
    DeviceList devices() override { return {}; }
    RunPtr run(const Request& request, const std::stop_token&, const ProgressCallback&) override
    {
        place = request.source->files.front();
        const Execution execution{.files = {{place, readFile(place, mib)}}, .output = "at " + place};
        return std::make_shared<const warpline::Run>(
            warpline::Run{.execution = std::make_shared<const Execution>(execution)});
    }

    std::string place;
};

TEST(SentSource, OnlyTheIncludedHeadersAreSentAndTheirBytesSurvive)
{
    const Project project;
    const auto sent = std::get<SentSource>(messages::decode(messages::encode(packSource(project.request()))));
    std::vector<std::string> paths;
    for (const SourceFile& file : sent.files) {
        paths.push_back(file.path);
        EXPECT_EQ(file.text, readFile(file.path, mib));
    }
    EXPECT_THAT(paths, testing::ElementsAre(project.path("src/main.cpp"), project.path("src/near.h"),
                                            project.path("up.h"), project.path("my headers/far.h")));
    EXPECT_THAT(sent.request.source->includeFolders, testing::ElementsAre(project.path("my headers")));
}

TEST(SentSource, TheWorkersCopyIsTemporaryAndTheRunNamesTheSendersPaths)
{
    const Project project;
    Reader reader;
    const RunPtr run = runSentSource(packSource(project.request()), reader, {}, ignoreProgress);
    EXPECT_NE(reader.place, project.path("src/main.cpp"));
    EXPECT_FALSE(fs::exists(reader.place));
    EXPECT_EQ(run->execution->files.front().path, project.path("src/main.cpp"));
    EXPECT_EQ(run->execution->output, "at " + project.path("src/main.cpp"));
}

TEST(SentSource, APathThatWouldLeaveTheFolderIsRefused)
{
    const Project project;
    Reader reader;
    for (const std::string& path : {"/../.." + project.path("up.h"), "../.." + project.path("up.h")}) {
        SentSource sent = packSource(project.request());
        sent.files.push_back({path, "changed"});
        EXPECT_THAT([&] { runSentSource(sent, reader, {}, ignoreProgress); },
                    failsWith("not a plain absolute one"));
    }
    EXPECT_THAT(readFile(project.path("up.h"), mib), testing::HasSubstr("#define UP"));
}

TEST(SentSource, AMissingFileIsNamedBeforeAnythingIsSent)
{
    EXPECT_THAT([] { packSource(requestFor("absent.cu")); }, failsWith("absent.cu"));
}

TEST(SentSource, AWorkerBuildsAndRunsTheProgram)
{
    if (!findNvcc() || !SshServer::isInstalled())
        GTEST_SKIP() << "This needs nvcc, and OpenSSH's client and server.";
    const Project project;
    const SshServer server;
    const std::string worker = server.script(
        "worker", fmt::format("XDG_CACHE_HOME={} WARPLINE_NVCC={} exec {} \"$@\"",
                              shellQuoted(TestCache().folder), shellQuoted(findNvcc()->string()),
                              shellQuoted(SshServer::program("warpline_pretend_worker"))));
    RemoteBackend backend({.host = "lab", .program = worker});

    const RunPtr run = backend.run(project.request(), {}, ignoreProgress);
    EXPECT_EQ(run->execution->output, "4321 on GPU 0") << run->execution->endingMessage;
    EXPECT_EQ(run->execution->exitStatus, 5);
    EXPECT_EQ(run->whereItRan(), "Pretend GPU at lab");
    EXPECT_EQ(*run->sourceProgram(), project.request().source);
    EXPECT_THAT(kindsIn(run->trace), testing::ElementsAreArray(pipelineKinds));
    EXPECT_THAT(*run, hasNote("and missing on the CPU"));

    project.write("my headers/far.h", "\nnot code\n");
    const RunPtr broken = backend.run(project.request(), {}, ignoreProgress);
    const Execution& execution = *broken->execution;
    EXPECT_EQ(execution.ending, Ending::CompileError);
    EXPECT_EQ(execution.files.at(execution.endingLocation.file).path, project.path("my headers/far.h"));
    EXPECT_EQ(execution.endingLocation.line, 2);
}

} // namespace
} // namespace warpline::test
