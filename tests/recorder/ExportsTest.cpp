#include "engine/program/Ordering.h"
#include "engine/program/codegen/CudaSource.h"
#include "engine/run/RunRecorder.h"
#include "tests/sources/SourceTest.h"
#include "tests/support/Experiments.h"

#include <set>

namespace warpline::test {
namespace {

std::string describeWork(const Program& program, const Call& call)
{
    if (const auto* launch = std::get_if<program::Launch>(&call.action))
        return fmt::format("launch of {} x {}", launch->grid.count(), launch->block.count());
    const std::vector<program::Touch> touches = touchesOf(program, call);
    const bool movesBytes = isGpuWork(call) && !touches.empty();
    // A real program's copy to the GPU that it is on is no peer copy.
    const auto* peer = std::get_if<program::PeerCopy>(&call.action);
    const bool staysOnGpu = peer != nullptr && program.buffers[peer->target.buffer].gpu ==
                                                   program.buffers[peer->source.buffer].gpu;
    const OpKind kind = staysOnGpu ? OpKind::DeviceCopy : opKindOf(program, call);
    return fmt::format("kind {} of {} bytes", static_cast<int>(kind),
                       movesBytes ? touches.back().range.bytes : 0);
}

/// Describes each piece of work from `first` up to `end`, with the number of the others that streams and
/// events put before it.
std::vector<std::string> orderOfWork(const Program& program, std::size_t first, std::size_t end)
{
    const Ordering ordering = Ordering::of(program);
    std::vector<std::vector<bool>> earlier(end, std::vector<bool>(end - first));
    std::vector<std::string> work;
    std::set<HostThread> threads;
    for (std::size_t i = first; i < end; ++i) {
        for (const Edge& edge : ordering.edgesOf(idAt<CallId>(i))) {
            const std::vector<bool>& inherited = earlier[indexOf(edge.from)];
            std::transform(inherited.begin(), inherited.end(), earlier[i].begin(), earlier[i].begin(),
                           std::logical_or());
        }
        const Call& call = program.calls[idAt<CallId>(i)];
        if (roleOf(call) != CallRole::Work)
            continue;
        work.push_back(fmt::format("{} on GPU {} after {}", describeWork(program, call), program.gpuOf(call),
                                   std::count(earlier[i].begin(), earlier[i].end(), true)));
        earlier[i][i - first] = true;
        threads.insert(call.thread);
    }
    // Threads take turns as they happen to.
    if (threads.size() > 1)
        std::ranges::sort(work);
    return work;
}

/// An exported program times its repeats between two events, inside an NVTX range.
std::vector<std::string> orderOfTimedRepeat(const Program& program)
{
    const auto start = std::ranges::find_if(
        program.calls, [&](const Call& call) { return program.labelOf(call) == "repeat 1"; });
    if (start == program.calls.end())
        return {};
    const auto end = std::find_if(start, program.calls.end(), [&](const Call& call) {
        const auto* elapsed = std::get_if<program::Elapsed>(&call.action);
        return elapsed != nullptr && elapsed->from == eventOf(start[1]);
    });
    return orderOfWork(program, start - program.calls.begin(), end - program.calls.begin());
}

class ExportOnCpu : public SourceTest {
protected:
    void expectToMatch(const Experiment& experiment) const
    {
        const DeviceProfile device = builtInProfile("h100");
        const std::string file = write("example.cu", textOf(cudaSourceOf(experiment, device).lines));
        const SourceProgram source{.files = {file}, .arguments = {"1"}, .timeBudget = budget};
        const auto [program, execution, notes, traffic] =
            runOnCpu({.experiment = experiment, .source = source}, device, {}, {}, ignoreProgress).recording;
        EXPECT_EQ(execution.ending, Ending::Exited) << execution.endingMessage;
        EXPECT_TRUE(execution.exitStatus == 0 || execution.isSampled) << execution.output;
        const Program wanted = simulate(experiment, device)->program;
        EXPECT_EQ(orderOfTimedRepeat(program), orderOfWork(wanted, 0, wanted.calls.size()));
    }

    Nanoseconds budget = 20 * second;
};

TEST_F(ExportOnCpu, HasItsExperimentsWorkAndOrder)
{
    expectToMatch(experimentOf("size=256KiB chunks=4 work=2 graph=on layout=per-engine"));
}

TEST_F(ExportOnCpu, RunsTheKernelsThatAKernelLaunches)
{
    expectToMatch(experimentOf("workload=nested size=64KiB work=2"));
}

// It takes minutes. WARPLINE_EXPORTS may give the knobs of other experiments, separated by semicolons.
TEST_F(ExportOnCpu, DISABLED_EveryKindDoes)
{
    std::vector<std::string> experiments = everyKindOfExperiment();
    if (const std::optional<std::string> chosen = environmentVariable("WARPLINE_EXPORTS")) {
        experiments.clear();
        for (const std::string_view knobs : split(*chosen, ';'))
            experiments.emplace_back(knobs);
    }
    for (const std::string& knobs : experiments) {
        SCOPED_TRACE(knobs);
        expectToMatch(experimentOf(knobs));
    }
}

TEST_F(ExportOnCpu, DISABLED_EveryScriptDoes)
{
    std::vector<std::string> scripts = exampleScripts();
    scripts.emplace_back(richScript);
    for (const std::string& script : scripts) {
        SCOPED_TRACE(script);
        const std::string gpus = contains(script, "devices 2") ? "0,1" : "0";
        expectToMatch(makeExperiment({{"script", script}, {"gpus", gpus}}));
    }
}

} // namespace
} // namespace warpline::test
