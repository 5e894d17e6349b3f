#pragma once

#include "engine/ptx/Operations.h"
#include "engine/ptx/operations/Opcode.h"

namespace warpline::ptx {

constexpr unsigned lanesOfOperand = 32;

constexpr bool hasLane(LaneMask mask, unsigned lane)
{
    return ((mask >> lane) & 1U) != 0;
}

/// Reads one lane of a register, extended to 64 bits as its type says.
inline std::uint64_t readLane(const void* operand, ValueType type, unsigned lane)
{
    if (type.isPredicate())
        return (*static_cast<const LaneMask*>(operand) >> lane) & 1U;
    if (type.bits == 64)
        return static_cast<const std::uint64_t*>(operand)[lane];
    return extended(static_cast<const std::uint32_t*>(operand)[lane], type);
}

inline void writeLane(void* operand, ValueType type, unsigned lane, std::uint64_t value)
{
    if (type.isPredicate()) {
        LaneMask& mask = *static_cast<LaneMask*>(operand);
        mask = (mask & ~(1U << lane)) | ((value & 1U) << lane);
    } else if (type.bits == 64) {
        static_cast<std::uint64_t*>(operand)[lane] = value;
    } else {
        static_cast<std::uint32_t*>(operand)[lane] = extended(value, type);
    }
}

} // namespace warpline::ptx
