#include "engine/lessons/samework/Widening.h"

#include "engine/lessons/samework/Step.h"
#include "engine/program/BusyKernel.h"

namespace warpline::lessons::samework {
namespace {

/// A large grid that is cut in proportion loses about this much to the last wave of each chunk.
constexpr double roundingLoss = 0.1;

std::int64_t waveOf(const program::Launch& launch)
{
    return integersOf(launch).back();
}

/// Returns the share of the GPU's places for blocks that the launch holds while it runs.
double widthOf(const program::Launch& launch)
{
    return ratio(launch.grid.count(), roundUp(launch.grid.count(), waveOf(launch)));
}

bool hasSameBlocks(const program::Launch& first, const program::Launch& other)
{
    return first.block == other.block && first.shared == other.shared && first.registers == other.registers;
}

void widen(Program& program, CallId call, const program::Launch& original)
{
    auto& launch = std::get<program::Launch>(program.calls[call].action);
    launch.grid = std::llround(widthOf(original) * static_cast<double>(waveOf(original)));
    launch.block = original.block;
    launch.shared = original.shared;
    launch.registers = original.registers;
    launch.arguments.back() = waveOf(original);
    Kernel kernel = program.kernels[launch.kernel];
    kernel.cost = busyKernel().cost({integersOf(launch), launch.grid.count(), launch.block.count()});
    launch.kernel = program.kernels.add(std::move(kernel));
}

} // namespace

std::optional<WidenedAnswer> widenLaunches(const Program& start, const Program& answer,
                                           const std::vector<LaunchPair>& launches)
{
    std::optional<WidenedAnswer> widened;
    for (const LaunchPair& pair : launches) {
        const auto& original = std::get<program::Launch>(start.calls[pair.start].action);
        const auto& own = std::get<program::Launch>(answer.calls[pair.answer].action);
        if (hasSameBlocks(original, own) && widthOf(own) >= (1 - roundingLoss) * widthOf(original))
            continue;
        if (!widened) {
            const std::string grid =
                original.grid.count() >= waveOf(original) ? "full" : std::to_string(original.grid.count());
            widened = {answer,
                       fmt::format("{} holds less of the GPU than in the starting script, and takes no "
                                   "longer for it. Launch it with <<<{}, {}>>>.",
                                   describeCall(answer, pair.answer), grid, original.block.count())};
        }
        widen(widened->program, pair.answer, original);
    }
    return widened;
}

} // namespace warpline::lessons::samework
