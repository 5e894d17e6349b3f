#include "engine/reports/OccupancyReport.h"

#include "engine/base/Text.h"
#include "engine/reports/TextReport.h"

#include <nlohmann/json.hpp>
#include <utility>

namespace warpline {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson fullJsonOf(const NamedQuestion& named)
{
    const LaunchQuestion& question = named.question;
    const OccupancyAnswer occupancy = answer(question);
    OrderedJson object = json::occupancyOf(question);
    object.update({{"block_sides", question.sides},
                   {"barriers", question.block.barriers},
                   {"carve_out", occupancy.carveOut},
                   {"allowed_blocks", OrderedJson::object()},
                   {"gains", gainsOf(question)},
                   {"suggested_block", suggestLaunch(question).block}});
    const OccupancyAnswer other = answer(countedOtherwise(question));
    object["threads_per_sm"] = occupancy.blocksPerSm * question.block.threads;
    object["rounding"] = question.rounds;
    object[question.rounds ? "without_rounding" : "with_rounding"] = {{"blocks_per_sm", other.blocksPerSm},
                                                                      {"occupancy", other.share()}};
    if (const std::optional<MadeUpSm>& sm = question.madeUp) {
        object["made_up_sm"] = {{"threads", sm->threads},
                                {"blocks", sm->blocks},
                                {"registers", sm->registers},
                                {"shared", sm->shared},
                                {"threads_per_block", sm->threadsPerBlock}};
    }
    for (std::size_t i = 0; i < limiterCount; ++i) {
        if (const std::optional<int> allowed = occupancy.allowed.at(i))
            object["allowed_blocks"][std::string(nameOf(static_cast<Limiter>(i)))] = *allowed;
    }
    if (const std::optional<GridUse> use = gridUseOf(question)) {
        object["grid"] = {{"blocks", question.grid},    {"sms", question.sms},
                          {"waves", use->waves},        {"working", use->working},
                          {"idle_sms", use->unusedSms}, {"empty_slots", use->emptySlots},
                          {"tail", use->tail},          {"idle_lanes", use->idleLanes}};
    }
    if (!named.kernel.empty())
        object.update({{"kernel", named.kernel}, {"spilled", named.spilled}});
    return object;
}

std::string listOf(const std::vector<NamedQuestion>& questions)
{
    std::string text = fmt::format(
        "With {} per block. --kernel N shows one in full.\n\n{:>3}  {:>4} {:>9} {:>8} {:>9}  {}\n",
        counted(questions.front().question.block.threads, "thread"), "N", "cc", "registers", "shared",
        "occupancy", "kernel");
    for (const NamedQuestion& each : questions) {
        const BlockResources& block = each.question.block;
        text += fmt::format("{:>3}  {:>4} {:>9} {:>8} {:>9}  {}\n", each.number,
                            toString(each.question.capability), block.registersPerThread, block.shared,
                            formatPercent(answer(each.question).share()),
                            shortened(plainKernelName(each.kernel), 100));
    }
    return text;
}

} // namespace

std::string describeSm(const LaunchQuestion& question)
{
    if (!question.madeUp)
        return "compute capability " + toString(question.architecture().capability);
    const MadeUpSm& sm = *question.madeUp;
    std::vector<std::string> limits{counted(sm.threads, "thread")};
    if (sm.blocks > 0)
        limits.push_back(counted(sm.blocks, "block"));
    if (sm.registers > 0)
        limits.push_back(counted(sm.registers, "register"));
    if (sm.shared > 0)
        limits.push_back(formatBytes(sm.shared) + " of shared memory");
    return "a made-up SM with " + listed(limits, "and");
}

std::string describeSuggestion(const LaunchQuestion& question)
{
    const SuggestedLaunch launch = suggestLaunch(question);
    if (launch.block == 0)
        return "No block size can launch.";
    if (question.madeUp || !question.rounds)
        return fmt::format("The largest block with the highest occupancy has {} threads.", launch.block);
    return fmt::format(
        "cudaOccupancyMaxPotentialBlockSize would pick {} threads{}. The highest occupancy is not always the "
        "fastest.",
        launch.block, launch.grid > 0 ? fmt::format(", and at least {}", counted(launch.grid, "block")) : "");
}

OrderedJson json::occupancyOf(const LaunchQuestion& question)
{
    const OccupancyAnswer occupancy = answer(question);
    const BlockResources& block = question.block;
    OrderedJson object{{"compute_capability", toString(question.architecture().capability)},
                       {"block", block.threads},
                       {"registers", block.registersPerThread},
                       {"shared", block.shared},
                       {"blocks_per_sm", occupancy.blocksPerSm},
                       {"warps_per_sm", occupancy.warpsPerSm()},
                       {"occupancy", occupancy.share()},
                       {"limiters", OrderedJson::array()}};
    for (const Limiter limiter : occupancy.limiters)
        object["limiters"].push_back(nameOf(limiter));
    if (occupancy.blocksPerSm == 0)
        object["cannot_launch"] = occupancy.refusal;
    return object;
}

std::string json::occupancyReport(const std::vector<NamedQuestion>& questions)
{
    OrderedJson object = fullJsonOf(questions.front());
    for (const NamedQuestion& each : questions) {
        if (!each.kernel.empty())
            object["kernels"].push_back(fullJsonOf(each));
    }
    return object.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

std::string text::occupancyReport(const std::vector<NamedQuestion>& questions)
{
    if (questions.size() > 1)
        return listOf(questions);
    const auto& [kernel, question, spilled, number] = questions.front();
    const BlockResources& block = question.block;
    const OccupancyAnswer occupancy = answer(question);
    std::string text = fmt::format("{}{}{}{} per block, {} per thread, {} of shared memory\n\n",
                                   kernel.empty() ? "" : kernel + '\n', capitalized(describeSm(question)),
                                   question.madeUp ? ":\n" : ": ", counted(block.threads, "thread"),
                                   counted(block.registersPerThread, "register"), formatBytes(block.shared));
    if (occupancy.blocksPerSm == 0)
        text += fmt::format("The kernel cannot launch: {}.\n\n", occupancy.refusal);
    else
        text += entry("Occupancy", formatPercent(occupancy.share())) +
                entry("On one SM", describe(occupancy)) + '\n';
    for (const Step& step : stepsOf(question)) {
        text += entry(titleOf(step.limiter, question.rounds), step.text);
        if (!step.otherwise.empty())
            text += entry("", step.otherwise);
    }
    if (occupancy.blocksPerSm > 0)
        text += '\n';
    if (const std::string effect = describeRoundingEffect(question); !effect.empty())
        text += entry("Rounding", effect);
    if (occupancy.blocksPerSm > 0)
        text += entry("The block", describeWarps(question.sides));
    if (const std::optional<GridUse> use = gridUseOf(question))
        text += entry("The grid", describe(*use));
    if (spilled > 0)
        text += entry("Spills",
                      fmt::format("The kernel ran out of registers, so ptxas spills {} to local memory.",
                                  formatBytes(spilled)));
    const char* name = "Would help";
    for (const std::string& gain : gainsOf(question))
        text += entry(std::exchange(name, ""), gain);
    return text + entry("Block size", describeSuggestion(question));
}

} // namespace warpline
