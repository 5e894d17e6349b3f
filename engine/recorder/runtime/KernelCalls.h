#pragma once

#include "engine/recorder/Recorder.h"
#include "engine/recorder/runtime/KernelTotals.h"
#include "engine/recorder/runtime/ModuleCalls.h"

namespace warpline::recorder {

/// Checks launches as a GPU would, and runs them on the CPU.
class KernelCalls final : public layer::Kernels {
public:
    /// The launch that is running. Without one, the kernel's name is empty.
    struct Running {
        std::string kernel;
        StatementId site{};
        double share = 0;
    };

    KernelCalls(Journal& journal, DeviceCalls& devices, AddressSpace& addresses, ModuleCalls& modules)
        : m_journal(journal), m_devices(devices), m_addresses(addresses), m_modules(modules)
    {
    }

    const StreamWork& launch(const layer::LaunchRequest& request) override;
    layer::KernelFacts facts(const void* function) override;
    void setMaxDynamicShared(const void* function, int bytes) override;
    int blocksPerSm(const void* function, int threads, std::size_t dynamicShared) override;

    const KernelTotals& totals() const { return m_totals; }
    bool isSampled() const { return m_isSampled; }
    /// Any thread may ask at any time.
    Running running() const;

private:
    /// A kernel on one GPU.
    struct Function {
        const ptx::Module* module = nullptr;
        const ptx::Entry* entry = nullptr;
        /// Its row in the Program's table, but for the cost.
        Kernel row;
        Bytes maxDynamicShared = 0;
    };
    struct Prepared {
        const Function* function = nullptr;
        Dim3 grid;
        Dim3 block;
        Bytes dynamicShared = 0;
        std::vector<std::byte> parameters;
        GpuOrdinal gpu = 0;
        StatementId site{};
    };

    Function& functionOf(const void* pointer);
    Kernel rowOf(const ptx::Entry& entry);
    static BlockResources resourcesOf(const Function& function, std::int64_t threads, Bytes dynamicShared);
    void requireLaunchable(const Function& function, const layer::LaunchRequest& request);
    std::optional<program::Action> run(const Prepared& launch);
    ptx::LaunchResult execute(const Prepared& launch);
    void report(const ptx::Fault& fault, const std::string& kernel);
    void setRunning(Running running);

    Journal& m_journal;
    DeviceCalls& m_devices;
    AddressSpace& m_addresses;
    ModuleCalls& m_modules;
    std::map<std::pair<const void*, GpuOrdinal>, Function> m_functions;
    /// From each kernel's name to its mangled name.
    std::map<std::string, std::string> m_names;
    std::map<std::pair<const Function*, ThreadCost>, KernelId> m_rows;
    KernelTotals m_totals;
    std::size_t m_launches = 0;
    std::chrono::nanoseconds m_timeSpent{};
    bool m_isSampled = false;
    mutable std::mutex m_runningLock;
    Running m_running;
};

} // namespace warpline::recorder
