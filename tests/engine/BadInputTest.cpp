#include "engine/analysis/Summary.h"
#include "engine/base/Files.h"
#include "engine/base/Gzip.h"
#include "engine/base/Text.h"
#include "tests/engine/Expect.h"
#include "tests/support/TraceFiles.h"

#include <gmock/gmock.h>

#include <regex>

namespace warpline::test {
namespace {

using namespace std::string_literals;

std::string cleanCsv()
{
    return readFile(dataFile("traces/h200-depth-pinned.csv"), mib);
}

std::string withPattern(const std::string& text, const char* pattern, const char* replacement)
{
    return std::regex_replace(text, std::regex(pattern), replacement);
}

std::string withSemicolons(const std::string& csv)
{
    return withPattern(withPattern(withPattern(csv, ",", ";"), "; ", ", "), R"((\d)\.(\d))", "$1,$2");
}

std::string asUtf16(const std::string& ascii)
{
    std::string wide = "\xFF\xFE";
    for (const char letter : ascii)
        wide += {letter, '\0'};
    return wide;
}

TEST(BadInput, ACsvAsPeopleSaveItGivesTheSameOperations)
{
    const std::string clean = cleanCsv();
    const std::string grouped = withPattern(
        withSemicolons(clean), R"(\n(\d)(\d{3})(\d{3})(\d{3});(\d{3})(\d{3});)", "\n$1.$2.$3.$4;$5.$6;");
    const std::string otherReport = "\nProcessing [x.sqlite] with [cuda_api_sum.py]...\nTime (%),Total Time "
                                    "(ns),Name\n50.0,12,cudaFree\n";
    const RunPtr expected = openedBytes(clean);
    int number = 0;
    for (const std::string& variant :
         {withSemicolons(clean), grouped, "\xEF\xBB\xBF" + withPattern(clean, "\n", "\r\n"),
          withPattern(clean, "\n", "\r"), lowerCase(clean),
          "[INFO] loss \"1.5\n{\"epoch\": 1}\n\nsep=;\n" + withSemicolons(clean) + ";;;;\n\n",
          clean + otherReport, "Grid Size: 256\nThe columns CorrId and GrdX follow\n" + clean,
          withPattern(clean, "\n2039191179", "\n\nsee here\n2039191179"),
          withPattern(std::string(500, '.'), ".", "{\"step\": 1}\n") + clean,
          asUtf16(withPattern(withSemicolons(clean), ";", "\t")), gzipped(clean), std::string(trimmed(clean)),
          withPattern(clean, R"((\d+)\.(\d+))", "\"$1,$2\""),
          withPattern(withPattern(clean, R"(Start \(ns\))", "Start(sec)"), R"(\n(\d)(\d{9}),)",
                      "\n$1.$2,")}) {
        const RunPtr run = openedBytes(variant);
        EXPECT_TRUE(std::ranges::equal(run->trace.operations, expected->trace.operations))
            << "Variant " << number;
        EXPECT_TRUE(run->captureFile()->skipped.empty()) << "Variant " << number;
        ++number;
    }
    EXPECT_EQ(summarize(expected->trace).copyKernelOverlap, 4329473);
}

TEST(BadInput, ThePrintedTableIsReadToo)
{
    const RunPtr run =
        openedBytes(" Start (ns)  Duration (ns)  CorrId  GrdX   Device    Strm  Name\n"
                    " ----------  -------------  ------  ----  ---------  ----  ------------------\n"
                    "  1,000,000          1,500       5         T4 (0)       7  [CUDA memcpy HtoD]\n"
                    "  1,002,000            250       6     8   T4 (0)       7  add(int, int)\n");
    EXPECT_EQ(operationOf(run->trace, "HtoD").end, 1500);
    EXPECT_EQ(operationOf(run->trace, "add").end, 2250);
}

TEST(BadInput, ADamagedRowIsCountedAndNamed)
{
    const RunPtr run = openedBytes(withPattern(cleanCsv(), "1708663247,5248988", "1708663247,#VALUE!"));
    EXPECT_EQ(run->trace.operations.size(), 66);
    EXPECT_EQ(run->captureFile()->skipped.at("line that is no complete row"), 1);
    EXPECT_THAT(run->notes, testing::Contains(testing::HasSubstr("line 3")));
    EXPECT_THAT(openedBytes(withPattern(cleanCsv(), "268.435", "n/a"))->notes,
                testing::Contains(testing::HasSubstr("In 3 rows the size")));
}

TEST(BadInput, EachWrongFileIsRefusedWithItsCause)
{
    const std::string database = databaseBytes("odd-nsys.sql");
    std::string scrambled = database;
    std::fill(scrambled.begin() + 100, scrambled.end(), '\x55');
    const std::string json = R"({"traceEvents": [{"ph": "X", "name": "k"}]})";
    std::string badSum = gzipped(json);
    badSum[badSum.size() - 6] ^= 1;
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "It is empty"},
        {gzipped(""), "It is empty"},
        {"hello\n", "no trace that Warpline reads"},
        {"\x01\x00\x00\x02"s, "binary file"},
        {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
        {"<?xml version=\"1.0\"?>\n<session>", "Visual Profiler session"},
        {"PK\x03\x04", "save the sheet as CSV"},
        {"Start  Duration   Grid Size   Block Size\n", "nvprof's trace has no column \"Device\""},
        {database.substr(0, 3000), "It is truncated: it has 3,000 of"},
        {database.substr(0, 40), "It is truncated"},
        {scrambled, "The database is damaged"},
        {databaseBytes("odd-nsys.sql", "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN start;"),
         "no column \"start\""},
        {databaseBytes("odd-nvprof.sql", "DROP TABLE StringTable; DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY;"),
         "not from nsys or nvprof"},
        {json.substr(0, 30), "It is truncated: its JSON stops"},
        {"{\"traceEvents\":\n[}]}", "damaged on line 2"},
        {R"({"name": "package"})", "no \"traceEvents\""},
        {gzipped(json).substr(0, 25), "It is truncated: its compressed data"},
        {badSum, "compressed data is damaged"},
        {cleanCsv().substr(0, 430), "It is truncated: its last line, 4,"},
        {withPattern(cleanCsv(), "Strm", "Other"), "no column \"Strm\""},
        {withPattern(cleanCsv(), R"(Start \(ns\))", "Start (ticks)"), "unknown unit"},
        {withPattern(cleanCsv(), "1708663247", "1.80139E+11"), "a spreadsheet has rounded"},
    };
    for (const auto& each : cases)
        EXPECT_THAT([&] { openedBytes(each.first); }, failsWith(each.second));
    EXPECT_THAT([] { opened("/no/such/file"); }, failsWith("Cannot open /no/such/file. No such file"));
    EXPECT_THAT([] { opened(WARPLINE_TEST_DATA); }, failsWith("Is a directory"));
}

TEST(BadInput, TheLimitsHold)
{
    const auto opening = [](const std::string& bytes) { return [bytes] { openedBytes(bytes); }; };
    EXPECT_THAT(opening("{\"a\":" + std::string(1000, '[')), failsWith("nested more than 200 deep"));
    EXPECT_THAT(opening("{\"a\":\"" + std::string(17 * mib, 'x')), failsWith("longer than 16 MiB"));
    EXPECT_THAT(opening(std::string(17 * mib, 'x')), failsWith("a line longer than 16 MiB"));
    EXPECT_THAT(opening(gzipped(gzipped(gzipped(cleanCsv())))), failsWith("compressed more than 2 times"));

    // Members without end, each a megabyte of one letter.
    const std::string member = gzipped(std::string(mib, 'x'));
    Input endless =
        gunzipped(Input([&](std::span<char> buffer) { return member.copy(buffer.data(), buffer.size()); }));
    EXPECT_THAT([&] { endless.peek(64 * mib); }, failsWith("times its size"));
}

TEST(BadInput, AFilesOwnSqlNeverRuns)
{
    const RunPtr run = openedBytes(
        databaseBytes("odd-nsys.sql", "CREATE VIEW CUPTI_ACTIVITY_KIND_MEMSET AS WITH RECURSIVE n(start) AS "
                                      "(SELECT 1 UNION ALL SELECT start FROM n) SELECT * FROM n;"));
    EXPECT_EQ(summarize(run->trace).memsets, 0);
}

TEST(BadInput, DecimalsAreExact)
{
    EXPECT_EQ(parseDecimal("1712195495505582.988", 3), 1712195495505582988);
    EXPECT_EQ(parseDecimal("-1.2345e+2", 1), -1235);
    EXPECT_EQ(parseDecimal("0.00049", 3), 0);
    EXPECT_EQ(parseDecimal("5e-9", 3), 0);
    for (const char* wrong : {"", ".", "1.2.3", "1e", "NaN", "1e30", "99999999999999999999"})
        EXPECT_EQ(parseDecimal(wrong, 0), std::nullopt) << wrong;
}

} // namespace
} // namespace warpline::test
