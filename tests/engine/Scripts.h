#pragma once

#include "engine/simulator/Simulator.h"
#include "tests/engine/Expect.h"

namespace warpline::test {

/// Each pair is a script's second line, and words of the error that it must give.
using Refusals = std::initializer_list<std::pair<const char*, const char*>>;

inline Experiment scriptWith(const std::string& text, const KnobTexts& knobs = {})
{
    return withKnobs(makeExperiment({{"script", text}}), knobs);
}

inline Program programOfScript(const std::string& text, std::string_view device = "h100")
{
    return buildProgram(scriptWith(text), builtInProfile(device));
}

/// Returns nothing for a script without a mistake.
inline std::string errorOfScript(const std::string& text)
{
    try {
        programOfScript(text);
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

inline void expectRefusals(std::string_view declarations, Refusals refusals, std::string_view device = "h100")
{
    for (const auto& [line, message] : refusals) {
        const std::string text = fmt::format("{}\n{}", declarations, line);
        EXPECT_THAT([&] { programOfScript(text, device); }, failsWith(message)) << line;
    }
}

/// Lists the labels of a simulated run's operations in the order of their starts.
inline std::vector<std::string> workInOrder(const Experiment& experiment)
{
    const RunPtr run = simulate(experiment, builtInProfile("textbook"));
    std::vector<Operation> operations(run->trace.operations.begin(), run->trace.operations.end());
    std::ranges::stable_sort(operations, {}, &Operation::start);
    std::vector<std::string> labels;
    for (const Operation& operation : operations)
        labels.push_back(run->trace.labelOf(operation));
    return labels;
}

constexpr const char* forkingGraph = R"(stream s, u, other; event fork, join; graph g
cudaStreamBeginCapture(s)
cudaEventRecord(fork, s); cudaStreamWaitEvent(u, fork)
A<<<1, 1, 0, s>>>() time 1ms; B<<<1, 1, 0, u>>>() time 2ms
Beside<<<1, 1, 0, other>>>() time 4ms
cudaEventRecord(join, u); cudaStreamWaitEvent(s, join)
cudaStreamEndCapture(s, g)
cudaGraphLaunch(g, s); cudaGraphLaunch(g, u))";

} // namespace warpline::test
