#include "engine/analysis/Summary.h"
#include "engine/base/Files.h"
#include "engine/base/Gzip.h"
#include "engine/base/Lines.h"
#include "engine/gpu/CompilerOutput.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"
#include "tests/engine/Expect.h"
#include "tests/support/TraceFiles.h"

#include <regex>

namespace warpline::test {
namespace {

using namespace std::string_literals;

std::string savedFile(const std::string& name)
{
    return readFile(dataFile("files/" + name), mib);
}

std::string rewritten(const std::string& text, const char* pattern, const std::string& replacement)
{
    return std::regex_replace(text, std::regex(pattern), replacement);
}

std::string bytesOfUtf16(std::u16string_view text, bool isBigEndian)
{
    std::string bytes;
    for (const char16_t unit : text) {
        const auto high = static_cast<char>(unit >> 8U);
        const auto low = static_cast<char>(unit & 0xFFU);
        bytes += isBigEndian ? std::string{high, low} : std::string{low, high};
    }
    return bytes;
}

Nanoseconds timeOfScript(const std::string& script)
{
    return simulate(makeExperiment({{"script", script}}), builtInProfile("textbook"))->totalTime();
}

TEST(Text, Utf16OfEitherByteOrderIsDecoded)
{
    for (const bool isBigEndian : {false, true}) {
        EXPECT_EQ(plainText(bytesOfUtf16(u"\ufeff// µ 🚀\r\nx", isBigEndian)), "// µ 🚀\nx");
        EXPECT_EQ(asUtf8(Input::ofBytes(bytesOfUtf16(u"\ufeff", isBigEndian))).peek(), "");
        const std::u16string severalBlocks = u"\ufeff" + std::u16string(100'000, u'€');
        EXPECT_EQ(plainText(bytesOfUtf16(severalBlocks, isBigEndian)).size(), 300'000U);
    }
    EXPECT_THAT([] { plainText(bytesOfUtf16(u"\xfeff// \xd83d\nx = 1", false)); },
                failsWith("damaged UTF-16 text"));
}

TEST(Text, AnInvalidByteNeverTakesItsNeighboursWithIt)
{
    EXPECT_EQ(plainText("// caf\xE9\n12\xF0"s + "34"), "// caf\ufffd\n12\ufffd34");
}

TEST(Text, PrintableLeavesOnlyWhatATerminalAndXmlAccept)
{
    EXPECT_EQ(printable("a\x1b[2J\xC2\x9B µs 🚀\n"), "a [2J  µs 🚀 ");
    EXPECT_EQ(printable("\xB5s \xEF\xBF\xBE\xEF\xBF\xBF"), "\ufffds \ufffd\ufffd");
    EXPECT_EQ(printable("\xED\xA0\x80"), "\ufffd\ufffd\ufffd");
}

TEST(Text, EveryLineBreakEndsAScriptsLine)
{
    const std::string saved = savedFile("word-line-breaks.wls");
    for (const char* lineBreak : {"\v", "\n", "\r", "\r\n", "\f", "\xC2\x85", "\u2028", "\u2029"})
        EXPECT_EQ(timeOfScript(rewritten(saved, "\v", lineBreak)), 4 * millisecond) << lineBreak;
}

TEST(Text, InvisibleCharactersAndOtherSpacesChangeNoScript)
{
    EXPECT_EQ(timeOfScript(savedFile("zero-width-space.wls")), 4 * millisecond);
    for (const char* invisible : {"\u200b", "\u200c", "\u200d", "\u200e", "\u2060", "\ufeff", "\u00ad"})
        EXPECT_EQ(timeOfScript(rewritten("\n_host_Work(1_2ms)_", "_", invisible)), 12 * millisecond);
    for (const char* space : {"\u00a0", "\u2003", "\u2009", "\u202f", "\u3000", "\xA0"})
        EXPECT_EQ(timeOfScript(rewritten("_let_t_=_2_s\nhostWork(t)", "_", space)), 2 * second);
    EXPECT_EQ(plainText("// 👩\u200d💻"), "// 👩\u200d💻");
    EXPECT_THAT([] { timeOfScript("hostWork(2 \u00d7 1ms)"); }, failsWith("It is U+00D7"));
}

TEST(Text, AByteThatCouldChangeAScriptsResultIsRefusedWithItsLine)
{
    EXPECT_THAT([] { timeOfScript(savedFile("windows-dash.wls")); },
                failsWith("Line 1, column 14: The text is not UTF-8"));
    for (const char* dash : {"\x96", "\x97", "\xC2\x96", "\x1E"})
        EXPECT_THAT([&] { timeOfScript("let s = 4\nhostWork((10 + 1"s + dash + "s) * 1ms)"); },
                    failsWith("Line 2, column 17: The text is not UTF-8"));
    EXPECT_EQ(timeOfScript("// Caf\xE9 \x96 \x93th\xE9\x94\nhostWork(250 \xB5s)"), 250 * microsecond);
}

TEST(Text, ProfilesAndToolOutputAreDecodedLikeScripts)
{
    const std::string ascii = rewritten(serializeProfile(builtInProfile("t4")), "[^ -~\n]", "");
    const std::u16string profile = u"\ufeff" + std::u16string(ascii.begin(), ascii.end());
    EXPECT_EQ(parseProfile(bytesOfUtf16(profile, false)), parseProfile(ascii));

    const std::string log = "ptxas info : Compiling entry function \x91_Z1kv\x92 for \x91sm_90\x92\v"
                            "\x1b[1mptxas info\x1b[0m : Used\xA0 24\tregisters";
    const CompiledKernel kernel = parseToolOutput(log).kernels.at(0);
    EXPECT_EQ(kernel.name, "k()");
    EXPECT_EQ(kernel.resources.registersPerThread, 24);
}

TEST(Text, ATablePastedFromATerminalGivesItsOperations)
{
    const std::string pasted = savedFile("pasted-table.txt");
    const RunPtr expected = openedBytes(pasted);
    EXPECT_EQ(summarize(expected->trace).kernels, 1);
    EXPECT_EQ(summarize(expected->trace).copies, 3);
    EXPECT_EQ(expected->totalTime(), 1'192'760);
    for (const std::string& variant :
         {"   " + pasted, rewritten(pasted, " *\n *", "\n"), rewritten(pasted, "\n", "\n    "),
          rewritten(pasted, "\n", "\r\n\r\n"), rewritten(pasted, " ", "\u00a0"),
          "> " + rewritten(pasted, "\n", "\n> "), "```\n" + pasted + "```\n",
          "\x1b[1m" + rewritten(pasted, "\n", "\x1b[0m\n\x1b[32m"),
          "$ nsys stats -r cuda_gpu_trace a.nsys-rep\n\n" + pasted + "\nme@lab:~$ "}) {
        const RunPtr run = openedBytes(variant);
        EXPECT_TRUE(std::ranges::equal(run->trace.operations, expected->trace.operations)) << variant;
        EXPECT_TRUE(run->captureFile()->skipped.empty()) << variant;
    }
    const RunPtr shifted = openedBytes(rewritten(pasted, "344,733 ", "344,733       "));
    EXPECT_EQ(shifted->trace.operations.size(), 3U);
    EXPECT_THAT(shifted->notes, testing::Contains(testing::HasSubstr("skipped is line 4")));
}

TEST(Gzip, MembersJoinAndPaddingIsIgnored)
{
    const std::string large(mib, 'x');
    EXPECT_EQ(unzipped(gzipped("a") + gzipped("") + gzipped(large) + gzipped("b")), "a" + large + "b");
    EXPECT_EQ(unzipped(gzipped(large) + std::string(512, '\0')), large);
    // This header has an extra field, as bgzip writes it, and a file name.
    EXPECT_EQ(unzipped("\x1F\x8B\x08\x0C\0\0\0\0\0\x03\x02\0xyname\0"s + gzipped("a").substr(10)), "a");
}

TEST(Gzip, AWrongChecksumIsFoundWithoutReadingPastTheData)
{
    std::string member = gzipped("The quick brown fox");
    member[member.size() - 6] ^= 1;
    EXPECT_THAT([&] { gunzipped(Input::ofBytes(member)).peek(); }, failsWith("incorrect data check"));
}

TEST(Gzip, EveryCutWithinAMemberIsTruncation)
{
    const std::string member = gzipped("The quick brown fox");
    for (std::size_t length = 2; length < member.size(); ++length) {
        const std::string cut = member.substr(0, length);
        EXPECT_THAT([&] { unzipped(cut); }, failsWith("It is truncated")) << length;
        EXPECT_THAT([&] { unzipped(member + cut); }, failsWith("It is truncated")) << length;
    }
}

} // namespace
} // namespace warpline::test
