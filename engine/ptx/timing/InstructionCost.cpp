#include "engine/ptx/timing/InstructionCost.h"

namespace warpline::ptx {

// The figures come from the kernels latencyOf and rateOf in tests/data/kernels/mechanisms.cu.
InstructionCost costOf(InstructionClass kind)
{
    using enum InstructionClass;
    switch (kind) {
    case Free: return {};
    case IntegerAdd: return {.issued = 1, .latency = 5};
    case Integer: return {.issued = 1, .integer = 1, .latency = 5};
    case WideInteger: return {.issued = 2, .integer = 1.5, .latency = 9};
    case IntegerMultiply: return {.issued = 1, .integerMultiply = 1, .latency = 4};
    case IntegerDivide:
        return {.issued = 18, .integer = 10, .integerMultiply = 6, .specialFunction = 3, .latency = 130};
    case WideIntegerDivide:
        return {.issued = 70, .integer = 40, .integerMultiply = 25, .specialFunction = 3, .latency = 300};
    case Float:
    case Half: return {.issued = 1, .latency = 4};
    case FloatDivide: return {.issued = 10, .integer = 1, .specialFunction = 1.9, .latency = 57};
    case Double: return {.issued = 1, .doublePrecision = 1, .latency = 8};
    case DoubleDivide: return {.issued = 17, .doublePrecision = 9, .specialFunction = 3.5, .latency = 100};
    case SpecialFunction: return {.issued = 2, .specialFunction = 1, .latency = 23};
    case Conversion: return {.issued = 1, .specialFunction = 1, .latency = 19};
    case Shuffle: return {.issued = 1, .latency = 26};
    case Branch: return {.issued = 1, .latency = 10};
    case Barrier: return {.issued = 1, .latency = 13};
    case SharedAccess: return {.issued = 1, .latency = 24};
    case SharedAtomic: return {.issued = 1, .latency = 40};
    case ConstantAccess: return {.issued = 1, .latency = 30};
    case GlobalAccess:
    case LocalAccess:
    case GlobalAtomic: return {.issued = 1, .latency = 35};
    }
    return {};
}

} // namespace warpline::ptx
