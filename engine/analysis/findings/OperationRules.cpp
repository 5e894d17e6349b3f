#include "engine/analysis/findings/Rules.h"
#include "engine/base/Sorting.h"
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

/// NVIDIA's libraries choose their launches themselves, and trade occupancy for registers on purpose.
bool isOfTunedLibrary(const Evidence& evidence, std::string_view kernel)
{
    constexpr std::array words{"cutlass", "cudnn",  "cublas",  "xmma",     "nvjet",   "flash",  "fmha",
                               "ampere_", "volta_", "turing_", "maxwell_", "hopper_", "triton_"};
    const std::string name = lowerCase(kernel);
    return evidence.isCapture() &&
           std::ranges::any_of(words, [&](const char* word) { return contains(name, word); });
}

/// A kernel that uses this share of the GPU's threads is taken to run this much faster if it used them all.
double speedUpFromFilling(double share)
{
    return share <= 0.25 ? 2 : modestSpeedUp;
}

/// The kernels during which pages moved to the GPU.
struct FaultingKernels {
    std::int64_t count = 0;
    Nanoseconds time = 0;
    /// What they took beyond the shortest launch of the same shape that had no fault.
    Nanoseconds excess = 0;
};

FaultingKernels faultingKernelsOf(const Evidence& evidence, const std::vector<OpId>& migrations)
{
    const Trace& trace = evidence.trace;
    std::map<GpuOrdinal, std::vector<Nanoseconds>> starts;
    for (const OpId id : migrations)
        starts[trace.operations[id].gpu].push_back(trace.operations[id].start);
    for (auto& each : starts)
        sortBy(each.second, std::identity());
    std::vector<OpId> faulting;
    std::map<ShapeId, Nanoseconds> shortestWithoutFault;
    for (const OpId id : evidence.kernels()) {
        const Operation& kernel = trace.operations[id];
        const std::vector<Nanoseconds>& onGpu = starts[kernel.gpu];
        const auto next = std::ranges::lower_bound(onGpu, kernel.start);
        if (next != onGpu.end() && *next < kernel.end) {
            faulting.push_back(id);
            continue;
        }
        Nanoseconds& shortest =
            shortestWithoutFault.try_emplace(kernel.shape, kernel.duration()).first->second;
        shortest = std::min(shortest, kernel.duration());
    }
    FaultingKernels found{std::ssize(faulting), evidence.timeOf(faulting)};
    for (const OpId id : faulting) {
        const Operation& kernel = trace.operations[id];
        found.excess += std::max<Nanoseconds>(kernel.duration() - shortestWithoutFault[kernel.shape], 0);
    }
    return found;
}

} // namespace

std::optional<Finding> tinyChunks(const Evidence& evidence)
{
    // Below this, a call's fixed costs are about as long as its work.
    constexpr Nanoseconds tiny = 15 * microsecond;
    if (evidence.hasFinding("launch-bound"))
        return std::nullopt;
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
                   .advice = "Join them into fewer, larger ones, or launch them as a CUDA graph.",
                   .changes = {{ChangeKind::Graph}},
                   .maxGain = std::min(count * tiny, evidence.idleAmidWork())};
}

std::optional<Finding> pageFaults(const Evidence& evidence)
{
    std::vector<OpId> migrations = evidence.faults();
    if (migrations.empty())
        return std::nullopt;
    const Analysis& analysis = evidence.analysis;
    const FaultingKernels kernels = faultingKernelsOf(evidence, migrations);
    // Handling a fault takes far longer than moving its pages, so a whole program is judged by what waited.
    const Nanoseconds lost =
        std::max(evidence.timeOf(migrations), kernels.excess + analysis.idle.timeOf(IdleCause::PageFault));
    const bool matters = evidence.isWholeProgram()
                             ? evidence.shareOf(lost) >= noticeableShare
                             : evidence.shareOf(evidence.timeOf(migrations)) >= largeShare;
    if (!matters)
        return std::nullopt;
    std::string text =
        fmt::format("{} of managed memory moved on page faults, in {}, while the code that "
                    "touched it waited.",
                    formatBytes(evidence.bytesOf(migrations)), counted(std::ssize(migrations), "migration"));
    const std::string share = formatPercent(ratio(kernels.time, analysis.summary.kernelTime));
    if (kernels.count == 1)
        text += fmt::format(" The kernel with a migration holds {} of the kernel time.", share);
    else if (kernels.count > 1)
        text += fmt::format(" The {} with a migration hold {} of the kernel time.",
                            counted(kernels.count, "kernel"), share);
    return Finding{.title = "Managed pages move late",
                   .text = text,
                   .operations = std::move(migrations),
                   .remedies = {{{"memory", "managed-prefetch"}}, {{"memory", "pinned"}}},
                   .advice =
                       "Move it ahead of its use with cudaMemPrefetchAsync. Keep data that the host reads "
                       "between launches in pinned memory.",
                   .maxGain = lost};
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
    if (evidence.isCapture() && (!matters || isOfTunedLibrary(evidence, kernel->kernel)))
        return std::nullopt;
    std::string text =
        fmt::format("{} fills {} of an SM's warp slots: {}.", shortened(plainKernelName(kernel->kernel), 70),
                    formatPercent(occupancy.share()), describe(occupancy));
    if (lanes < 1)
        text += " Apart from that, only " + formatPercent(lanes) + " of those warps' lanes have a thread.";
    text += fmt::format(" {} for {}{} of the time.", evidence.isWholeProgram() ? "It runs" : "Kernels run",
                        matters ? "" : "only ", formatPercent(busy));
    Finding finding{.isWarning = matters,
                    .title = "Few threads fit on an SM",
                    .text = text,
                    .operations = launchesOfMainKernel(evidence),
                    .remedies = {{{"block", "256"}},
                                 {{"block", "128"}},
                                 {{"shared", "0"}},
                                 {{"registers", "0"}},
                                 {{"shared", "0"}, {"registers", "0"}}},
                    .advice = matters ? "The occupancy calculator shows which limit to lift first." : ""};
    assumeFasterKernel(evidence, kernel->kernel, speedUpFromFilling(occupancy.share() * lanes), finding);
    return finding;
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
    Finding finding{
        .isWarning = runsAlone,
        .title = "One kernel cannot fill the GPU",
        .text = fmt::format("{} has {} for {} SMs. On average {:.1f} kernels run side by side.",
                            shortened(plainKernelName(kernel->kernel), 70),
                            counted(kernel->shape.grid, "block"), kernel->sms, atOnce),
        .operations = launchesOfMainKernel(evidence),
        .remedies = {{{"streams", "8"}}, {{"block", "128"}}, {{"grid", "0"}, {"blocks-per-sm", "8"}}}};
    if (!runsAlone)
        return finding;
    finding.advice = isOfTunedLibrary(evidence, kernel->kernel)
                         ? "The library chooses its grid by the problem's size, so give it larger batches."
                         : "Launch more blocks, or run independent kernels in several streams.";
    assumeFasterKernel(evidence, kernel->kernel, speedUpFromFilling(ratio(kernel->shape.grid, kernel->sms)),
                       finding);
    return finding;
}

} // namespace warpline::findings
