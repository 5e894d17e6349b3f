#include "tests/instructions/Agreement.h"

#include "engine/ptx/operations/Rounding.h"

#include <cmath>
#include <numbers>

namespace warpline::instructions {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

/// The distance from a finite value to the next one of its type.
double ulpOf(double value, ptx::ValueType type)
{
    return std::max(std::ldexp(1.0, std::ilogb(value == 0 ? 1e-320 : value) - type.fractionBits),
                    ptx::decodeFloat(1, type));
}

double boundOfSine(double angle)
{
    if (std::abs(angle) <= 2 * std::numbers::pi)
        return std::exp2(-20.5);
    return std::abs(angle) <= 100 * std::numbers::pi ? std::exp2(-14.7) : unbounded;
}

/// How far the GPU's result may be from the exact one, by the manual of PTX 9.
double errorBound(const ptx::Opcode& opcode, double source, double result)
{
    const std::string& name = opcode.name;
    const double size = std::abs(result);
    const double ulp = ulpOf(result, opcode.type);
    // The manual has no bounds for double precision. These allow one in the last place that is worked out.
    if (opcode.type.bits == 64)
        return opcode.flushesSubnormals ? 0x1p32 * ulp : ulp;
    // A subnormal half has too few bits for a relative bound.
    if (opcode.type.bits == 16)
        return name == "tanh" ? std::exp2(-10.987) : std::exp2(-9.9) * std::max(size, 0x1p-14);
    if (name == "sin" || name == "cos")
        return boundOfSine(source);
    if (name == "lg2")
        return source > 0.5 && source < 2 ? 0x1p-22 : 0x1p-22 * size;
    if (name == "tanh")
        return 0x1p-11 * size;
    if (name == "sqrt")
        return 0x1p-23 * size;
    if (name == "rsqrt")
        return std::exp2(-22.9) * size;
    return name == "rcp" ? ulp : 2 * ulp;
}

/// Arithmetic in half and single precision makes one NaN. Double precision passes on a source's payload.
bool hasOpenNan(const ptx::Opcode& opcode)
{
    const bool onlyMovesBits =
        opcode.name == "mov" || opcode.name == "selp" || opcode.name == "slct" || opcode.name == "copysign";
    return !onlyMovesBits && (opcode.type == ptx::doubleType || opcode.firstType == ptx::doubleType);
}

bool elementAgrees(const ptx::Opcode& opcode, std::uint64_t source, ptx::ValueType type, std::uint64_t ours,
                   std::uint64_t gpus)
{
    if (ours == gpus)
        return true;
    const double ourValue = ptx::decodeFloat(ours, type);
    const double gpuValue = ptx::decodeFloat(gpus, type);
    if (std::isnan(ourValue) || std::isnan(gpuValue))
        return std::isnan(ourValue) && std::isnan(gpuValue) && hasOpenNan(opcode);
    if ((!opcode.has("approx") && !opcode.has("full")) || std::isinf(ourValue) || std::isinf(gpuValue))
        return false;
    // Warpline's own result is rounded too.
    const double bound =
        errorBound(opcode, ptx::decodeFloat(source, type), ourValue) + ulpOf(ourValue, type) / 2;
    return std::abs(ourValue - gpuValue) <= bound;
}

} // namespace

bool agrees(const Probe& probe, const ThreadInput& input, ptx::ValueType type, std::uint64_t ours,
            std::uint64_t gpus)
{
    if (ours == gpus || !type.isFloat())
        return ours == gpus;
    const std::uint64_t mask = ptx::lowBits(type.bits);
    for (int shift = 0; shift < type.totalBits(); shift += type.bits) {
        if (!elementAgrees(probe.opcode, (input.sources[0] >> shift) & mask, type, (ours >> shift) & mask,
                           (gpus >> shift) & mask))
            return false;
    }
    return true;
}

} // namespace warpline::instructions
