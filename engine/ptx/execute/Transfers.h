#pragma once

#include "engine/ptx/execute/Memory.h"

#include <cstring>

namespace warpline::ptx {

template <class Element>
Element elementAt(const std::byte* data)
{
    Element element;
    std::memcpy(&element, data, sizeof(Element));
    return element;
}

/// A signed element keeps its sign.
template <class Element, class Register>
Register extendedAt(const std::byte* data)
{
    // NOLINTNEXTLINE(bugprone-signed-char-misuse, cert-str34-c): It is a number, and not a character.
    return static_cast<Register>(elementAt<Element>(data));
}

/// Loads the element at `data` plus each lane's offset, for all 32 lanes. `isWhole` says that the element is
/// all of a lane's bytes, and not one of a vector's.
template <class Element, class Register>
void loadAllLanes(Register* __restrict to, const std::byte* __restrict data, const Shape& shape, bool isWhole)
{
    constexpr int count = Shape::groupLanes;
    for (int group = 0; group < warpLanes / count; ++group, to += count) {
        const std::uint32_t* offsets = &shape.offsets()[group * count];
        const std::byte* first = data + offsets[0];
        const Shape::Pattern pattern = shape.patternOf(group);
        if (pattern == Shape::Pattern::Adjacent && isWhole) {
            for (int i = 0; i < count; ++i)
                to[i] = extendedAt<Element, Register>(first + i * sizeof(Element));
        } else if (pattern == Shape::Pattern::Same) {
            std::fill_n(to, count, extendedAt<Element, Register>(first));
        } else {
            for (int i = 0; i < count; ++i)
                to[i] = extendedAt<Element, Register>(data + offsets[i]);
        }
    }
}

template <class Element, class Register>
void storeAllLanes(const Register* __restrict from, std::byte* __restrict data, const Shape& shape,
                   bool isWhole)
{
    constexpr int count = Shape::groupLanes;
    for (int group = 0; group < warpLanes / count; ++group, from += count) {
        const std::uint32_t* offsets = &shape.offsets()[group * count];
        if (sizeof(Element) == sizeof(Register) && isWhole &&
            shape.patternOf(group) == Shape::Pattern::Adjacent) {
            std::memcpy(data + offsets[0], from, count * sizeof(Element));
        } else {
            for (int i = 0; i < count; ++i)
                std::memcpy(data + offsets[i], &from[i], sizeof(Element));
        }
    }
}

} // namespace warpline::ptx
