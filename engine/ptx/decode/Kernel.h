#pragma once

#include "engine/ptx/Module.h"
#include "engine/ptx/Operations.h"
#include "engine/ptx/syntax/Syntax.h"
#include "engine/ptx/timing/MachineCode.h"

#include <array>

namespace warpline::ptx {

constexpr int warpLanes = 32;
constexpr LaneMask allLanes = ~LaneMask{0};

constexpr std::uint32_t bytesOf(Storage storage)
{
    switch (storage) {
    case Storage::Word: return 4 * warpLanes;
    case Storage::Wide: return 8 * warpLanes;
    default: return 32; // It keeps what follows aligned.
    }
}

/// Room for registers, aligned as the operations need it.
class RegisterFile {
public:
    std::byte* data() { return reinterpret_cast<std::byte*>(m_lines.data()); }
    const std::byte* data() const { return reinterpret_cast<const std::byte*>(m_lines.data()); }
    void growTo(std::size_t bytes)
    {
        if (bytes > m_lines.size() * sizeof(Line))
            m_lines.resize((bytes + sizeof(Line) - 1) / sizeof(Line));
    }
    /// Gives every lane of the register at `offset` that value.
    void fill(std::uint32_t offset, Storage storage, std::uint64_t value);

private:
    struct alignas(64) Line {
        std::array<std::byte, 64> bytes;
    };
    std::vector<Line> m_lines;
};

enum class BlockRegister : std::uint8_t { X, Y, Z, Sm, Count };
enum class ThreadRegister : std::uint8_t {
    X,
    Y,
    Z,
    Warp,
    Lane,
    Equal,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Count
};

/// A value of the Launch bank.
struct Uniform {
    enum class Kind : std::uint8_t {
        Parameter,
        BlockSide,
        GridSide,
        Sms,
        DynamicShared,
        TotalShared,
        Workspace
    };
    Kind kind = Kind::Parameter;
    /// A parameter's offset, the axis of a side, or the lowest bit that is taken of the workspace's address.
    Bytes index = 0;
    Bytes bytes = 0;
    bool isSigned = false;
    Storage storage = Storage::Word;

    auto operator<=>(const Uniform&) const = default;
};

enum class Action : std::uint8_t {
    Compute,
    /// A Compute that only copies its source.
    Copy,
    /// A Load's operands are its results and then the address. A Store's are the address and then its values.
    Load,
    Store,
    /// A Load with one more source: how many of its bytes come from memory. The rest are zero.
    PartialLoad,
    /// The operands are the result, the address, the value, and for cas the value that replaces it.
    Atomic,
    ReadCycles,
    ReadNanoseconds,
    Sleep,
    Fence,
};

/// The commonest Steps have code of their own, for speed. None of those has a guard. The two kinds of Compute
/// come first, so that one comparison finds those that can run in place.
enum class Path : std::uint8_t {
    /// Its results are all in Scratch, so that inactive lanes have nothing to keep.
    ComputeScratch,
    Compute,
    /// It loads or stores one 32-bit word a lane, in shared or global memory.
    WordAccess,
    General,
};

/// The operations from which nvcc makes a 64-bit address: add.s64, mul.wide.s32 and mul.wide.u32.
enum class AddressArithmetic : std::uint8_t { None, Add, SignedProduct, UnsignedProduct };

/// What the executor does for an instruction. Some instructions need none, and some need several.
struct Step {
    Action action = Action::Compute;
    std::uint8_t results = 0;
    std::uint8_t count = 0;
    bool isGuarded = false;
    bool isGuardNegated = false;
    Path path = Path::General;
    AddressArithmetic arithmetic = AddressArithmetic::None;
    /// Its results are all in Scratch, so that inactive lanes have nothing to keep.
    bool writesOnlyScratch = false;
    int site = -1;
    LaneFunction function = nullptr;
    const Definition* definition = nullptr;
    std::array<Operand, maxOperands> operands{};
    Operand guard;

    void add(Operand operand);
    bool computes() const { return action == Action::Compute || action == Action::Copy; }
};

/// An instruction that reaches memory.
struct Site {
    Space space = Space::Generic;
    /// It is Load, Store or Atomic.
    Action action = Action::Load;
    /// The bytes of one lane, which are those of all the elements of a vector.
    std::uint8_t width = 0;
    std::uint8_t elementBytes = 0;
    bool isSigned = false;
    /// It is volatile, relaxed, acquire or release, so that other cores must see it whole and in order.
    bool isOrdered = false;
    /// A loop could use its result to wait for another thread.
    bool polls = false;
    /// It is an atomic on a floating-point type.
    bool isFloat = false;
    /// In shared memory, a GPU does this atomic with a loop of compare-and-swap.
    bool needsLoop = false;
    /// It is an atomic that adds the literal 1. In shared memory, its lanes on one word then go together.
    bool addsOne = false;
    /// Its lanes lie as those of this site do. It is an earlier site of its Segment, or else itself.
    int shapeSite = 0;
    /// A lane's address is its Step's address operand plus `offset` and any `base`, which is the same in all
    /// threads. An operand that is a Word is first extended and multiplied by `scale`.
    std::int64_t offset = 0;
    std::optional<Operand> base = {};
    std::uint32_t scale = 1;
    bool isIndexSigned = true;
    /// It is the register as written, numbered as in Instruction, and is -1 for the address of a variable.
    int addressRegister = -1;
    int instruction = 0;
    AtomicFunction globalAtomic = nullptr;
    AtomicFunction sharedAtomic = nullptr;
};

/// A PTX instruction as it was written, for counting.
struct Instruction {
    InstructionClass kind = InstructionClass::Free;
    std::string_view opcode = {};
    /// An index into Kernel::lines.
    int line = 0;
    int site = -1;
    /// Registers, by a number that is unique within the function.
    std::vector<int> reads;
    std::vector<int> writes;
};

/// How a Segment ends. Lanes whose guard is false go on to the next Segment.
enum class Exit : std::uint8_t {
    Next,
    Branch,
    IndexedBranch,
    Call,
    Return,
    EndThread,
    /// The sources are the barrier's number, its thread count or 0, and a reduction's predicate.
    Barrier,
    /// The last source is the mask of the lanes that must arrive. bar.warp.sync has no function.
    WarpSync,
    Trap,
    Unsupported,
};

enum class BarrierKind : std::uint8_t { Sync, Arrive, Count, All, Any };
enum class Builtin : std::uint8_t { None, Printf, Assert, Malloc, Free, PrepareChild, LaunchChild, Succeed };

struct Call {
    Builtin builtin = Builtin::None;
    /// The callee's address is the Step's source. These are places in the caller's local memory.
    std::vector<ParameterSlot> arguments;
    std::vector<ParameterSlot> results;
};

/// A basic block, which also ends wherever lanes may have to wait for others.
struct Segment {
    int firstStep = 0;
    int endStep = 0;
    /// Its instructions that are not Free.
    int weight = 0;
    /// Of a warp's divergent lanes, those at the lowest rank run first, so that they meet where paths join.
    int rank = 0;
    /// Lanes that come back to this head of a loop wait with this rank, which follows the whole loop's.
    int loopEndRank = 0;
    Exit exit = Exit::Next;
    /// Its branch leaves a loop once enough time has passed.
    bool waitsForClock = false;
    bool leavesLoopIfTaken = false;
    BarrierKind barrier = BarrierKind::Sync;
    /// Indices into Kernel::segments.
    std::vector<int> targets;
    /// The guard and the operands of the exit.
    Step last;

    int firstInstruction = 0;
    int endInstruction = 0;
    Call call;
    /// For an Unsupported exit, a sentence that says what it is.
    std::string refusal;
};

struct Function {
    int firstSegment = 0;
    int endSegment = 0;
    /// The Frame begins with a Wide register that says where this call's local memory begins.
    std::uint32_t frameBytes = 0;
    Bytes localBytes = 0;
    /// A device function's parameters and results are in its local memory.
    std::vector<ParameterSlot> parameters;
    std::vector<ParameterSlot> results;
};

/// A kernel with all the functions that it can call, ready to run.
struct Kernel {
    /// The kernel itself is the first.
    std::vector<Function> functions;
    std::map<std::uint64_t, int> functionsByAddress;
    std::vector<Segment> segments;
    std::vector<Step> steps;
    std::vector<Site> sites;
    std::vector<Instruction> instructions;
    /// The first is no location, for code that comes from none of the person's lines.
    std::vector<SourceLocation> lines;
    MachineCode machineCode;

    RegisterFile constants;
    /// Each with its offset in the Launch bank.
    std::map<Uniform, std::uint32_t> uniforms;
    /// They compute the rest of that bank, once for each launch.
    std::vector<Step> launchSteps;
    std::uint32_t uniformBytes = 0;
    std::uint32_t scratchBytes = 0;
    Bytes staticShared = 0;
    Bytes dynamicSharedOffset = 0;
    /// It polls global memory, so one block may wait for another.
    bool mayWaitForBlocks = false;
    bool usesHeap = false;

    /// Where the exit of a Segment is in the person's source.
    SourceLocation locationOf(const Segment& segment) const;
};

} // namespace warpline::ptx
