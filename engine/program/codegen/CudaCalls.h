#pragma once

#include "engine/program/script/ScheduleWriter.h"

namespace warpline {

/// Prints a Schedule's statements as CUDA C++.
class CudaCalls : public ScheduleWriter {
protected:
    /// The names of `kernels` are kept free.
    CudaCalls(const Schedule& schedule, const std::vector<const KernelDefinition*>& kernels);

    const std::vector<const schedule::Launch*>& launches() const { return m_launches; }
    /// Whether a call stands outside the loops over GPUs, where the variable `current` must say which GPU it
    /// is on.
    bool tracksCurrentGpu() const { return m_tracksCurrentGpu; }

    template <class Item>
    bool isPerGpu(const Item& item) const
    {
        if constexpr (std::is_same_v<Item, DeclaredBuffer>)
            return hasSeveralGpus() && item.memory == MemoryKind::Device;
        else
            return hasSeveralGpus();
    }

    /// `bytes` and `pointer` are C++ already.
    static std::string allocation(const DeclaredBuffer& buffer, const std::string& pointer,
                                  const std::string& bytes);
    static std::string release(const DeclaredBuffer& buffer, const std::string& pointer);
    /// "128 << 20"
    static std::string sizeText(Bytes bytes);

private:
    SourceLines call(const schedule::Issue& call) override;
    std::string definition(const std::string& name, const std::string& value) override;
    SourceLines loop(const schedule::For& loop, SourceLines body, bool isOutermost) override;
    SourceLines gpuLoop(const schedule::ForEachGpu& loop, SourceLines body) override;
    std::string setGpu(const std::string& index) override;

    template <class Item>
    std::string element(const schedule::Ref<Item>& ref);
    std::string pointer(const schedule::Range& range);
    std::string bytes(const schedule::Range& range);
    std::string stream(const schedule::StreamRef& ref);
    /// Returns ", stream", or nothing for the legacy default stream.
    std::string streamArgument(const schedule::StreamRef& ref);
    std::string copy(const schedule::Copy& copy, const schedule::StreamRef& in);
    std::string launch(const schedule::Launch& launch, const schedule::StreamRef& in);

    std::vector<const schedule::Launch*> m_launches;
    bool m_tracksCurrentGpu = false;
};

} // namespace warpline
