#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

/// A teaching model of one warp scheduler, which issues one instruction a cycle. It describes no real GPU.
namespace warpline::scheduler {

enum class Policy : std::uint8_t {
    RoundRobin,           ///< The next ready warp after the last one issued.
    LeastRecentlyFetched, ///< The ready warp that has waited longest.
    Fair,                 ///< The ready warp that has issued the least.
    CriticalFirst,        ///< The ready warp with the most work left.
};
constexpr int policyCount = 4;

/// Each warp repeats a load, and then arithmetic that needs its result. The last warp has twice the turns, so
/// that the policy matters.
struct Setup {
    int warps = 4;
    /// Cycles from a load until its warp can go on.
    int latency = 20;
    Policy policy = Policy::RoundRobin;
    int arithmetic = 3;
    int turns = 4;
};

enum class State : std::uint8_t { Loads, Computes, WaitsForMemory, Ready, Done };

struct Playback {
    /// By cycle, then by warp.
    std::vector<std::vector<State>> cycles;

    /// The share of the first `count` cycles in which some warp issued.
    double issuedShare(std::size_t count) const;
};

Playback play(const Setup& setup);
std::string_view nameOf(Policy policy);

} // namespace warpline::scheduler
