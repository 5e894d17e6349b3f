#pragma once

#include "engine/recorder/runtime/Journal.h"

namespace warpline::recorder {

/// The GPUs, which are all like the chosen profile, and what their kernels have left for the host to learn.
class DeviceCalls final : public layer::Devices {
public:
    explicit DeviceCalls(Journal& journal) : m_journal(journal) {}

    int count() override { return m_journal.setup.gpuCount; }
    int current() override { return thisThread().gpu; }
    void setCurrent(int device) override;
    layer::DeviceFacts facts(int device) override;
    bool canAccessPeer(int device, int peer) override;
    void setPeerAccess(int peer, bool isEnabled) override;
    void setHeapBytes(std::size_t bytes) override;
    void setProfiling(bool isOn) override;

    bool hasPeerAccess(GpuOrdinal device, GpuOrdinal peer) const { return m_peers.contains({device, peer}); }
    void dropPeers(GpuOrdinal gpu)
    {
        std::erase_if(m_peers, [gpu](const auto& link) { return link.first == gpu || link.second == gpu; });
    }
    Bytes heapBytes() const { return m_heapBytes; }
    /// Whether the calls that are made now belong in the Recording.
    bool isWanted() const;

    /// As on a GPU, the program learns of both only when it next waits.
    void addOutput(std::string_view text);
    void addFault(Status status);
    /// Prints what kernels have printed, and fails if one of them has.
    void finishWaiting();
    void printOutput();
    bool hasOutput() const { return !m_output.empty(); }
    Status fault() const { return m_fault; }
    bool hasFault() const { return m_fault != Status::Success; }
    /// The failure that every later call returns.
    Status stickyError() const { return m_isFaultKnown ? m_fault : Status::Success; }

private:
    GpuOrdinal ordinalOf(int device);

    Journal& m_journal;
    std::set<std::pair<GpuOrdinal, GpuOrdinal>> m_peers;
    Bytes m_heapBytes = 8 * mib;
    bool m_hasProfiled = false;
    std::string m_output;
    Status m_fault = Status::Success;
    bool m_isFaultKnown = false;
};

} // namespace warpline::recorder
