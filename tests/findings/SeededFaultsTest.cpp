#include "engine/analysis/Result.h"
#include "engine/analysis/SourceLines.h"
#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/process/LocalBackend.h"
#include "engine/process/source/Nvcc.h"
#include "engine/recorder/watch/PageFaults.h"
#include "engine/workloads/Workloads.h"

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

struct SeededFault {
    std::string name;
    int firstLine = 0;
    int secondLine = 0;
};

/// Reads the functions that have two marked lines.
std::vector<SeededFault> seededFaultsIn(std::string_view source)
{
    std::vector<SeededFault> faults;
    SeededFault fault;
    int number = 0;
    for (const std::string_view line : split(source, '\n')) {
        ++number;
        if (line.starts_with("void "))
            fault.name = line.substr(5, line.find('(') - 5);
        if (line.ends_with("// first"))
            fault.firstLine = number;
        if (line.ends_with("// second")) {
            fault.secondLine = number;
            faults.push_back(fault);
        }
    }
    return faults;
}

ResultPtr resultOfSource(const std::string& path, std::vector<std::string> arguments)
{
    Request request{makeExperiment({{"gpus", "0,1"}}), builtInProfile("h100")};
    request.source = SourceProgram{.files = {path}, .arguments = std::move(arguments)};
    ResultPtr result = analyzeRun(LocalBackend().run(request, {}, ignoreProgress));
    const Execution& execution = *result->run->execution;
    EXPECT_EQ(execution.ending, Ending::Exited) << execution.endingMessage;
    EXPECT_EQ(execution.exitStatus, 0) << execution.output;
    return result;
}

TEST(SeededFaults, AreFoundAtTheirLinesAndTheirMendedTwinsAreClean)
{
    if (!findNvcc())
        GTEST_SKIP() << "There is no nvcc.";
    const std::string path = WARPLINE_TEST_DATA "/faults/streams.cu";
    const std::vector<SeededFault> faults = seededFaultsIn(readFile(path, mib));
    ASSERT_EQ(faults.size(), 20);
    for (const SeededFault& fault : faults) {
        SCOPED_TRACE(fault.name);
        EXPECT_THAT(resultOfSource(path, {fault.name, "mended"})->races, testing::SizeIs(0));
        if (fault.name == "hostWaitsForWrongChunk" && !recorder::watch::canStep)
            continue;
        const ResultPtr result = resultOfSource(path, {fault.name});
        const std::vector<Finding>& findings = result->analysis.findings;
        const auto race = std::ranges::find(findings, raceFindingId, &Finding::id);
        if (race == findings.end()) {
            ADD_FAILURE() << "The race was not found.";
            continue;
        }
        EXPECT_EQ(locationOf(*result->run, result->races.front().first).line, fault.firstLine);
        EXPECT_EQ(locationOf(*result->run, result->races.front().second).line, fault.secondLine);
        for (const int line : {fault.firstLine, fault.secondLine})
            EXPECT_THAT(race->text, testing::HasSubstr(fmt::format("(line {})", line)));
        EXPECT_EQ(contains(race->text, "They share only 4 bytes"),
                  fault.name == "chunksOverlapByOne" || fault.name == "haloNotAwaited");
        EXPECT_EQ(contains(race->text, "2 streams may still be using it"),
                  fault.name == "hostWaitsForNoChunk");
    }
}

TEST(SeededFaults, InKernelsAreFoundAtTheirLinesAndNowhereElse)
{
    if (!findNvcc())
        GTEST_SKIP() << "There is no nvcc.";
    const std::string path = WARPLINE_TEST_DATA "/faults/kernels.cu";
    const std::string source = readFile(path, mib);
    const std::vector<Finding> findings = resultOfSource(path, {})->analysis.findings;
    const std::map<std::string, std::string> expected{{"uncoalesced", "naiveTranspose wastes"},
                                                      {"bank-conflicts", "tiledTranspose<0> wastes"},
                                                      {"divergence", "twoPaths<1> wastes"},
                                                      {"out-of-bounds", "thread 255 of block 3"}};
    for (const auto& [id, words] : expected) {
        ASSERT_EQ(std::ranges::count(findings, id, &Finding::id), 1) << id;
        const Finding& finding = *std::ranges::find(findings, id, &Finding::id);
        EXPECT_THAT(finding.text, testing::HasSubstr(words));
        EXPECT_TRUE(split(source, '\n').at(finding.locations.at(0).line - 1).ends_with("// " + id))
            << finding.text;
    }
}

} // namespace
} // namespace warpline::test
