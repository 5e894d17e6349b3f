#include "engine/analysis/Result.h"
#include "engine/base/Text.h"
#include "engine/simulator/Simulator.h"
#include "tests/engine/Expect.h"

#include <set>

namespace warpline::test {
namespace {

using testing::HasSubstr;
using CallSet = unsigned;

/// Tries every order in which CUDA may finish a Program's calls. It shares no code with the checker.
class BruteForce {
public:
    explicit BruteForce(const Program& program)
        : m_program(program), m_calls(program.calls.begin(), program.calls.end())
    {
        explore(0);
    }

    bool races(std::size_t first, std::size_t later) const
    {
        for (const program::Touch& a : touchesOf(m_program, m_calls[first])) {
            for (const program::Touch& b : touchesOf(m_program, m_calls[later])) {
                const bool overlap = a.range.buffer == b.range.buffer &&
                                     a.range.offset < b.range.offset + b.range.bytes &&
                                     b.range.offset < a.range.offset + a.range.bytes;
                if (overlap && (a.writes || b.writes))
                    return std::ranges::any_of(
                        m_seen, [&](CallSet done) { return has(done, later) && !has(done, first); });
            }
        }
        return false;
    }

private:
    static bool has(CallSet calls, std::size_t call) { return (calls >> call & 1U) != 0; }
    StreamKind kindOf(std::size_t call) const { return m_program.streams[m_calls[call].stream].kind; }

    bool isQueued(std::size_t call) const
    {
        const CallRole role = roleOf(m_calls[call]);
        return role == CallRole::Work || role == CallRole::Record || role == CallRole::Wait;
    }

    bool holdsHost(std::size_t call) const
    {
        const auto* copy = std::get_if<program::Copy>(&m_calls[call].action);
        return !isQueued(call) || (copy != nullptr && !copy->async &&
                                   m_program.buffers[copy->source.buffer].memory !=
                                       m_program.buffers[copy->target.buffer].memory);
    }

    bool waitsFor(std::size_t call, std::size_t earlier) const
    {
        const CallRole role = roleOf(m_calls[call]);
        if (holdsHost(earlier) || role == CallRole::SyncDevice)
            return true;
        if (role == CallRole::Wait || role == CallRole::SyncEvent) {
            const auto records = [&](const Call& each) {
                return roleOf(each) == CallRole::Record && eventOf(each) == eventOf(m_calls[call]);
            };
            if (records(m_calls[earlier]) && std::none_of(&m_calls[earlier] + 1, &m_calls[call], records))
                return true;
        }
        const bool meetsLegacy =
            (kindOf(call) == StreamKind::LegacyDefault && kindOf(earlier) == StreamKind::Blocking) ||
            (isQueued(call) && kindOf(call) == StreamKind::Blocking &&
             kindOf(earlier) == StreamKind::LegacyDefault);
        return (isQueued(call) || role == CallRole::SyncStream) &&
               (m_calls[call].stream == m_calls[earlier].stream || meetsLegacy);
    }

    void explore(CallSet done)
    {
        if (!m_seen.insert(done).second)
            return;
        for (std::size_t call = 0; call < m_calls.size(); ++call) {
            bool isReady = !has(done, call);
            for (std::size_t earlier = 0; earlier < call && isReady; ++earlier)
                isReady = has(done, earlier) || !waitsFor(call, earlier);
            if (isReady)
                explore(done | 1U << call);
        }
    }

    const Program& m_program;
    std::vector<Call> m_calls;
    std::set<CallSet> m_seen;
};

std::string randomScript(std::mt19937& generator)
{
    const auto pick = [&](std::initializer_list<const char*> words) {
        return std::string(words.begin()[generator() % words.size()]);
    };
    std::string text = "pinned h = 3, g = 3; device d = 3, c = 3; stream s, t, n nonblocking; event e, "
                       "f\ncudaEventRecord(e, s); cudaEventRecord(f, n)\n";
    for (auto left = 2 + generator() % 8; left > 0; --left) {
        const std::string stream = pick({"0", "s", "s", "t", "t", "n"});
        const std::string event = pick({"e", "f"});
        const std::string length = pick({"1", "2"});
        const std::string host = fmt::format("{}[{}, {}]", pick({"h", "g"}), pick({"0", "1"}), length);
        const std::string device = fmt::format("d[{}, {}]", pick({"0", "1"}), length);
        const std::string ends = generator() % 2 == 0   ? "{2}, {3}"
                                 : generator() % 4 == 0 ? "c[0, {4}], {3}"
                                                        : "{3}, {2}";
        const std::array forms{
            "cudaMemcpyAsync(" + ends + ", {0})",
            "cudaMemcpyAsync(" + ends + ", {0})",
            "cudaMemcpy(" + ends + ")",
            "K<<<1, 1, 0, {0}>>>() time 1us " + pick({"reads {3}", "writes {3}", "reads {3} writes c"}),
            "hostWork(1us) " + pick({"reads {2}", "writes {2}"}),
            pick({"cudaEventRecord({1}, {0})"}),
            pick({"cudaStreamWaitEvent({0}, {1})"}),
            pick({"cudaStreamSynchronize({0})", "cudaEventSynchronize({1})", "cudaStreamSynchronize({0})",
                  "cudaDeviceSynchronize()", "cudaStreamQuery({0})"})};
        text += fmt::format(fmt::runtime(forms.at(generator() % forms.size())), stream, event, host, device,
                            length) +
                '\n';
    }
    return text;
}

ResultPtr studied(const std::string& script)
{
    return analyzeRun(simulate(makeExperiment({{"script", script}}), builtInProfile("h200")));
}

TEST(Races, TheCheckerAgreesWithASearchOfAllOrderings)
{
    constexpr int programs = 5000;
    std::mt19937 generator(6); // NOLINT(cert-msc32-c, cert-msc51-cpp): the cases must repeat
    int racy = 0;
    for (int i = 0; i < programs; ++i) {
        const std::string text = randomScript(generator);
        const Program program = buildProgram(makeExperiment({{"script", text}}), builtInProfile("h200"));
        const BruteForce search(program);
        std::set<std::size_t> expected;
        for (std::size_t later = 0; later < program.calls.size(); ++later) {
            for (std::size_t first = 0; first < later; ++first) {
                if (search.races(first, later))
                    expected.insert(later);
            }
        }
        std::set<std::size_t> found;
        for (const Race& race : findRaces(program)) {
            found.insert(indexOf(race.second));
            ASSERT_TRUE(search.races(indexOf(race.first), indexOf(race.second))) << text;
        }
        ASSERT_EQ(found, expected) << text;
        racy += found.empty() ? 0 : 1;
    }
    RecordProperty("racy", racy);
    EXPECT_GT(racy, programs / 5);
    EXPECT_LT(racy, programs * 4 / 5);
}

TEST(Races, TheOfferedFixesEndEveryRace)
{
    std::mt19937 generator(7); // NOLINT(cert-msc32-c, cert-msc51-cpp): the cases must repeat
    for (int i = 0; i < 300; ++i) {
        const std::string text = randomScript(generator);
        ResultPtr result = studied(text);
        for (int fixes = 0; !result->races.empty(); ++fixes) {
            ASSERT_TRUE(result->suggestions.front() && fixes < 40) << text;
            result = analyzeRun(simulate(result->suggestions.front()->experiment, builtInProfile("h200")));
        }
    }
}

TEST(Races, NoBuiltInLayoutRaces)
{
    std::vector<std::string> cases = everyKindOfExperiment();
    for (const char* layout : {"serial", "depth-first", "breadth-first", "split", "per-engine"}) {
        for (const char* memory : {"pageable", "pinned", "mapped", "managed", "managed-prefetch"}) {
            for (const char* more :
                 {"chunks=1", "chunks=13 streams=3", "gpus=0,1", "gpus=0,1 host-threads=per-gpu",
                  "default-stream=per-thread hazard=device-copy"})
                cases.push_back(fmt::format("layout={} memory={} {}", layout, memory, more));
        }
    }
    for (const std::string& knobs : cases)
        EXPECT_EQ(findRaces(buildProgram(experimentOf(knobs), builtInProfile("h200"))).empty(),
                  !contains(knobs, "racy"))
            << knobs;
}

TEST(Races, AHiddenRaceIsNamedAndItsFixKeepsTheOverlap)
{
    const ResultPtr racy = studied(R"(pinned h = 64MiB; device d = 64MiB; stream up, run
slow<<<1, 1, 0, run>>>() time 500us
for i in 0..4 { cudaMemcpyAsync(d[i of 4], h[i of 4], up) }
for i in 0..4 {
  K<<<full, 256, 0, run>>>() time 1ms reads d[i of 4]
})");
    const Finding& finding = racy->analysis.findings.front();
    EXPECT_EQ(finding.id, "data-race");
    EXPECT_THAT(finding.text,
                testing::AllOf(HasSubstr("Upload h0 in stream up (line 3) writes d"),
                               HasSubstr("kernel K0 in stream run (line 5) reads"),
                               HasSubstr("cudaStreamWaitEvent"), HasSubstr("happened to hide")));
    EXPECT_EQ(finding.operations.size(), 8);
    const ResultPtr fixed =
        analyzeRun(simulate(racy->suggestions.front().value().experiment, builtInProfile("h200")));
    EXPECT_TRUE(fixed->races.empty());
    EXPECT_LT(ratio(fixed->run->totalTime(), racy->run->totalTime()), 1.02);
}

TEST(Races, TheFixForAReusedBufferKeepsDoubleBuffering)
{
    const ResultPtr racy = studied(R"(pinned h = 400MiB; device d[2] = 50MiB; stream up, run; event filled
for i in 0..8 {
  cudaMemcpyAsync(d[i % 2], h[i of 8], up); cudaEventRecord(filled, up); cudaStreamWaitEvent(run, filled)
  K<<<full, 256, 0, run>>>() time 1ms reads d[i % 2]
})");
    EXPECT_THAT(racy->analysis.findings.front().text, HasSubstr("reads d[0]"));
    const ResultPtr fixed =
        analyzeRun(simulate(racy->suggestions.front().value().experiment, builtInProfile("h200")));
    EXPECT_TRUE(fixed->races.empty());
    EXPECT_LT(ratio(fixed->run->totalTime(), racy->run->totalTime()), 1.05);
}

TEST(Races, AFreeRacesWithAnotherGpusWork)
{
    EXPECT_EQ(
        studied("devices 2; mapped m = 4; K<<<1, 1>>>() time 1ms writes m; cudaSetDevice(1); cudaFreeHost(m)")
            ->races.size(),
        1);
    EXPECT_EQ(
        studied("devices 2; mapped m = 4; K<<<1, 1>>>() time 1ms writes m; cudaFreeHost(m)")->races.size(),
        0);
}

TEST(Heat, OnlyTheRacyVariantsReplayIsTorn)
{
    for (const std::string variant : {"sync", "store-overlap", "racy", "buffered"}) {
        const std::vector<Snapshot> snapshots =
            replaySnapshots(*simulated("workload=heat snapshots=3 steps=101 variant=" + variant));
        ASSERT_EQ(snapshots.size(), 3);
        EXPECT_EQ(snapshots[0].wrongCells() > 0, variant == "racy") << variant;
        EXPECT_EQ(snapshots[2].wrongCells(), 0) << variant;
        EXPECT_NE(snapshots[1], snapshots[2]);
    }
}

TEST(Heat, BufferingHidesTheShorterOfStepsAndDelivery)
{
    for (const int steps : {20, 200}) {
        const std::string knobs = fmt::format("workload=heat snapshots=20 steps={}", steps);
        const RunPtr sync = simulated(knobs, "textbook");
        const Summary summary = summarize(sync->trace);
        const double hidden =
            19 * std::min(inMilliseconds(summary.kernelTime) / 20, inMilliseconds(summary.copyTime) / 20 + 5);
        EXPECT_NEAR(inMilliseconds(sync->totalTime() -
                                   simulated(knobs + " variant=buffered", "textbook")->totalTime()),
                    hidden, 0.06 * hidden);
    }
}

} // namespace
} // namespace warpline::test
