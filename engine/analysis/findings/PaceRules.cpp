#include "engine/analysis/findings/HostContext.h"
#include "engine/analysis/findings/Rules.h"
#include "engine/base/Text.h"
#include "engine/run/Communication.h"
#include "engine/run/KernelNames.h"

#include <fmt/format.h>

#include <algorithm>

// What sets the pace.
namespace warpline::findings {
namespace {

/// The engine that is busy for most of the time, unless page faults keep it so.
std::optional<EngineUse> dominantEngine(const Evidence& evidence)
{
    if (evidence.maxBusyShare() < dominantShare || !evidence.faults().empty())
        return std::nullopt;
    return evidence.summary.busiest();
}

/// Completes the note that `what` sets the pace. An engine can be busy most of the time and still keep
/// running out of work, and then the host sets it.
Finding paceNote(const Evidence& evidence, std::string_view what, Finding finding)
{
    finding.isWarning = false;
    finding.title = fmt::format("{} set the pace", what);
    if (evidence.shareOf(evidence.workHiddenByHost()) < 0.5)
        return finding;
    finding.title = fmt::format("{} fill the time, but the host sets the pace", what);
    finding.text += " The GPU catches up with a host that seldom waits for it, so a faster GPU may only "
                    "stand idle longer.";
    finding.advice = "Shorten the host's work between calls, or launch them as a CUDA graph.";
    return finding;
}

Nanoseconds savedBySpeedUp(Nanoseconds time, double speedUp)
{
    return time - std::llround(static_cast<double>(time) / speedUp);
}

/// The kernel with the most time, apart from those that communicate. Returns null if there is none.
const Total* longestKernel(const Analysis& analysis)
{
    for (const Total& total : analysis.totals[indexOf(Grouping::Kernels)]) {
        if (!isCommunicationKernel(total.name))
            return &total;
    }
    return nullptr;
}

/// Names a whole program's longest kernel, and makes a speed-up of that the finding's change.
void addLongestKernel(const Evidence& evidence, const Total& kernel, Finding& finding)
{
    // A capture without a graph's nodes has whole launches, which are no kernel that could be named.
    if (std::ranges::none_of(evidence.trace.shapes, [&](const LaunchShape& shape) {
            return evidence.trace.names[shape.kernel] == kernel.name;
        }))
        return;
    finding.text += fmt::format(" {} takes the most: {} in {}, or {} of the kernel time.",
                                shortened(shortKernelName(kernel.name), 70), formatDuration(kernel.time),
                                kernel.count == 1 ? "1 launch" : withCommas(kernel.count) + " launches",
                                formatPercent(ratio(kernel.time, evidence.analysis.summary.kernelTime)));
    assumeFasterKernel(evidence, kernel.name, modestSpeedUp, finding);
    if (finding.advice.empty() && evidence.isCapture())
        finding.advice = "To make a kernel faster, see in Nsight Compute what bounds it.";
}

/// The note for a whole program in which kernels do not fill the time, but one of them has a large part.
std::optional<Finding> oneLongKernel(const Evidence& evidence)
{
    const Total* kernel = longestKernel(evidence.analysis);
    if (!evidence.isWholeProgram() || kernel == nullptr || evidence.hasFinding("page-faults") ||
        evidence.hasFinding("link-bound") || evidence.shareOf(kernel->time / evidence.summary.devices) < 0.3)
        return std::nullopt;
    Finding finding{.isWarning = false,
                    .title = "One kernel takes much of the time",
                    .text = fmt::format("Kernels run for {} of {}.",
                                        formatPercent(evidence.maxBusyShare(Engine::Compute)),
                                        evidence.nameOfBasis()),
                    .operations = evidence.operationsWhere([&](const Operation& each) {
                        return each.kind == OpKind::Kernel &&
                               evidence.trace.names[kernelNameOf(evidence.trace, each)] == kernel->name;
                    })};
    addLongestKernel(evidence, *kernel, finding);
    return finding;
}

/// Makes fewer bytes, or a faster link, the change of a whole program's finding.
void assumeFasterLink(const EngineUse& engine, Bytes bytes, Finding& finding)
{
    finding.text += " The gain below assumes copies that are 10% faster.";
    finding.advice = "Move fewer bytes: keep data on the GPU between its uses, or send it in a smaller type.";
    finding.maxGain = savedBySpeedUp(engine.busy, modestSpeedUp);
    const GBps rate = std::round(ratio(bytes, engine.busy) * modestSpeedUp * 10) / 10;
    if (engine.engine != Engine::Peer && rate >= 1)
        finding.changes = {{ChangeKind::Link, rate}};
}

} // namespace

void assumeFasterKernel(const Evidence& evidence, const std::string& kernel, double speedUp, Finding& finding)
{
    const std::vector<Total>& kernels = evidence.analysis.totals[indexOf(Grouping::Kernels)];
    const auto total = std::ranges::find(kernels, kernel, &Total::name);
    if (!evidence.isWholeProgram() || total == kernels.end())
        return;
    // The what-if takes any part of a name, so the short one serves only if no other kernel has it.
    std::string name = shortKernelName(kernel);
    if (std::ranges::count_if(kernels, [&](const Total& each) { return contains(each.name, name); }) > 1)
        name = plainKernelName(kernel);
    finding.changes = {{ChangeKind::Faster, speedUp, name}};
    finding.maxGain =
        savedBySpeedUp(std::min(total->time, evidence.analysis.breakdown[Activity::Compute]), speedUp);
    finding.text += speedUp == modestSpeedUp
                        ? " The gain below assumes that it gets 10% faster."
                        : fmt::format(" The gain below assumes that it gets {}× as fast.", speedUp);
}

std::optional<Finding> linkBound(const Evidence& evidence)
{
    const std::optional<EngineUse> busiest = dominantEngine(evidence);
    if (!busiest || busiest->engine == Engine::OnDevice || busiest->engine == Engine::Other)
        return std::nullopt;
    const Trace& trace = evidence.trace;
    const TraceDevice& device = trace.device(busiest->gpu);
    const std::string share = formatPercent(evidence.shareOf(busiest->busy));
    if (busiest->engine == Engine::Compute) {
        std::vector<OpId> kernels = evidence.kernels();
        const auto isMapped = [&](OpId id) { return trace.operations[id].memory == MemoryKind::Mapped; };
        if (device.integrated || std::ranges::none_of(kernels, isMapped))
            return std::nullopt;
        return Finding{.isWarning = false,
                       .title = "The kernels cross the link",
                       .text = "Kernels run for " + share +
                               " of the time on mapped host memory, so they can go no faster than the link.",
                       .operations = std::move(kernels),
                       .remedies = {{{"memory", "pinned"}}}};
    }
    std::vector<OpId> copies = evidence.operationsWhere([&](const Operation& each) {
        return each.gpu == busiest->gpu && engineOf(each.kind, device.copyEngines) == busiest->engine;
    });
    Nanoseconds pageableTime = 0;
    for (const OpId id : copies) {
        if (trace.operations[id].memory == MemoryKind::Pageable)
            pageableTime += trace.operations[id].duration();
    }
    if (ratio(pageableTime, evidence.timeOf(copies)) > noticeableShare)
        return std::nullopt;
    const Bytes bytes = evidence.bytesOf(copies);
    const std::string gpu = evidence.summary.devices > 1 ? fmt::format(" of GPU {}", busiest->gpu) : "";
    std::string text =
        fmt::format("The {} engine{} is busy for {} of {}, moving {} at {:.1f} GB/s", nameOf(busiest->engine),
                    gpu, share, evidence.nameOfBasis(), formatBytes(bytes), ratio(bytes, busiest->busy));
    if (const Nanoseconds saving = evidence.summary.basis - busiest->busy; saving > 0)
        text += fmt::format(", so more overlap could save {} at most", formatDuration(saving));
    std::string what = "Copies";
    if (busiest->engine == Engine::Peer)
        what = "Peer copies";
    else if (busiest->engine != Engine::Copy)
        what = busiest->engine == Engine::Upload ? "Uploads" : "Downloads";
    Finding finding{.text = text + '.', .operations = std::move(copies), .remedies = {{{"streams", "4"}}}};
    if (evidence.isWholeProgram())
        assumeFasterLink(*busiest, bytes, finding);
    return paceNote(evidence, what, std::move(finding));
}

std::optional<Finding> kernelBound(const Evidence& evidence)
{
    const std::optional<EngineUse> busiest = dominantEngine(evidence);
    if (!busiest || busiest->engine != Engine::Compute)
        return oneLongKernel(evidence);
    const std::vector<OpId> copies = evidence.linkCopies();
    if (copies.empty() && !evidence.isWholeProgram())
        return std::nullopt;
    // Communication runs on the compute engine too, and has its own finding.
    const Nanoseconds computing = std::min(busiest->busy, evidence.analysis.breakdown[Activity::Compute]);
    if (evidence.shareOf(computing) < 0.5)
        return oneLongKernel(evidence);
    std::string text =
        fmt::format("Kernels run for {} of {} ({})", formatPercent(evidence.shareOf(computing)),
                    evidence.nameOfBasis(), formatDuration(computing));
    const Nanoseconds exposed = evidence.timeOf(copies) - evidence.summary.copyKernelOverlap;
    const Nanoseconds saving = std::min(evidence.summary.basis - busiest->busy, exposed);
    if (saving > 0 && !evidence.isWholeProgram())
        text += fmt::format(", so more overlap with copies could save {} at most", formatDuration(saving));
    Finding finding = paceNote(evidence, "Kernels",
                               {.text = text + '.',
                                .operations = evidence.kernels(),
                                .remedies = {{{"kernel", "tuned"}}, {{"block", "256"}}}});
    if (const Total* kernel = longestKernel(evidence.analysis);
        kernel != nullptr && evidence.isWholeProgram())
        addLongestKernel(evidence, *kernel, finding);
    return finding;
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
    if (evidence.shareOf(std::min(up, down)) < noticeableShare)
        return std::nullopt;
    return Finding{
        .isWarning = false,
        .title = "One engine copies both ways",
        .text = fmt::format("Uploads ({}) and downloads ({}) take turns on this GPU's only copy engine. Only "
                            "kernels can overlap with them.",
                            formatDuration(up), formatDuration(down)),
        .operations = evidence.linkCopies()};
}

std::optional<Finding> exposedCommunication(const Evidence& evidence)
{
    const Nanoseconds exposed = evidence.analysis.breakdown[Activity::Communication];
    if (evidence.shareOf(exposed) < slightShare)
        return std::nullopt;
    const Trace& trace = evidence.trace;
    const CommunicationKernels communication(trace);
    std::vector<OpId> kernels =
        evidence.operationsWhere([&](const Operation& each) { return communication.contains(each); });
    std::map<NameId, Nanoseconds> byName;
    for (const OpId id : kernels)
        byName[kernelNameOf(trace, trace.operations[id])] += trace.operations[id].duration();
    const std::string text = fmt::format("Communication runs for {} with no compute beside it. Its {} take "
                                         "{} in all, and most of that is in "
                                         "{}. Their time includes waiting for the other ranks.",
                                         formatDuration(exposed), counted(std::ssize(kernels), "kernel"),
                                         formatDuration(evidence.timeOf(kernels)),
                                         shortened(shortKernelName(topName(trace, byName)), 70));
    return Finding{.title = "Compute waits for communication",
                   .text = text,
                   .operations = std::move(kernels),
                   .advice = "Start each collective as soon as its data is ready, and compute something else "
                             "meanwhile. Also check the other ranks for one that is late.",
                   .maxGain = exposed};
}

} // namespace warpline::findings
