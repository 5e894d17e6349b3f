#include "engine/base/Files.h"
#include "engine/gpu/CompilerOutput.h"
#include "tests/engine/Expect.h"

namespace warpline::test {
namespace {

std::string sample(const std::string& name)
{
    return readFile(std::string(WARPLINE_TEST_DATA) + "/tools/" + name, mib);
}

TEST(ToolOutput, PtxasAndCuobjdumpGiveTheSameKernels)
{
    for (const char* name : {"ptxas.txt", "cuobjdump.txt"}) {
        const ToolOutput output = parseToolOutput(sample(name));
        ASSERT_EQ(output.kernels.size(), 3U) << name;
        const auto kernel = std::ranges::find_if(
            output.kernels, [](const auto& one) { return one.name.find("skipsLast") != std::string::npos; });
        ASSERT_NE(kernel, output.kernels.end()) << name;
        EXPECT_THAT(kernel->name, testing::StartsWith("warpline::test::skipsLast"));
        EXPECT_EQ(kernel->capability, (ComputeCapability{9, 0}));
        EXPECT_EQ(kernel->resources.registersPerThread, 12);
    }
}

TEST(ToolOutput, CuobjdumpCountsTheDriversKibFromHopperOn)
{
    for (const auto& [capability, printed] : {std::pair{80, 1024}, {90, 2048}, {120, 2048}}) {
        const std::string text = fmt::format(
            "arch = sm_{}\n Function f:\n  REG:10 SHARED:{} CONSTANT[0]:360\n", capability, printed);
        EXPECT_EQ(parseToolOutput(text).kernels.at(0).resources.shared, 1024) << capability;
    }
}

TEST(ToolOutput, LineEndsAndABomMakeNoDifference)
{
    std::string saved = "\xEF\xBB\xBF";
    for (const char letter : sample("ptxas.txt"))
        saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    EXPECT_EQ(parseToolOutput(saved).kernels, parseToolOutput(sample("ptxas.txt")).kernels);
}

TEST(ToolOutput, DeviceQueryGivesAProfile)
{
    const ToolOutput output = parseToolOutput(sample("made-up-devicequery.txt"));
    ASSERT_EQ(output.devices.size(), 1U);
    EXPECT_EQ(output.devices[0].name, "Made-up card");
    EXPECT_EQ(output.devices[0].capability, (ComputeCapability{8, 6}));
    EXPECT_EQ(output.devices[0].sms, 30);
}

TEST(ToolOutput, OtherTextIsToldWhatWasLookedFor)
{
    for (const char* tool : {"ptxas", "cuobjdump", "deviceQuery"})
        EXPECT_THAT([] { parseToolOutput("Hello"); }, failsWith(tool));
}

} // namespace
} // namespace warpline::test
