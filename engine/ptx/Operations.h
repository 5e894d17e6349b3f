#pragma once

#include "engine/ptx/Operands.h"
#include "engine/ptx/Work.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpline::ptx {

/// One bit for each lane of a warp.
using LaneMask = std::uint32_t;

struct OperandType {
    Storage storage = Storage::Word;
    /// It says how a literal is converted.
    bool isFloat = false;
    /// A result of cvt may go to a wider register, and this says how it is extended.
    bool isSigned = false;
};

/// All that is known of one form of an instruction. Rare forms share a function, which reads this.
struct Definition;

/// A result may be a source too. The function may write all lanes of its results, so the caller keeps the
/// inactive ones, and it must not trap on what inactive lanes hold.
using LaneFunction = void (*)(Operands operands, LaneMask active, const Definition* definition);

/// An instruction that works only on registers, such as fma.rn.f32, setp.lt.s32 or shfl.sync.down.b32.
struct Operation {
    LaneFunction function = nullptr;
    /// The function's last argument. It lives as long as the process.
    const Definition* definition = nullptr;
    std::vector<OperandType> results;
    std::vector<OperandType> sources;
    InstructionClass kind = InstructionClass::Integer;
    /// Its last source is a mask of lanes, which must all have arrived before it runs.
    bool synchronizesWarp = false;
    /// The carry flag is a predicate that PTX does not write. It is the last of `results`, as in add.cc, or
    /// the last of `sources`, as in addc.
    bool writesCarry = false;
    bool readsCarry = false;
};

/// `opcode` has all its modifiers. `results` and `sources` count the operands as written, with each side of
/// "a|b" and each element of "{a, b}" as one. Returns nothing for an unsupported instruction.
std::optional<Operation> findOperation(std::string_view opcode, int results, int sources);

/// Gives the value that an atomic leaves in memory. `compared` matters only to cas.
using AtomicFunction = std::uint64_t (*)(std::uint64_t old, std::uint64_t operand, std::uint64_t compared);

/// `operation` is such as "add" and `type` such as "f32". Returns null where there is no such atomic.
AtomicFunction findAtomic(std::string_view operation, std::string_view type, bool isShared);

/// Every atomic that findAtomic accepts, such as "add.f32".
std::vector<std::string> supportedAtomics();

} // namespace warpline::ptx
