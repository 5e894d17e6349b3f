#include "engine/ptx/operations/Table.h"

#include "engine/ptx/operations/vector/Vectorized.h"

#include <algorithm>
#include <unordered_map>

namespace warpline::ptx {
namespace {

std::vector<ValueType> typesFor(const std::vector<OperandRole>& roles, const Opcode& opcode)
{
    using Kind = ValueType::Kind;
    const auto typeFor = [&](OperandRole role) -> ValueType {
        switch (role) {
        case OperandRole::Typed: return opcode.type;
        case OperandRole::FirstTyped: return opcode.firstType;
        case OperandRole::Doubled: return {opcode.type.kind, 2 * opcode.type.bits};
        case OperandRole::Piece: return {Kind::Bits, opcode.type.bits / static_cast<int>(roles.size())};
        case OperandRole::U32:
        case OperandRole::MemberMask: return {Kind::Unsigned, 32};
        case OperandRole::Predicate:
        case OperandRole::Carry: break;
        }
        return {Kind::Predicate, 1};
    };
    std::vector<ValueType> types(roles.size());
    std::ranges::transform(roles, types.begin(), typeFor);
    return types;
}

InstructionClass classForWidth(InstructionClass kind, int bits)
{
    if (bits == 16 && kind == InstructionClass::Float)
        return InstructionClass::Half;
    if (bits != 64)
        return kind;
    switch (kind) {
    case InstructionClass::Integer:
    case InstructionClass::IntegerMultiply: return InstructionClass::WideInteger;
    case InstructionClass::IntegerDivide: return InstructionClass::WideIntegerDivide;
    case InstructionClass::Float: return InstructionClass::Double;
    case InstructionClass::FloatDivide: return InstructionClass::DoubleDivide;
    default: return kind;
    }
}

bool endsWithRole(const std::vector<OperandRole>& roles, OperandRole role)
{
    return !roles.empty() && roles.back() == role;
}

Definition define(const std::string& text, const Family& family)
{
    Definition definition{text, Opcode(text)};
    definition.results = typesFor(family.operands.results, definition.opcode);
    definition.sources = typesFor(family.operands.sources, definition.opcode);
    definition.writesCarry = endsWithRole(family.operands.results, OperandRole::Carry);
    definition.readsCarry = endsWithRole(family.operands.sources, OperandRole::Carry);
    definition.synchronizesWarp = endsWithRole(family.operands.sources, OperandRole::MemberMask);
    definition.kind = classForWidth(family.kind, definition.opcode.type.bits);
    definition.behavior = family.behavior;
    definition.portable = applyRule;
    if (const auto* function = std::get_if<LaneFunction>(&family.behavior))
        definition.portable = *function;
    return definition;
}

std::string formKey(const Opcode& opcode, int results, int sources)
{
    return opcode.normalForm + ' ' + std::to_string(results) + ' ' + std::to_string(sources);
}

struct DefinitionTable {
    DefinitionTable()
    {
        for (const auto listFamilies : {integerFamilies, bitFamilies, floatFamilies, comparisonFamilies,
                                        conversionFamilies, warpFamilies}) {
            for (const Family& family : listFamilies())
                add(family);
        }
        for (const VectorizedForms& forms : vectorizedForms()) {
            for (const std::string& text : expandBraces(forms.pattern)) {
                const std::size_t index = indexes.at(formKey(Opcode(text), forms.results, forms.sources));
                definitions[index].vectorized = forms.function;
            }
        }
    }

    void add(const Family& family)
    {
        for (const std::string& text : expandBraces(family.pattern)) {
            const Definition& added = definitions.emplace_back(define(text, family));
            indexes[formKey(added.opcode, added.writtenResults(), added.writtenSources())] =
                definitions.size() - 1;
        }
    }

    std::vector<Definition> definitions;
    std::unordered_map<std::string, std::size_t> indexes;
};

const DefinitionTable& definitionTable()
{
    static const DefinitionTable table;
    return table;
}

std::vector<OperandType> operandTypes(const std::vector<ValueType>& types)
{
    std::vector<OperandType> operands;
    for (const ValueType type : types) {
        Storage storage = Storage::Word;
        if (type.isPredicate())
            storage = Storage::Predicate;
        else if (type.bits == 64)
            storage = Storage::Wide;
        // PTX has no literals of half precision, so those are given as bits.
        operands.push_back({storage, type.isFloat() && type.bits >= 32, type.isSigned()});
    }
    return operands;
}

} // namespace

OperandRoles sameTyped(int sources)
{
    return {{OperandRole::Typed}, std::vector<OperandRole>(sources, OperandRole::Typed)};
}

std::span<const Definition> allDefinitions()
{
    return definitionTable().definitions;
}

std::optional<Operation> findOperation(std::string_view opcode, int results, int sources)
{
    const DefinitionTable& table = definitionTable();
    const auto found = table.indexes.find(formKey(Opcode(opcode), results, sources));
    if (found == table.indexes.end())
        return std::nullopt;
    const Definition& definition = table.definitions[found->second];
    return Operation{
        .function = definition.vectorized != nullptr ? definition.vectorized : definition.portable,
        .definition = &definition,
        .results = operandTypes(definition.results),
        .sources = operandTypes(definition.sources),
        .kind = definition.kind,
        .synchronizesWarp = definition.synchronizesWarp,
        .writesCarry = definition.writesCarry,
        .readsCarry = definition.readsCarry,
    };
}

} // namespace warpline::ptx
