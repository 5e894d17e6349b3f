#include "engine/gpu/Arithmetic.h"

#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline {
namespace {

std::string blocksAllowed(const OccupancyAnswer& occupancy, Limiter limiter)
{
    return counted(occupancy.allowedBy(limiter).value_or(0), "block");
}

std::string threadStep(const LaunchQuestion& question, const OccupancyAnswer& occupancy)
{
    const int threads = question.block.threads;
    const std::string blocks = blocksAllowed(occupancy, Limiter::Warps);
    if (!question.rounds)
        return fmt::format("{} threads ÷ {} = {}.", withCommas(occupancy.threadSlots), withCommas(threads),
                           blocks);
    return fmt::format("{} ÷ 32{} is {}. {} warp slots ÷ {} = {}.", counted(threads, "thread"),
                       threads % warpSize == 0 ? "" : ", rounded up,",
                       counted(occupancy.warpsPerBlock, "warp"), occupancy.warpSlots, occupancy.warpsPerBlock,
                       blocks);
}

std::string registerStep(const LaunchQuestion& question, const OccupancyAnswer& occupancy)
{
    const Architecture sm = question.architecture();
    const int registers = question.block.registersPerThread;
    const std::string blocks = blocksAllowed(occupancy, Limiter::Registers);
    const std::string perBlock = withCommas(occupancy.registersPerBlock);
    if (registers == 0)
        return "The kernel uses none.";
    if (!question.rounds)
        return fmt::format("{} × {} = {} per block. {} ÷ {} = {}.", registers,
                           counted(question.block.threads, "thread"), perBlock, withCommas(sm.registersPerSm),
                           perBlock, blocks);
    if (sm.capability.major == 1) {
        return fmt::format(
            "{} × 32 × {} warps (in twos), rounded up to a multiple of {}, is {} per block. {} ÷ {} = {}.",
            registers, roundUp(occupancy.warpsPerBlock, 2), sm.registerUnit(), perBlock,
            withCommas(sm.registersPerSm), perBlock, blocks);
    }
    const int perWarp = occupancy.registersPerBlock / occupancy.warpsPerBlock;
    const int partitions = sm.registerPartitions();
    const int warps = sm.registersPerSm / partitions / perWarp;
    std::string text = fmt::format("{} × 32 = {} per warp", registers, withCommas(registers * warpSize));
    if (perWarp != registers * warpSize)
        text += fmt::format(", rounded up to {} (a multiple of {})", withCommas(perWarp), sm.registerUnit());
    return text +
           fmt::format(
               ". Each of the register file's {0} partitions holds {1} ÷ {2} = {3}. {0} × {4} ÷ {5} = {6}.",
               partitions, withCommas(sm.registersPerSm / partitions), withCommas(perWarp),
               counted(warps, "warp"), warps, occupancy.warpsPerBlock, blocks);
}

std::string sharedStep(const LaunchQuestion& question, const OccupancyAnswer& occupancy)
{
    const Architecture sm = question.architecture();
    if (occupancy.sharedPerBlock == 0)
        return "The kernel uses none.";
    const Bytes reserved = question.rounds ? sm.reservedShared() : 0;
    std::string text;
    if (occupancy.sharedPerBlock != question.block.shared) {
        text = withCommas(question.block.shared) + " B";
        if (reserved > 0)
            text += fmt::format(" + {} reserved by the driver", withCommas(reserved));
        if (occupancy.sharedPerBlock != question.block.shared + reserved)
            text += fmt::format(", rounded up to a multiple of {},", sm.sharedUnit());
        text += fmt::format(" is {} B per block. ", withCommas(occupancy.sharedPerBlock));
    }
    return text + fmt::format("{} B ÷ {} = {}.", withCommas(occupancy.carveOut),
                              withCommas(occupancy.sharedPerBlock),
                              blocksAllowed(occupancy, Limiter::Shared));
}

std::string stepText(const LaunchQuestion& question, const OccupancyAnswer& occupancy, Limiter limiter)
{
    switch (limiter) {
    case Limiter::Warps: return threadStep(question, occupancy);
    case Limiter::Registers: return registerStep(question, occupancy);
    case Limiter::Shared: return sharedStep(question, occupancy);
    case Limiter::Blocks: return fmt::format("An SM holds at most {}.", blocksAllowed(occupancy, limiter));
    case Limiter::Barriers: break;
    }
    return fmt::format("{} ÷ {} = {}.", question.architecture().barriersPerSm().value_or(0),
                       question.block.barriers, blocksAllowed(occupancy, limiter));
}

bool hasLimit(const LaunchQuestion& question, const OccupancyAnswer& occupancy, Limiter limiter)
{
    const std::optional<MadeUpSm>& madeUp = question.madeUp;
    if (limiter == Limiter::Registers)
        return !madeUp || madeUp->registers > 0;
    if (limiter == Limiter::Shared)
        return !madeUp || madeUp->shared > 0;
    return occupancy.allowedBy(limiter).has_value();
}

/// Says why the hardware allows fewer blocks than plain division does.
std::string reasonForFewer(const Architecture& sm, Limiter limiter)
{
    if (limiter == Limiter::Warps)
        return "Threads are scheduled in whole warps of 32.";
    if (limiter == Limiter::Registers && sm.capability.major == 1)
        return fmt::format("Registers are allocated per block, in units of {}.", sm.registerUnit());
    if (limiter == Limiter::Registers)
        return fmt::format("Registers are allocated per warp, in units of {}, from one of the register "
                           "file's {} partitions.",
                           sm.registerUnit(), sm.registerPartitions());
    if (limiter == Limiter::Barriers)
        return "An SM has a limited number of barriers.";
    std::string text = fmt::format("Shared memory is allocated in units of {} bytes", sm.sharedUnit());
    if (sm.reservedShared() > 0)
        text += fmt::format(", and the driver reserves {} for each block", formatBytes(sm.reservedShared()));
    return text + ".";
}

std::string briefly(const OccupancyAnswer& occupancy)
{
    if (occupancy.blocksPerSm == 0)
        return "no block";
    return fmt::format("{} ({})", counted(occupancy.blocksPerSm, "block"), formatPercent(occupancy.share()));
}

} // namespace

std::vector<Step> stepsOf(const LaunchQuestion& question)
{
    const OccupancyAnswer occupancy = answer(question);
    if (occupancy.blocksPerSm == 0)
        return {};
    const LaunchQuestion otherQuestion = countedOtherwise(question);
    const OccupancyAnswer other = answer(otherQuestion);
    std::vector<Step> steps;
    for (std::size_t i = 0; i < limiterCount; ++i) {
        const auto limiter = static_cast<Limiter>(i);
        if (!hasLimit(question, occupancy, limiter))
            continue;
        Step& step = steps.emplace_back(Step{limiter, stepText(question, occupancy, limiter)});
        const bool areComparable =
            other.blocksPerSm > 0 && other.allowedBy(limiter) && occupancy.allowedBy(limiter);
        if (areComparable && other.allowedBy(limiter) != occupancy.allowedBy(limiter))
            step.otherwise = (question.rounds ? "By plain division: " : "On real hardware: ") +
                             stepText(otherQuestion, other, limiter);
    }
    return steps;
}

std::string_view titleOf(Limiter limiter, bool isRounded)
{
    constexpr std::array titles{"Warps", "Registers", "Shared memory", "Blocks", "Barriers"};
    if (limiter == Limiter::Warps && !isRounded)
        return "Threads";
    return titles.at(static_cast<std::size_t>(limiter));
}

std::string describe(const OccupancyAnswer& occupancy)
{
    if (occupancy.isRounded || occupancy.blocksPerSm == 0)
        return describe(static_cast<const Occupancy&>(occupancy));
    return fmt::format("{} × {} = {} of {}, limited by {}", counted(occupancy.blocksPerSm, "block"),
                       counted(occupancy.threadsPerBlock, "thread"), withCommas(occupancy.threadsPerSm()),
                       withCommas(occupancy.threadSlots), describeLimiters(occupancy));
}

std::string describeLimiters(const OccupancyAnswer& occupancy)
{
    std::vector<std::string> names;
    for (const Limiter limiter : occupancy.limiters)
        names.push_back(lowerCase(titleOf(limiter, occupancy.isRounded)));
    return listed(names, "and");
}

std::string explain(const OccupancyAnswer& occupancy)
{
    if (occupancy.blocksPerSm == 0)
        return fmt::format("The kernel cannot launch: {}.", occupancy.refusal);
    const int unit = occupancy.isRounded ? warpSize : 1;
    const std::string slots =
        counted(occupancy.threadSlots / unit, occupancy.isRounded ? "warp slot" : "thread slot");
    const std::string blocks =
        counted(occupancy.blocksPerSm, "block") + (occupancy.blocksPerSm == 1 ? " fills" : " fill");
    if (occupancy.threadsPerSm() == occupancy.threadSlots)
        return fmt::format("Occupancy is 100%, limited only by the SM's {}: {} them all.", slots, blocks);
    return fmt::format("Occupancy is {}, limited by {}: {} {} of an SM's {}.",
                       formatPercent(occupancy.share()), describeLimiters(occupancy), blocks,
                       withCommas(occupancy.threadsPerSm() / unit), slots);
}

LaunchQuestion countedOtherwise(LaunchQuestion question)
{
    question.rounds = !question.rounds;
    return question;
}

std::string describeRoundingEffect(const LaunchQuestion& question)
{
    const OccupancyAnswer byHand = answer(question.rounds ? countedOtherwise(question) : question);
    const OccupancyAnswer real = answer(question.rounds ? question : countedOtherwise(question));
    if (briefly(byHand) == briefly(real))
        return "";
    const Architecture sm = question.architecture();
    std::string text = fmt::format(
        "Plain division gives {}, and {} gives {}.", briefly(byHand),
        question.madeUp ? "the rounding of compute capability " + toString(sm.capability) : "real hardware",
        briefly(real));
    if (real.blocksPerSm == 0)
        return text + fmt::format(" The kernel cannot launch there: {}.", real.refusal);
    if (real.blocksPerSm > byHand.blocksPerSm)
        return text + " The carve-out is rounded up to a size that the SM has.";
    if (real.blocksPerSm == byHand.blocksPerSm)
        return text + " A partly filled warp takes a whole warp slot.";
    for (const Limiter limiter : real.limiters)
        text += " " + reasonForFewer(sm, limiter);
    return text;
}

} // namespace warpline
