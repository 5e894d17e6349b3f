// Holds the race checker against exhaustive searches, on seeded random programs.

#include "engine/analysis/Result.h"
#include "engine/program/UseHistory.h"
#include "engine/simulator/Simulator.h"
#include "tests/engine/Expect.h"

#include <random>
#include <set>

namespace warpline::test {
namespace {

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
        for (const program::Touch& a : usesOf(first)) {
            for (const program::Touch& b : usesOf(later)) {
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

    std::vector<program::Touch> usesOf(std::size_t call) const
    {
        if (const auto* made = std::get_if<program::PoolAllocate>(&m_calls[call].action))
            return {{{made->buffer, 0, 3}, true}};
        if (const auto* freed = std::get_if<program::PoolFree>(&m_calls[call].action))
            return {{{freed->buffer, 0, 3}, true}};
        return touchesOf(m_program, m_calls[call]);
    }

    bool isQueued(std::size_t call) const
    {
        const CallRole role = roleOf(m_calls[call]);
        return role == CallRole::Work || role == CallRole::Record || role == CallRole::Wait ||
               role == CallRole::Marker;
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
        if (holdsHost(earlier) || std::holds_alternative<program::SyncDevice>(m_calls[call].action))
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
    std::string text = "pinned h = 3, g = 3; device d = 3, c = 3, junk[10] = 1; stream s, t, n nonblocking; "
                       "event e, f\n";
    const bool usesPool = generator() % 3 == 0;
    if (usesPool)
        text += pick({"cudaMallocAsync(c, s)\n", "cudaMallocAsync(c, 0)\n"});
    text += "cudaEventRecord(e, s); cudaEventRecord(f, n)\n";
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
            "cudaLaunchHostFunc({0}) time 1us " + pick({"reads {2}", "writes {2}"}),
            pick({"cudaFree(junk[{5}])", "cudaEventQuery({1})"}),
            pick({"cudaEventRecord({1}, {0})"}),
            pick({"cudaStreamWaitEvent({0}, {1})"}),
            pick({"cudaStreamSynchronize({0})", "cudaEventSynchronize({1})", "cudaStreamSynchronize({0})",
                  "cudaDeviceSynchronize()", "cudaStreamQuery({0})"})};
        text += fmt::format(fmt::runtime(forms.at(generator() % forms.size())), stream, event, host, device,
                            length, left) +
                '\n';
    }
    if (usesPool)
        text += pick({"cudaFreeAsync(c, s)\n", "cudaFreeAsync(c, 0)\n", "cudaFree(c)\n"});
    return text;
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
        ResultPtr result = analyzeRun(simulate(makeExperiment({{"script", text}}), builtInProfile("h200")));
        for (int fixes = 0; !result->races.empty(); ++fixes) {
            ASSERT_TRUE(result->suggestions.front() && fixes < 40) << text;
            result = analyzeRun(simulate(result->suggestions.front()->experiment, builtInProfile("h200")));
        }
    }
}

TEST(Races, TheHistoryOfABufferAgreesWithAListOfAllItsUses)
{
    using Extent = races::UseHistory::Extent;
    std::mt19937 generator(8); // NOLINT(cert-msc32-c, cert-msc51-cpp): the cases must repeat
    for (std::uint32_t round = 0; round < 200; ++round) {
        std::vector<Extent> extents;
        for (int i = 0; i < 40; ++i) {
            const auto begin = static_cast<Bytes>(generator() % 60);
            extents.push_back({begin, begin + 1 + static_cast<Bytes>(generator() % (1 + round % 50))});
        }
        races::UseHistory history(extents);
        std::vector<races::Use> uses;
        for (const Extent& extent : extents) {
            races::Clock clock(4);
            std::ranges::generate(clock, [&] { return generator() % (uses.size() + 1); });
            const races::Use use{idAt<CallId>(uses.size()), static_cast<races::Track>(generator() % 4),
                                 generator() % 3 == 0};
            clock[use.track] = static_cast<std::uint32_t>(uses.size() + 1);
            CallId expected = none<CallId>;
            for (const races::Use& old : uses) {
                const Extent& other = extents[indexOf(old.call)];
                if (other.begin < extent.end && extent.begin < other.end && (old.writes || use.writes) &&
                    !old.isBefore(clock))
                    expected = old.call;
            }
            std::int64_t comparisons = 0;
            const std::optional<races::Use> found = history.add(extent, use, clock, comparisons);
            ASSERT_EQ(found ? found->call : none<CallId>, expected);
            uses.push_back(use);
        }
    }
}

} // namespace
} // namespace warpline::test
