#include "engine/ptx/Operations.h"
#include "engine/ptx/operations/Rounding.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace warpline::ptx {
namespace {
namespace atomics {

using Bits = std::uint64_t;

template <typename T>
Bits add(Bits old, Bits operand, Bits)
{
    return static_cast<T>(old + operand);
}

template <typename T>
Bits minimum(Bits old, Bits operand, Bits)
{
    return static_cast<T>(operand) < static_cast<T>(old) ? operand : old;
}

template <typename T>
Bits maximum(Bits old, Bits operand, Bits)
{
    return static_cast<T>(operand) > static_cast<T>(old) ? operand : old;
}

Bits increment(Bits old, Bits operand, Bits)
{
    const auto count = static_cast<std::uint32_t>(old);
    return count >= static_cast<std::uint32_t>(operand) ? 0 : count + 1;
}

Bits decrement(Bits old, Bits operand, Bits)
{
    const auto count = static_cast<std::uint32_t>(old);
    const auto limit = static_cast<std::uint32_t>(operand);
    return count == 0 || count > limit ? limit : count - 1;
}

Bits both(Bits old, Bits operand, Bits)
{
    return old & operand;
}

Bits either(Bits old, Bits operand, Bits)
{
    return old | operand;
}

Bits different(Bits old, Bits operand, Bits)
{
    return old ^ operand;
}

Bits exchange(Bits, Bits operand, Bits)
{
    return operand;
}

template <typename T>
Bits compareAndSwap(Bits old, Bits operand, Bits compared)
{
    return static_cast<T>(old) == static_cast<T>(compared) ? operand : old;
}

Bits addFloats(Bits old, Bits operand, Bits)
{
    const float sum = std::bit_cast<float>(static_cast<std::uint32_t>(old)) +
                      std::bit_cast<float>(static_cast<std::uint32_t>(operand));
    return std::isnan(sum) ? canonicalNanOf(floatType) : std::bit_cast<std::uint32_t>(sum);
}

Bits withoutSubnormal(Bits bits)
{
    return (bits & infinityOf(floatType)) == 0 ? bits & signBitOf(floatType) : bits;
}

Bits addFloatsFlushing(Bits old, Bits operand, Bits)
{
    return withoutSubnormal(addFloats(withoutSubnormal(old), withoutSubnormal(operand), 0));
}

Bits addDoubles(Bits old, Bits operand, Bits)
{
    return std::bit_cast<Bits>(std::bit_cast<double>(old) + std::bit_cast<double>(operand));
}

Bits addHalves(Bits old, Bits operand, Bits)
{
    // The sum of two halves is exact in a double.
    return roundFloat(decodeFloat(old, halfType) + decodeFloat(operand, halfType), {halfType});
}

Bits addPairs(Bits old, Bits operand, Bits)
{
    return addHalves(old, operand, 0) | (addHalves(old >> 16, operand >> 16, 0) << 16);
}

struct Form {
    std::string_view operation;
    std::string_view type;
    AtomicFunction function = nullptr;
    /// It is given where shared memory behaves differently.
    AtomicFunction inSharedMemory = function;
};

constexpr auto forms = std::to_array<Form>({
    {"add", "u32", add<std::uint32_t>},
    {"add", "s32", add<std::uint32_t>},
    {"add", "u64", add<std::uint64_t>},
    {"add", "f16", addHalves},
    {"add", "f16x2", addPairs},
    {"add", "f32", addFloatsFlushing, addFloats},
    {"add", "f64", addDoubles},
    {"min", "u32", minimum<std::uint32_t>},
    {"min", "s32", minimum<std::int32_t>},
    {"min", "u64", minimum<std::uint64_t>},
    {"min", "s64", minimum<std::int64_t>},
    {"max", "u32", maximum<std::uint32_t>},
    {"max", "s32", maximum<std::int32_t>},
    {"max", "u64", maximum<std::uint64_t>},
    {"max", "s64", maximum<std::int64_t>},
    {"inc", "u32", increment},
    {"dec", "u32", decrement},
    {"and", "b32", both},
    {"and", "b64", both},
    {"or", "b32", either},
    {"or", "b64", either},
    {"xor", "b32", different},
    {"xor", "b64", different},
    {"exch", "b32", exchange},
    {"exch", "b64", exchange},
    {"cas", "b16", compareAndSwap<std::uint16_t>},
    {"cas", "b32", compareAndSwap<std::uint32_t>},
    {"cas", "b64", compareAndSwap<std::uint64_t>},
});

} // namespace atomics
} // namespace

AtomicFunction findAtomic(std::string_view operation, std::string_view type, bool isShared)
{
    for (const atomics::Form& form : atomics::forms) {
        if (form.operation == operation && form.type == type)
            return isShared ? form.inSharedMemory : form.function;
    }
    return nullptr;
}

std::vector<std::string> supportedAtomics()
{
    std::vector<std::string> names;
    for (const atomics::Form& form : atomics::forms)
        names.push_back(std::string(form.operation).append(".").append(form.type));
    return names;
}

} // namespace warpline::ptx
