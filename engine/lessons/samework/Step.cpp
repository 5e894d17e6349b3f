#include "engine/lessons/samework/Step.h"

#include "engine/program/BusyKernel.h"

#include <algorithm>
#include <tuple>

namespace warpline::lessons::samework {
namespace {

/// A built-in kernel that computes each element from the same element of its inputs.
struct ElementwiseKernel {
    std::string_view name;
    /// It is 0 for a kernel that loops over all elements, whatever its grid.
    std::int64_t elementsPerThread;
};
constexpr std::array elementwiseKernels{ElementwiseKernel{"addPlain", 1}, ElementwiseKernel{"addTuned", 4},
                                        ElementwiseKernel{"scaleInterleaved", 0},
                                        ElementwiseKernel{"scaleSliced", 0}};

void addClauses(Step& step, const Program& program, const std::vector<program::Touch>& touches,
                ClauseOrder order)
{
    std::vector<Operand> operands;
    for (const program::Touch& touch : touches) {
        auto same = std::ranges::find(operands, touch.range, &Operand::range);
        if (same == operands.end())
            same = operands.insert(same, {touch.range});
        if (touch.writes)
            same->writes = true;
        else
            same->reads = true;
    }
    if (order == ClauseOrder::ByName) {
        std::ranges::stable_sort(operands, {}, [&](const Operand& each) {
            return std::tie(program.buffers[each.range.buffer].name, each.range.offset);
        });
    }
    step.operands.insert(step.operands.end(), operands.begin(), operands.end());
}

/// Each range shrinks to the elements that the launch really reaches.
void addArguments(Step& step, const program::Launch& launch, const KernelDefinition& kernel)
{
    const std::vector<std::int64_t> integers = integersOf(launch);
    const CostInputs inputs{integers, launch.grid.count(), launch.block.count()};
    const auto* elementwise = std::ranges::find(elementwiseKernels, kernel.name, &ElementwiseKernel::name);
    step.builtIn = kernel.name;
    step.time = launch.statedTime;
    step.canBeCut = elementwise != elementwiseKernels.end();
    step.settings = integers;
    if (step.canBeCut)
        step.settings.erase(step.settings.begin());
    else
        step.settings.insert(step.settings.end(), {inputs.grid, inputs.block, launch.shared});

    const Bytes width = kernel.worksOnDoubles ? sizeof(double) : sizeof(float);
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const auto* range = std::get_if<program::Range>(&launch.arguments[i]);
        if (range == nullptr)
            continue;
        std::int64_t elements = std::max<std::int64_t>(kernel.elementsAccessed(inputs, i), 1);
        if (step.canBeCut && elementwise->elementsPerThread > 0)
            elements = std::min(elements, inputs.grid * inputs.block * elementwise->elementsPerThread);
        const ParameterType type = kernel.parameters[i].type;
        step.operands.push_back({{range->buffer, range->offset, std::min(elements * width, range->bytes)},
                                 type != ParameterType::Read,
                                 type != ParameterType::Written});
    }
}

} // namespace

std::size_t Step::readCount() const
{
    return static_cast<std::size_t>(std::ranges::count(operands, false, &Operand::writes));
}

std::optional<Step> stepOf(const Program& program, const KernelDefinitions& definitions, CallId id,
                           ClauseOrder order)
{
    const Call& call = program.calls[id];
    Step step{.call = id};
    const auto addHostWork = [&](const auto& work) {
        step.kind = StepKind::HostWork;
        step.name = program.labels[call.label];
        step.time = work.time;
        addClauses(step, program, work.touches, order);
    };
    if (const auto* launch = std::get_if<program::Launch>(&call.action)) {
        step.name = program.kernels[launch->kernel].name;
        if (definitions[launch->kernel] == &busyKernel())
            step.time = integersOf(*launch).front();
        else
            addArguments(step, *launch, *definitions[launch->kernel]);
        addClauses(step, program, launch->touches, order);
    } else if (const auto* work = std::get_if<program::HostWork>(&call.action)) {
        addHostWork(*work);
    } else if (const auto* function = std::get_if<program::HostFunction>(&call.action)) {
        addHostWork(*function);
    } else if (const auto* read = std::get_if<program::HostRead>(&call.action)) {
        step.kind = StepKind::HostRead;
        step.operands.push_back({read->range, false, true});
    } else {
        return std::nullopt;
    }
    std::ranges::stable_sort(step.operands, {}, &Operand::writes);
    if (step.operands.empty()) {
        const Nanoseconds length = std::max<Nanoseconds>(step.time, 1);
        step.operands.push_back({.range = {none<BufferId>, 0, length}, .data = {{0, length}}});
    }
    return step;
}

std::optional<std::vector<Operand>> operandsLike(const Step& step, const Step& model)
{
    const std::size_t reads = step.readCount();
    const std::size_t writes = step.operands.size() - reads;
    if (step.hasRanges() != model.hasRanges() || writes != model.operands.size() - model.readCount())
        return std::nullopt;
    std::vector<Operand> operands = step.operands;
    if (reads == model.readCount())
        return operands;
    if (reads == 0 && model.readCount() == writes) {
        for (Operand& each : operands)
            each.writes = false;
        operands.insert(operands.end(), step.operands.begin(), step.operands.end());
        return operands;
    }
    if (reads != writes || model.readCount() != 0)
        return std::nullopt;
    operands.erase(operands.begin(), operands.begin() + static_cast<std::ptrdiff_t>(reads));
    for (std::size_t i = 0; i < reads; ++i) {
        if (operands[i].bytes() != step.operands[i].bytes())
            return std::nullopt;
        operands[i].data = step.operands[i].data;
    }
    return operands;
}

std::string describeCall(const Program& program, CallId call)
{
    const Call& made = program.calls[call];
    std::string name = program.labelOf(made);
    if (program::holdsOneOf<program::Copy, program::PeerCopy, program::Memset>(made.action))
        name = program.functionOf(made);
    else if (std::holds_alternative<program::HostRead>(made.action))
        name = "hostRead";
    return fmt::format("{} (line {})", name, program.locations[made.statement].line);
}

} // namespace warpline::lessons::samework
