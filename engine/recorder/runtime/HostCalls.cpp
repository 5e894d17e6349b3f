#include "engine/recorder/runtime/HostCalls.h"

#include "engine/base/Text.h"

namespace warpline::recorder {
namespace {

/// No two readings of a clock are the same, as on a real host.
constexpr Nanoseconds clockTick = 20;
/// A loop that waits for the clock gains this much in each turn.
constexpr Nanoseconds spinStep = microsecond;
constexpr std::string_view spinLabel = "host work";
constexpr Nanoseconds maxSleep = 86'400 * second;

} // namespace

std::int64_t HostCalls::readClock()
{
    ThreadState& thread = thisThread();
    if (thread.hostFunctionTime)
        return *thread.hostFunctionTime += spinStep;

    const StatementId site = m_journal.site();
    if (site == thread.lastClockSite) {
        m_journal.waitUntil(m_journal.now() + spinStep, spinLabel);
    } else {
        if (thread.wait && thread.wait->label == spinLabel && thread.id)
            m_journal.addWait();
        thread.notBefore = m_journal.now() + clockTick;
    }
    thread.lastClockSite = site;
    return thread.notBefore;
}

void HostCalls::sleep(std::int64_t time)
{
    time = std::clamp<Nanoseconds>(time, 0, maxSleep);
    if (thisThread().hostFunctionTime)
        *thisThread().hostFunctionTime += time;
    else
        m_journal.waitUntil(m_journal.now() + time, "sleep");
}

void HostCalls::arrive(layer::Handover handover)
{
    const std::optional<Nanoseconds> inFunction = thisThread().hostFunctionTime;
    m_arrivals[handover] = std::max(m_arrivals[handover], inFunction ? *inFunction : m_journal.now());
}

void HostCalls::follow(layer::Handover handover)
{
    if (thisThread().hostFunctionTime)
        return;
    const bool starts = handover == layer::Handover::Start;
    m_journal.waitUntil(m_arrivals[handover], starts ? "waits to start" : "waits for other threads");
}

int HostCalls::pushRange(const char* name)
{
    constexpr std::size_t maxNameBytes = 200;
    if (thisThread().hostFunctionTime)
        return 0;
    m_journal.addOnHost(program::Annotate{}, shortened(printable(name), maxNameBytes));
    return thisThread().openRanges++;
}

int HostCalls::popRange()
{
    if (thisThread().hostFunctionTime || thisThread().openRanges == 0)
        return -1;
    m_journal.addOnHost(program::Annotate{true});
    return --thisThread().openRanges;
}

const StreamWork& HostCalls::function(void (*run)(const void*, Status), const void* data, std::size_t bytes)
{
    const auto* first = static_cast<const std::byte*>(data);
    const auto function = [this, run, copy = std::vector(first, first + bytes)] {
        run(copy.data(), m_devices.fault());
    };
    return m_journal.prepare(
        {.type = layer::NodeType::Host,
         .run = [this, function](
                    const StreamWork::Context& context) { return runFunction(function, context.stream); },
         .site = m_journal.site()});
}

program::HostFunction HostCalls::runFunction(const std::function<void()>& function, StreamId stream)
{
    const Nanoseconds start = std::max(m_journal.now(), m_journal.clock.streamEnd(stream));
    std::optional<Nanoseconds>& time = thisThread().hostFunctionTime;
    time = start;
    std::vector<program::Touch> touches;
    m_journal.withTablesUnlocked([&] { touches = m_journal.watch.runHostFunction(function); });
    return {*std::exchange(time, std::nullopt) - start, std::move(touches)};
}

} // namespace warpline::recorder
