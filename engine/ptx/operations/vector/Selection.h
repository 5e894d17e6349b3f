#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace warpline::ptx::vectorized {

/// The type in which a register holds a T.
template <typename T>
using Stored = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// It does what `?:` does, with masks. Given several `?:` in a row, GCC works out every path through them
/// before it vectorizes, and the loop takes two or three times as long.
template <typename T>
T selected(bool takesFirst, T first, T second)
{
    const Stored<T> mask = 0 - static_cast<Stored<T>>(takesFirst);
    return std::bit_cast<T>((std::bit_cast<Stored<T>>(first) & mask) |
                            (std::bit_cast<Stored<T>>(second) & ~mask));
}

} // namespace warpline::ptx::vectorized
