#include "engine/ptx/syntax/Declarations.h"

#include "engine/base/Error.h"

#include <bit>

namespace warpline::ptx {

std::optional<Space> spaceNamed(std::string_view name)
{
    static const std::map<std::string_view, Space> spaces{
        {"global", Space::Global},   {"shared", Space::Shared},          {"shared::cta", Space::Shared},
        {"local", Space::Local},     {"const", Space::Constant},         {"reg", Space::Register},
        {"param", Space::Parameter}, {"param::entry", Space::Parameter}, {"param::func", Space::Parameter}};
    if (const auto found = spaces.find(name); found != spaces.end())
        return found->second;
    return std::nullopt;
}

Bytes bytesOfType(std::string_view name)
{
    static const std::map<std::string_view, Bytes> sizes{
        {"pred", 1}, {"b8", 1},    {"u8", 1},     {"s8", 1},      {"b16", 2},       {"u16", 2},
        {"s16", 2},  {"f16", 2},   {"bf16", 2},   {"b32", 4},     {"u32", 4},       {"s32", 4},
        {"f32", 4},  {"b64", 8},   {"f16x2", 4},  {"bf16x2", 4},  {"u64", 8},       {"s64", 8},
        {"f64", 8},  {"b128", 16}, {"texref", 8}, {"surfref", 8}, {"samplerref", 8}};
    const auto found = sizes.find(name);
    return found == sizes.end() ? 0 : found->second;
}

namespace syntax {
namespace {

constexpr Bytes maxAlignment = 64 * kib;
constexpr std::int64_t maxRegisters = 100'000'000;

/// Reads what comes before the name. `bytes` is then the size of one element.
Declaration readAttributes(Lexer& lexer)
{
    if (!atDeclaration(lexer))
        lexer.failExpecting("a state space");
    Declaration declaration{.space = *spaceNamed(lexer.take().substr(1))};
    Bytes elements = 1;
    bool describesPointee = false;
    while (lexer.atDirective()) {
        const std::string_view word = lexer.take().substr(1);
        if (word == "align") {
            const Bytes alignment = lexer.takeCount(maxAlignment);
            if (!std::has_single_bit(static_cast<std::uint64_t>(alignment)))
                lexer.failBecause("an alignment is not a power of two");
            if (!describesPointee)
                declaration.alignment = alignment;
        } else if (word == "attribute") {
            lexer.expect("(");
            declaration.isManaged = lexer.peek() == ".managed";
            lexer.skipPast(")");
        } else if (word == "v2" || word == "v4") {
            elements = word[1] - '0';
        } else if (word == "ptr") {
            describesPointee = true;
        } else if (bytesOfType(word) > 0) {
            declaration.type = word;
        }
    }
    if (declaration.type.empty())
        lexer.failExpecting("a type");
    declaration.bytes = elements * bytesOfType(declaration.type);
    declaration.alignment = std::max(declaration.alignment, declaration.bytes);
    return declaration;
}

/// An array with no stated length gets 0 bytes.
void readNameAndSize(Lexer& lexer, Declaration& declaration)
{
    declaration.name = lexer.takeName();
    if (lexer.accept("<")) {
        declaration.registers = lexer.takeCount(maxRegisters);
        lexer.expect(">");
    }
    while (lexer.accept("[")) {
        declaration.bytes *= lexer.peek() == "]" ? 0 : lexer.takeCount(maxVariableBytes);
        if (declaration.bytes > maxVariableBytes)
            lexer.failBecause("a variable has 2 GiB or more");
        lexer.expect("]");
    }
}

/// Reads "name+4" or "generic(name)+4".
Relocation readAddress(Lexer& lexer)
{
    Relocation relocation{.name = lexer.takeName()};
    if (relocation.name == "generic" && lexer.accept("(")) {
        relocation.name = lexer.takeName();
        lexer.expect(")");
    }
    relocation.addend = lexer.takeOffset();
    return relocation;
}

void readInitialValue(Lexer& lexer, Declaration& declaration)
{
    const Bytes bytes = bytesOfType(declaration.type);
    if (bytes > 8)
        lexer.failBecause("a 128-bit variable has an initializer");
    std::optional<Relocation> relocation;
    std::uint64_t bits = 0;
    if (lexer.atName()) {
        relocation = readAddress(lexer);
    } else if (const Number number = lexer.takeNumber(); lexer.accept("(")) {
        relocation = readAddress(lexer);
        relocation->shift = std::countr_zero(number.bits) % 64;
        lexer.expect(")");
    } else {
        const bool isFloat = declaration.type == "f32" || declaration.type == "f64";
        bits = isFloat ? number.asFloat(bytes) : number.bits;
    }
    if (relocation) {
        relocation->offset = std::ssize(declaration.initial);
        relocation->bytes = bytes;
        declaration.relocations.push_back(*relocation);
    }
    for (Bytes i = 0; i < bytes; ++i)
        declaration.initial.push_back(static_cast<std::byte>(bits >> (8 * i)));
}

void readInitializer(Lexer& lexer, Declaration& declaration)
{
    if (!lexer.accept("{")) {
        readInitialValue(lexer, declaration);
    } else if (!lexer.accept("}")) {
        do
            readInitialValue(lexer, declaration);
        while (lexer.accept(","));
        lexer.expect("}");
    }
    if (declaration.bytes == 0)
        declaration.bytes = std::ssize(declaration.initial);
    if (std::ssize(declaration.initial) > declaration.bytes)
        lexer.failBecause("an initializer is longer than its variable");
}

} // namespace

std::uint64_t Number::asFloat(Bytes bytes) const
{
    if ((kind == Kind::Single && bytes == 4) || (kind == Kind::Double && bytes == 8))
        return bits;
    auto value = static_cast<double>(static_cast<std::int64_t>(bits));
    if (kind == Kind::Single)
        value = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (kind == Kind::Double)
        value = std::bit_cast<double>(bits);
    if (bytes == 8)
        return std::bit_cast<std::uint64_t>(value);
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

bool atDeclaration(const Lexer& lexer)
{
    return lexer.atDirective() && spaceNamed(lexer.peek().substr(1)).has_value();
}

Declaration readParameter(Lexer& lexer)
{
    Declaration declaration = readAttributes(lexer);
    if (declaration.space != Space::Parameter && declaration.space != Space::Register)
        lexer.failBecause("a parameter is in neither .param nor .reg");
    readNameAndSize(lexer, declaration);
    return declaration;
}

std::vector<Declaration> readDeclarations(Lexer& lexer)
{
    const Declaration attributes = readAttributes(lexer);
    std::vector<Declaration> declarations;
    do {
        Declaration& declaration = declarations.emplace_back(attributes);
        readNameAndSize(lexer, declaration);
        if (lexer.accept("="))
            readInitializer(lexer, declaration);
    } while (lexer.accept(","));
    lexer.expect(";");
    return declarations;
}

} // namespace syntax
} // namespace warpline::ptx
