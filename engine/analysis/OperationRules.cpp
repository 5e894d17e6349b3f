#include "engine/analysis/Rules.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

// What makes the operations themselves slow.
namespace warpline::findings {
namespace {

/// The launches that the analysis's occupancy is about. A run of knobs has one kernel that matters, and a
/// whole program many.
std::vector<OpId> launchesOfMainKernel(const Evidence& evidence)
{
    if (!evidence.isWholeProgram())
        return evidence.kernels();
    return evidence.operationsWhere([&](const Operation& each) {
        return isSet(each.shape) && evidence.trace.shapes[each.shape] == evidence.analysis.occupancy->shape;
    });
}

double shareOfMainKernel(const Evidence& evidence)
{
    const double busy = evidence.maxBusyShare(Engine::Compute);
    if (!evidence.isWholeProgram())
        return busy;
    return std::min(busy, evidence.shareOf(evidence.timeOf(launchesOfMainKernel(evidence))));
}

} // namespace

std::optional<Finding> tinyChunks(const Evidence& evidence)
{
    // Below this, a call's fixed costs are about as long as its work.
    constexpr Nanoseconds tiny = 15 * microsecond;
    std::vector<OpId> operations = evidence.linkCopies();
    const char* what = operations.empty() ? "kernels" : "copies";
    if (operations.empty())
        operations = evidence.kernels();
    const std::int64_t count = std::ssize(operations);
    // In a whole program, a few small copies beside the real work do no harm.
    if (count < 24 || (evidence.isWholeProgram() && evidence.shareOf(count * tiny) < largeShare))
        return std::nullopt;
    const Nanoseconds mean = evidence.timeOf(operations) / count;
    if (mean >= tiny)
        return std::nullopt;
    const auto isNode = [&](OpId id) {
        const Trace& trace = evidence.trace;
        const HostCallId call = trace.operations[id].hostCall;
        return isSet(call) && contains(trace.names[trace.hostCalls[call].name], "GraphLaunch");
    };
    if (std::ranges::count_if(operations, isNode) > count / 2) {
        return Finding{
            .isWarning = false,
            .title = "The graph's nodes are tiny",
            .text = fmt::format("{} {} take {} each on average. A graph already saves the host a call "
                                "for each. Only fewer, larger nodes would save their starts on the GPU.",
                                withCommas(count), what, formatDuration(mean)),
            .operations = std::move(operations),
            .remedies = {{{"chunks", "32"}}, {{"chunks", "8"}}, {{"chunks", "2"}}}};
    }
    return Finding{.title =
                       evidence.isWholeProgram() ? "The operations are tiny" : "The chunks are too small",
                   .text = fmt::format(
                       "{} {} take {} each on average, so each call's fixed cost counts as much as its work.",
                       withCommas(count), what, formatDuration(mean)),
                   .operations = std::move(operations),
                   .remedies = {{{"chunks", "32"}}, {{"chunks", "8"}}, {{"chunks", "2"}}, {{"graph", "on"}}},
                   .advice = "Join them into fewer, larger ones, or launch them as a CUDA graph."};
}

std::optional<Finding> pageFaults(const Evidence& evidence)
{
    std::vector<OpId> migrations = evidence.faults();
    if (evidence.shareOf(evidence.timeOf(migrations)) < largeShare)
        return std::nullopt;
    return Finding{.title = "Managed pages move late",
                   .text =
                       formatBytes(evidence.bytesOf(migrations)) +
                       " of managed memory moved only when it was touched, and whoever touched it waited.",
                   .operations = std::move(migrations),
                   .remedies = {{{"memory", "managed-prefetch"}}, {{"memory", "pinned"}}},
                   .advice = "Move it ahead of its use with cudaMemPrefetchAsync."};
}

std::optional<Finding> lowOccupancy(const Evidence& evidence)
{
    const std::optional<KernelOccupancy>& kernel = evidence.analysis.occupancy;
    if (!kernel || kernel->shape.grid < kernel->sms || kernel->occupancy.blocksPerSm == 0)
        return std::nullopt;
    const Occupancy& occupancy = kernel->occupancy;
    const double lanes = ratio(kernel->shape.block.threads, std::int64_t{occupancy.warpsPerBlock} * warpSize);
    if (occupancy.share() * lanes > 0.5)
        return std::nullopt;
    const double busy = shareOfMainKernel(evidence);
    const bool matters = busy >= largeShare;
    std::string text =
        fmt::format("{} fills {} of an SM's warp slots: {}.", shortened(plainKernelName(kernel->kernel), 70),
                    formatPercent(occupancy.share()), describe(occupancy));
    if (lanes < 1)
        text += " Apart from that, only " + formatPercent(lanes) + " of those warps' lanes have a thread.";
    text += fmt::format(" {} for {}{} of the time.", evidence.isWholeProgram() ? "It runs" : "Kernels run",
                        matters ? "" : "only ", formatPercent(busy));
    return Finding{.isWarning = matters,
                   .title = "Few threads fit on an SM",
                   .text = text,
                   .operations = launchesOfMainKernel(evidence),
                   .remedies = {{{"block", "256"}},
                                {{"block", "128"}},
                                {{"shared", "0"}},
                                {{"registers", "0"}},
                                {{"shared", "0"}, {"registers", "0"}}},
                   .advice = matters ? "The Occupancy view shows what would gain the next step." : ""};
}

std::optional<Finding> smallGrid(const Evidence& evidence)
{
    const std::optional<KernelOccupancy>& kernel = evidence.analysis.occupancy;
    if (!kernel || kernel->shape.grid >= kernel->sms || shareOfMainKernel(evidence) < largeShare)
        return std::nullopt;
    const Summary& summary = evidence.summary;
    const double busy = evidence.maxBusyShare(Engine::Compute);
    const double atOnce = summary.shareOf(summary.kernelTime) / busy / static_cast<double>(summary.devices);
    const bool runsAlone = atOnce < 1.5;
    return Finding{
        .isWarning = runsAlone,
        .title = "One kernel cannot fill the GPU",
        .text = fmt::format("{} has {} for {} SMs. On average {:.1f} kernels run side by side.",
                            shortened(plainKernelName(kernel->kernel), 70),
                            counted(kernel->shape.grid, "block"), kernel->sms, atOnce),
        .operations = launchesOfMainKernel(evidence),
        .remedies = {{{"streams", "8"}}, {{"block", "128"}}, {{"grid", "0"}, {"blocks-per-sm", "8"}}},
        .advice = runsAlone ? "Launch more blocks, or run independent kernels in several streams." : ""};
}

} // namespace warpline::findings
