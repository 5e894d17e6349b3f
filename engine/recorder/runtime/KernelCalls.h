#pragma once

#include "engine/recorder/runtime/KernelRunner.h"

namespace warpline::recorder {

/// Checks launches as a GPU would, and answers questions about kernels.
class KernelCalls final : public layer::Kernels {
public:
    KernelCalls(Journal& journal, KernelTable& kernels, KernelRunner& runner)
        : m_journal(journal), m_kernels(kernels), m_runner(runner)
    {
    }

    const StreamWork& launch(const layer::LaunchRequest& request) override;
    layer::KernelFacts facts(const void* function) override;
    void setMaxDynamicShared(const void* function, int bytes) override;
    int blocksPerSm(const void* function, int threads, std::size_t dynamicShared) override;

private:
    void requireLaunchable(const LoadedKernel& kernel, const layer::LaunchRequest& request);

    Journal& m_journal;
    KernelTable& m_kernels;
    KernelRunner& m_runner;
};

} // namespace warpline::recorder
