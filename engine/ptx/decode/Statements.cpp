#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/ptx/decode/FunctionBuilder.h"

namespace warpline::ptx {
namespace {

using syntax::Term;

AddressArithmetic addressArithmeticOf(std::string_view opcode)
{
    if (opcode == "add.s64" || opcode == "add.u64")
        return AddressArithmetic::Add;
    if (opcode == "mul.wide.s32")
        return AddressArithmetic::SignedProduct;
    if (opcode == "mul.wide.u32")
        return AddressArithmetic::UnsignedProduct;
    return AddressArithmetic::None;
}

void decodeOperation(FunctionBuilder& builder)
{
    const std::vector<Term>& terms = builder.statement().terms;
    if (terms.empty())
        refuseInstruction(builder);
    const std::span<const Term> results = elementsOf(terms[0]);
    std::vector<const Term*> sources;
    for (const Term& term : std::span(terms).subspan(1)) {
        for (const Term& element : elementsOf(term))
            sources.push_back(&element);
    }
    const Operation* operation = builder.kernel().operation(
        builder.statement().opcode, static_cast<int>(results.size()), static_cast<int>(sources.size()));
    if (operation == nullptr)
        refuseInstruction(builder);
    builder.instruction().kind = operation->kind;

    Step step{.arithmetic = addressArithmeticOf(builder.statement().opcode),
              .function = operation->function,
              .definition = operation->definition};
    for (std::size_t i = 0; i < results.size(); ++i)
        step.add(builder.result(results[i], operation->results[i]));
    if (operation->writesCarry)
        step.add(*builder.findRegister(carryFlag));
    step.results = step.count;
    for (std::size_t i = 0; i < sources.size(); ++i)
        step.add(builder.source(*sources[i], operation->sources[i]));
    if (operation->readsCarry)
        step.add(*builder.findRegister(carryFlag));

    if (builder.modifiers()[0] == "mov" && step.count == 2)
        step.action = Action::Copy;
    if (operation->synchronizesWarp)
        builder.end(Exit::WarpSync, step);
    else
        builder.emit(step);
}

void decodeBranch(FunctionBuilder& builder)
{
    builder.instruction().kind = InstructionClass::Branch;
    std::vector<int> targets = builder.targetsOf(builder.term(0));
    builder.end(Exit::Branch).targets = std::move(targets);
}

void decodeIndexedBranch(FunctionBuilder& builder)
{
    builder.instruction().kind = InstructionClass::Branch;
    std::vector<int> targets = builder.targetsOf(builder.term(1));
    Step step;
    step.add(builder.source(builder.term(0), {}));
    builder.end(Exit::IndexedBranch, step).targets = std::move(targets);
}

/// The functions that the driver gives to every kernel.
Builtin builtinNamed(std::string_view name)
{
    static const std::map<std::string_view, Builtin> builtins{
        {"vprintf", Builtin::Printf},
        {"__assertfail", Builtin::Assert},
        {"malloc", Builtin::Malloc},
        {"free", Builtin::Free},
        {"__cudaCDP2GetParameterBufferV2", Builtin::PrepareChild},
        {"__cudaCDP2LaunchDeviceV2", Builtin::LaunchChild},
        // Children run one after another, so their streams change nothing.
        {"__cudaCDP2StreamCreateWithFlags", Builtin::Succeed},
        {"__cudaCDP2StreamDestroy", Builtin::Succeed},
        {"__cudaCDP2GetLastError", Builtin::Succeed},
        {"__cudaCDP2PeekAtLastError", Builtin::Succeed}};
    if (const auto found = builtins.find(name); found != builtins.end())
        return found->second;
    if (name.starts_with("cudaCG"))
        throw UnsupportedFeature("synchronization across GPUs");
    if (name.starts_with("cuda") || name.starts_with("__cudaCDP"))
        throw UnsupportedFeature(fmt::format("the device's runtime for more than launches ({})", name));
    throw UnsupportedFeature(fmt::format("a function from another file ({})", demangled(name)));
}

void decodeCall(FunctionBuilder& builder)
{
    builder.instruction().kind = InstructionClass::Branch;
    Call call;
    std::size_t next = 0;
    const auto readSlots = [&](std::vector<ParameterSlot>& slots) {
        if (next == builder.statement().terms.size() || builder.term(next).kind != Term::Kind::List)
            return;
        for (const Term& item : builder.term(next++).items)
            slots.push_back(builder.slotOf(item));
    };
    readSlots(call.results);
    const Term& callee = builder.term(next++);
    readSlots(call.arguments);

    const auto& functions = builder.kernel().code().functions;
    if (const auto found = functions.find(callee.name); found != functions.end() && !found->second->hasBody)
        call.builtin = builtinNamed(callee.name);
    if (call.builtin == Builtin::Malloc || call.builtin == Builtin::PrepareChild)
        builder.kernel().kernel().usesHeap = true;
    builder.kernel().noteCall(callee.name, builder.instruction().line);
    Step step;
    step.add(builder.source(callee, {Storage::Wide}));
    builder.end(Exit::Call, step).call = std::move(call);
}

void decodeReturn(FunctionBuilder& builder)
{
    builder.instruction().kind = InstructionClass::Branch;
    builder.end(builder.isEntry() || builder.has("exit") ? Exit::EndThread : Exit::Return);
}

void decodeTrap(FunctionBuilder& builder)
{
    builder.end(Exit::Trap);
}

BarrierKind barrierKindOf(const FunctionBuilder& builder)
{
    if (builder.has("popc"))
        return BarrierKind::Count;
    if (builder.has("and"))
        return BarrierKind::All;
    if (builder.has("or"))
        return BarrierKind::Any;
    return builder.has("arrive") ? BarrierKind::Arrive : BarrierKind::Sync;
}

void decodeBarrier(FunctionBuilder& builder)
{
    if (builder.has("cluster"))
        throw UnsupportedFeature("thread block clusters");
    Step step;
    if (builder.has("warp")) {
        builder.instruction().kind = InstructionClass::Integer;
        step.add(builder.source(builder.term(0), {}));
        builder.end(Exit::WarpSync, step);
        return;
    }
    builder.instruction().kind = InstructionClass::Barrier;
    const BarrierKind kind = barrierKindOf(builder);
    const bool reduces = kind != BarrierKind::Sync && kind != BarrierKind::Arrive;
    if (reduces) {
        step.add(builder.result(builder.term(0),
                                {kind == BarrierKind::Count ? Storage::Word : Storage::Predicate}));
        step.results = 1;
    }
    const std::size_t terms = builder.statement().terms.size();
    step.add(builder.source(builder.term(step.results), {}));
    if (terms == (reduces ? 4U : 2U))
        step.add(builder.source(builder.term(step.results + 1), {}));
    else
        step.add(builder.kernel().constant(0, Storage::Word));
    if (reduces)
        step.add(builder.source(builder.term(terms - 1), {Storage::Predicate}));
    builder.end(Exit::Barrier, step).barrier = kind;
}

void decodeSleep(FunctionBuilder& builder)
{
    builder.instruction().kind = InstructionClass::Integer;
    Step step{.action = Action::Sleep};
    step.add(builder.source(builder.term(0), {}));
    builder.emit(step);
}

void decodeFence(FunctionBuilder& builder)
{
    builder.instruction().kind = InstructionClass::Integer;
    builder.emit({.action = Action::Fence});
}

/// A hint changes no result.
void decodeHint(FunctionBuilder&) {}

void decodeCachePolicy(FunctionBuilder& builder)
{
    builder.emitCopy(builder.result(builder.term(0), {Storage::Wide}),
                     builder.kernel().constant(0, Storage::Wide));
}

} // namespace

void refuseInstruction(const FunctionBuilder& builder)
{
    static const std::map<std::string_view, std::string_view> features{
        {"tex", "textures"},           {"tld4", "textures"},
        {"txq", "textures"},           {"suld", "surfaces"},
        {"sust", "surfaces"},          {"sured", "surfaces"},
        {"suq", "surfaces"},           {"mma", "tensor cores"},
        {"wmma", "tensor cores"},      {"wgmma", "tensor cores"},
        {"ldmatrix", "tensor cores"},  {"stmatrix", "tensor cores"},
        {"movmatrix", "tensor cores"}, {"mbarrier", "asynchronous barriers"},
        {"alloca", "alloca"},          {"stacksave", "alloca"}};
    const std::string opcode = shortened(builder.statement().opcode, 80);
    if (const auto feature = features.find(builder.modifiers()[0]); feature != features.end())
        throw UnsupportedFeature(fmt::format("{} ({})", feature->second, opcode));
    throw UnsupportedFeature("the instruction " + opcode);
}

void decodeStatement(FunctionBuilder& builder)
{
    static const std::map<std::string_view, void (*)(FunctionBuilder&)> decoders{
        {"ld", decodeLoad},
        {"ldu", decodeLoad},
        {"st", decodeStore},
        {"atom", decodeAtomic},
        {"red", decodeAtomic},
        {"cp", decodeAsyncCopy},
        {"cvta", decodeAddressCast},
        {"isspacep", decodeSpaceTest},
        {"bra", decodeBranch},
        {"brx", decodeIndexedBranch},
        {"call", decodeCall},
        {"ret", decodeReturn},
        {"exit", decodeReturn},
        {"trap", decodeTrap},
        {"brkpt", decodeTrap},
        {"bar", decodeBarrier},
        {"barrier", decodeBarrier},
        {"nanosleep", decodeSleep},
        {"membar", decodeFence},
        {"fence", decodeFence},
        {"prefetch", decodeHint},
        {"prefetchu", decodeHint},
        {"applypriority", decodeHint},
        {"discard", decodeHint},
        {"pmevent", decodeHint},
        {"griddepcontrol", decodeHint},
        {"createpolicy", decodeCachePolicy}};
    if (const auto found = decoders.find(builder.modifiers()[0]); found != decoders.end())
        found->second(builder);
    else
        decodeOperation(builder);
}

} // namespace warpline::ptx
