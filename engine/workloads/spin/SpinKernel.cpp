#include "engine/workloads/spin/SpinKernel.h"

#include "engine/base/Resources.h"
#include "engine/program/BusyKernel.h"

namespace warpline {
namespace {

ThreadCost cost(const CostInputs& inputs)
{
    return {.fixedTime = inputs.integers[1]};
}

void reference(std::span<const ReferenceArgument> arguments)
{
    const auto chain = std::get<std::span<float>>(arguments[0]);
    const std::int64_t position = std::get<std::int64_t>(arguments[1]);
    chain[position] = (position == 0 ? 0 : chain[position - 1]) + 1;
}

} // namespace

const KernelDefinition& spinKernel()
{
    using enum ParameterType;
    static const KernelDefinition kernel{
        .name = "spin",
        .parameters = {{"chain", ReadWritten}, {"position", Int}, spinLength},
        .cost = cost,
        .reference = reference,
        .source = embeddedFile("kernels/Spin.cu").value(),
        .nominalRegisters = 12,
        .elementsAccessed = [](const CostInputs& inputs, std::size_t) { return inputs.integers[0] + 1; }};
    return kernel;
}

} // namespace warpline
