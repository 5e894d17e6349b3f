#pragma once

#include "engine/ptx/syntax/Syntax.h"

namespace warpline::ptx {

/// A generic address of global or constant memory is an address of this process. The other spaces have
/// windows above all such addresses, and the low 32 bits are the address within the space.
constexpr int windowShift = 40;
constexpr std::uint64_t firstWindow = 0x8100'0000'0000;
constexpr std::uint64_t sharedWindow = 0x8180'0000'0000;
constexpr std::uint64_t localWindow = 0x8280'0000'0000;
constexpr std::uint64_t parameterWindow = 0x8380'0000'0000;
constexpr std::uint64_t functionWindow = 0x8480'0000'0000;

constexpr std::uint64_t windowOf(Space space)
{
    switch (space) {
    case Space::Shared: return sharedWindow;
    case Space::Local: return localWindow;
    case Space::Parameter: return parameterWindow;
    default: return 0;
    }
}

constexpr Space spaceAt(std::uint64_t genericAddress)
{
    switch (genericAddress >> windowShift) {
    case sharedWindow >> windowShift: return Space::Shared;
    case localWindow >> windowShift: return Space::Local;
    case parameterWindow >> windowShift: return Space::Parameter;
    default: return Space::Global;
    }
}

/// `index` is the function's place in its file.
constexpr std::uint64_t addressOfFunction(std::size_t index)
{
    return functionWindow + 16 * index;
}

} // namespace warpline::ptx
