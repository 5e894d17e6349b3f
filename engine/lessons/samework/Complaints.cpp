#include "engine/lessons/samework/Complaints.h"

#include "engine/base/Text.h"

#include <algorithm>

namespace warpline::lessons::samework {
namespace {

/// "reads x writes y"
std::string clausesOf(const Step& step, const Program& program)
{
    if (!step.hasRanges())
        return "names no ranges";
    std::vector<std::string> clauses;
    for (const Operand& operand : step.operands)
        clauses.push_back((operand.writes ? "writes " : "reads ") +
                          program.buffers[operand.range.buffer].name);
    return listed(clauses, "and");
}

std::string describeExtra(const Step& step, const Program& answer)
{
    return fmt::format("{} does work that the starting script does not have. Remove it, or give it only its "
                       "own share.",
                       describeCall(answer, step.call));
}

std::string describeOtherData(const Step& step, const Program& answer, const Misfit& misfit,
                              const StartingWork& start)
{
    const Operand& own = step.operands[misfit.operand];
    const Operand& wanted = start.steps[misfit.step].operands[misfit.operand];
    const std::string place =
        describePlace(answer.buffers[own.range.buffer].name, own.range.offset + misfit.offset);
    const std::string found = fmt::format("{} finds {} in {}", describeCall(answer, step.call),
                                          start.describe(own.data, misfit.offset), place);
    if (stretchAt(wanted.data, misfit.startOffset).source.kind == SourceKind::Nothing)
        return found + ". Check its ranges.";
    return fmt::format(
        "{}, but it needs {}. Check its ranges, and that the call which brings those data comes "
        "before it.",
        found, start.describe(wanted.data, misfit.startOffset));
}

} // namespace

std::string describePlace(std::string_view buffer, Bytes offset)
{
    if (offset == 0)
        return std::string(buffer);
    return fmt::format("{} from {} on", buffer, formatBytes(offset));
}

std::string describeStranger(const Step& step, const Program& answer, const StartingWork& start)
{
    const auto namesake = std::ranges::find_if(
        start.steps, [&](const Step& each) { return each.kind == step.kind && each.name == step.name; });
    if (namesake == start.steps.end())
        return describeExtra(step, answer);
    if (!runSameCode(step, *namesake))
        return fmt::format("{} has other arguments than in the starting script. {}",
                           describeCall(answer, step.call),
                           step.canBeCut ? "Only its ranges and n may change."
                                         : "This kernel cannot be cut, so keep its arguments and its grid.");
    return fmt::format("{} {}, but in the starting script it {}. Keep its reads and writes.",
                       describeCall(answer, step.call), clausesOf(step, answer),
                       clausesOf(*namesake, start.flow.program()));
}

std::string describeMisfit(const Step& step, const Program& answer, const Misfit& misfit,
                           const Family& family, const StartingWork& start, const StepMatcher& matcher)
{
    const auto undone = std::ranges::find_if(family.steps, [&](std::size_t each) {
        return matcher.mayStandFor(step, each) && !matcher.isDone(each);
    });
    if (undone == family.steps.end() || !step.hasRanges())
        return describeExtra(step, answer);
    const Operand& own = step.operands[misfit.operand];
    switch (misfit.kind) {
    case Misfit::Kind::Repeated:
        return fmt::format("{} works on {} a second time. Give each launch a part of its own.",
                           describeCall(answer, step.call), start.describe(own.data, misfit.offset));
    case Misfit::Kind::OtherSize:
        return fmt::format("The ranges of {} are not cut alike: it takes {} of {}. Give it the same part of "
                           "each range.",
                           describeCall(answer, step.call), formatBytes(own.bytes()),
                           answer.buffers[own.range.buffer].name);
    case Misfit::Kind::OtherData: return describeOtherData(step, answer, misfit, start);
    case Misfit::Kind::UnknownData: break;
    }
    const Bytes size = start.steps[*undone].operands[misfit.operand].bytes();
    const Bytes reached =
        std::llround(matcher.doneShare(*undone) * static_cast<double>(size)) + misfit.offset;
    return describeOtherData(step, answer,
                             {misfit.kind, misfit.operand, misfit.offset, *undone, reached % size}, start);
}

std::string describeWrongTime(const Step& step, const Program& answer, const std::vector<Piece>& pieces,
                              Nanoseconds due, const StartingWork& start)
{
    const std::string call = describeCall(answer, step.call);
    if (due == 0)
        return call + " states a time, and in the starting script it does not. Remove that time.";
    const Step& original = start.steps[pieces.front().step];
    const double share = ratio(due, original.time);
    if (pieces.size() > 1 || share == 1)
        return fmt::format("{} states {}, but its work takes {} in the starting script. State that time.",
                           call, formatDuration(step.time), exactDuration(due));
    return fmt::format("{} states {}, but it does {} of the work of {}, so it must state that share of {}, "
                       "which is {}.",
                       call, formatDuration(step.time), formatPercent(share),
                       start.nameOf(pieces.front().step), formatDuration(original.time), exactDuration(due));
}

} // namespace warpline::lessons::samework
