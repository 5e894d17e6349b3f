#include "engine/lessons/samework/StartingWork.h"

#include <algorithm>

namespace warpline::lessons::samework {
namespace {

bool isBlank(const Data& data)
{
    return std::ranges::all_of(data,
                               [](const Stretch& each) { return each.source.kind == SourceKind::Nothing; });
}

bool hasNoInput(const Step& step)
{
    return std::ranges::all_of(step.operands, [](const Operand& each) { return isBlank(each.data); });
}

/// A step that writes a range updates what is there, unless nothing has written it, or it is a leftover. Used
/// data are a leftover where the step has other inputs, or where a step without any input made them to be
/// sent on.
void forgetOverwrittenData(Step& step, const std::vector<Step>& earlier, const Program& program)
{
    const auto isLeftover = [&](const Stretch& stretch) {
        if (step.readCount() > 0)
            return stretch.wasRead;
        return stretch.wasCopiedOn && stretch.source.kind == SourceKind::Output &&
               earlier[stretch.source.index].name == step.name && hasNoInput(earlier[stretch.source.index]);
    };
    for (Operand& operand : step.operands) {
        if (!operand.writes || operand.reads.value_or(false))
            continue;
        // The first contents of memory that both sides reach are the host's input to a kernel.
        const bool mayHoldInput = step.kind == StepKind::Kernel &&
                                  program.buffers[operand.range.buffer].memory != MemoryKind::Device;
        for (Stretch& stretch : operand.data) {
            const bool isUnwritten = !mayHoldInput && !isSet(stretch.writer);
            if (operand.reads.has_value() || isUnwritten || isLeftover(stretch))
                stretch.source = {};
        }
    }
}

void addToFamily(std::vector<Family>& families, const std::vector<Step>& steps, Effort& effort)
{
    const Step& step = steps.back();
    effort.spend(families.size());
    auto family = std::ranges::find_if(families, [&](const Family& each) {
        const Step& model = steps[each.steps.front()];
        return runSameCode(step, model) && step.hasRanges() == model.hasRanges() &&
               step.operands.size() == model.operands.size() && step.readCount() == model.readCount();
    });
    if (family == families.end())
        family = families.emplace(family);
    family->steps.push_back(steps.size() - 1);
    family->names.insert(step.name);
    // An answer's step is recognized by the data that it finds. Only one without inputs goes by its place.
    for (std::size_t i = 0; i < step.operands.size(); ++i) {
        if (hasNoInput(step) ? i > 0 : isBlank(step.operands[i].data))
            continue;
        for (const Stretch& stretch : step.operands[i].data)
            family->uses[{i, stretch.source}].push_back({steps.size() - 1, stretch});
    }
}

/// Chunks are rounded to whole floats, which in a larger range of the same step is that many times more.
Bytes slackFor(const std::vector<Step>& steps)
{
    Bytes slack = 0;
    Bytes limit = kib;
    for (const Step& step : steps) {
        if (!step.hasRanges())
            continue;
        const auto [smallest, largest] = std::ranges::minmax_element(step.operands, {}, &Operand::bytes);
        if (smallest->bytes() != largest->bytes())
            slack = std::max(slack, 8 * divideRoundingUp(largest->bytes(), smallest->bytes()));
        limit = std::min(limit, smallest->bytes() / 64);
    }
    return std::min(slack, limit);
}

} // namespace

bool runSameCode(const Step& first, const Step& other)
{
    return first.kind == other.kind && first.builtIn == other.builtIn && first.settings == other.settings;
}

StartingWork::StartingWork(const Program& program, ClauseOrder order, Effort& effort)
    : flow(program, mapMemory(program), order, effort)
{
    while (std::optional<Step> step = flow.nextStep()) {
        forgetOverwrittenData(*step, steps, program);
        for (std::size_t i = step->readCount(); i < step->operands.size(); ++i) {
            const program::Range& range = step->operands[i].range;
            flow.write(*step, range, {{0, range.bytes, {SourceKind::Output, steps.size(), i}}});
        }
        if (!step->name.empty())
            stepNames.insert(step->name);
        steps.push_back(std::move(*step));
        addToFamily(families, steps, effort);
    }
    slack = slackFor(steps);
}

std::vector<std::size_t> StartingWork::neededArrays() const
{
    std::set<std::size_t> needed;
    const auto addInput = [&](const Stretch& stretch) {
        if (stretch.source.kind == SourceKind::Input)
            needed.insert(stretch.source.index);
    };
    for (const Step& step : steps) {
        for (const Operand& operand : step.operands)
            std::ranges::for_each(operand.data, addInput);
    }
    for (const Delivery& delivery : flow.deliveries())
        addInput(delivery.stretch);
    for (std::size_t array = 0; array < flow.memory().arrays.size(); ++array) {
        if (!isBlank(resultsIn(array)))
            needed.insert(array);
    }
    return {needed.begin(), needed.end()};
}

Data StartingWork::resultsIn(std::size_t array) const
{
    Data data = flow.contentsOf(array);
    const bool isOnHost = !flow.memory().arrays[array].side;
    for (Stretch& stretch : data) {
        // Data that only pass through a staging buffer are checked where they are used.
        const bool isStaged = stretch.wasCopiedOn || (stretch.wasRead && flow.isReused(array));
        if (!isOnHost || !isSet(stretch.writer) || isStaged)
            stretch.source = {};
    }
    return data;
}

std::string StartingWork::nameOf(std::size_t step) const
{
    const Program& program = flow.program();
    return program.labelOf(program.calls[steps[step].call]);
}

std::string StartingWork::describe(const Data& data, Bytes offset) const
{
    const Stretch& stretch = stretchAt(data, offset + slack);
    const Bytes position = stretch.positionAt(offset);
    const std::string place = position > slack ? fmt::format(" (from {} on)", formatBytes(position)) : "";
    const std::size_t index = stretch.source.index;
    switch (stretch.source.kind) {
    case SourceKind::Zero: return "zeros";
    case SourceKind::Input:
        return fmt::format("the original contents of {}{}", flow.memory().arrays[index].name, place);
    case SourceKind::Output: return fmt::format("the output of {}{}", nameOf(index), place);
    case SourceKind::PartialOutput: return fmt::format("the unfinished output of {}", nameOf(index));
    case SourceKind::Nothing: break;
    }
    return "memory that nothing has written since it was allocated";
}

} // namespace warpline::lessons::samework
