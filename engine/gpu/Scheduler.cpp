#include "engine/gpu/Scheduler.h"

#include "engine/base/Units.h"

#include <algorithm>
#include <array>
#include <optional>

namespace warpline::scheduler {
namespace {

struct Warp {
    int length = 0;
    int issued = 0;
    int readyAt = 0;
    int lastIssue = -1;

    State stateAt(int cycle) const
    {
        if (issued == length)
            return State::Done;
        return readyAt > cycle ? State::WaitsForMemory : State::Ready;
    }
};

/// The ready warp with the lowest rank issues next.
int rankOf(const Setup& setup, const Warp& warp, int afterLast)
{
    switch (setup.policy) {
    case Policy::LeastRecentlyFetched: return warp.lastIssue;
    case Policy::Fair: return warp.issued;
    case Policy::CriticalFirst: return warp.issued - warp.length;
    case Policy::RoundRobin: break;
    }
    return afterLast;
}

} // namespace

double Playback::issuedShare(std::size_t count) const
{
    const auto issues = [](const std::vector<State>& cycle) {
        return std::ranges::min(cycle) <= State::Computes;
    };
    const auto total = static_cast<std::ptrdiff_t>(count);
    return ratio(std::count_if(cycles.begin(), cycles.begin() + total, issues), total);
}

Playback play(const Setup& setup)
{
    const int turn = 1 + setup.arithmetic;
    std::vector<Warp> warps(setup.warps, {turn * setup.turns});
    warps.back().length *= 2;

    Playback playback;
    int last = -1;
    const auto hasWork = [](const Warp& warp) { return warp.issued < warp.length; };
    for (int cycle = 0; std::ranges::any_of(warps, hasWork); ++cycle) {
        std::vector<State>& states = playback.cycles.emplace_back();
        std::optional<std::pair<int, int>> best;
        for (int i = 0; i < setup.warps; ++i) {
            states.push_back(warps[i].stateAt(cycle));
            const int afterLast = (i - last - 1 + setup.warps) % setup.warps;
            const std::pair candidate{rankOf(setup, warps[i], afterLast), i};
            if (states.back() == State::Ready)
                best = std::min(candidate, best.value_or(candidate));
        }
        if (!best)
            continue;
        last = best->second;
        Warp& warp = warps[last];
        const bool loads = warp.issued++ % turn == 0;
        states[last] = loads ? State::Loads : State::Computes;
        warp.readyAt = cycle + (loads ? setup.latency : 1);
        warp.lastIssue = cycle;
    }
    return playback;
}

std::string_view nameOf(Policy policy)
{
    constexpr std::array names{"Round robin", "Least recently fetched", "Fair", "Critical warp first"};
    return names.at(static_cast<std::size_t>(policy));
}

} // namespace warpline::scheduler
