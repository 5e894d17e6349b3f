#include "engine/analysis/Evidence.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline::findings {
namespace {

/// An engine that is busy for this share of the run sets its pace.
constexpr double dominant = 0.7;
/// Slow kernels are worth a warning from this share of the run on.
constexpr double kernelsMatter = 0.2;
/// Below this, a call's fixed costs are about as long as its work.
constexpr Nanoseconds tinyOperation = 15 * microsecond;

bool uses(const Evidence& evidence, const std::vector<OpId>& operations, MemoryKind memory)
{
    return std::ranges::any_of(operations,
                               [&](OpId id) { return evidence.trace.operations[id].memory == memory; });
}

/// A run has one kernel that matters. A capture has many, and the occupancy is of one.
std::vector<OpId> launchesOfMainKernel(const Evidence& evidence)
{
    if (!evidence.isCapture())
        return evidence.kernels();
    return evidence.operationsWhere([&](const Operation& each) {
        return isSet(each.shape) && evidence.trace.shapes[each.shape] == evidence.analysis.occupancy->shape;
    });
}

double shareOfMainKernel(const Evidence& evidence)
{
    const double busy = evidence.busyShare(Engine::Compute);
    return evidence.isCapture()
               ? std::min(busy, evidence.shareOf(evidence.timeOf(launchesOfMainKernel(evidence))))
               : busy;
}

bool isLargelyPageable(const Evidence& evidence, std::vector<OpId> copies)
{
    const Nanoseconds all = evidence.timeOf(copies);
    std::erase_if(copies,
                  [&](OpId id) { return evidence.trace.operations[id].memory != MemoryKind::Pageable; });
    return ratio(evidence.timeOf(copies), all) > 0.1;
}

std::vector<OpId> faults(const Evidence& evidence)
{
    return evidence.operationsWhere(
        [](const Operation& each) { return isMigration(each.kind) && !isSet(each.stream); });
}

/// Of all threads together, in calls that wait for the GPU and in loops that poll it.
Nanoseconds hostWaitingTime(const Evidence& evidence)
{
    const Trace& trace = evidence.trace;
    std::map<HostThread, std::optional<Nanoseconds>> lastPoll;
    Nanoseconds time = 0;
    for (const HostCall& call : trace.hostCalls) {
        if (call.end <= evidence.from)
            continue;
        const bool polls = call.role != CallRole::Work && contains(trace.names[call.name], "Query");
        const auto before =
            std::exchange(lastPoll[call.thread], polls ? std::optional(call.end) : std::nullopt);
        if (isSync(call.role))
            time += call.duration();
        else if (polls && before)
            time += call.end - *before;
    }
    return time;
}

/// At least this much of the GPU's work ran while the critical path led through the host's own work.
Nanoseconds workHiddenByHost(const Evidence& evidence)
{
    const Nanoseconds first = evidence.analysis.summary.spanStart;
    Nanoseconds reached = std::max(first, evidence.from);
    const Nanoseconds idleInSetUp =
        std::max<Nanoseconds>(reached - first - evidence.stretches.activeBeforeWork, 0);
    Nanoseconds time = idleInSetUp - evidence.stretches.idle;
    for (const OpId id : evidence.analysis.criticalPath.operations) {
        const Operation& operation = evidence.trace.operations[id];
        if (evidence.analysis.waits[id].cause == CauseKind::Host)
            time += std::max<Nanoseconds>(operation.start - reached, 0);
        reached = std::max(reached, operation.end);
    }
    // The path does not see a wait by polling, or by another thread.
    return time > 0 ? time - hostWaitingTime(evidence) : 0;
}

/// An engine can be busy most of the time and still keep running out of work. It does not set the pace then.
Finding unlessHostKeepsPace(Finding finding, const Evidence& evidence, std::string_view busiest)
{
    if (evidence.shareOf(workHiddenByHost(evidence)) < 0.5)
        return finding;
    finding.title = fmt::format("{} fill the time, but the host sets the pace", busiest);
    finding.text += " The GPU catches up with a host that seldom waits for it, so a faster GPU may only "
                    "stand idle longer.";
    finding.advice = "Shorten the host's work between calls, or launch them as a CUDA graph.";
    return finding;
}

} // namespace

std::optional<Finding> tinyChunks(const Evidence& evidence)
{
    std::vector<OpId> operations = evidence.linkCopies();
    const bool copies = !operations.empty();
    if (!copies)
        operations = evidence.kernels();
    if (operations.size() < 24)
        return std::nullopt;
    const Nanoseconds mean = evidence.timeOf(operations) / std::ssize(operations);
    // In a capture, a few small copies beside the real work do no harm.
    const bool harmless =
        evidence.isCapture() && evidence.shareOf(std::ssize(operations) * tinyOperation) < kernelsMatter;
    if (mean >= tinyOperation || harmless)
        return std::nullopt;
    const std::string text =
        fmt::format("{} {} take {} each on average, so each call's fixed cost counts as much as its work.",
                    withCommas(std::ssize(operations)), copies ? "copies" : "kernels", formatDuration(mean));
    return Finding{"tiny-chunks",
                   true,
                   evidence.isCapture() ? "The operations are tiny" : "The chunks are too small",
                   text,
                   std::move(operations),
                   {{{"chunks", "32"}}, {{"chunks", "8"}}, {{"chunks", "2"}}, {{"graph", "on"}}},
                   "Join them into fewer, larger ones, or launch them as a CUDA graph."};
}

std::optional<Finding> pageFaults(const Evidence& evidence)
{
    std::vector<OpId> migrations = faults(evidence);
    if (migrations.empty() || evidence.shareOf(evidence.timeOf(migrations)) < kernelsMatter)
        return std::nullopt;
    const std::string text =
        fmt::format("{} of managed memory moved only when it was touched, and whoever touched it waited.",
                    formatBytes(evidence.bytesOf(migrations)));
    return Finding{"page-faults",
                   true,
                   "Managed pages move late",
                   text,
                   std::move(migrations),
                   {{{"memory", "managed-prefetch"}}, {{"memory", "pinned"}}},
                   "Move it ahead of its use with cudaMemPrefetchAsync."};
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
    std::string text =
        fmt::format("{} fills {} of an SM's warp slots: {}.", shortened(plainKernelName(kernel->kernel), 70),
                    formatPercent(occupancy.share()), describe(occupancy));
    if (lanes < 1)
        text += fmt::format(" Apart from that, only {} of those warps' lanes have a thread.",
                            formatPercent(lanes));
    text += fmt::format(" {} for {}{} of the time.", evidence.isCapture() ? "It runs" : "Kernels run",
                        busy < kernelsMatter ? "only " : "", formatPercent(busy));
    return Finding{"low-occupancy",
                   busy >= kernelsMatter,
                   "Few threads fit on an SM",
                   text,
                   launchesOfMainKernel(evidence),
                   {{{"block", "256"}},
                    {{"block", "128"}},
                    {{"shared", "0"}},
                    {{"registers", "0"}},
                    {{"shared", "0"}, {"registers", "0"}}},
                   busy < kernelsMatter ? "" : "The Occupancy view shows what would gain the next step."};
}

std::optional<Finding> smallGrid(const Evidence& evidence)
{
    const std::optional<KernelOccupancy>& kernel = evidence.analysis.occupancy;
    const double busy = evidence.busyShare(Engine::Compute);
    if (!kernel || kernel->shape.grid >= kernel->sms || shareOfMainKernel(evidence) < kernelsMatter)
        return std::nullopt;
    const Summary& summary = evidence.summary;
    const double together = summary.shareOf(summary.kernelTime) / busy / static_cast<double>(summary.devices);
    const std::string text = fmt::format("{} has {} for {} SMs. On average {:.1f} kernels run side by side.",
                                         shortened(plainKernelName(kernel->kernel), 70),
                                         counted(kernel->shape.grid, "block"), kernel->sms, together);
    return Finding{"small-grid",
                   together < 1.5,
                   "One kernel cannot fill the GPU",
                   text,
                   launchesOfMainKernel(evidence),
                   {{{"streams", "8"}}, {{"block", "128"}}, {{"grid", "0"}, {"blocks-per-sm", "8"}}},
                   together < 1.5 ? "Launch more blocks, or run independent kernels in several streams."
                                  : ""};
}

std::optional<Finding> linkBound(const Evidence& evidence)
{
    const std::optional<EngineUse> busiest = evidence.summary.busiest();
    if (!busiest || evidence.shareOf(busiest->busy) < dominant || !faults(evidence).empty())
        return std::nullopt;
    const std::string share = formatPercent(evidence.shareOf(busiest->busy));
    if (busiest->engine == Engine::Compute) {
        std::vector<OpId> kernels = evidence.kernels();
        if (!uses(evidence, kernels, MemoryKind::Mapped) || evidence.trace.device(busiest->gpu).integrated)
            return std::nullopt;
        return Finding{
            "link-bound",
            false,
            "The kernels cross the link",
            fmt::format("Kernels run for {} of the time on mapped host memory, so they can go no faster "
                        "than the link.",
                        share),
            std::move(kernels),
            {{{"memory", "pinned"}}}};
    }
    const int copyEngines = evidence.trace.device(busiest->gpu).copyEngines;
    std::vector<OpId> copies = evidence.operationsWhere([&](const Operation& each) {
        return each.gpu == busiest->gpu && engineOf(each.kind, copyEngines) == busiest->engine;
    });
    if (busiest->engine >= Engine::OnDevice || isLargelyPageable(evidence, copies))
        return std::nullopt;
    std::string text =
        fmt::format("The {} engine is busy for {} of {}, moving {} at {:.1f} GB/s", nameOf(busiest->engine),
                    share, evidence.wholeName(), formatBytes(evidence.bytesOf(copies)),
                    ratio(evidence.bytesOf(copies), busiest->busy));
    const Nanoseconds saving = evidence.summary.basis - busiest->busy;
    text +=
        saving > 0 ? fmt::format(", so more overlap could save {} at most.", formatDuration(saving)) : ".";
    const char* what = busiest->engine == Engine::Upload     ? "Uploads"
                       : busiest->engine == Engine::Download ? "Downloads"
                                                             : "Copies";
    return unlessHostKeepsPace({"link-bound",
                                false,
                                fmt::format("{} set the pace", what),
                                text,
                                std::move(copies),
                                {{{"streams", "4"}}}},
                               evidence, what);
}

std::optional<Finding> kernelBound(const Evidence& evidence)
{
    const std::optional<EngineUse> busiest = evidence.summary.busiest();
    if (!busiest || busiest->engine != Engine::Compute || evidence.shareOf(busiest->busy) < dominant)
        return std::nullopt;
    std::vector<OpId> kernels = evidence.kernels();
    if ((evidence.linkCopies().empty() && !evidence.isCapture()) || !faults(evidence).empty())
        return std::nullopt;
    std::string text =
        fmt::format("Kernels run for {} of {} ({})", formatPercent(evidence.shareOf(busiest->busy)),
                    evidence.isCapture() ? evidence.wholeName() : "the time", formatDuration(busiest->busy));
    const Nanoseconds exposed = evidence.timeOf(evidence.linkCopies()) - evidence.summary.copyKernelOverlap;
    const Nanoseconds saving = std::min(evidence.summary.basis - busiest->busy, exposed);
    text += saving > 0
                ? fmt::format(", so more overlap with copies could save {} at most.", formatDuration(saving))
                : ".";
    return unlessHostKeepsPace({"kernel-bound",
                                false,
                                "Kernels set the pace",
                                text,
                                std::move(kernels),
                                {{{"kernel", "tuned"}}, {{"block", "256"}}}},
                               evidence, "Kernels");
}

std::optional<Finding> oneCopyEngine(const Evidence& evidence)
{
    if (std::ranges::count(evidence.trace.devices, 1, &TraceDevice::copyEngines) == 0)
        return std::nullopt;
    const auto timeOf = [&](OpKind kind) {
        return evidence.timeOf(evidence.operationsWhere([&](const Operation& each) {
            return each.kind == kind && evidence.trace.device(each.gpu).copyEngines == 1;
        }));
    };
    const Nanoseconds up = timeOf(OpKind::Upload);
    const Nanoseconds down = timeOf(OpKind::Download);
    if (evidence.shareOf(std::min(up, down)) < 0.1)
        return std::nullopt;
    return Finding{
        "one-copy-engine",
        false,
        "One engine copies both ways",
        fmt::format("Uploads ({}) and downloads ({}) take turns on this GPU's only copy engine. Only "
                    "kernels can overlap with them.",
                    formatDuration(up), formatDuration(down)),
        evidence.linkCopies(),
        {}};
}

} // namespace warpline::findings
