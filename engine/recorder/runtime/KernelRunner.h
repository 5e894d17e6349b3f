#pragma once

#include "engine/recorder/LaunchCost.h"
#include "engine/recorder/runtime/KernelTable.h"
#include "engine/recorder/runtime/KernelTotals.h"

namespace warpline::recorder {

struct PreparedLaunch {
    const LoadedKernel* kernel = nullptr;
    Dim3 grid;
    Dim3 block;
    Bytes dynamicShared = 0;
    std::vector<std::byte> parameters;
    GpuOrdinal gpu = 0;
    StatementId site{};
    bool isCooperative = false;
};

/// Runs launches on the CPU within the time budget, and those that they make from the device.
class KernelRunner {
public:
    /// The launch that is running. Without one, the kernel's name is empty.
    struct Running {
        std::string kernel;
        StatementId site{};
        double share = 0;
    };

    KernelRunner(Journal& journal, DeviceCalls& devices, AddressSpace& addresses, KernelTable& kernels)
        : m_journal(journal), m_devices(devices), m_addresses(addresses), m_kernels(kernels)
    {
    }

    /// Returns nothing where an earlier kernel has failed.
    std::optional<program::Action> run(const PreparedLaunch& launch, StreamId stream);

    const KernelTotals& totals() const { return m_totals; }
    const std::optional<KernelFailure>& failure() const { return m_failure; }
    bool isSampled() const { return m_isSampled; }
    /// Any thread may ask at any time.
    Running running() const;

private:
    /// A kernel, the sides of its grid and its block, and its dynamic shared memory.
    using Shape = std::pair<const LoadedKernel*, std::array<std::int64_t, 7>>;
    struct Outcome {
        std::vector<std::byte> parameters;
        ptx::LaunchResult result;
        LaunchCost cost;
    };

    /// Appends the launch, and then its descendants as they run.
    void runFamily(const PreparedLaunch& launch, int depth, std::vector<program::Launch>& family);
    PreparedLaunch prepareChild(const PreparedLaunch& parent, ptx::ChildLaunch child);
    Outcome executeOrRepeat(const PreparedLaunch& launch);
    ptx::LaunchResult execute(const PreparedLaunch& launch);
    void report(const ptx::LaunchResult& result, const std::string& kernel);
    void limitTouches(std::vector<program::Touch>& touches);
    void setRunning(Running running);

    Journal& m_journal;
    DeviceCalls& m_devices;
    AddressSpace& m_addresses;
    KernelTable& m_kernels;
    KernelTotals m_totals;
    std::size_t m_launches = 0;
    Nanoseconds m_timeSpent = 0;
    bool m_isSampled = false;
    std::optional<KernelFailure> m_failure;
    /// What the GPU's clock shows as the running launch starts.
    Nanoseconds m_startTime = 0;
    std::size_t m_keptTouches = 0;
    /// The last launch of each shape since the budget ran out.
    std::map<Shape, Outcome> m_lateOutcomes;
    mutable std::mutex m_runningLock;
    Running m_running;
};

} // namespace warpline::recorder
