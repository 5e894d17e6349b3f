// The files and pictures that the command line writes.

#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "tests/engine/CommandLineTest.h"
#include "tests/support/TraceFiles.h"

#include <csignal>
#include <regex>

namespace warpline::test {
namespace {

using testing::HasSubstr;

TEST_F(CommandLine, AColumnLabelsItsThinBars)
{
    if (WARPLINE_GUI == 0)
        GTEST_SKIP() << "This build draws no pictures.";
    warpline("run --device h200 --work 2000 --chunks 6 -o s.warpline");
    warpline("export s.warpline --preset column -o f.svg");
    const std::string svg = readFile(folder.file("f.svg"), 16 * mib);
    for (const char name : {'A', 'B', 'K', 'C'}) {
        for (int chunk = 0; chunk < 6; ++chunk)
            EXPECT_THAT(svg, HasSubstr(fmt::format(">{}{}</text>", name, chunk)));
    }
}

TEST_F(CommandLine, ALegendNamesTheColoursThatAreDrawn)
{
    if (WARPLINE_GUI == 0)
        GTEST_SKIP() << "This build draws no pictures.";
    // At this width the capture's eight kernels fold, and so take the colour of their kind.
    warpline(fmt::format("export '{}' --preset column --legend -o f.svg",
                         dataFile("traces/h200-depth-pinned.sqlite.gz")));
    const std::string svg = readFile(folder.file("f.svg"), 16 * mib);
    EXPECT_THAT(svg, HasSubstr(">kernel (many short)</text>"));
    EXPECT_THAT(svg, testing::Not(HasSubstr(">add</text>")));
    EXPECT_THAT(svg, testing::AllOf(HasSubstr(">Imported on"), testing::Not(HasSubstr("Imported from"))));
    EXPECT_THAT(svg, testing::AllOf(HasSubstr(">named range</text>"), testing::Not(HasSubstr("staging"))));

    warpline("run --device h200 --memory pageable -o s.warpline");
    warpline("export s.warpline --preset column --legend -o g.svg");
    EXPECT_THAT(readFile(folder.file("g.svg"), 16 * mib), HasSubstr(">staging</text>"));
}

TEST_F(CommandLine, AVectorFigureHasRealTextAndStacksRuns)
{
    if (WARPLINE_GUI == 0)
        GTEST_SKIP() << "This build draws no pictures.";
    warpline("sweep --device t4 --vary chunks=2,3,5 -o s.warpline");
    EXPECT_EQ(warpline("export s.warpline --stack 1,3 --preset grey --legend --title 'A <b> & co' --note "
                       "'K4=the last' -o f.svg")
                  .status,
              0);
    const std::string svg = readFile(folder.file("f.svg"), 16 * mib);
    for (const char* text : {">A &lt;b&gt; &amp; co</text>", ">the last</text>", "2 chunks", "5 chunks",
                             "chunk 4</text>", "warpline run --chunks 5 --device t4</metadata>"})
        EXPECT_THAT(svg, HasSubstr(text));
    EXPECT_THAT(
        svg, testing::Not(testing::AnyOf(HasSubstr("3 chunks"), HasSubstr("<image"), HasSubstr("#0072b2"))));
    EXPECT_EQ(warpline("export s.warpline --picture occupancy -o f.pdf").status, 0);
    EXPECT_THAT(readFile(folder.file("f.pdf"), 16 * mib),
                testing::AllOf(HasSubstr("/Type /Font"), testing::Not(HasSubstr("/Subtype /Image"))));
    EXPECT_THAT(warpline("export s.warpline --note Z9=x -o f.png").errors,
                HasSubstr("no bar of the last run has that label"));
}

TEST_F(CommandLine, NoOutputReplacesAnInput)
{
    const ScopedVariable nsys("WARPLINE_NSYS", makePretendNsys(folder.path()));
    writeFile(folder.file("p.json"), serializeProfile(builtInProfile("t4")));
    shell("$W run --device t4 -o s.warpline; $W run --device t4 -o s.wls; cp s.warpline b.warpline;"
          "ln -s p.json soft.csv; ln p.json hard.warpline; cp s.wls x.nsys-rep; cp s.wls profile.warpline;"
          "mkdir sub");
    const std::string checksums = "cksum *.json *.warpline *.wls *.csv *.nsys-rep";
    const std::string before = shell(checksums).output;
    for (const char* arguments :
         {"run --device p.json -o p.json", "run --predict-with p.json -o sub/../p.json",
          "run s.wls -o ./s.wls", "sweep --device p.json --vary chunks=1 -o soft.csv",
          "sweep --device=p.json --best -o hard.warpline", "export s.warpline -o s.warpline",
          "export s.warpline --baseline b.warpline -o b.warpline",
          "correlate s.warpline b.warpline -o b.warpline", "profile x.nsys-rep -o x.warpline",
          "profile -- cat profile.warpline", "profile -o x.warpline -- cat x.nsys-rep"}) {
        const Printed outcome = warpline(arguments);
        EXPECT_EQ(outcome.status, 2) << arguments;
        EXPECT_THAT(outcome.errors, HasSubstr("is the file being read")) << arguments;
    }
    EXPECT_EQ(shell(checksums).output, before);
}

TEST_F(CommandLine, NoOutputReplacesAReadOnlyFile)
{
    shell("echo kept >a.csv; chmod a-w a.csv; ln -s a.csv link.csv");
    for (const std::string name : {"a.csv", "link.csv"}) {
        const Printed outcome = warpline("run --device t4 -o " + name);
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.errors, HasSubstr(name + ": it is read-only"));
    }
    EXPECT_THAT([&] { writeFile(folder.file("a.csv"), "x"); }, failsWith("read-only"));
    EXPECT_EQ(contentsOf("a.csv"), "kept\n");
}

TEST_F(CommandLine, FilesAreSavedThoughNobodyReadsTheOutput)
{
    const ScopedVariable nsys("WARPLINE_NSYS", makePretendNsys(folder.path()));
    for (const auto& [arguments, file] : {std::pair{"sweep --vary chunks=1,2 --json", "a.csv"},
                                          {"run", "b.warpline"},
                                          {"export b.warpline --json", "c.json"},
                                          {"profile --chunks 8", "d.warpline"},
                                          {"correlate d.warpline", "e.warpline"}}) {
        // Descriptor 3 is a pipe whose reader has gone.
        const Outcome outcome =
            shell(fmt::format("exec 3> >(:); wait $!; $W {} -o {} >&3 2>&3; exit $?", arguments, file));
        EXPECT_EQ(outcome.status, 128 + SIGPIPE) << arguments;
        EXPECT_TRUE(std::filesystem::exists(folder.file(file))) << arguments;
    }
}

TEST_F(CommandLine, TheResultIsPrintedThoughItCannotBeSaved)
{
    const Outcome outcome = shell("ulimit -f 1; $W run --device t4 -o a.json");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.output, testing::AllOf(HasSubstr("simulated on"), HasSubstr("Cannot write a.json")));
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(CommandLine, ASignalLeavesNoTemporaryFile)
{
    writeFile(folder.file("nsys"),
              "#!/bin/sh\necho >\"$TMPDIR/../started\"\nwhile kill -0 $PPID; do sleep 0.05; done\n");
    shell("chmod +x nsys; mkdir work");
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        // With job control, a background job does not ignore SIGINT.
        const Outcome outcome = shell(fmt::format(
            "set -m; $W run --device t4 --chunks 4096 -o work/a.json >/dev/null & shopt -s nullglob;"
            "until for f in work/.*.part; do [ -s $f ] && break 2; done; [ -e work/a.json ]; do :; done;"
            "kill -{} $!; wait $!",
            signal));
        EXPECT_EQ(outcome.status, 128 + signal) << outcome.output;
        std::filesystem::remove(folder.file("work/a.json"));
        EXPECT_TRUE(std::filesystem::is_empty(folder.file("work"))) << signal;
    }
    const Outcome outcome = shell("TMPDIR=$PWD/work WARPLINE_NSYS=./nsys $W profile -o work/a.warpline & "
                                  "until [ -e started ]; do sleep 0.01; done; kill $!; wait $!");
    EXPECT_EQ(outcome.status, 128 + SIGTERM);
    EXPECT_TRUE(std::filesystem::is_empty(folder.file("work")));
}

#if WARPLINE_GUI
TEST_F(CommandLine, DrawsPicturesWithNoDisplay)
{
    for (const char* picture : {"timeline", "window"}) {
        const Printed outcome =
            warpline(fmt::format("run --device gtx780 --chunks 5 --picture {} -o x.PNG", picture));
        EXPECT_EQ(outcome.status, 0);
        EXPECT_EQ(outcome.errors, "");
        EXPECT_THAT(readFile(folder.file("x.PNG"), 16 * mib), testing::StartsWith("\x89PNG"));
        std::filesystem::remove(folder.file("x.PNG"));
    }
    EXPECT_EQ(warpline("run -o x.jpg").status, 2);
    EXPECT_THAT(warpline("").errors, HasSubstr("There is no display"));
}
#endif

} // namespace
} // namespace warpline::test
