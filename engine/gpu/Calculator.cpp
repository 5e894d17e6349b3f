#include "engine/gpu/Calculator.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr int maxBlockDepth = 64;

std::optional<int> blocksAllowed(const Occupancy& occupancy, Limiter limiter)
{
    return occupancy.allowed.at(static_cast<std::size_t>(limiter));
}

std::string registerStep(const LaunchQuestion& question, const Occupancy& occupancy)
{
    const Architecture& sm = question.architecture();
    const int registers = question.block.registersPerThread;
    const std::string blocks = counted(blocksAllowed(occupancy, Limiter::Registers).value_or(0), "block");
    if (registers == 0)
        return "None are used.";
    if (sm.capability.major == 1) {
        return fmt::format(
            "{} × 32 × {} warps (in twos), rounded up to a multiple of {}, is {} a block. {} ÷ {} = {}.",
            registers, roundUp(occupancy.warpsPerBlock, 2), sm.registerUnit(),
            withCommas(occupancy.registersPerBlock), withCommas(sm.registersPerSm),
            withCommas(occupancy.registersPerBlock), blocks);
    }
    const int perWarp = occupancy.registersPerBlock / occupancy.warpsPerBlock;
    const int parts = sm.registerPartitions();
    const int warps = sm.registersPerSm / parts / perWarp;
    return fmt::format(
        "{} × 32 = {}{} a warp. Each of the file's {} parts holds {} ÷ {} = {}. {} × {} ÷ {} = {}.",
        registers, withCommas(registers * warpSize),
        perWarp == registers * warpSize
            ? ""
            : fmt::format(", rounded up to {} (units of {})", withCommas(perWarp), sm.registerUnit()),
        parts, withCommas(sm.registersPerSm / parts), withCommas(perWarp), counted(warps, "warp"), parts,
        warps, occupancy.warpsPerBlock, blocks);
}

std::string sharedStep(const LaunchQuestion& question, const Occupancy& occupancy)
{
    const Architecture& sm = question.architecture();
    if (occupancy.sharedPerBlock == 0)
        return "None is used.";
    std::string text = withCommas(question.block.shared) + " B";
    if (sm.reservedShared() > 0)
        text += fmt::format(" + {} reserved", withCommas(sm.reservedShared()));
    if (occupancy.sharedPerBlock != question.block.shared + sm.reservedShared())
        text += fmt::format(", rounded up to a multiple of {}", sm.sharedUnit());
    return text + fmt::format(", is {0} a block. A carve-out of {1} ÷ {0} = {2}.",
                              withCommas(occupancy.sharedPerBlock), withCommas(occupancy.carveOut),
                              counted(blocksAllowed(occupancy, Limiter::Shared).value_or(0), "block"));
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
        if (blocksAllowed(answer(question), limiter).value_or(blocks) >= blocks)
            enough = middle;
        else
            tooMuch = middle;
    }
    question.block.*figure = enough;
    return before - enough;
}

} // namespace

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

BlockSides parseBlockSides(std::string_view text)
{
    constexpr std::int64_t maxSide = 1024;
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

Occupancy answer(const LaunchQuestion& question)
{
    const Architecture& sm = question.architecture();
    Occupancy occupancy = computeOccupancy(sm, question.block, question.setup);
    const bool isTooDeep = question.sides[2] > maxBlockDepth;
    if (occupancy.blocksPerSm == 0 || (!isTooDeep && question.grid <= sm.blocksPerGrid()))
        return occupancy;
    occupancy.blocksPerSm = 0;
    occupancy.limiters = {Limiter::Blocks};
    occupancy.refusal =
        isTooDeep ? fmt::format("a block's z side can be at most {}", maxBlockDepth)
                  : fmt::format("a grid's x side can be at most {}", withCommas(sm.blocksPerGrid()));
    return occupancy;
}

std::vector<Step> stepsOf(const LaunchQuestion& question)
{
    const Architecture& sm = question.architecture();
    const Occupancy occupancy = answer(question);
    if (occupancy.blocksPerSm == 0)
        return {};
    std::vector<Step> steps{
        {Limiter::Warps,
         fmt::format("{} ÷ 32{} is {}. {} slots ÷ {} = {}.", counted(question.block.threads, "thread"),
                     question.block.threads % warpSize == 0 ? "" : ", rounded up,",
                     counted(occupancy.warpsPerBlock, "warp"), sm.warpsPerSm, occupancy.warpsPerBlock,
                     counted(blocksAllowed(occupancy, Limiter::Warps).value_or(0), "block"))},
        {Limiter::Registers, registerStep(question, occupancy)},
        {Limiter::Shared, sharedStep(question, occupancy)},
        {Limiter::Blocks, fmt::format("An SM takes at most {}.", counted(sm.blocksPerSm, "block"))}};
    if (const std::optional<int> allowed = blocksAllowed(occupancy, Limiter::Barriers))
        steps.push_back(
            {Limiter::Barriers, fmt::format("{} ÷ {} = {}.", sm.barriersPerSm().value_or(0),
                                            question.block.barriers, counted(*allowed, "block"))});
    return steps;
}

std::vector<std::string> gainsOf(const LaunchQuestion& question)
{
    const Occupancy now = answer(question);
    std::vector<std::string> gains;
    const auto offer = [&](const std::string& change, const LaunchQuestion& changed) {
        if (const Occupancy then = answer(changed); then.warpsPerSm() > now.warpsPerSm() && !change.empty())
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
    for (int distance = 0; distance <= question.architecture().threadsPerBlock() / warpSize; ++distance) {
        for (const int sign : {1, -1}) {
            const int threads = (std::min(now.warpsPerBlock, warpSize + 1) + sign * distance) * warpSize;
            other = question;
            other.setSides({std::max(threads, warpSize), 1, 1});
            if (answer(other).warpsPerSm() > now.warpsPerSm()) {
                const bool hasOneSide = question.sides[0] == question.block.threads;
                offer(fmt::format("{} threads a block{}", other.block.threads,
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
    BlockResources block = question.block;
    for (block.threads = question.architecture().threadsPerBlock(); block.threads > 0;
         block.threads -= warpSize) {
        const int blocks = computeOccupancy(question.architecture(), block, question.setup).blocksPerSm;
        if (blocks * block.threads > maxThreads) {
            maxThreads = blocks * block.threads;
            best = {block.threads, std::int64_t{blocks} * question.sms};
        }
    }
    return best;
}

std::optional<GridUse> gridUseOf(const LaunchQuestion& question)
{
    const Occupancy occupancy = answer(question);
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
    use.idleLanes = lose(ratio(question.block.threads, std::int64_t{occupancy.warpsPerBlock} * warpSize));
    return use;
}

std::string describe(const GridUse& use)
{
    return fmt::format("{:.2f} waves, with {} in the last{}. Of the GPU's lanes over that time, {} work. The "
                       "rest go to idle SMs ({}), empty warp slots ({}), the tail ({}) and idle lanes ({}).",
                       use.waves, counted(use.blocksInLastWave, "block"),
                       use.idleSms > 0 ? fmt::format(" and {} idle", counted(use.idleSms, "SM")) : "",
                       formatPercent(use.working), formatPercent(use.unusedSms),
                       formatPercent(use.emptySlots), formatPercent(use.tail), formatPercent(use.idleLanes));
}

std::string describeWarps(const BlockSides& sides)
{
    const std::int64_t threads = std::int64_t{sides[0]} * sides[1] * sides[2];
    const std::int64_t inLast = threads % warpSize;
    return fmt::format("{}{}. {}", counted(divideRoundingUp(threads, warpSize), "warp"),
                       sides[1] * sides[2] > 1 ? ", cut along x, then y, then z" : "",
                       inLast == 0 ? "No lane is idle."
                                   : fmt::format("The last has {} and {}.", counted(inLast, "thread"),
                                                 counted(warpSize - inLast, "idle lane")));
}

} // namespace warpline
