#include "engine/ptx/decode/FunctionBuilder.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

Storage storageOf(const syntax::Declaration& declaration)
{
    if (declaration.type == "pred")
        return Storage::Predicate;
    if (declaration.bytes != bytesOfType(declaration.type) || declaration.bytes > 8)
        throw UnsupportedFeature("a vector register or a 128-bit register");
    return declaration.bytes == 8 ? Storage::Wide : Storage::Word;
}

/// The instruction that brings a value into a register of another size.
std::string_view conversionBetween(Storage from, Storage to, bool isSigned)
{
    if (from == Storage::Predicate || to == Storage::Predicate)
        fail(ErrorKind::File, "it mixes a predicate with a number");
    if (to == Storage::Word)
        return "cvt.u32.u64";
    return isSigned ? "cvt.s64.s32" : "cvt.u64.u32";
}

} // namespace

std::span<const syntax::Term> elementsOf(const syntax::Term& term)
{
    if (term.kind == syntax::Term::Kind::List)
        return term.items;
    return {&term, 1};
}

Operand FunctionBuilder::temporary(Storage storage)
{
    return {m_registerCount++, Bank::Virtual, storage};
}

std::optional<Operand> FunctionBuilder::findRegister(std::string_view name)
{
    const auto numbered = [&](int declaration, std::int64_t number, Storage storage) {
        const auto [entry, isNew] = m_registers.try_emplace({declaration, number});
        if (isNew)
            entry->second = temporary(storage);
        return entry->second;
    };
    if (name == carryFlag)
        return numbered(-1, 0, Storage::Predicate);

    // "%r12" is declared by itself, or as one of "%r<20>".
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const std::optional<std::int64_t> number = parseInteger(name.substr(stem.size()));
    for (int scope = m_statement->scope; scope >= 0; scope = m_source.outerScopes[scope]) {
        for (const std::string_view candidate : {name, stem}) {
            const auto found = m_source.names.find({scope, candidate});
            if (found == m_source.names.end())
                continue;
            const syntax::Declaration& declaration = m_source.declarations[found->second];
            const bool isSingle = candidate == name && declaration.registers == 0;
            const bool isInRange = candidate == stem && number && *number < declaration.registers;
            if (declaration.space == Space::Register && (isSingle || isInRange))
                return numbered(found->second, number.value_or(0), storageOf(declaration));
        }
    }
    return std::nullopt;
}

std::optional<FunctionBuilder::Symbol> FunctionBuilder::findSymbol(std::string_view name)
{
    const Operand zero = m_kernel.constant(0, Storage::Wide);
    const syntax::Declaration* declaration = nullptr;
    if (const int* index = m_source.find(m_source.names, m_statement->scope, name)) {
        declaration = &m_source.declarations[*index];
        if (const auto slot = m_localSlots.find(*index); slot != m_localSlots.end()) {
            const Operand base = isEntry() ? zero : Operand{0, Bank::Frame, Storage::Wide};
            return Symbol{Space::Local, base, static_cast<std::uint64_t>(slot->second.offset)};
        }
        if (declaration->space == Space::Parameter) {
            const auto place = std::ranges::find(m_source.parameters, *index) - m_source.parameters.begin();
            const Bytes offset = m_kernel.entry().parameters[place].offset;
            return Symbol{Space::Parameter, zero, static_cast<std::uint64_t>(offset)};
        }
    } else if (const auto found = m_kernel.code().declarations.find(name);
               found != m_kernel.code().declarations.end()) {
        declaration = found->second;
    }
    const auto& sharedOffsets = m_kernel.reach().sharedOffsets;
    if (const auto shared = sharedOffsets.find(declaration); shared != sharedOffsets.end())
        return Symbol{Space::Shared, zero, static_cast<std::uint64_t>(shared->second)};
    if (const std::optional<std::uint64_t> address = m_kernel.code().addressOf(name))
        return Symbol{Space::Global, zero, *address};
    return std::nullopt;
}

ParameterSlot FunctionBuilder::slotOf(const syntax::Term& term) const
{
    const int* index = m_source.find(m_source.names, m_statement->scope, term.name);
    if (index == nullptr || !m_localSlots.contains(*index))
        fail(ErrorKind::File, "it passes a value that is not in .param");
    return m_localSlots.at(*index);
}

std::vector<int> FunctionBuilder::targetsOf(const syntax::Term& term) const
{
    std::vector<std::string_view> labels{term.name};
    if (const auto* list = m_source.find(m_source.branchTargets, m_statement->scope, term.name))
        labels = *list;
    std::vector<int> targets;
    for (const std::string_view label : labels) {
        const int* target = m_source.find(m_source.labels, m_statement->scope, label);
        if (target == nullptr)
            fail(ErrorKind::File, "the label {} is not defined", label);
        targets.push_back(*target);
    }
    return targets;
}

std::optional<Operand> FunctionBuilder::readClock(std::string_view name)
{
    static const std::map<std::string_view, Action> clocks{{"%clock", Action::ReadCycles},
                                                           {"%clock64", Action::ReadCycles},
                                                           {"%clock_hi", Action::ReadCycles},
                                                           {"%globaltimer", Action::ReadNanoseconds},
                                                           {"%globaltimer_lo", Action::ReadNanoseconds},
                                                           {"%globaltimer_hi", Action::ReadNanoseconds}};
    const auto clock = clocks.find(name);
    if (clock == clocks.end())
        return std::nullopt;
    Step step{.action = clock->second, .results = 1};
    step.add(temporary(Storage::Wide));
    append(step);
    if (name.ends_with("_hi"))
        return compute("shr.u64", {step.operands[0], m_kernel.constant(32, Storage::Word)});
    return step.operands[0];
}

/// `storage` is only a wish, which an address can meet.
Operand FunctionBuilder::valueOf(const syntax::Term& term, Storage storage)
{
    if (term.kind != syntax::Term::Kind::Name)
        fail(ErrorKind::File, "an operand is not a single value");
    if (const std::optional<Operand> found = findRegister(term.name)) {
        if (term.number.bits != 0)
            fail(ErrorKind::File, "it adds to a register within an operand");
        return *found;
    }
    if (const std::optional<Operand> special = m_kernel.specialRegister(term.name))
        return *special;
    if (const std::optional<Operand> time = readClock(term.name))
        return *time;
    if (const std::optional<Symbol> symbol = findSymbol(term.name)) {
        const std::uint64_t offset = symbol->offset + term.number.bits;
        if (symbol->base.bank == Bank::Constant)
            return m_kernel.constant(offset, storage);
        return compute("add.s64", {symbol->base, m_kernel.constant(offset, Storage::Wide)});
    }
    if (term.name.starts_with('%'))
        throw UnsupportedFeature(fmt::format("the register {}", term.name));
    fail(ErrorKind::File, "{} is not defined in its file", term.name);
}

Operand FunctionBuilder::source(const syntax::Term& term, OperandType type)
{
    Operand value;
    if (term.kind == syntax::Term::Kind::Number) {
        const Bytes bytes = type.storage == Storage::Wide ? 8 : 4;
        value = m_kernel.constant(type.isFloat ? term.number.asFloat(bytes) : term.number.bits, type.storage);
    } else {
        value = valueOf(term, type.storage);
    }
    if (value.storage != type.storage)
        value = compute(conversionBetween(value.storage, type.storage, false), {value});
    if (!term.isNegated)
        return value;
    if (value.storage != Storage::Predicate)
        fail(ErrorKind::File, "it negates what is not a predicate");
    return compute("not.pred", {value});
}

Operand FunctionBuilder::result(const syntax::Term& term, OperandType type)
{
    if (term.name == "_")
        return temporary(type.storage);
    const std::optional<Operand> target = findRegister(term.name);
    if (!target || term.kind != syntax::Term::Kind::Name)
        fail(ErrorKind::File, "its result is not a register");
    if (target->storage == type.storage)
        return *target;
    const Operand value = temporary(type.storage);
    m_conversions.push_back(
        stepOf(conversionBetween(type.storage, target->storage, type.isSigned), *target, {value}));
    return value;
}

} // namespace warpline::ptx
