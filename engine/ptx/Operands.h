#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace warpline::ptx {

constexpr int maxOperands = 8;

/// How a warp holds one register. Each is an array over its 32 lanes, aligned to 32 bytes, except a
/// predicate.
enum class Storage : std::uint8_t {
    Predicate, ///< One LaneMask.
    Word,      ///< std::uint32_t[32]. Of an 8-bit or 16-bit value, the upper bits may hold anything.
    Wide,      ///< std::uint64_t[32].
};

/// Where an operand is kept.
enum class Bank : std::uint8_t {
    Frame,    ///< The registers of one call of a function by one warp.
    Scratch,  ///< Registers that live within one Segment. All warps use the same, which stay in the cache.
    Constant, ///< Literals.
    Launch,   ///< Parameters and sizes.
    Block,    ///< A BlockRegister.
    Thread,   ///< A ThreadRegister.
    Virtual,  ///< A register that has no place yet. Its offset is its number.
};
constexpr std::size_t bankKinds = 6;

struct Operand {
    std::uint32_t offset = 0;
    Bank bank = Bank::Constant;
    Storage storage = Storage::Word;
};

/// The registers of one instruction: its results and then its sources, in the order in which PTX writes them.
/// An instruction's function finds them itself, which costs far less than to be handed a list of addresses.
class Operands {
public:
    /// `banks` has the address of each Bank.
    Operands(void* const* banks, const Operand* places) : m_banks(banks), m_places(places) {}
    /// Takes the address of each operand.
    explicit Operands(void* const* addresses) : Operands(addresses, eachInItsOwnBank.data()) {}

    void* operator[](std::size_t index) const
    {
        const Operand& place = m_places[index];
        return static_cast<std::byte*>(m_banks[static_cast<std::size_t>(place.bank)]) + place.offset;
    }
    Operands after(std::size_t count) const { return {m_banks, m_places + count}; }

private:
    static const std::array<Operand, maxOperands> eachInItsOwnBank;

    void* const* m_banks;
    const Operand* m_places;
};

inline constexpr std::array<Operand, maxOperands> Operands::eachInItsOwnBank = [] {
    std::array<Operand, maxOperands> places{};
    for (int index = 0; index < maxOperands; ++index)
        places[index].bank = static_cast<Bank>(index);
    return places;
}();

} // namespace warpline::ptx
