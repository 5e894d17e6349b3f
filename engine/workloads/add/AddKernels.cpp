#include "engine/workloads/add/AddKernels.h"

#include "engine/base/Resources.h"
#include "engine/workloads/Patterns.h"
#include "kernels/Constants.h"

namespace warpline {
namespace {

/// Index arithmetic, the bounds check, two loads, the add and the store.
constexpr double fixedInstructions = 20;

template <int Elements>
ThreadCost cost(const CostInputs& inputs)
{
    const auto work = static_cast<double>(inputs.integers[1]);
    return {.instructions = fixedInstructions + Elements * work,
            .dependentSteps = work,
            .accessWidth = Elements * sizeof(float)};
}

void reference(std::span<const ReferenceArgument> arguments)
{
    const auto a = std::get<std::span<float>>(arguments[0]);
    const auto b = std::get<std::span<float>>(arguments[1]);
    const auto c = std::get<std::span<float>>(arguments[2]).first(std::get<std::int64_t>(arguments[3]));
    for (std::size_t i = 0; i < c.size(); ++i)
        c[i] = a[i] + b[i];
    patterns::applyExtraWork(c, std::get<std::int64_t>(arguments[4]));
}

KernelDefinition describe(std::string_view name, decltype(KernelDefinition::cost) threadCost, int registers)
{
    using enum ParameterType;
    return {.name = name,
            .parameters = {{"a", Read}, {"b", Read}, {"c", Written}, elementCount, extraWork},
            .cost = threadCost,
            .reference = reference,
            .source = embeddedFile("kernels/Add.cu").value(),
            .nominalRegisters = registers};
}

} // namespace

const KernelDefinition& plainAddKernel()
{
    static const KernelDefinition kernel = describe("addPlain", cost<1>, 12);
    return kernel;
}

const KernelDefinition& tunedAddKernel()
{
    static const KernelDefinition kernel = describe("addTuned", cost<kernels::tunedElementsPerThread>, 19);
    return kernel;
}

} // namespace warpline
