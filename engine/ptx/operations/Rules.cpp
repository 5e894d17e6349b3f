#include "engine/ptx/operations/Lanes.h"
#include "engine/ptx/operations/Table.h"

namespace warpline::ptx {
namespace {

LaneValues applyOnce(const Definition& definition, const LaneValues& sources)
{
    if (const auto* rule = std::get_if<Rule>(&definition.behavior))
        return {(*rule)(definition.opcode, sources)};
    return std::get<RuleWithResults>(definition.behavior)(definition.opcode, sources);
}

/// An instruction on f16x2 or bf16x2 applies its rule to each half.
LaneValues applyToHalves(const Definition& definition, const LaneValues& sources)
{
    LaneValues lower = sources;
    LaneValues upper = sources;
    for (std::size_t index = 0; index < definition.sources.size(); ++index) {
        if (definition.sources[index].isPair) {
            lower[index] &= 0xFFFFU;
            upper[index] >>= 16;
        }
    }
    const std::uint64_t lowerResult = applyOnce(definition, lower)[0];
    const std::uint64_t upperResult = applyOnce(definition, upper)[0];
    if (definition.results.size() == 2)
        return {lowerResult, upperResult};
    return {(lowerResult & 0xFFFFU) | (upperResult << 16)};
}

} // namespace

void applyRule(Operands operands, LaneMask active, const Definition* definition)
{
    const Operands sourceOperands = operands.after(definition->results.size());
    const auto apply = definition->opcode.type.isPair ? applyToHalves : applyOnce;
    for (unsigned lane = 0; lane < lanesOfOperand; ++lane) {
        if (!hasLane(active, lane))
            continue;
        LaneValues sources{};
        for (std::size_t index = 0; index < definition->sources.size(); ++index)
            sources[index] = readLane(sourceOperands[index], definition->sources[index], lane);
        const LaneValues results = apply(*definition, sources);
        for (std::size_t index = 0; index < definition->results.size(); ++index)
            writeLane(operands[index], definition->results[index], lane, results[index]);
    }
}

} // namespace warpline::ptx
