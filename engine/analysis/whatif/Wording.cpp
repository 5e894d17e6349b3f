#include "engine/analysis/whatif/Wording.h"

#include "engine/base/Text.h"

namespace warpline::whatif {
namespace {

std::string_view whyNothingChanges(ChangeKind kind)
{
    switch (kind) {
    case ChangeKind::Faster: return "that kernel does not run here";
    case ChangeKind::Pinned: return "no copy uses pageable memory";
    case ChangeKind::Link: return "no copy crosses the link";
    case ChangeKind::NoFree: return "no memory is freed amid the work";
    case ChangeKind::NoDefaultStream: return "no work is in the legacy default stream";
    case ChangeKind::Chunks:
        return "no stream has a large copy beside a few kernels, or there are that many chunks already";
    case ChangeKind::NoSync: return "the host makes no wait amid the work that it could leave out";
    case ChangeKind::Graph: break;
    }
    return "no two launches follow each other without a wait";
}

std::string copies(std::int64_t count, std::string_view kind)
{
    return fmt::format("{} {}{}", withCommas(count), kind, count == 1 ? "copy" : "copies");
}

std::string whatChanges(const Change& change, std::int64_t touched, const DeviceProfile& device)
{
    switch (change.kind) {
    case ChangeKind::Faster:
        return fmt::format("divides the length of {} by {}", counted(touched, "kernel"), change.amount);
    case ChangeKind::Pinned:
        return fmt::format("pins {}, at {} up and {} down", copies(touched, "pageable "),
                           formatRate(device.uploadRate), formatRate(device.downloadRate));
    case ChangeKind::Link:
        return fmt::format(
            "moves {} at that rate in place of {}, except where the host's staging sets the pace",
            copies(touched, ""), formatRate(device.uploadRate));
    case ChangeKind::NoFree:
        return fmt::format("removes {} to free or allocate memory", counted(touched, "call"));
    case ChangeKind::NoDefaultStream:
        return fmt::format(
            "moves {} to other streams; kernels still follow their uploads, and downloads their kernels",
            counted(touched, "operation"));
    case ChangeKind::Chunks:
        return fmt::format("splits {}, and gives uploads and downloads streams of their own",
                           counted(touched, "operation"));
    case ChangeKind::NoSync:
        return fmt::format("removes or unblocks {}; small values that the host read back stay on the GPU",
                           counted(touched, "call"));
    case ChangeKind::Graph: break;
    }
    return fmt::format("launches {} in graphs, without the host's short pauses between them",
                       counted(touched, "operation"));
}

} // namespace

std::string effectOf(const Change& change, std::int64_t touched, const Model& model)
{
    const std::string name = shortened(printable(toString(change)), 80);
    if (touched == 0)
        return fmt::format("{} changes nothing: {}.", name, whyNothingChanges(change.kind));
    return fmt::format("{} {}.", name, whatChanges(change, touched, model.costs.device));
}

std::vector<std::string> caveatsOf(const std::vector<Change>& changes, const Model& model)
{
    const auto has = [&](ChangeKind kind) { return std::ranges::count(changes, kind, &Change::kind) > 0; };
    std::vector<std::string> caveats;
    if (model.trace.source == Source::Imported) {
        caveats.emplace_back("A capture names no buffers, so you must judge whether a change is legal.");
        caveats.emplace_back("A profiler slows launches, and both spans include that. Without the profiler, "
                             "they may be shorter and a gain in launches smaller.");
    } else {
        caveats.emplace_back(
            "A what-if does not check for races, so you must judge whether a change is legal. "
            "Make the change and run the program to check it.");
    }
    if (model.hasInferredWaits)
        caveats.emplace_back("The capture does not record its waits between streams, so they are inferred. A "
                             "wait that was missed makes the gain wrong, however good the replay.");
    if (model.costs.isLinkAssumed && model.trace.source == Source::Imported &&
        (has(ChangeKind::Pinned) || has(ChangeKind::Link)))
        caveats.push_back(
            fmt::format("No copy here shows the link's rate, so {} is assumed, as usual for such a "
                        "GPU. Add link=GBPS if yours differs.",
                        formatRate(model.costs.device.uploadRate)));
    if (has(ChangeKind::Pinned))
        caveats.emplace_back("Pinning memory takes time too, so allocate it once, outside the work.");
    if (has(ChangeKind::Chunks))
        caveats.emplace_back("Each chunk of a kernel is taken to need only its own chunk of the data.");
    return caveats;
}

} // namespace warpline::whatif
