#include "engine/run/Run.h"

#include "engine/base/Statistics.h"

#include <fmt/format.h>

#include <random>

namespace warpline {

const Experiment& Run::experiment() const
{
    static const Experiment withoutKnobs;
    return hasKnobs() ? std::get<Experiment>(origin) : withoutKnobs;
}

Nanoseconds Run::totalTime() const
{
    return std::llround(median(repeatTimes));
}

CallId callBehind(const Run& run, HostCallId hostCall)
{
    // Counted from the end, since set-up comes first and a graph's calls share one host call.
    const std::size_t fromEnd = run.trace.hostCalls.size() - indexOf(hostCall);
    const std::size_t calls = run.program.calls.size();
    return fromEnd <= calls - run.program.graphLength() ? idAt<CallId>(calls - fromEnd) : none<CallId>;
}

std::string newRunId()
{
    thread_local std::mt19937 generator(std::random_device{}());
    return fmt::format("{:08x}", generator());
}

std::string_view nameOf(BarTiming timing)
{
    constexpr std::array names{"simulated", "cupti", "events", "none", "nsys"};
    return names.at(indexOf(timing));
}

} // namespace warpline
