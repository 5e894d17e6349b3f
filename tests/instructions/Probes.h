#pragma once

#include "engine/ptx/operations/Table.h"

/// Small kernels that each try one form of an instruction. record/Record.cpp runs them on a real GPU, and the
/// tests hold Warpline to what it saw.
namespace warpline::instructions {

constexpr int lanes = 32;

struct Probe {
    /// It is unique, and names the probe's line in the recorded results.
    std::string name;
    ptx::Opcode opcode;
    std::vector<ptx::ValueType> results;
    std::vector<ptx::ValueType> sources;
    /// PTX that reads %a0, %a1... and writes %d0, %d1... It may use 32 bytes at each of %global, %shared and
    /// %local.
    std::string body;
    /// It is set for a form of findOperation.
    const ptx::Definition* definition = nullptr;
    /// How many warps the recorded results hold.
    int warps = 0;
};

/// What one thread reads and writes.
struct ThreadInput {
    std::array<std::uint64_t, 7> sources{};
    /// A thread with 0 here leaves the kernel at once.
    std::uint64_t isActive = 1;
};

struct ThreadOutput {
    ptx::LaneValues results{};
    std::array<std::uint64_t, 4> scratch{};
};

/// lop3 takes its truth table as a literal, so its probe chooses among these.
constexpr std::array<std::uint64_t, 8> truthTables{0x00, 0x1B, 0x80, 0x96, 0xCA, 0xE8, 0xFE, 0x61};

/// One for each form of findOperation, each atomic in each memory, and each width of load and store.
std::vector<Probe> allProbes();

/// A module whose kernels are probe0, probe1... Each takes the inputs and the outputs, and blocks of one
/// warp.
std::string moduleText(std::span<const Probe> probes);

} // namespace warpline::instructions
