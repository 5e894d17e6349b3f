#pragma once

#include "engine/recorder/runtime/DeviceCalls.h"

namespace warpline::recorder {

/// Clocks, sleeps, threads, NVTX ranges and the functions that streams run on the host.
class HostCalls final : public layer::Host {
public:
    HostCalls(Journal& journal, const DeviceCalls& devices) : m_journal(journal), m_devices(devices) {}

    std::int64_t readClock() override;
    void sleep(std::int64_t time) override;
    void arrive(layer::Handover handover) override;
    void follow(layer::Handover handover) override;
    int pushRange(const char* name) override;
    int popRange() override;
    const StreamWork& function(void (*run)(const void*, Status), const void* data,
                               std::size_t bytes) override;

private:
    program::HostFunction runFunction(const std::function<void()>& function, StreamId stream);

    Journal& m_journal;
    const DeviceCalls& m_devices;
    std::map<layer::Handover, Nanoseconds> m_arrivals;
};

} // namespace warpline::recorder
