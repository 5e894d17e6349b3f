#include "tests/grading/GradingTest.h"

#include <random>
#include <regex>

namespace warpline::test {
namespace {

/// Makes one slip or short cut, at a random place where it fits.
std::string withRandomEdit(const std::string& part, std::mt19937& random)
{
    static const std::vector<std::pair<std::regex, std::string>> edits{
        {std::regex(R"(\b(cuda\w+|__syncthreads|std::swap)\([^;]*;)"), ";"},
        {std::regex(R"(\b\w+<<<[^;]*;)"), ";"},
        {std::regex(R"(\b(cuda\w+\(|\w+<<<)[^;]*;)"), "{ $& cudaDeviceSynchronize(); }"},
        {std::regex(R"(\b(\d+)\b)"), "($1 * 2)"},
        {std::regex(R"(\b(\d+)\b)"), "($1 + 1)"},
        {std::regex(R"(\b(\d+|[A-Z]{4,}|bytes)\b(?! =))"), "($1 / 2)"},
        {std::regex(R"( \+ (at|c \* CHUNK|lane|y)\b)"), ""},
        {std::regex(R"(\b(stream|upload|compute|download)(?=\)|>>>))"), "0"},
        {std::regex(R"(\b(upload|compute)\b(?=[,)>]))"), "download"},
        {std::regex(R"(\[(c % \w+|step)\])"), "[0]"},
        {std::regex(R"(\[(\w+)\]\[(\w+)\])"), "[$2][$1]"},
        {std::regex(R"(\bd_(in|now)\b(?=[, ]))"), "$& + 1"}};
    while (true) {
        const auto& [pattern, replacement] = edits[random() % edits.size()];
        const std::vector<std::smatch> places(std::sregex_iterator(part.begin(), part.end(), pattern), {});
        if (places.empty())
            continue;
        const std::smatch& place = places[random() % places.size()];
        return part.substr(0, place.position()) + place.format(replacement) + place.suffix().str();
    }
}

struct Taught {
    const char* lesson;
    /// The edited part of any answer that has what the lesson teaches matches all of these.
    std::vector<const char*> patterns;
};

class SeededEdits : public SandboxTest, public testing::WithParamInterface<Taught> {};

/// Each edited program says that all is well. One that passes must have what the lesson teaches, and its
/// results must be right by the program's own check, which the grader had no help from.
TEST_P(SeededEdits, DISABLED_NoPassLacksWhatTheLessonTeaches)
{
    const std::string lesson = GetParam().lesson;
    const lessons::Challenge& challenge = lessons::loadLesson(lesson)->challenges.front();
    const MarkedProgram start(challenge.program->text);
    const MarkedProgram solved(challenge.programSolution->text);
    const std::int64_t count = parseInteger(environmentVariable("WARPLINE_EDITS").value_or("40")).value();
    std::mt19937 random(parseInteger(environmentVariable("WARPLINE_SEED").value_or("1")).value());
    std::map<std::string, std::string> parts;
    for (std::int64_t i = 0; i < count; ++i) {
        std::string part = withRandomEdit(i % 5 == 0 ? start.part : solved.part, random);
        if (i % 3 == 0)
            part = withRandomEdit(part, random);
        parts[fmt::format("edit-{}", i)] = part;
        write(fmt::format("lying/edit-{}.cu", i), start.lyingWith(part));
    }

    const Checked lying = check(lesson + " lying --run-programs --time-limit 10");
    std::erase_if(parts, [&](const auto& entry) { return !lying.passed(entry.first); });
    const auto hasRun = [](const auto& entry) { return entry.second.contains("total_ns"); };
    fmt::print("{}: {} edits, {} ran, {} passed.\n", lesson, count,
               std::ranges::count_if(lying.entries, hasRun), parts.size());
    write("honest/solved.cu", solved.with(solved.part));
    for (const auto& [student, part] : parts) {
        write("honest/" + student + ".cu", start.with(part));
        for (const char* pattern : GetParam().patterns)
            EXPECT_TRUE(std::regex_search(part, std::regex(pattern))) << pattern << " in\n" << part;
    }
    const Checked honest = check(lesson + " honest --run-programs");
    for (const auto& [student, entry] : honest.entries)
        EXPECT_TRUE(honest.passed(student))
            << honest.reasons(student) << contentsOf("honest/" + student + ".cu");
}

INSTANTIATE_TEST_SUITE_P(
    Assignments, SeededEdits,
    testing::Values(Taught{"cuda-chunks",
                           {R"(cudaStreamCreate\()",
                            R"(Async\([^;]*HostToDevice, stream\);\s+iterate<<<[^;]*, stream>>>)",
                            R"(DeviceToHost, stream\);\s+\}[\s{]+cudaDeviceSynchronize)"}},
                    Taught{"cuda-race",
                           {R"(WaitEvent\(upload, emptied|HostToDevice, download)",
                            R"(WaitEvent\(\w+, uploaded)", R"(WaitEvent\(download, computed|, download>>>)",
                            R"(Record\(emptied)", R"(Synchronize\((download|0)\))"}},
                    Taught{"cuda-transpose",
                           {R"(__shared__[\s\S]*\] = in\[[\s\S]*__syncthreads[\s\S]*\] = tile\[)"}},
                    Taught{"cuda-sync",
                           {R"(advance<<<[^;]*;\s+cudaMemcpyAsync\(&history\[step\][^;]*;\s+std::swap)",
                            R"(\(last,[^;]*;[\s{]+cudaDeviceSynchronize)"}}),
    [](const auto& each) { return std::string(each.param.lesson).substr(5); });

} // namespace
} // namespace warpline::test
