#include "engine/program/BusyKernel.h"

#include "engine/base/Resources.h"

#include <algorithm>

namespace warpline {

const KernelDefinition& busyKernel()
{
    static const KernelDefinition kernel{
        .name = "busy",
        .parameters = {spinLength, {"places", ParameterType::Int, 1}},
        .cost =
            [](const CostInputs& inputs) {
                return ThreadCost{.fixedTime =
                                      inputs.integers[0] / divideRoundingUp(inputs.grid, inputs.integers[1])};
            },
        .source = embeddedFile("kernels/Spin.cu").value(),
        .nominalRegisters = 16,
        .entries = kernels::entriesOf("busy")};
    return kernel;
}

BlockResources checkedResources(const program::Launch& launch)
{
    if (launch.block < 1 || launch.block > 1024)
        fail(ErrorKind::Usage, "A block has 1 to 1,024 threads, not {}.", withCommas(launch.block));
    if (launch.shared < 0 || launch.shared > mib)
        fail(ErrorKind::Usage, "No block can have {} bytes of shared memory.", withCommas(launch.shared));
    return nominalResources(launch);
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
