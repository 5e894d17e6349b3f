#include "tests/instructions/Inputs.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

namespace warpline::instructions {
namespace {

using ptx::lowBits;
using ptx::ValueType;
using Bits = std::uint64_t;

/// The standard fixes the engine's numbers, but not those of its distributions.
class Dice {
public:
    explicit Dice(const std::string& seed) : m_sequence(seed.begin(), seed.end()), m_engine(m_sequence) {}

    Bits any() { return m_engine(); }
    int below(std::size_t limit) { return static_cast<int>(any() % limit); }
    int between(int first, int last) { return first + below(last - first + 1); }
    bool percent(int chance) { return below(100) < chance; }

private:
    std::seed_seq m_sequence;
    std::mt19937_64 m_engine;
};

/// The values of one type, or of one half of a pair.
class Values {
public:
    explicit Values(ValueType type) : m_type(type), m_sign(Bits{1} << (type.bits - 1))
    {
        if (type.isFloat())
            listFloats();
        else
            listIntegers();
    }

    /// The first `coreCount` edges matter most, and are tried in all pairs.
    static constexpr int coreCount = 11;
    const std::vector<Bits>& edges() const { return m_edges; }

    Bits draw(Dice& dice) const
    {
        if (m_type.isPredicate())
            return dice.any() % 2;
        if (dice.percent(30))
            return m_edges[dice.below(m_edges.size())];
        const Bits bits = dice.any() & lowBits(m_type.bits);
        if (dice.percent(25))
            return bits;
        if (m_type.isFloat())
            return (bits & m_sign) | drawMagnitude(dice);
        const Bits shorter = bits >> dice.below(m_type.bits);
        return dice.percent(30) ? 0 - shorter : shorter;
    }

    /// Gives the same value, its opposite or a neighbor, with which sums cancel and comparisons are close.
    Bits drawNear(Bits other, Dice& dice) const
    {
        if (dice.percent(30))
            other = m_type.isFloat() ? other ^ m_sign : 0 - other;
        return dice.percent(50) ? other : other + dice.between(-3, 3);
    }

private:
    /// 2 to this power, or the nearest that the type has.
    Bits power(int exponent) const
    {
        const int bias = static_cast<int>(lowBits(m_type.bits - m_type.fractionBits - 2));
        if (exponent + bias <= 0)
            return Bits{1} << std::max(m_type.fractionBits + exponent + bias - 1, 0);
        return static_cast<Bits>(std::min(exponent + bias, 2 * bias)) << m_type.fractionBits;
    }

    void listFloats()
    {
        const Bits normal = Bits{1} << m_type.fractionBits;
        const Bits infinity = m_sign - normal;
        const Bits one = power(0);
        const Bits nan = infinity + normal / 2;
        m_edges = {
            0, m_sign, 1, normal, one - 1, one, one | m_sign, infinity - 1, infinity, infinity | m_sign, nan};
        std::vector<Bits> others{1,
                                 normal - 1,
                                 normal + 1,
                                 nan + 5,
                                 one + 1,
                                 one + normal / 2,
                                 infinity - 1,
                                 power(1) + normal / 4,
                                 infinity + 1,
                                 power(16) - normal / 2048};
        for (const int exponent :
             {-150, -149, -126, -25, -24, -14, -1, 7, 8, 15, 16, 31, 32, 63, 64, 126, 128})
            others.insert(others.end(), {power(exponent), power(exponent) - 1});
        for (const Bits bits : others)
            m_edges.insert(m_edges.end(), {bits, bits | m_sign});
    }

    void listIntegers()
    {
        const Bits ones = lowBits(m_type.bits);
        m_edges = {0, 1, 2, 3, ones, ones - 1, m_sign, m_sign - 1, m_sign + 1, ones / 3, ones - 6};
        for (const int bit : {5, 6, 7, 8, 11, 15, 16, 23, 24, 31, 32, 53}) {
            const Bits value = Bits{1} << bit;
            if (bit < m_type.bits)
                m_edges.insert(m_edges.end(), {value - 1, value, value + 1, 0 - value, ~value});
        }
    }

    Bits drawMagnitude(Dice& dice) const
    {
        int exponent = dice.between(-6, 8);
        if (dice.percent(30))
            exponent = dice.between(-28, 66);
        else if (dice.percent(10))
            exponent = dice.between(-130, -122);
        Bits fraction = dice.any() & lowBits(m_type.fractionBits);
        // A short fraction makes exact results, and ties for rounding to break.
        if (dice.percent(40))
            fraction &= ~lowBits(dice.between(0, m_type.fractionBits));
        return power(exponent) | fraction;
    }

    ValueType m_type;
    Bits m_sign;
    std::vector<Bits> m_edges;
};

/// Gives one source of a thread, or one half of it. `earlier` is the source before it, if that has its type.
Bits drawSource(const Values& values, const Probe& probe, std::size_t source, std::size_t thread,
                std::optional<Bits> earlier, Dice& dice)
{
    constexpr std::size_t core = Values::coreCount;
    if (probe.sources[source].isPredicate())
        return values.draw(dice);
    if (probe.sources.size() == 1 && thread < values.edges().size())
        return values.edges()[thread];
    if (probe.sources.size() > 1 && source < 2 && thread < core * core && probe.warps > 1)
        return values.edges()[source == 0 ? thread % core : thread / core];
    if (earlier && dice.percent(20))
        return values.drawNear(*earlier, dice);
    return values.draw(dice);
}

/// The first source that counts bits, for the instructions that have such sources.
std::size_t firstCount(const std::string& name)
{
    if (name == "bmsk")
        return 0;
    if (name == "shf" || name == "bfi")
        return 2;
    if (name == "shl" || name == "shr" || name == "bfe" || name == "szext" || name.starts_with("vsh"))
        return 1;
    return std::numeric_limits<std::size_t>::max();
}

/// Leaves only the rounding error of a product as the result of fma.
template <typename Float, typename Word>
void cancelProduct(ThreadInput& input)
{
    const Float product = std::bit_cast<Float>(static_cast<Word>(input.sources[0])) *
                          std::bit_cast<Float>(static_cast<Word>(input.sources[1]));
    if (std::isnormal(product))
        input.sources[2] = std::bit_cast<Word>(-product);
}

/// Makes sources valid where PTX restricts them, and interesting where random ones would seldom be.
void fitToInstruction(const Probe& probe, ThreadInput& input, Dice& dice)
{
    const std::string& name = probe.opcode.name;
    auto& sources = input.sources;
    for (std::size_t index = firstCount(name); index < probe.sources.size(); ++index) {
        if (dice.percent(80))
            sources[index] = dice.below(probe.opcode.type.bits + 4);
    }
    if (name == "fns") {
        sources[1] %= 32;
        sources[2] = dice.between(-12, 12) & lowBits(32);
    }
    if (name == "lop3")
        sources[3] = truthTables[dice.below(truthTables.size())];
    if (probe.opcode.has("cas") && dice.percent(50))
        sources[2] = sources[0];
    if (name == "fma" && probe.opcode.type == ptx::floatType && dice.percent(10))
        cancelProduct<float, std::uint32_t>(input);
    if (name == "fma" && probe.opcode.type == ptx::doubleType && dice.percent(10))
        cancelProduct<double, std::uint64_t>(input);
}

enum class Grouping : std::uint8_t { Whole, Tiles, Scattered, Exited };

/// Gives each lane its member mask, or 0 where it is not to run.
std::array<ptx::LaneMask, lanes> drawGroups(Grouping grouping, int width, Dice& dice)
{
    const auto scattered = static_cast<ptx::LaneMask>(dice.any());
    const auto running = static_cast<ptx::LaneMask>(dice.any() | 1U);
    const int runningCount = dice.between(1, lanes - 1);
    std::array<ptx::LaneMask, lanes> masks{};
    for (int lane = 0; lane < lanes; ++lane) {
        const int tileStart = lane / width * width;
        ptx::LaneMask mask = ~0U;
        if (grouping == Grouping::Tiles)
            mask = ((running >> tileStart) & 1U) * (lowBits(width) << tileStart);
        else if (grouping == Grouping::Scattered)
            mask = running & (((scattered >> lane) & 1U) != 0 ? scattered : ~scattered);
        else if (grouping == Grouping::Exited && lane >= runningCount)
            mask = 0;
        masks[lane] = ((mask >> lane) & 1U) != 0 ? mask : 0;
    }
    return masks;
}

/// Chooses shfl's offset and control word so that the lane that is read is in the member mask.
void fitShuffle(const ptx::Opcode& opcode, ThreadInput& input, int lane, int width, Dice& dice)
{
    const Bits members = input.sources[3];
    const bool isUp = opcode.has("up");
    if (width == lanes && members == lowBits(32) && dice.percent(50))
        return;
    int partner = lane / width * width + dice.below(width);
    if (((members >> partner) & 1U) == 0)
        partner = lane;
    int offset = partner;
    if (opcode.has("bfly"))
        offset = partner ^ lane;
    else if (isUp || opcode.has("down"))
        offset = (isUp ? lane - partner : partner - lane) & 31;
    input.sources[1] = offset;
    input.sources[2] = ((lanes - width) << 8) | (isUp ? 0 : 31);
}

void fitToWarp(const Probe& probe, std::span<ThreadInput> warp, int number, Dice& dice)
{
    const auto grouping = static_cast<Grouping>(number % 4);
    const int width = grouping == Grouping::Tiles ? 2 << dice.below(4) : lanes;
    const auto masks = drawGroups(grouping, width, dice);
    // Votes and matches are interesting where most lanes agree.
    const bool seeksAgreement = probe.opcode.name == "vote" || probe.opcode.name == "match";
    const int agreement = seeksAgreement ? std::array{100, 90, 40}[number % 3] : 0;
    for (int lane = 0; lane < lanes; ++lane) {
        ThreadInput& input = warp[lane];
        input.isActive = masks[lane] != 0 ? 1 : 0;
        if (probe.sources.empty())
            continue;
        input.sources[probe.sources.size() - 1] = masks[lane];
        if (dice.percent(agreement))
            input.sources[0] = warp[dice.below(lane + 1) / 2].sources[0];
        if (probe.opcode.name == "shfl")
            fitShuffle(probe.opcode, input, lane, width, dice);
    }
}

ThreadInput drawThread(const Probe& probe, const std::vector<Values>& values, std::size_t thread, Dice& dice)
{
    ThreadInput input;
    for (std::size_t source = 0; source < probe.sources.size(); ++source) {
        const ValueType type = probe.sources[source];
        std::optional<Bits> earlier;
        if (source > 0 && probe.sources[source - 1] == type)
            earlier = input.sources[source - 1];
        Bits bits = drawSource(values[source], probe, source, thread, earlier, dice) & lowBits(type.bits);
        if (type.isPair)
            bits |= values[source].draw(dice) << 16;
        input.sources[source] = bits & lowBits(type.totalBits());
    }
    fitToInstruction(probe, input, dice);
    return input;
}

} // namespace

std::vector<ThreadInput> inputsFor(const Probe& probe, int warps)
{
    // Forms of one instruction share their inputs, so that their results compress well.
    Dice dice(probe.opcode.name);
    const std::vector<Values> values(probe.sources.begin(), probe.sources.end());
    std::vector<ThreadInput> inputs;
    for (int warp = 0; warp < warps; ++warp) {
        for (int lane = 0; lane < lanes; ++lane)
            inputs.push_back(drawThread(probe, values, inputs.size(), dice));
        if (probe.opcode.has("sync") || probe.opcode.name == "activemask")
            fitToWarp(probe, std::span(inputs).last(lanes), warp, dice);
    }
    return inputs;
}

} // namespace warpline::instructions
