#include "engine/base/Gzip.h"
#include "engine/base/Text.h"
#include "engine/ptx/Launch.h"
#include "engine/ptx/operations/Lanes.h"
#include "tests/instructions/Agreement.h"
#include "tests/instructions/Inputs.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace warpline::instructions {
namespace {

/// Each probe's line of results, by its name.
using Recorded = std::map<std::string, std::string>;

Recorded readRecorded()
{
    // A larger recording, or one from another GPU, can stand in for the usual one.
    const char* chosen = std::getenv("WARPLINE_INSTRUCTION_RESULTS");
    const char* path = chosen != nullptr ? chosen : WARPLINE_TEST_DATA "/instructions/results.txt.gz";
    Input input = gunzipped(Input::ofFile(path, {}, [](const Progress&) {}));
    Recorded recorded;
    while (const auto line = input.readLine(16 * mib)) {
        const std::size_t space = line->find(' ');
        if (!line->starts_with('#'))
            recorded.emplace(line->substr(0, space), line->substr(space));
    }
    return recorded;
}

/// One probe's inputs, and what the GPU made of them.
struct Trial {
    Trial(const Probe& tried, const std::string& line) : probe(tried)
    {
        const char* next = line.c_str();
        for (char* end = nullptr; *next != '\0'; next = end) {
            expected.push_back(std::strtoull(next, &end, 16));
            if (end == next)
                throw Error(ErrorKind::File, "The results of " + probe.name + " are damaged.");
        }
        warps = static_cast<int>(expected.size() / probe.results.size() / lanes);
        inputs = inputsFor(probe, warps);
    }

    /// Reports the first result that differs, and how many do.
    void check(const std::vector<ThreadOutput>& outputs, std::string_view way) const
    {
        EXPECT_GE(warps, probe.warps) << probe.name;
        const std::size_t count = probe.results.size();
        std::string first;
        int wrong = 0;
        for (std::size_t index = 0; index < inputs.size() * count; ++index) {
            const ThreadInput& input = inputs[index / count];
            const std::uint64_t ours = outputs[index / count].results[index % count];
            if (input.isActive == 0 ||
                agrees(probe, input, probe.results[index % count], ours, expected[index]))
                continue;
            if (wrong++ == 0) {
                first =
                    fmt::format("thread {} with {:x} got {:x} as result {}, and the GPU {:x}", index / count,
                                fmt::join(std::span(input.sources).first(probe.sources.size()), ", "), ours,
                                index % count, expected[index]);
            }
        }
        EXPECT_EQ(wrong, 0) << probe.name << ", " << way << ": " << first;
    }

    const Probe& probe;
    std::vector<std::uint64_t> expected;
    int warps = 0;
    std::vector<ThreadInput> inputs;
};

/// A warp's register of any storage.
struct Register {
    void* of(ptx::ValueType type) { return type.bits == 64 ? static_cast<void*>(wide.data()) : words.data(); }

    alignas(32) std::array<std::uint64_t, lanes> wide{};
    alignas(32) std::array<std::uint32_t, lanes> words{};
};

void fill(Register& target, ptx::ValueType type, std::span<const ThreadInput> warp, std::size_t source)
{
    for (unsigned lane = 0; lane < lanes; ++lane) {
        ptx::writeLane(target.of(type), type, lane, warp[lane].sources[source]);
        // The bits above a narrow value may hold anything.
        if (!type.isPredicate() && type.totalBits() < 32)
            target.words[lane] ^= (0x9E3779B9U * (lane + 1)) << type.totalBits();
    }
}

/// In every other warp, each result is written over a source.
void runWarp(const Probe& probe, ptx::LaneFunction function, std::span<const ThreadInput> warp,
             bool overwrites, std::span<ThreadOutput> outputs)
{
    std::array<Register, 4> results;
    std::array<Register, 4> sources;
    std::vector<void*> operands;
    for (std::size_t index = 0; index < probe.results.size(); ++index)
        operands.push_back(results[index].of(probe.results[index]));
    for (std::size_t index = 0; index < probe.sources.size(); ++index) {
        const ptx::ValueType type = probe.sources[index];
        fill(sources[index], type, warp, index);
        operands.push_back(sources[index].of(type));
        const std::size_t result = std::min(index, probe.results.size() - 1);
        if (overwrites && probe.results[result].totalBits() == type.totalBits())
            operands[result] = operands.back();
    }
    ptx::LaneMask active = 0;
    for (unsigned lane = 0; lane < lanes; ++lane)
        active |= warp[lane].isActive << lane;

    function(ptx::Operands(operands.data()), active, probe.definition);
    for (std::size_t index = 0; index < probe.results.size(); ++index) {
        const ptx::ValueType type = probe.results[index];
        for (unsigned lane = 0; lane < lanes; ++lane)
            outputs[lane].results[index] =
                ptx::readLane(operands[index], type, lane) & ptx::lowBits(type.totalBits());
    }
}

void checkFunction(const Trial& trial, ptx::LaneFunction function, std::string_view way)
{
    std::vector<ThreadOutput> outputs(trial.inputs.size());
    for (int warp = 0; warp < trial.warps; ++warp) {
        runWarp(trial.probe, function, std::span(trial.inputs).subspan(warp * lanes, lanes), warp % 2 == 1,
                std::span(outputs).subspan(warp * lanes, lanes));
    }
    trial.check(outputs, way);
}

void checkAsKernel(const Trial& trial)
{
    const ptx::Module module(moduleText({&trial.probe, 1}), {});
    std::vector<ThreadInput> inputs = trial.inputs;
    std::vector<ThreadOutput> outputs(inputs.size());
    const auto regionOf = [](std::span<std::byte> bytes, int buffer) {
        return ptx::Region{static_cast<BufferId>(buffer), "buffer",
                           reinterpret_cast<std::uintptr_t>(bytes.data()), static_cast<Bytes>(bytes.size()),
                           bytes.data()};
    };
    std::array regions{regionOf(std::as_writable_bytes(std::span(inputs)), 0),
                       regionOf(std::as_writable_bytes(std::span(outputs)), 1)};
    const std::array parameters{regions[0].address, regions[1].address};
    std::ranges::sort(regions, {}, &ptx::Region::address);

    const ptx::LaunchResult result = ptx::run({.module = &module,
                                               .entry = module.findEntry("probe0"),
                                               .grid = {trial.warps},
                                               .block = {lanes},
                                               .parameters = std::as_bytes(std::span(parameters)),
                                               .regions = regions,
                                               .cores = 1});
    ASSERT_FALSE(result.fault) << trial.probe.name << ": " << result.fault->message;
    trial.check(outputs, "as a kernel");
}

// findOperation and findAtomic look only in the tables from which the probes are made.
TEST(Instructions, EachSupportedFormGivesWhatARealGpuGave)
{
    const Recorded recorded = readRecorded();
    const std::vector<Probe> probes = allProbes();
    EXPECT_EQ(recorded.size(), probes.size());
    for (const Probe& probe : probes) {
        const auto line = recorded.find(probe.name);
        if (line == recorded.end()) {
            ADD_FAILURE() << probe.name << " has no results from a GPU. See docs/ptx-instructions.md.";
            continue;
        }
        const Trial trial(probe, line->second);
        checkAsKernel(trial);
        if (probe.definition == nullptr)
            continue;
        checkFunction(trial, probe.definition->portable, "by its rule");
        if (probe.definition->vectorized != nullptr)
            checkFunction(trial, probe.definition->vectorized, "vectorized");
    }
}

TEST(Instructions, ModifiersMayComeInAnyOrderButTypesMayNot)
{
    const auto definitionOf = [](std::string_view opcode, int sources) {
        return ptx::findOperation(opcode, 1, sources).value().definition;
    };
    EXPECT_EQ(definitionOf("vote.ballot.sync.b32", 2), definitionOf("vote.sync.ballot.b32", 2));
    EXPECT_EQ(definitionOf("cvt.sat.ftz.rn.f32.f64", 1), definitionOf("cvt.rn.ftz.sat.f32.f64", 1));
    EXPECT_NE(definitionOf("cvt.u32.u64", 1), definitionOf("cvt.u64.u32", 1));
}

TEST(Instructions, AnUnknownFormIsRefused)
{
    for (const char* opcode :
         {"", ".", "add", "add.", "add..s32", "add.s32.s32", "add.rn.s32", "add.sat.sat.s32", "add.f128",
          "add.bf16", "elect.sync", "mma.sync.aligned.m8n8k4"})
        EXPECT_FALSE(ptx::findOperation(opcode, 1, 2)) << opcode;
    EXPECT_FALSE(ptx::findOperation("add.s32", 1, 3));
    EXPECT_FALSE(ptx::findOperation("add.s32", 2, 2));
    EXPECT_EQ(ptx::findAtomic("min", "f32", false), nullptr);
}

} // namespace
} // namespace warpline::instructions
