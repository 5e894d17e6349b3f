#include "tests/lessons/LessonTest.h"

#include <set>

// A search over each challenge's free knobs, for a pass that lacks what the lesson teaches. The criteria look
// at the run's calls and bars, and use none of the challenges' goals.
namespace warpline::test {
namespace {

using Criterion = bool (*)(const Run& run);

std::string settingOf(const Run& run, std::string_view name)
{
    const Knob& knob = knobNamed(run.experiment(), name);
    return knob.format(run.experiment().value(knob));
}

std::int64_t numberOf(const Run& run, std::string_view name)
{
    return run.experiment().number(knobNamed(run.experiment(), name));
}

bool pipelinesFromPinnedMemory(const Run& run)
{
    return isPipelined(run.trace) && settingOf(run, "memory") == "pinned";
}

bool issuesASecondUploadBeforeTheFirstDownload(const Run& run)
{
    int uploads = 0;
    for (const Call& call : run.program.calls) {
        const auto* copy = std::get_if<program::Copy>(&call.action);
        if (copy != nullptr && run.program.buffers[copy->target.buffer].memory != MemoryKind::Device)
            break;
        uploads += copy != nullptr ? 1 : 0;
    }
    return uploads > 1;
}

bool hasNoFaultsAndOverlapsTheLink(const Run& run)
{
    const std::string memory = settingOf(run, "memory");
    const bool prefetchesAhead = runBeside(run.trace, OpKind::MigrationUp, OpKind::Kernel);
    return memory == "mapped" || (memory == "managed-prefetch" && prefetchesAhead) ||
           pipelinesFromPinnedMemory(run);
}

bool hasAllThreeFaultsMended(const Run& run)
{
    const std::set<std::string> serializing{"default-stream", "sync-copy", "sync-memset", "device-sync",
                                            "free"};
    return pipelinesFromPinnedMemory(run) && !serializing.contains(settingOf(run, "hazard"));
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): a failure here fails the tests.
const std::map<std::string, Criterion> knobCriteria{
    {"pinned", pipelinesFromPinnedMemory},
    {"pipelining", [](const Run& run) { return isPipelined(run.trace) && numberOf(run, "chunks") > 8; }},
    {"chunks", [](const Run& run) { return numberOf(run, "chunks") > 2 && numberOf(run, "chunks") <= 32; }},
    {"issue-order", issuesASecondUploadBeforeTheFirstDownload},
    {"hyper-q", [](const Run& run) { return settingOf(run, "layout") == "breadth-first"; }},
    {"default-stream", [](const Run& run) { return settingOf(run, "default-stream") == "per-thread"; }},
    {"heat", [](const Run& run) { return settingOf(run, "variant") == "buffered"; }},
    {"nsys", hasAllThreeFaultsMended},
    {"mapped-managed", hasNoFaultsAndOverlapsTheLink},
    {"several-gpus", [](const Run& run) { return isPipelined(run.trace) && numberOf(run, "chunks") > 2; }},
    // Six blocks fit an SM, which has 2,048 threads.
    {"occupancy", [](const Run& run) { return 6 * roundUp(numberOf(run, "block"), 32) >= 1800; }},
    {"latency", [](const Run& run) { return numberOf(run, "block") >= 4 * 64; }},
    {"coalescing", [](const Run& run) { return settingOf(run, "access") == "interleaved"; }},
    {"banks", [](const Run& run) { return numberOf(run, "padding") % 2 == 1; }},
    {"divergence", [](const Run& run) { return settingOf(run, "split") == "warps"; }}};

/// A slider's stops and the numbers between them. Over 256 chunks are slow to simulate, and are tried only
/// where no other knob is free.
std::vector<KnobValue> valuesToTry(const Knob& knob, bool isAlone)
{
    std::vector<KnobValue> values = knob.suggestedValues();
    if (knob.type != KnobType::Count)
        return values;
    for (const std::int64_t between : {3, 5, 6, 7, 9, 12, 20, 24, 48, 96, 200, 300, 384, 640, 1000}) {
        if (between <= knob.maximum && std::ranges::count(values, KnobValue(between)) == 0)
            values.emplace_back(between);
    }
    if (knob.name == "chunks" && !isAlone)
        std::erase_if(values, [](const KnobValue& value) { return std::get<std::int64_t>(value) > 256; });
    return values;
}

/// Gives every combination, or a seeded sample where there are too many.
std::vector<Experiment> settingsToTry(const lessons::Challenge& challenge)
{
    constexpr std::size_t maxSettings = 400;
    std::vector<Experiment> settings{challenge.start.experiment};
    for (const std::string& name : challenge.free) {
        const Knob& knob = knobNamed(challenge.start.experiment, name);
        std::vector<Experiment> wider;
        for (const Experiment& each : settings) {
            for (const KnobValue& value : valuesToTry(knob, challenge.free.size() == 1))
                wider.push_back(each.with(knob, value));
        }
        settings = std::move(wider);
    }
    // NOLINTNEXTLINE(cert-msc32-c, cert-msc51-cpp): The cases are to be the same each time.
    std::shuffle(settings.begin(), settings.end(), std::mt19937(1));
    settings.resize(std::min(settings.size(), maxSettings));
    return settings;
}

std::vector<std::string> lessonsWithKnobs()
{
    std::vector<std::string> ids;
    for (const auto& [id, criterion] : knobCriteria)
        ids.push_back(id);
    return ids;
}

using KnobSearch = testing::TestWithParam<std::string>;

TEST_P(KnobSearch, FindsNoPassThatLacksWhatTheLessonTeaches)
{
    const lessons::Judge judge(lessons::loadLesson(GetParam())->challenges.front());
    const std::vector<Experiment> settings = settingsToTry(judge.challenge());
    int passes = 0;
    for (const Experiment& answer : settings) {
        const lessons::Grade graded = judge.grade(answer);
        if (!graded.passed())
            continue;
        ++passes;
        EXPECT_TRUE(knobCriteria.at(GetParam())(*graded.result->run)) << answer.commandLine();
    }
    EXPECT_GT(passes, 0);
    EXPECT_LT(passes, std::ssize(settings));
    RecordProperty("tried", static_cast<int>(settings.size()));
    RecordProperty("passed", passes);
}

INSTANTIATE_TEST_SUITE_P(Course, KnobSearch, testing::ValuesIn(lessonsWithKnobs()));

TEST(Course, EveryChallengeOfKnobsIsSearched)
{
    for (const lessons::LessonPtr& lesson : lessons::builtInLessons()) {
        for (const lessons::Challenge& challenge : lesson->challenges) {
            const bool isSearched = knobCriteria.contains(lesson->id) && challenge.name == "1";
            EXPECT_TRUE(isSearched || challenge.program || challenge.isFree("script")) << lesson->id;
        }
    }
}

} // namespace
} // namespace warpline::test
