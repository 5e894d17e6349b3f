#include "engine/program/BusyKernel.h"

#include "engine/base/Resources.h"
#include "kernels/Entries.h"

#include <algorithm>

namespace warpline {

const KernelDefinition& busyKernel()
{
    const auto cost = [](const CostInputs& inputs) {
        const std::int64_t waves = divideRoundingUp(inputs.grid, inputs.integers[1]);
        return ThreadCost{.fixedTime = inputs.integers[0] / waves};
    };
    static const KernelDefinition kernel{.name = "busy",
                                         .parameters = {spinLength, {"places", ParameterType::Int, 1}},
                                         .cost = cost,
                                         .source = embeddedFile("kernels/Spin.cu").value(),
                                         .nominalRegisters = 16};
    return kernel;
}

BlockResources checkedResources(const KernelDefinition& kernel, std::int64_t threads, Bytes shared,
                                int registers)
{
    if (threads < 1 || threads > 1024)
        fail(ErrorKind::Usage, "A block has 1 to 1,024 threads, not {}.", withCommas(threads));
    if (shared < 0 || shared > mib)
        fail(ErrorKind::Usage, "No block can have {} bytes of shared memory.", withCommas(shared));
    return {static_cast<int>(threads), std::max(kernel.nominalRegisters, registers), shared,
            kernel.usesBarrier ? 1 : 0};
}

std::int64_t maxResidentBlocks(const BlockResources& block, const DeviceProfile& device)
{
    const Occupancy occupancy = computeOccupancy(device.architecture(), block);
    if (occupancy.blocksPerSm == 0)
        fail(ErrorKind::Limit, "{} cannot launch this: {}.", device.name, occupancy.refusal);
    return std::int64_t{occupancy.blocksPerSm} * device.sms;
}

int registerClassFor(int registers)
{
    const auto& classes = kernels::registerClasses;
    return *std::lower_bound(classes.begin(), classes.end() - 1, registers);
}

} // namespace warpline
