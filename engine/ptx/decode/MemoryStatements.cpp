#include "engine/ptx/Addresses.h"
#include "engine/ptx/decode/FunctionBuilder.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

constexpr Bytes maxAccessBytes = 16;

Space statedSpace(const FunctionBuilder& builder)
{
    if (builder.has("shared::cluster"))
        throw UnsupportedFeature("thread block clusters");
    for (const std::string_view modifier : builder.modifiers()) {
        if (const std::optional<Space> space = spaceNamed(modifier); space && space != Space::Register)
            return *space;
    }
    return Space::Generic;
}

std::string_view statedType(const FunctionBuilder& builder)
{
    const auto& modifiers = builder.modifiers();
    const auto type =
        std::ranges::find_if(modifiers, [](std::string_view name) { return bytesOfType(name) > 0; });
    if (type == modifiers.end() || *type == "pred" || bytesOfType(*type) > 8)
        refuseInstruction(builder);
    return *type;
}

OperandType operandTypeOf(std::string_view type)
{
    return {bytesOfType(type) == 8 ? Storage::Wide : Storage::Word, type == "f32" || type == "f64",
            type.starts_with('s')};
}

Site siteOf(const FunctionBuilder& builder, Action action, std::size_t elements)
{
    const std::string_view type = statedType(builder);
    const Bytes width = bytesOfType(type) * static_cast<Bytes>(elements);
    if ((elements != 1 && elements != 2 && elements != 4) || width > maxAccessBytes)
        refuseInstruction(builder);
    constexpr std::array<std::string_view, 6> orders{"volatile", "relaxed", "acquire",
                                                     "release",  "cv",      "mmio"};
    return {.space = statedSpace(builder),
            .action = action,
            .width = static_cast<std::uint8_t>(width),
            .elementBytes = static_cast<std::uint8_t>(bytesOfType(type)),
            .isSigned = type.starts_with('s'),
            .isOrdered =
                std::ranges::any_of(orders, [&](std::string_view order) { return builder.has(order); })};
}

/// Returns the register, and completes the site's offset and space.
Operand readAddress(FunctionBuilder& builder, const syntax::Term& term, Site& site)
{
    if (term.kind != syntax::Term::Kind::Address)
        fail(ErrorKind::File, "it has no address");
    std::uint64_t offset = term.number.bits;
    Operand base = builder.kernel().constant(0, Storage::Wide);
    if (const std::optional<Operand> found = builder.findRegister(term.name)) {
        base = *found;
        site.addressRegister = static_cast<int>(base.offset);
        if (site.space == Space::Parameter && !builder.isEntry())
            site.space = Space::Local;
    } else if (const auto symbol = builder.findSymbol(term.name)) {
        base = symbol->base;
        offset += symbol->offset;
        if (site.space != Space::Constant)
            site.space = symbol->space;
    } else if (!term.name.empty()) {
        fail(ErrorKind::File, "{} is not defined in its file", term.name);
    }
    site.offset = static_cast<std::int64_t>(offset);
    if (base.storage == Storage::Predicate)
        fail(ErrorKind::File, "its address is a predicate");
    if (site.space == Space::Parameter && site.action != Action::Load)
        fail(ErrorKind::File, "it writes to a parameter of the kernel");
    if (base.storage == Storage::Word && site.space != Space::Shared)
        return builder.compute("cvt.u64.u32", {base});
    return base;
}

InstructionClass classOf(const FunctionBuilder& builder, const Site& site)
{
    if (site.action == Action::Atomic)
        return site.space == Space::Shared ? InstructionClass::SharedAtomic : InstructionClass::GlobalAtomic;
    switch (site.space) {
    case Space::Shared: return InstructionClass::SharedAccess;
    case Space::Constant:
    case Space::Parameter: return InstructionClass::ConstantAccess;
    // A GPU passes arguments in registers.
    case Space::Local: return builder.has("local") ? InstructionClass::LocalAccess : InstructionClass::Free;
    default: return InstructionClass::GlobalAccess;
    }
}

void emitAccess(FunctionBuilder& builder, Step step, Site site)
{
    Kernel& kernel = builder.kernel().kernel();
    step.site = static_cast<int>(kernel.sites.size());
    site.shapeSite = step.site;
    site.instruction = static_cast<int>(kernel.instructions.size()) - 1;
    kernel.sites.push_back(site);
    builder.instruction().kind = classOf(builder, site);
    builder.instruction().site = step.site;
    builder.emit(step);
}

/// A narrow type may be loaded into a wide register, or stored from one.
OperandType registerTypeOf(FunctionBuilder& builder, std::span<const syntax::Term> values)
{
    OperandType type = operandTypeOf(statedType(builder));
    const std::optional<Operand> first = builder.findRegister(values[0].name);
    if (first && first->storage == Storage::Wide)
        type.storage = Storage::Wide;
    return type;
}

/// A parameter at a fixed place is the same in every thread, and is read once for the whole launch.
void copyParameters(FunctionBuilder& builder, std::span<const syntax::Term> results, const Site& site)
{
    const OperandType type = registerTypeOf(builder, results);
    const auto& slots = builder.kernel().entry().parameters;
    if (slots.empty() || site.offset < 0 || site.offset >= slots.back().offset + slots.back().bytes)
        fail(ErrorKind::File, "it reads outside the kernel's parameters");
    Bytes offset = site.offset;
    for (const syntax::Term& result : results) {
        const Uniform value{Uniform::Kind::Parameter, offset, site.elementBytes, site.isSigned, type.storage};
        builder.emitCopy(builder.result(result, type), builder.kernel().uniform(value));
        offset += site.elementBytes;
    }
}

std::string_view atomicOperation(const FunctionBuilder& builder)
{
    for (const std::string_view name :
         {"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"}) {
        if (builder.has(name))
            return name;
    }
    refuseInstruction(builder);
}

/// How many bytes of cp.async's source are read, where that may be fewer than all.
std::optional<Operand> readSourceBytes(FunctionBuilder& builder, std::uint64_t width)
{
    if (builder.statement().terms.size() < (builder.has("L2::cache_hint") ? 5U : 4U))
        return std::nullopt;
    const syntax::Term& size = builder.term(3);
    if (size.kind == syntax::Term::Kind::Number && size.number.bits == width)
        return std::nullopt;
    const std::optional<Operand> found = builder.findRegister(size.name);
    if (!found || found->storage != Storage::Predicate)
        return builder.source(size, {});
    KernelBuilder& kernel = builder.kernel();
    return builder.compute("selp.b32",
                           {kernel.constant(0, Storage::Word), kernel.constant(width, Storage::Word),
                            builder.source(size, {Storage::Predicate})});
}

} // namespace

void decodeLoad(FunctionBuilder& builder)
{
    const std::span<const syntax::Term> results = elementsOf(builder.term(0));
    Site site = siteOf(builder, Action::Load, results.size());
    const Operand address = readAddress(builder, builder.term(1), site);
    if (site.space == Space::Parameter && site.addressRegister < 0)
        return copyParameters(builder, results, site);

    const OperandType type = registerTypeOf(builder, results);
    Step step{.action = Action::Load};
    for (const syntax::Term& result : results)
        step.add(builder.result(result, type));
    step.results = step.count;
    step.add(address);
    emitAccess(builder, step, site);
}

void decodeStore(FunctionBuilder& builder)
{
    const std::span<const syntax::Term> values = elementsOf(builder.term(1));
    Site site = siteOf(builder, Action::Store, values.size());
    Step step{.action = Action::Store};
    step.add(readAddress(builder, builder.term(0), site));
    const OperandType type = registerTypeOf(builder, values);
    for (const syntax::Term& value : values)
        step.add(builder.source(value, type));
    emitAccess(builder, step, site);
}

void decodeAtomic(FunctionBuilder& builder)
{
    const std::string_view operation = atomicOperation(builder);
    const std::string_view typeName = statedType(builder);
    Site site = siteOf(builder, Action::Atomic, 1);
    site.globalAtomic = findAtomic(operation, typeName, false);
    site.sharedAtomic = findAtomic(operation, typeName, true);
    if (site.globalAtomic == nullptr || site.sharedAtomic == nullptr || site.width < 2)
        refuseInstruction(builder);
    site.isFloat = typeName.find('f') != std::string_view::npos;
    site.needsLoop = site.isFloat || (site.width == 8 && operation == "add");

    const OperandType type = operandTypeOf(typeName);
    const bool hasResult = builder.modifiers()[0] == "atom";
    std::size_t next = 0;
    Step step{.action = Action::Atomic, .results = 1};
    step.add(hasResult ? builder.result(builder.term(next++), type) : builder.temporary(type.storage));
    step.add(readAddress(builder, builder.term(next++), site));
    const syntax::Term& value = builder.term(next++);
    site.addsOne = operation == "add" && value.kind == syntax::Term::Kind::Number && value.number.bits == 1;
    step.add(builder.source(value, type));
    if (operation == "cas")
        step.add(builder.source(builder.term(next), type));
    emitAccess(builder, step, site);
}

/// The copy happens at once, so there is never one to wait for.
void decodeAsyncCopy(FunctionBuilder& builder)
{
    if (builder.has("commit_group") || builder.has("wait_group") || builder.has("wait_all"))
        return;
    if (builder.has("mbarrier"))
        throw UnsupportedFeature("asynchronous barriers (cp.async.mbarrier)");
    if (!builder.has("ca") && !builder.has("cg"))
        refuseInstruction(builder);
    const std::uint64_t width = builder.term(2).number.bits;
    if (width != 4 && width != 8 && width != 16)
        refuseInstruction(builder);

    Site from{Space::Global, Action::Load, static_cast<std::uint8_t>(width), 4};
    Site to{Space::Shared, Action::Store, static_cast<std::uint8_t>(width), 4};
    Step load{.action = Action::Load, .results = static_cast<std::uint8_t>(width / 4)};
    Step store{.action = Action::Store};
    store.add(readAddress(builder, builder.term(0), to));
    for (int i = 0; i < load.results; ++i) {
        load.add(builder.temporary(Storage::Word));
        store.add(load.operands[i]);
    }
    load.add(readAddress(builder, builder.term(1), from));
    if (const std::optional<Operand> bytes = readSourceBytes(builder, width)) {
        load.action = Action::PartialLoad;
        load.add(*bytes);
    }
    emitAccess(builder, load, from);
    const int loadSite = builder.instruction().site;
    emitAccess(builder, store, to);
    builder.instruction().kind = InstructionClass::GlobalAccess;
    builder.instruction().site = loadSite;
}

void decodeAddressCast(FunctionBuilder& builder)
{
    Operand address = builder.source(builder.term(1), {Storage::Wide});
    if (const std::uint64_t window = windowOf(statedSpace(builder)); window != 0) {
        const std::uint64_t step = builder.has("to") ? 0 - window : window;
        address = builder.compute("add.s64", {address, builder.kernel().constant(step, Storage::Wide)});
    }
    builder.emitCopy(builder.result(builder.term(0), {Storage::Wide}), address);
}

void decodeSpaceTest(FunctionBuilder& builder)
{
    builder.instruction().kind = InstructionClass::Integer;
    KernelBuilder& kernel = builder.kernel();
    const Operand address = builder.source(builder.term(1), {Storage::Wide});
    const auto isWithin = [&](std::uint64_t start, std::uint64_t bytes) {
        const Operand offset = builder.compute("sub.s64", {address, kernel.constant(start, Storage::Wide)});
        return builder.compute("setp.lt.u64", {offset, kernel.constant(bytes, Storage::Wide)});
    };
    const Space space = statedSpace(builder);
    Operand answer = kernel.constant(0, Storage::Predicate);
    if (windowOf(space) != 0) {
        answer = isWithin(windowOf(space), std::uint64_t{1} << 32);
    } else {
        for (const Variable& variable : kernel.code().variables) {
            if (variable.isConstant)
                answer = builder.compute("or.pred", {answer, isWithin(*kernel.code().addressOf(variable.name),
                                                                      variable.memory.size())});
        }
        if (space != Space::Constant)
            answer = builder.compute("xor.pred", {answer, isWithin(0, firstWindow)});
    }
    builder.emitCopy(builder.result(builder.term(0), {Storage::Predicate}), answer);
}

} // namespace warpline::ptx
