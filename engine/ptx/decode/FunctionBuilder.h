#pragma once

#include "engine/ptx/decode/KernelBuilder.h"

namespace warpline::ptx {

/// Thrown for an instruction that needs something which only a real GPU has, such as "textures".
struct UnsupportedFeature : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Turns one function's statements into Segments and Steps. What reads an operand throws an Error, whose
/// message is a clause, where the operand does not fit.
class FunctionBuilder {
public:
    FunctionBuilder(KernelBuilder& kernel, const syntax::Function& source);
    Function build();

    KernelBuilder& kernel() { return m_kernel; }
    bool isEntry() const { return m_source.isEntry; }

    /// These describe the statement that is being decoded.
    const syntax::Statement& statement() const { return *m_statement; }
    /// The opcode's parts, such as "ld", "global" and "f32".
    const std::vector<std::string_view>& modifiers() const { return m_modifiers; }
    bool has(std::string_view modifier) const;
    const syntax::Term& term(std::size_t index) const;
    Instruction& instruction() { return m_kernel.kernel().instructions.back(); }

    /// These two add any Steps that convert between the register and `type`.
    Operand source(const syntax::Term& term, OperandType type);
    Operand result(const syntax::Term& term, OperandType type);
    Operand temporary(Storage storage);
    std::optional<Operand> findRegister(std::string_view name);

    /// A variable's address within its space is `base` plus `offset`.
    struct Symbol {
        Space space = Space::Global;
        Operand base;
        std::uint64_t offset = 0;
    };
    std::optional<Symbol> findSymbol(std::string_view name);
    /// The place in local memory of an argument or a result of a call.
    ParameterSlot slotOf(const syntax::Term& term) const;
    /// The statements that a label, or a list of them for brx.idx, stands for.
    std::vector<int> targetsOf(const syntax::Term& term) const;

    /// Adds a Step under the statement's guard.
    void emit(Step step);
    void emitCopy(Operand to, Operand from);
    /// Adds an operation that every lane runs, and returns its result.
    Operand compute(std::string_view opcode, std::initializer_list<Operand> sources);
    /// Ends the Segment with the statement. The reference lasts until the next statement.
    Segment& end(Exit exit, Step last = {});

private:
    void layOutLocalMemory();
    void decode(const syntax::Statement& statement);
    void beginSegment();
    void endSegment();
    void resolveTargets(const std::vector<int>& segmentOfStatement);
    void addGuard(Step& step);
    void noteRegisters(const Step& step);
    void append(const Step& step);
    Step stepOf(std::string_view opcode, Operand to, std::initializer_list<Operand> sources);
    Operand valueOf(const syntax::Term& term, Storage storage);
    std::optional<Operand> readClock(std::string_view name);

    KernelBuilder& m_kernel;
    const syntax::Function& m_source;
    Function m_function;
    /// By the index of the declaration.
    std::map<int, ParameterSlot> m_localSlots;
    /// By the index of the declaration and the number within it.
    std::map<std::pair<int, std::int64_t>, Operand> m_registers;
    std::uint32_t m_registerCount = 0;
    const syntax::Statement* m_statement = nullptr;
    std::vector<std::string_view> m_modifiers;
    /// They convert the statement's results, and so follow its Step.
    std::vector<Step> m_conversions;
    bool m_isSegmentOpen = false;
};

/// The name under which findRegister gives the carry flag.
constexpr std::string_view carryFlag = "carry flag";

/// Decodes the builder's statement, whatever it is.
void decodeStatement(FunctionBuilder& builder);
void decodeLoad(FunctionBuilder& builder);
void decodeStore(FunctionBuilder& builder);
void decodeAtomic(FunctionBuilder& builder);
void decodeAsyncCopy(FunctionBuilder& builder);
void decodeAddressCast(FunctionBuilder& builder);
void decodeSpaceTest(FunctionBuilder& builder);

/// The elements of a List, or else the term itself.
std::span<const syntax::Term> elementsOf(const syntax::Term& term);
[[noreturn]] void refuseInstruction(const FunctionBuilder& builder);

} // namespace warpline::ptx
