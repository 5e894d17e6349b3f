#include "engine/analysis/steps/Operators.h"

#include "engine/analysis/steps/IssueOrder.h"
#include "engine/analysis/steps/RangeNames.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

namespace warpline {

Table<HostCallId, NameId> operatorsOfCalls(const Trace& trace)
{
    Table<HostCallId, NameId> names(trace.hostCalls.size(), none<NameId>);
    std::vector<const HostRange*> operators = outermostFirst(trace);
    std::erase_if(operators, [&](const HostRange* range) { return !isOperator(trace, *range); });
    if (operators.empty())
        return names;
    std::map<HostThread, std::vector<const HostRange*>> stacks;
    auto next = operators.begin();
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        for (; next != operators.end() && (*next)->start <= call.start; ++next)
            stacks[(*next)->thread].push_back(*next);
        std::vector<const HostRange*>& stack = stacks[call.thread];
        while (!stack.empty() && stack.back()->end <= call.start)
            stack.pop_back();
        if (!stack.empty())
            names[id] = stack.back()->name;
    }
    return names;
}

std::string describeOperator(const Trace& trace, const Operation& operation)
{
    if (!isSet(operation.hostCall))
        return "";
    const HostCall& call = trace.hostCalls[operation.hostCall];
    const HostRange* innermost = nullptr;
    const HostRange* outermost = nullptr;
    for (const HostRange& range : trace.ranges) {
        if (range.thread != call.thread || range.start > call.start || range.end <= call.start ||
            !isOperator(trace, range))
            continue;
        if (innermost == nullptr || !comesBefore(range, *innermost))
            innermost = &range;
        if (outermost == nullptr || comesBefore(range, *outermost))
            outermost = &range;
    }
    if (innermost == nullptr)
        return "";
    const auto nameOfRange = [&](const HostRange* range) {
        return shortened(plainRangeName(trace.names[range->name]), 100);
    };
    if (nameOfRange(innermost) == nameOfRange(outermost))
        return nameOfRange(innermost);
    return fmt::format("{}, in {}", nameOfRange(innermost), nameOfRange(outermost));
}

} // namespace warpline
