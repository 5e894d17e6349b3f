#pragma once

#include "engine/base/Units.h"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warpline::ptx {

/// PTX's state spaces.
enum class Space : std::uint8_t { Generic, Global, Shared, Local, Constant, Parameter, Register };

/// The space that a modifier such as "shared" names, without its dot.
std::optional<Space> spaceNamed(std::string_view name);
/// The size of a type such as "f32", or 0 where the name is no type.
Bytes bytesOfType(std::string_view name);

/// It points at shared memory that the driver sets aside, where tiles of several warps meet.
constexpr std::string_view reservedSharedRegister = "%reserved_smem_offset_1";

/// PTX as it is written. Every name is a view of the text.
namespace syntax {

struct Number {
    enum class Kind : std::uint8_t { Integer, Single, Double };
    Kind kind = Kind::Integer;
    std::uint64_t bits = 0;

    /// Its bits as a value of a floating-point type of that size.
    std::uint64_t asFloat(Bytes bytes) const;
};

/// One operand.
struct Term {
    /// A List is "{a, b}", "(a, b)" or "a|b".
    enum class Kind : std::uint8_t { Name, Number, Address, List };
    Kind kind = Kind::Name;
    bool isNegated = false;
    /// It is empty in an Address that is only a number.
    std::string_view name;
    /// The value of a Number, or the offset from a name.
    Number number;
    std::vector<Term> items;
};

struct Statement {
    std::string_view opcode;
    std::optional<Term> guard;
    std::vector<Term> terms;
    int scope = 0;
    /// An index into Function::positions, or -1.
    int position = -1;
};

/// Bytes of an initializer that come from the address of a variable or a function.
struct Relocation {
    Bytes offset = 0;
    Bytes bytes = 0;
    std::string_view name;
    std::uint64_t addend = 0;
    /// A packed structure takes the address a byte at a time.
    int shift = 0;
};

struct Declaration {
    std::string_view name;
    Space space = Space::Register;
    std::string_view type;
    Bytes bytes = 0;
    Bytes alignment = 1;
    /// "%r<9>" declares 9 registers. It is 0 for a single name.
    std::int64_t registers = 0;
    bool isExtern = false;
    bool isManaged = false;
    /// The bytes after these are zero.
    std::vector<std::byte> initial;
    std::vector<Relocation> relocations;
};

/// A .loc directive.
struct Position {
    int file = 0;
    int line = 0;
    /// The earlier Position at which this code was inlined, or -1.
    int inlinedAt = -1;
};

/// A name, with the pair of braces that declares it.
using ScopedName = std::pair<int, std::string_view>;

struct Function {
    std::string_view name;
    bool isEntry = false;
    bool hasBody = false;
    int maxThreads = 0;

    std::vector<Declaration> declarations;
    /// These three hold indices into `declarations`.
    std::vector<int> parameters;
    std::vector<int> results;
    std::map<ScopedName, int> names;
    /// For each scope, the one around it. The outermost is scope 0, and has -1.
    std::vector<int> outerScopes{-1};

    std::vector<Statement> statements;
    /// The statement after each label.
    std::map<ScopedName, int> labels;
    std::map<ScopedName, std::vector<std::string_view>> branchTargets;
    std::vector<Position> positions;
    /// The names in its operands, except those that begin with %.
    std::set<std::string_view> mentions;
    bool callsIndirectly = false;
    bool usesBarrier = false;
    bool usesReservedShared = false;

    /// Looks for `wanted` in `scope` and then in those around it.
    template <class Value>
    const Value* find(const std::map<ScopedName, Value>& table, int scope, std::string_view wanted) const
    {
        for (; scope >= 0; scope = outerScopes[scope]) {
            if (const auto found = table.find({scope, wanted}); found != table.end())
                return &found->second;
        }
        return nullptr;
    }
};

struct File {
    std::vector<Declaration> variables;
    std::vector<Function> functions;
    /// The paths that .file directives give.
    std::map<int, std::string> sources;
    /// The names whose address is taken.
    std::set<std::string_view> addressed;
};

/// Throws an Error that names the line of `text` where it is not PTX.
File parse(std::string_view text);

} // namespace syntax
} // namespace warpline::ptx
