#include "engine/recorder/runtime/KernelCalls.h"

#include "engine/recorder/LayerBuild.h"

#include <cstring>

namespace warpline::recorder {
namespace {

Dim3 dim3Of(layer::Sides sides)
{
    return {sides.x, static_cast<int>(sides.y), static_cast<int>(sides.z)};
}

bool fitsIn(layer::Sides sides, std::int64_t width, std::int64_t height, std::int64_t depth)
{
    return sides.x > 0 && sides.y > 0 && sides.z > 0 && sides.x <= width && sides.y <= height &&
           sides.z <= depth;
}

std::vector<std::byte> packArguments(const ptx::Entry& entry, void* const* arguments)
{
    std::vector<std::byte> packed;
    for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
        const auto [offset, bytes] = entry.parameters[i];
        require(arguments != nullptr && arguments[i] != nullptr);
        packed.resize(std::max<std::size_t>(packed.size(), offset + bytes));
        std::memcpy(packed.data() + offset, arguments[i], bytes);
    }
    return packed;
}

} // namespace

layer::KernelFacts KernelCalls::facts(const void* function)
{
    const LoadedKernel& kernel = m_kernels.find(function);
    const Architecture& sm = m_journal.setup.device.architecture();
    int threads = kernel.entry->maxThreads > 0 ? kernel.entry->maxThreads : sm.threadsPerBlock();
    while (threads > warpSize && computeOccupancy(sm, kernel.resources(threads, 0)).blocksPerSm == 0)
        threads -= warpSize;
    return {.registers = kernel.row.registers,
            .maxThreads = threads,
            .staticShared = static_cast<std::size_t>(kernel.row.staticShared),
            .maxDynamicShared = static_cast<int>(kernel.maxDynamicShared),
            .ptxTarget = std::min(newestPtxArchitecture, 10 * sm.capability.major + sm.capability.minor)};
}

void KernelCalls::setMaxDynamicShared(const void* function, int bytes)
{
    LoadedKernel& kernel = m_kernels.find(function);
    require(bytes >= 0 &&
            kernel.row.staticShared + bytes <= m_journal.setup.device.architecture().sharedPerBlock);
    kernel.maxDynamicShared = bytes;
}

int KernelCalls::blocksPerSm(const void* function, int threads, std::size_t dynamicShared)
{
    const LoadedKernel& kernel = m_kernels.find(function);
    const Architecture& sm = m_journal.setup.device.architecture();
    require(threads > 0);
    if (threads > sm.threadsPerBlock() || dynamicShared > static_cast<std::size_t>(kernel.maxDynamicShared))
        return 0;
    return computeOccupancy(sm, kernel.resources(threads, static_cast<Bytes>(dynamicShared))).blocksPerSm;
}

void KernelCalls::requireLaunchable(const LoadedKernel& kernel, const layer::LaunchRequest& request)
{
    constexpr int maxGridSide = 65'535;
    constexpr int maxBlockDepth = 64;
    const DeviceProfile& device = m_journal.setup.device;
    const int maxThreads = device.architecture().threadsPerBlock();
    require(fitsIn(request.grid, device.architecture().blocksPerGrid(), maxGridSide, maxGridSide) &&
                fitsIn(request.block, maxThreads, maxThreads, maxBlockDepth) &&
                dim3Of(request.block).count() <= maxThreads,
            request.badConfiguration);
    const auto threads = static_cast<int>(dim3Of(request.block).count());
    require(request.dynamicShared <= static_cast<std::size_t>(kernel.maxDynamicShared));
    require(kernel.entry->maxThreads == 0 || threads <= kernel.entry->maxThreads);
    const int resident = blocksPerSm(request.function, threads, request.dynamicShared);
    require(resident > 0, Status::LaunchOutOfResources);
    require(!request.isCooperative || dim3Of(request.grid).count() <= std::int64_t{resident} * device.sms,
            Status::CooperativeLaunchTooLarge);
}

const StreamWork& KernelCalls::launch(const layer::LaunchRequest& request)
{
    const LoadedKernel& kernel = m_kernels.find(request.function);
    requireLaunchable(kernel, request);
    const PreparedLaunch prepared{.kernel = &kernel,
                                  .grid = dim3Of(request.grid),
                                  .block = dim3Of(request.block),
                                  .dynamicShared = static_cast<Bytes>(request.dynamicShared),
                                  .parameters = packArguments(*kernel.entry, request.arguments),
                                  .gpu = thisThread().gpu,
                                  .site = static_cast<StatementId>(request.site),
                                  .isCooperative = request.isCooperative};
    return m_journal.prepare(
        {.type = layer::NodeType::Kernel,
         .run = [this, prepared](
                    const StreamWork::Context& context) { return m_runner.run(prepared, context.stream); },
         .site = prepared.site,
         .gpu = prepared.gpu});
}

} // namespace warpline::recorder
