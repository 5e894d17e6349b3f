#include "engine/process/source/Build.h"
#include "engine/process/source/Diagnostics.h"
#include "tests/sources/SourceTest.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;

/// Most of these build C and C++, which takes a tenth of the time of CUDA.
class Building : public SourceTest {
protected:
    static Build build(const SourceProgram& source)
    {
        return buildSource(Nvcc(), source, {.linkFlags = {"-cudart", "none", "--no-device-link"}}, {},
                           ignoreProgress);
    }

    static std::string outputOf(const Build& built)
    {
        return built.product.empty() ? built.execution.endingMessage
                                     : supervise({built.product}, {}, {}).output;
    }
};

TEST_F(Building, OnlyAFileWhoseTextOrHeadersChangedIsCompiledAgain)
{
    write("inc/value.h", "#define VALUE 1\n");
    SourceProgram source{
        {write("main.cpp", "#include <cstdio>\nextern \"C\" int value(void);\n"
                           "int main() { printf(\"%d\", value()); }\n"),
         write("value.c", "#include <value.h>\nint value(void) { int new = VALUE; return new; }\n")},
        {folder.file("inc")}};
    const Build first = build(source);
    EXPECT_EQ(outputOf(first), "1");
    EXPECT_EQ(first.compiledFiles, 2);
    ASSERT_EQ(first.execution.files.size(), 3);
    EXPECT_EQ(first.execution.files[2].path, folder.file("inc/value.h"));

    source.arguments = {"other"};
    const Build same = build(source);
    EXPECT_EQ(same.compiledFiles, 0);
    EXPECT_EQ(same.execution.files.at(2).text, "#define VALUE 1\n");

    write("inc/value.h", "#define VALUE 2\n");
    const Build changed = build(source);
    EXPECT_EQ(outputOf(changed), "2");
    EXPECT_EQ(changed.compiledFiles, 1);
}

TEST_F(Building, OddPathsEncodingsAndMacrosWorkAsPlainOnesDo)
{
    const std::string odd = "Jo's \"work\", $HOME `id`/";
    write(odd + "up.h", "\xEF\xBB\xBF#define UP 1\r\n");
    write(odd + "in,c/far.h", "#define FAR 2\n");
    write("plain folder/near.h", "#define NEAR 3\n");
    std::string wide = "\xFF\xFE";
    for (const char letter : std::string_view("#include \"near.h\"\r\nint near = NEAR;\r\n"))
        wide += {letter, '\0'};
    const Build built =
        build({{write(odd + "src/it's.cpp",
                      "\xEF\xBB\xBF#include <cstdio>\r\n#include \"../up.h\"\r\n#include <far.h>\r\n"
                      "extern int near;\r\n"
                      "int main() { printf(\"%d %d %d %s %d %d\", UP, FAR, near, TEXT, PAIR, ON); }\r\n"),
                write("plain folder/wide.cpp", wide)},
               {folder.file(odd + "in,c")},
               {"TEXT=\"$HOME `id` it's\"", "PAIR=4, 5", "ON"}});
    EXPECT_EQ(outputOf(built), "1 2 3 $HOME `id` it's 4 5");
    std::vector<std::string> names;
    for (const SourceFile& file : built.execution.files)
        names.push_back(std::filesystem::weakly_canonical(file.path).lexically_relative(
            std::filesystem::canonical(folder.path())));
    EXPECT_THAT(names, testing::ElementsAre(odd + "src/it's.cpp", "plain folder/wide.cpp", odd + "up.h",
                                            odd + "in,c/far.h", "plain folder/near.h"));
    EXPECT_EQ(built.execution.files.at(1).text, "#include \"near.h\"\nint near = NEAR;\n");
}

TEST_F(Building, WrongNamesAreRefusedBeforeAnythingIsCompiled)
{
    const std::string file = write("a.cu", "");
    EXPECT_THAT([&] { build({{folder.file("b.cu")}}); }, failsWith("b.cu: No such file"));
    EXPECT_THAT([&] { build({{file, write("a.h", "")}}); }, failsWith("a.h is no .cu"));
    EXPECT_THAT([&] { build({{file, file}}); }, failsWith("named twice"));
    EXPECT_THAT([&] { build({{file}, {file}}); }, failsWith("which is no folder"));
    for (const char* define : {"", "1A", "A B", "A=1\n2"})
        EXPECT_THAT([&] { build({{file}, {}, {define}}); }, failsWith("-D takes NAME"));
}

TEST_F(Building, AMissingHeaderOrFunctionIsNamedAtItsLine)
{
    write("timer.h", "\n#include <helper_cuda.h>\n");
    const Execution header = build({{write("a.cpp", "#include \"timer.h\"\n")}}).execution;
    EXPECT_EQ(header.ending, Ending::CompileError);
    EXPECT_THAT(header.endingMessage, HasSubstr("cuda-samples"));
    EXPECT_EQ(lineAt(header, header.endingLocation), "#include <helper_cuda.h>");

    const Execution function =
        build({{write("b.cpp", "int lost();\nint main() {\nreturn lost();\n}\n")}}).execution;
    EXPECT_THAT(function.endingMessage, HasSubstr("undefined reference to `lost()'"));
    EXPECT_EQ(lineAt(function, function.endingLocation), "return lost();");
}

TEST_F(Building, WhatCuda13DroppedIsExplained)
{
    if (Nvcc().majorVersion() < 13)
        GTEST_SKIP() << "This nvcc still has them.";
    const Execution execution = runOnT4({{write("old.cu", "int main() { cudaDeviceProp p;\n"
                                                          "int a = p.clockRate;\n"
                                                          "int b = p.deviceOverlap;\n"
                                                          "cudaMemPrefetchAsync(&a, 4, 0, 0);\n"
                                                          "cudaThreadSynchronize();\n"
                                                          "return b; }\n")}})
                                    .recording.execution;
    EXPECT_EQ(execution.ending, Ending::CompileError);
    EXPECT_EQ(execution.exitStatus, 1);
    std::map<int, std::string> byLine;
    for (const Diagnostic& diagnostic : execution.diagnostics)
        byLine[diagnostic.location.line] += diagnostic.message;
    EXPECT_THAT(byLine[2], HasSubstr("cudaDevAttrClockRate"));
    EXPECT_THAT(byLine[3], HasSubstr("asyncEngineCount"));
    EXPECT_THAT(byLine[4], HasSubstr("cudaMemLocationTypeDevice"));
    EXPECT_THAT(byLine[5], HasSubstr("cudaDeviceSynchronize"));
    EXPECT_THAT(build({{write("ranges.cpp", "#include <nvToolsExt.h>\n")}}).execution.endingMessage,
                HasSubstr("<nvtx3/nvToolsExt.h>"));
}

TEST_F(Building, FilesMayShareDeviceFunctionsAndVariables)
{
    const Execution execution =
        runOnT4({{dataFile("sources/caller.cu"), dataFile("sources/callee.cu")}}).recording.execution;
    EXPECT_EQ(execution.output, "42 from 3 threads\n") << execution.endingMessage;
    ASSERT_EQ(execution.kernels.size(), 1);
    EXPECT_GT(execution.kernels[0].resources.registersPerThread, 0);
    EXPECT_EQ(execution.files.size(), 2);
}

TEST(Diagnostics, AnErrorInALibraryStandsAtTheLineThatLedThere)
{
    const std::string log =
        "/cuda/thrust/sort.h(90): error: no operator \"<\" matches these operands\n"
        "      return a < b;\n"
        "          detected during:\n"
        "            instantiation of \"bool less(T, T)\" at line 7 of /cuda/thrust/sort.h\n"
        "            instantiation of \"void sort(T *)\" at line 12 of /my work/a (2).cu\n"
        "/cuda/thrust/sort.h(95): warning #177-D: variable \"c\" was never referenced\n"
        "/my work/a (2).cu(3): warning #177-D: variable \"error: x\" was never referenced\n"
        "1 error detected in the compilation of \"/my work/a (2).cu\".\n";
    const std::vector<Diagnostic> found = parseDiagnostics(log, [](std::string_view path) {
        return path == "/my work/a (2).cu" ? std::optional(1) : std::nullopt;
    });
    ASSERT_EQ(found.size(), 2);
    EXPECT_EQ(found[0].location, (SourceLocation{12, 0, 1}));
    EXPECT_EQ(found[0].message, "no operator \"<\" matches these operands");
    EXPECT_EQ(found[1].location.line, 3);
    EXPECT_FALSE(found[1].isError);
}

} // namespace
} // namespace warpline::test
