#include "engine/base/Files.h"
#include "engine/gpu/Figures.h"
#include "tests/engine/Expect.h"
#include "tests/support/ThisSystem.h"

#include <regex>

namespace warpline::test {
namespace {

std::string edited(const std::string& pattern, const std::string& replacement)
{
    return std::regex_replace(serializeProfile(builtInProfile("k20c")), std::regex(pattern), replacement);
}

TEST(Profile, EveryBuiltInOneSurvivesAFileAndRuns)
{
    EXPECT_EQ(builtInProfileNames().size(), 19U);
    for (const std::string_view name : builtInProfileNames()) {
        EXPECT_EQ(parseProfile(serializeProfile(builtInProfile(name))), builtInProfile(name)) << name;
        EXPECT_EQ(simulated("", name)->trace.operations.size(), 32U) << name;
    }
}

TEST(Profile, AFileOfVersionOneStillOpens)
{
    const DeviceProfile profile = loadProfile(WARPLINE_TEST_DATA "/profile-v1.json");
    EXPECT_EQ(profile.name, "NVIDIA H100 80GB HBM3");
    EXPECT_EQ(profile.sms, 132);
    EXPECT_FALSE(isMeasured(profile, &DeviceProfile::uploadRate));
}

TEST(Profile, EditorsDoNotChangeItsMeaning)
{
    const DeviceProfile& original = builtInProfile("k20c");
    EXPECT_EQ(parseProfile("\xEF\xBB\xBF" + edited("\n", "\r\n")), original);
    EXPECT_EQ(parseProfile(edited("\"nominal\"", "\" Nominal \"")), original);
    EXPECT_EQ(parseProfile("// For the class\n" + edited("\"sms\": 13", "\"sms\": 13.0") + "\n\n"), original);
}

TEST(Profile, ADamagedOneIsRefusedByFieldName)
{
    const std::vector<std::array<std::string, 3>> cases{
        {"\"sms\": 13", "\"sms\": 0", "\"sms\" is 0, but must be from 1 to 4096"},
        {"\"sms\": 13", "\"sms\": 1.5", "\"sms\" is 1.5, but must be a whole number"},
        {"\"sms\": 13", "\"sms\": \"13\"", "\"sms\" is \"13\", but must be a number without quotes"},
        {"\"sms\": 13,", "", "\"sms\" is missing"},
        {"\"sms\": 13", "\"sms\": 13, \"sms\": 14", "\"sms\" is given twice"},
        {"\"sms\"", "\"smms\"", "\"smms\" is not a figure"},
        {"\"upload_gbps\": [0-9.]+", "\"upload_gbps\": -7", "\"upload_gbps\" is -7"},
        {"\"integrated\": false", "\"integrated\": 0", "\"integrated\" is 0, but must be true or false"},
        {"signals\": false", "signals\": true",
         "\"delayed_kernel_signals\" belongs to a single kernel queue"},
        {"\"3.5\"", "\"4.0\"", "\"compute_capability\" is 4.0"},
        {"\"nominal\"", "\"guess\"", "\"basis\" is \"guess\""},
        {"\"version\": 1", "\"version\": 2", "a newer release"},
        {"warpline-profile", "other", "not a device profile"},
        {"\\}\n$", "", "not valid JSON"},
    };
    for (const auto& each : cases)
        EXPECT_THAT([&] { parseProfile(edited(each[0], each[1])); }, failsWith(each[2]));
    EXPECT_THAT([] { parseProfile(" \n"); }, failsWith("empty"));
    EXPECT_THAT([] { parseProfile(std::string(100'000, '[')); }, failsWith("levels deep"));
}

TEST(Files, AFailedWriteNamesTheCauseAndLeavesNothingBehind)
{
    const TemporaryFolder folder;
    EXPECT_THAT([&] { writeFile(folder.file("missing/a.json"), "x"); },
                failsWith("No such file or directory"));
    EXPECT_THAT([&] { writeFile(folder.path(), "x"); }, failsWith("not a file"));
    requireWritable(folder.file("a.json"));
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
    writeFile(folder.file("a.json"), "first");
    EXPECT_THAT([&] { readFile(folder.file("a.json"), 3); }, failsWith("larger than 3 B"));
}

TEST(Files, AWriteGoesThroughALink)
{
    if (!isPosix())
        GTEST_SKIP() << "There are no symbolic links here.";
    const TemporaryFolder folder;
    writeFile(folder.file("a.json"), "first");
    std::filesystem::create_symlink("a.json", folder.file("link"));
    writeFile(folder.file("link"), "second");
    EXPECT_EQ(readFile(folder.file("a.json"), kib), "second");
}

} // namespace
} // namespace warpline::test
