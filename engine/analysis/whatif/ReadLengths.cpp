#include "engine/analysis/Summary.h"
#include "engine/analysis/whatif/Reading.h"
#include "engine/base/Sorting.h"

namespace warpline::whatif {
namespace {

/// About this many warps keep an SM busy, so more kernels beside them gain nothing.
constexpr int warpsThatFillSm = 24;
/// A memset or a copy within the GPU of this size uses all of it.
constexpr Bytes bytesThatFillGpu = mib;
/// Smaller copies show their set-up time more than the link's rate.
constexpr Bytes minBytesForRate = 256 * kib;
constexpr double maxTwoWaySlowdown = 2;

/// Takes work in the order of its starts, and finds what part of each length was the work's own.
class LengthReader {
public:
    explicit LengthReader(const Trace& trace) : m_trace(trace), m_streamEnds(trace.streams.size()) {}

    void take(Step& step, Readiness& ready)
    {
        const Operation& operation = m_trace.operations[step.operation];
        Gpu& gpu = m_gpus[operation.gpu];
        ready.gpuIdleFrom = std::min(gpu.end, operation.start);
        gpu.end = std::max(gpu.end, operation.end);
        // A dependent launch starts before the kernel ahead of it has ended. Only the rest counts.
        Nanoseconds& streamEnd = m_streamEnds[step.stream];
        const Interval own{std::clamp(streamEnd, operation.start, operation.end), operation.end};
        streamEnd = std::max(streamEnd, operation.end);
        step.times.length = own.length();

        Nanoseconds& engineEnd =
            runsOnSms(step.work) ? gpu.smEnd : m_engineEnds[engineKeyOf(m_trace, operation)];
        ready.engineFree = std::min(engineEnd, own.start);
        if (runsOnSms(step.work))
            shareSms(step, own, gpu.holders);
        else if (engineEnd >= own.end || step.work == OpKind::OtherCopy)
            step.times.passesEngine = step.work != OpKind::HostFunction;
        else
            step.times.length = own.end - std::max(own.start, engineEnd);
        engineEnd = std::max(engineEnd, own.end);
    }

private:
    struct Holder {
        Step* step;
        Nanoseconds end;
    };
    struct Gpu {
        Nanoseconds end = 0;
        Nanoseconds smEnd = 0;
        /// The kernels that hold their shares, the oldest first.
        std::vector<Holder> holders;
    };

    /// Kernels that ran side by side have slowed each other already. So that the simulator neither parts them
    /// nor slows them again, a kernel gives up its share where the trace shows that another took it.
    void shareSms(Step& step, Interval own, std::vector<Holder>& holders)
    {
        step.times.share = shareOf(m_trace.operations[step.operation]);
        std::erase_if(holders, [&](const Holder& each) { return each.end <= own.start; });
        double load = step.times.share;
        for (const Holder& each : holders)
            load += each.step->times.share;
        auto oldest = holders.begin();
        for (; load > 1 && oldest != holders.end(); ++oldest) {
            simulator::RecordedCall& times = oldest->step->times;
            times.tail = std::min(times.length, oldest->end - own.start);
            load -= times.share;
        }
        holders.erase(holders.begin(), oldest);
        holders.push_back({&step, own.end});
    }

    float shareOf(const Operation& operation)
    {
        constexpr double minShare = 0.005;
        if (operation.kind == OpKind::Memset || operation.kind == OpKind::DeviceCopy)
            return static_cast<float>(std::clamp(ratio(operation.bytes, bytesThatFillGpu), minShare, 1.0));
        if (!isSet(operation.shape))
            return 1;
        const auto [entry, isNew] = m_shares.try_emplace({operation.shape, operation.gpu}, 1);
        if (!isNew)
            return entry->second;
        const auto kernel = occupancyOf(m_trace, operation.shape, operation.gpu);
        if (kernel && kernel->occupancy.blocksPerSm > 0) {
            const double warps = static_cast<double>(kernel->shape.grid) * kernel->occupancy.warpsPerBlock;
            const double share = std::max(kernel->waves(), warps / kernel->sms / warpsThatFillSm);
            entry->second = static_cast<float>(std::clamp(share, minShare, 1.0));
        }
        return entry->second;
    }

    const Trace& m_trace;
    Table<StreamId, Nanoseconds> m_streamEnds;
    std::map<GpuOrdinal, Gpu> m_gpus;
    std::map<EngineKey, Nanoseconds> m_engineEnds;
    std::map<std::pair<ShapeId, GpuOrdinal>, float> m_shares;
};

/// A pinned copy, with the time for which one ran in the other direction too.
struct LinkUse {
    Step* step;
    Interval time;
    Nanoseconds opposed = 0;
};

/// Both lists are in order, and neither has overlaps of its own.
void measureOpposition(std::vector<LinkUse>& uploads, std::vector<LinkUse>& downloads)
{
    auto up = uploads.begin();
    auto down = downloads.begin();
    while (up != uploads.end() && down != downloads.end()) {
        const Nanoseconds both =
            std::min(up->time.end, down->time.end) - std::max(up->time.start, down->time.start);
        up->opposed += std::max<Nanoseconds>(both, 0);
        down->opposed += std::max<Nanoseconds>(both, 0);
        if (up->time.end < down->time.end)
            ++up;
        else
            ++down;
    }
}

/// Returns 0 where no copy is large enough to show the rate.
template <class Test>
GBps rateOf(const std::vector<LinkUse>& copies, Microseconds setup, Test counts)
{
    Bytes bytes = 0;
    Nanoseconds time = 0;
    for (const LinkUse& copy : copies) {
        if (copy.step->bytes < minBytesForRate || !counts(copy))
            continue;
        bytes += copy.step->bytes;
        time += std::max(copy.step->times.length - fromMicroseconds(setup), copy.step->times.length / 2);
    }
    return ratio(bytes, time);
}

/// Measures how much the other direction slows these copies, if some ran alone. It takes that time out of
/// their lengths, since the simulator adds it wherever they still meet. Returns their rate alone, or 0.
GBps removeOpposition(std::vector<LinkUse>& copies, Microseconds setup, double& slowdown)
{
    const GBps alone = rateOf(copies, setup, [](const LinkUse& copy) { return copy.opposed == 0; });
    double lost = 0;
    double opposed = 0;
    for (const LinkUse& copy : copies) {
        if (alone == 0 || copy.opposed == 0 || copy.step->bytes < minBytesForRate)
            continue;
        lost += static_cast<double>(copy.step->times.length - fromMicroseconds(setup)) -
                static_cast<double>(copy.step->bytes) / alone;
        opposed += static_cast<double>(copy.opposed);
    }
    if (opposed > 0)
        slowdown = 1 / std::clamp(1 - lost / opposed, 1 / maxTwoWaySlowdown, 1.0);
    for (const LinkUse& copy : copies)
        copy.step->times.length -= std::llround(static_cast<double>(copy.opposed) * (1 - 1 / slowdown));
    return rateOf(copies, setup, [](const LinkUse&) { return true; });
}

/// The driver stages a pageable copy of up to a piece at once, so the engine moves it at the link's rate.
GBps rateOfStagedPieces(const std::vector<Step*>& work, const DeviceProfile& device)
{
    std::vector<LinkUse> copies;
    for (Step* step : work) {
        if (step->crossesLink() && static_cast<double>(step->bytes) <= device.stagingKib * kib)
            copies.push_back({step, {}});
    }
    return rateOf(copies, device.uploadSetup, [](const LinkUse&) { return true; });
}

void readLink(Model& model, const std::vector<Step*>& byStart)
{
    std::map<GpuOrdinal, std::array<std::vector<LinkUse>, 2>> links;
    for (Step* step : byStart) {
        if (!step->crossesLink() || step->memory == MemoryKind::Pageable || step->times.passesEngine)
            continue;
        const Operation& copy = model.trace.operations[step->operation];
        links[copy.gpu]
            .at(step->is(OpKind::Upload) ? 0 : 1)
            .push_back({step, {copy.end - step->times.length, copy.end}});
    }
    std::vector<LinkUse> uploads;
    std::vector<LinkUse> downloads;
    for (auto& [gpu, link] : links) {
        measureOpposition(link[0], link[1]);
        uploads.insert(uploads.end(), link[0].begin(), link[0].end());
        downloads.insert(downloads.end(), link[1].begin(), link[1].end());
    }

    DeviceProfile& device = model.costs.device;
    const GBps up = removeOpposition(uploads, device.uploadSetup, device.uploadSlowdown);
    const GBps down = removeOpposition(downloads, device.downloadSetup, device.downloadSlowdown);
    GBps either = std::max(up, down);
    if (either == 0)
        either = rateOfStagedPieces(byStart, device);
    model.costs.isLinkAssumed = either == 0;
    if (either > 0) {
        device.uploadRate = up > 0 ? up : either;
        device.downloadRate = down > 0 ? down : either;
    }
}

} // namespace

void readLengths(Model& model, Readinesses& readiness)
{
    std::vector<Step*> byStart;
    for (Step& step : model.plan.steps) {
        if (step.kind == StepKind::Work)
            byStart.push_back(&step);
    }
    sortBy(byStart, [&](const Step* step) { return model.trace.operations[step->operation].start; });
    LengthReader reader(model.trace);
    for (Step* step : byStart)
        reader.take(*step, readiness[step->id]);
    readLink(model, byStart);
}

} // namespace warpline::whatif
