#pragma once

#include "engine/recorder/runtime/AddressSpace.h"

namespace warpline::recorder {

/// Copies, memsets and prefetches.
class CopyCalls final : public layer::Copies {
public:
    CopyCalls(Journal& journal, const DeviceCalls& devices, AddressSpace& addresses)
        : m_journal(journal), m_devices(devices), m_addresses(addresses)
    {
    }

    const StreamWork& copy(layer::Pitched target, layer::Pitched source, layer::Extent extent,
                           layer::Direction direction, layer::Timing timing) override;
    const StreamWork& fill(layer::Pitched target, layer::Extent extent, unsigned value, unsigned valueBytes,
                           layer::Timing timing) override;
    const StreamWork& prefetch(const void* start, std::size_t bytes, int device) override;
    void advise(const void* start, std::size_t bytes) override;

private:
    class Rows;

    Rows locate(layer::Pitched array, layer::Extent extent, int argument = noArgument);
    program::Action runCopy(const Rows& target, const Rows& source, bool isAsync);
    void logTraffic(const Rows& target, const Rows& source);
    /// Moves bytes that may be guarded, or behind a wild pointer.
    void move(const std::function<void()>& work);

    Journal& m_journal;
    const DeviceCalls& m_devices;
    AddressSpace& m_addresses;
};

} // namespace warpline::recorder
