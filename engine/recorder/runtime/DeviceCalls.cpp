#include "engine/recorder/runtime/DeviceCalls.h"

#include <cstdio>

namespace warpline::recorder {

GpuOrdinal DeviceCalls::ordinalOf(int device)
{
    require(device >= 0 && device < count(), Status::InvalidDevice);
    return static_cast<GpuOrdinal>(device);
}

void DeviceCalls::setCurrent(int device)
{
    thisThread().gpu = ordinalOf(device);
}

layer::DeviceFacts DeviceCalls::facts(int device)
{
    ordinalOf(device);
    const DeviceProfile& gpu = m_journal.setup.device;
    const Architecture& sm = gpu.architecture();
    return {.name = gpu.name.c_str(),
            .major = gpu.capability.major,
            .minor = gpu.capability.minor,
            .sms = gpu.sms,
            .clockKhz = static_cast<int>(gpu.clockMhz * 1000),
            .memoryBytesPerSecond = std::max(gpu.peakMemoryRate, gpu.memoryRate) * 1e9,
            .memoryBytes = static_cast<std::size_t>(gpu.memoryBytes()),
            .cacheBytes = static_cast<int>(gpu.l2CacheMib * mib),
            .copyEngines = gpu.copyEngines,
            .hasConcurrentKernels = gpu.concurrentKernels > 1,
            .hasConcurrentManagedAccess = gpu.concurrentManagedAccess,
            .isIntegrated = gpu.integrated,
            .threadsPerBlock = sm.threadsPerBlock(),
            .blocksPerGrid = static_cast<int>(sm.blocksPerGrid()),
            .threadsPerSm = sm.warpsPerSm * warpSize,
            .blocksPerSm = sm.blocksPerSm,
            .registersPerSm = sm.registersPerSm,
            .registersPerBlock = sm.registersPerBlock,
            .sharedPerSm = static_cast<int>(sm.sharedPerSm),
            .sharedPerBlock = static_cast<int>(std::min(sm.sharedPerBlock, sharedWithoutOptIn)),
            .sharedPerBlockWithOptIn = static_cast<int>(sm.sharedPerBlock),
            .reservedShared = static_cast<int>(sm.reservedShared())};
}

bool DeviceCalls::canAccessPeer(int device, int peer)
{
    const DeviceProfile& gpu = m_journal.setup.device;
    return ordinalOf(device) != ordinalOf(peer) && (gpu.peerAccess || gpu.nvlinkRate > 0);
}

void DeviceCalls::setPeerAccess(int peer, bool isEnabled)
{
    const std::pair link{thisThread().gpu, ordinalOf(peer)};
    if (isEnabled) {
        require(canAccessPeer(link.first, link.second), Status::PeerAccessUnsupported);
        require(m_peers.insert(link).second, Status::PeerAccessAlreadyEnabled);
    } else {
        require(m_peers.erase(link) > 0, Status::PeerAccessNotEnabled);
    }
}

void DeviceCalls::setHeapBytes(std::size_t bytes)
{
    require(bytes <= static_cast<std::size_t>(m_journal.setup.device.memoryBytes()),
            Status::MemoryAllocation);
    m_heapBytes = static_cast<Bytes>(bytes);
}

void DeviceCalls::setProfiling(bool isOn)
{
    if (!m_journal.setup.recordsOnlyProfiledRange)
        return;
    m_journal.addWait();
    if (isOn && !m_hasProfiled)
        m_journal.firstWantedCall = m_journal.program.calls.size();
    else if (!isOn && isWanted())
        m_journal.endOfWantedCalls = m_journal.program.calls.size();
    m_hasProfiled = m_hasProfiled || isOn;
}

bool DeviceCalls::isWanted() const
{
    return !m_journal.setup.recordsOnlyProfiledRange || (m_hasProfiled && !m_journal.endOfWantedCalls);
}

void DeviceCalls::addOutput(std::string_view text)
{
    constexpr Bytes maxWaitingOutput = mib;
    m_output += text;
    if (std::ssize(m_output) > maxWaitingOutput)
        printOutput();
}

void DeviceCalls::addFault(Status status)
{
    if (!hasFault())
        m_fault = status;
}

void DeviceCalls::printOutput()
{
    if (m_output.empty())
        return;
    const std::string text = std::exchange(m_output, {});
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stdout));
    static_cast<void>(std::fflush(stdout));
}

void DeviceCalls::finishWaiting()
{
    printOutput();
    m_isFaultKnown = hasFault();
    require(!hasFault(), m_fault);
}

} // namespace warpline::recorder
