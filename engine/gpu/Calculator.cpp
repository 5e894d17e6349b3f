#include "engine/gpu/Calculator.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr int maxBlockDepth = 64;

/// Leaves out what a made-up SM has no limit for.
BlockResources limitedResources(const LaunchQuestion& question)
{
    BlockResources block = question.block;
    if (!question.madeUp)
        return block;
    block.barriers = 0;
    if (question.madeUp->registers == 0)
        block.registersPerThread = 0;
    if (question.madeUp->shared == 0)
        block.shared = 0;
    return block;
}

/// Says which limit on a single block is broken, without any rounding, or returns "".
std::string refusalByHand(const LaunchQuestion& question, const BlockResources& block)
{
    const Architecture sm = question.architecture();
    if (block.threads > question.maxThreadsPerBlock())
        return fmt::format("a block can have at most {} threads", question.maxThreadsPerBlock());
    if (block.registersPerThread > sm.registersPerThread)
        return fmt::format("a thread can have at most {} registers", sm.registersPerThread);
    if (const std::int64_t registers = std::int64_t{block.registersPerThread} * block.threads;
        registers > sm.registersPerBlock)
        return fmt::format("the block needs {} registers, and can have {}", withCommas(registers),
                           withCommas(sm.registersPerBlock));
    if (const Bytes most = question.madeUp ? sm.sharedPerSm : sm.sharedPerBlock; block.shared > most)
        return fmt::format("a block can have at most {} of shared memory", formatBytes(most));
    return "";
}

/// Divides what the SM has by what a block asks for.
Occupancy occupancyByHand(const LaunchQuestion& question)
{
    const Architecture sm = question.architecture();
    const BlockResources block = limitedResources(question);
    const std::int64_t registers = std::int64_t{block.registersPerThread} * block.threads;
    const Bytes preferred =
        question.madeUp ? sm.sharedPerSm : question.setup.carveOut.value_or(sm.sharedPerSm);
    Occupancy result{.warpsPerBlock = static_cast<int>(divideRoundingUp(block.threads, warpSize)),
                     .warpSlots = sm.warpsPerSm,
                     .refusal = refusalByHand(question, block),
                     .registersPerBlock =
                         static_cast<int>(std::min<std::int64_t>(registers, sm.registersPerSm)),
                     .sharedPerBlock = block.shared,
                     .carveOut = std::min(std::max(preferred, block.shared), sm.sharedPerSm)};
    const auto quotient = [](std::int64_t available, std::int64_t needed) {
        return needed > 0 ? std::optional(static_cast<int>(available / needed)) : std::nullopt;
    };
    // These are in the order of Limiter.
    result.allowed = {quotient(question.threadsPerSm(), block.threads),
                      quotient(sm.registersPerSm, registers), quotient(result.carveOut, block.shared),
                      sm.blocksPerSm, std::nullopt};
    result.blocksPerSm = result.refusal.empty() ? sm.blocksPerSm : 0;
    for (const std::optional<int>& allowed : result.allowed)
        result.blocksPerSm = std::min(result.blocksPerSm, allowed.value_or(sm.blocksPerSm));
    for (std::size_t i = 0; i < limiterCount; ++i) {
        if (result.allowed.at(i) == result.blocksPerSm)
            result.limiters.push_back(static_cast<Limiter>(i));
    }
    return result;
}

Occupancy occupancyOnHardware(const LaunchQuestion& question)
{
    return computeOccupancy(question.architecture(), limitedResources(question),
                            question.madeUp ? SharedSetup{} : question.setup, question.maxThreadsPerBlock());
}

void dropAbsentLimits(Occupancy& occupancy, const MadeUpSm& sm)
{
    for (const auto& [limiter, limit] :
         {std::pair<Limiter, std::int64_t>{Limiter::Shared, sm.shared}, {Limiter::Blocks, sm.blocks}}) {
        if (limit == 0) {
            occupancy.allowed.at(static_cast<std::size_t>(limiter)).reset();
            std::erase(occupancy.limiters, limiter);
        }
    }
}

/// Says why the block's sides or the grid cannot launch on a real GPU, or returns "".
std::string refusalOfShape(const LaunchQuestion& question)
{
    if (question.sides[2] > maxBlockDepth)
        return fmt::format("a block's z side can be at most {}", maxBlockDepth);
    if (const std::int64_t most = question.architecture().blocksPerGrid(); question.grid > most)
        return fmt::format("a grid's x side can be at most {}", withCommas(most));
    return "";
}

/// Lowers one figure until that resource allows `blocks`, and returns by how much, which may be 0.
template <class Value>
Value lowerUntil(LaunchQuestion& question, Value BlockResources::*figure, Limiter limiter, int blocks)
{
    const Value before = question.block.*figure;
    Value enough = 0;
    for (Value tooMuch = before + 1; tooMuch - enough > 1;) {
        const Value middle = (enough + tooMuch) / 2;
        question.block.*figure = middle;
        if (answer(question).allowedBy(limiter).value_or(blocks) >= blocks)
            enough = middle;
        else
            tooMuch = middle;
    }
    question.block.*figure = enough;
    return before - enough;
}

} // namespace

Architecture LaunchQuestion::architecture() const
{
    Architecture sm = nearestArchitecture(capability);
    if (!madeUp)
        return sm;
    sm.warpsPerSm = madeUp->threads / warpSize;
    sm.blocksPerSm = madeUp->blocks > 0 ? madeUp->blocks : madeUp->threads;
    sm.registersPerSm = madeUp->registers > 0 ? madeUp->registers : MadeUpSm::maxRegisters;
    sm.registersPerBlock = sm.registersPerSm;
    sm.registersPerThread = sm.registersPerSm;
    sm.sharedPerSm = madeUp->shared > 0 ? madeUp->shared : MadeUpSm::maxShared;
    sm.sharedPerBlock = sm.sharedPerSm;
    return sm;
}

int LaunchQuestion::threadsPerSm() const
{
    return madeUp ? madeUp->threads : architecture().warpsPerSm * warpSize;
}

int LaunchQuestion::maxThreadsPerBlock() const
{
    if (!madeUp)
        return architecture().threadsPerBlock();
    return madeUp->threadsPerBlock > 0 ? std::min(madeUp->threadsPerBlock, madeUp->threads) : madeUp->threads;
}

void LaunchQuestion::setSides(const BlockSides& wanted)
{
    sides = wanted;
    block.threads =
        static_cast<int>(std::min<std::int64_t>(std::int64_t{sides[0]} * sides[1] * sides[2], 1 << 30));
}

LaunchQuestion questionAbout(ComputeCapability capability, const BlockResources& block, std::int64_t grid,
                             int sms)
{
    return {capability, block, {block.threads, 1, 1}, {}, grid, sms};
}

BlockSides parseBlockSides(std::string_view text, int maxSide)
{
    std::string plain = lowerCase(text);
    std::ranges::replace(plain, ',', 'x');
    const std::vector<std::string_view> parts = split(plain, 'x');
    BlockSides sides{1, 1, 1};
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::int64_t side = parseInteger(parts[i]).value_or(0);
        // "1,024" is no block of 1 × 24.
        if (i == sides.size() || side < 1 || side > maxSide || trimmed(parts[i]).starts_with('0'))
            fail(ErrorKind::Usage,
                 "--block must be from 1 to {}, or up to three such sides as in 16x16, not \"{}\".", maxSide,
                 trimmed(text));
        sides.at(i) = static_cast<int>(side);
    }
    return sides;
}

OccupancyAnswer answer(const LaunchQuestion& question)
{
    Occupancy occupancy = question.rounds ? occupancyOnHardware(question) : occupancyByHand(question);
    if (question.madeUp) {
        dropAbsentLimits(occupancy, *question.madeUp);
        if (occupancy.blocksPerSm == 0 && occupancy.refusal.empty())
            occupancy.refusal = "after rounding, one block needs more than the SM has";
    } else if (std::string refusal = refusalOfShape(question);
               occupancy.blocksPerSm > 0 && !refusal.empty()) {
        occupancy.blocksPerSm = 0;
        occupancy.limiters = {Limiter::Blocks};
        occupancy.refusal = std::move(refusal);
    }
    if (question.rounds)
        return {occupancy, occupancy.warpsPerBlock * warpSize, occupancy.warpSlots * warpSize, true};
    return {occupancy, question.block.threads, question.threadsPerSm(), false};
}

std::vector<std::string> gainsOf(const LaunchQuestion& question)
{
    const OccupancyAnswer now = answer(question);
    std::vector<std::string> gains;
    const auto offer = [&](const std::string& change, const LaunchQuestion& changed) {
        if (const OccupancyAnswer then = answer(changed); then.share() > now.share() && !change.empty())
            gains.push_back(
                fmt::format("{}: {} to {}", change, formatPercent(now.share()), formatPercent(then.share())));
    };

    // Every resource that binds must give way for one more block.
    LaunchQuestion leaner = question;
    const int blocks = now.blocksPerSm + 1;
    std::vector<std::string> cuts;
    if (const int fewer = lowerUntil(leaner, &BlockResources::registersPerThread, Limiter::Registers, blocks);
        fewer > 0)
        cuts.push_back(fmt::format("{} fewer register{}", fewer, fewer == 1 ? "" : "s"));
    if (const Bytes less = lowerUntil(leaner, &BlockResources::shared, Limiter::Shared, blocks); less > 0)
        cuts.push_back(fmt::format("{} B less shared memory", withCommas(less)));
    if (const int fewer = lowerUntil(leaner, &BlockResources::barriers, Limiter::Barriers, blocks); fewer > 0)
        cuts.push_back(fmt::format("{} fewer barrier{}", fewer, fewer == 1 ? "" : "s"));
    if (leaner.block.registersPerThread > 0 || question.block.registersPerThread == 0)
        offer(listed(cuts, "and"), leaner);

    LaunchQuestion other = question;
    other.setup = {};
    offer(question.setup.optsIn || now.blocksPerSm > 0 ? "The largest carve-out" : "Opting in", other);

    // This offers the nearest block size that gains.
    const int maxWarps = question.maxThreadsPerBlock() / warpSize;
    for (int distance = 0; distance <= maxWarps; ++distance) {
        for (const int sign : {1, -1}) {
            const int threads = (std::min(now.warpsPerBlock, maxWarps + 1) + sign * distance) * warpSize;
            other = question;
            other.setSides({std::max(threads, warpSize), 1, 1});
            if (answer(other).share() > now.share()) {
                const bool hasOneSide = question.sides[0] == question.block.threads;
                offer(fmt::format("{} threads per block{}", other.block.threads,
                                  hasOneSide ? "" : ", all along x"),
                      other);
                return gains;
            }
        }
    }
    return gains;
}

SuggestedLaunch suggestLaunch(const LaunchQuestion& question)
{
    SuggestedLaunch best;
    int maxThreads = 0;
    LaunchQuestion other = question;
    other.grid = 0;
    for (int threads = question.maxThreadsPerBlock() / warpSize * warpSize; threads > 0;
         threads -= warpSize) {
        other.setSides({threads, 1, 1});
        const int blocks = answer(other).blocksPerSm;
        if (blocks * threads > maxThreads) {
            maxThreads = blocks * threads;
            best = {threads, std::int64_t{blocks} * question.sms};
        }
    }
    return best;
}

std::optional<GridUse> gridUseOf(const LaunchQuestion& question)
{
    const OccupancyAnswer occupancy = answer(question);
    if (question.grid < 1 || question.sms < 1 || occupancy.blocksPerSm == 0)
        return std::nullopt;
    const std::int64_t usedSms = std::min<std::int64_t>(question.grid, question.sms);
    const std::int64_t perWave = std::int64_t{question.sms} * occupancy.blocksPerSm;
    const std::int64_t waves = divideRoundingUp(question.grid, perWave);
    GridUse use{ratio(question.grid, perWave), question.grid - (waves - 1) * perWave,
                static_cast<int>(question.sms - usedSms)};

    // Each loss is a share of what the ones before it have left.
    use.working = 1;
    const auto lose = [&use](double kept) {
        const double lost = use.working * (1 - kept);
        use.working *= kept;
        return lost;
    };
    use.unusedSms = lose(ratio(usedSms, question.sms));
    use.emptySlots = lose(occupancy.share());
    use.tail = lose(ratio(question.grid, waves * usedSms * occupancy.blocksPerSm));
    use.idleLanes = lose(ratio(question.block.threads, occupancy.threadsPerBlock));
    return use;
}

std::string describe(const GridUse& use)
{
    return fmt::format(
        "{:.2f} waves, with {} in the last{}. Over that time, {} of the GPU's thread slots do work. The "
        "rest are lost to idle SMs ({}), empty warp slots ({}), the tail ({}) and idle lanes ({}).",
        use.waves, counted(use.blocksInLastWave, "block"),
        use.idleSms > 0 ? fmt::format(" and {} idle", counted(use.idleSms, "SM")) : "",
        formatPercent(use.working), formatPercent(use.unusedSms), formatPercent(use.emptySlots),
        formatPercent(use.tail), formatPercent(use.idleLanes));
}

std::string describeWarps(const BlockSides& sides)
{
    const std::int64_t threads = std::int64_t{sides[0]} * sides[1] * sides[2];
    const std::int64_t inLast = threads % warpSize;
    return fmt::format("{}{}. {}", counted(divideRoundingUp(threads, warpSize), "warp"),
                       sides[1] * sides[2] > 1 ? ", filled along x, then y, then z" : "",
                       inLast == 0 ? "No lane is idle."
                                   : fmt::format("The last has {} and {}.", counted(inLast, "thread"),
                                                 counted(warpSize - inLast, "idle lane")));
}

} // namespace warpline
