#pragma once

#include "engine/ptx/operations/Lanes.h"
#include "engine/ptx/operations/vector/Selection.h"
#include "engine/ptx/operations/vector/Vectorized.h"

#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <type_traits>
#include <utility>

// Only these functions use AVX2, so the program still starts on a processor without it.
#if defined(__x86_64__) && defined(__GNUC__)
#define WARPLINE_NEEDS_AVX2
#define WARPLINE_VECTOR_CODE [[gnu::target("avx2,fma"), gnu::flatten]]
#else
#define WARPLINE_VECTOR_CODE
#endif

// A result may be the same array as a source, but no lane reads another's element.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#define WARPLINE_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#elif defined(__GNUC__)
#define WARPLINE_INDEPENDENT_LANES _Pragma("GCC ivdep")
#else
#define WARPLINE_INDEPENDENT_LANES
#endif

/// Turns a function of one lane's values into a loop over a warp, which the compiler vectorizes. The types in
/// the function's signature say how the operands are stored, with bool for a predicate.
namespace warpline::ptx::vectorized {

using Forms = std::vector<VectorizedForms>;

Forms integerForms();
Forms floatForms();
Forms comparisonForms();
Forms conversionForms();

enum class Subnormals : std::uint8_t { Kept, Flushed };

template <typename T>
Stored<T>* elementsOf(void* operand)
{
    return std::assume_aligned<32>(static_cast<Stored<T>*>(operand));
}

/// A table, since not every processor can shift each element of a vector by its own count.
template <typename Bits>
inline constexpr auto laneBits = [] {
    std::array<Bits, lanesOfOperand> bits{};
    for (unsigned lane = 0; lane < lanesOfOperand; ++lane)
        bits[lane] = Bits{1} << lane;
    return bits;
}();

template <Subnormals Mode>
std::uint32_t flushedIfAsked(std::uint32_t bits)
{
    if (Mode == Subnormals::Kept)
        return bits;
    return bits & selected((bits & 0x7F800000U) == 0, 0x80000000U, ~0U);
}

template <typename T, Subnormals Mode>
struct Source {
    explicit Source(void* operand) : elements(elementsOf<T>(operand)) {}

    T operator[](unsigned lane) const
    {
        if constexpr (std::is_same_v<T, float>)
            return std::bit_cast<float>(flushedIfAsked<Mode>(elements[lane]));
        else if constexpr (std::is_same_v<T, double>)
            return std::bit_cast<double>(elements[lane]);
        else
            return static_cast<T>(elements[lane]);
    }

    const Stored<T>* elements;
};

template <Subnormals Mode>
struct Source<bool, Mode> {
    explicit Source(void* operand) : mask(*static_cast<const LaneMask*>(operand)) {}

    bool operator[](unsigned lane) const { return (mask & laneBits<LaneMask>[lane]) != 0; }

    LaneMask mask;
};

/// A float that is not a number becomes the GPU's own NaN, which prints as "nan" and not as x86's "-nan".
template <Subnormals Mode, typename T>
Stored<T> stored(T value)
{
    if constexpr (std::is_same_v<T, float>) {
        const std::uint32_t bits = flushedIfAsked<Mode>(std::bit_cast<std::uint32_t>(value));
        return std::isnan(value) ? 0x7FFFFFFFU : bits;
    } else if constexpr (std::is_same_v<T, double>) {
        return std::bit_cast<std::uint64_t>(value);
    } else {
        return static_cast<Stored<T>>(value);
    }
}

template <auto Function, Subnormals Mode, typename Signature = decltype(Function)>
struct Loop;

template <auto Function, Subnormals Mode, typename Result, typename... Arguments>
struct Loop<Function, Mode, Result (*)(Arguments...)> {
    static constexpr int sourceCount = sizeof...(Arguments);

    WARPLINE_VECTOR_CODE static void run(Operands operands, LaneMask, const Definition*)
    {
        withSources(operands, std::index_sequence_for<Arguments...>());
    }

private:
    template <std::size_t... Index>
    WARPLINE_VECTOR_CODE static void withSources(Operands operands, std::index_sequence<Index...>)
    {
        overLanes(operands[0], Source<Arguments, Mode>(operands[Index + 1])...);
    }

    WARPLINE_VECTOR_CODE static void overLanes(void* result, Source<Arguments, Mode>... sources)
    {
        if constexpr (std::is_same_v<Result, bool>) {
            using Bits = std::common_type_t<Stored<Arguments>...>;
            Bits mask = 0;
            for (unsigned lane = 0; lane < lanesOfOperand; ++lane)
                mask |= laneBits<Bits>[lane] & (Function(sources[lane]...) ? ~Bits{0} : 0);
            *static_cast<LaneMask*>(result) = static_cast<LaneMask>(mask);
        } else {
            Stored<Result>* elements = elementsOf<Result>(result);
            WARPLINE_INDEPENDENT_LANES
            for (unsigned lane = 0; lane < lanesOfOperand; ++lane)
                elements[lane] = stored<Mode>(Function(sources[lane]...));
        }
    }
};

template <auto Function, Subnormals Mode = Subnormals::Kept>
VectorizedForms lanewise(std::string_view pattern)
{
    return {std::string(pattern), 1, Loop<Function, Mode>::sourceCount, Loop<Function, Mode>::run};
}

template <auto Function>
VectorizedForms flushing(std::string_view pattern)
{
    return lanewise<Function, Subnormals::Flushed>(pattern);
}

} // namespace warpline::ptx::vectorized
