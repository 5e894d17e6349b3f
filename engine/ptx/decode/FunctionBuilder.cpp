#include "engine/ptx/decode/FunctionBuilder.h"

#include "engine/base/Text.h"
#include "engine/ptx/decode/Passes.h"

#include <algorithm>

namespace warpline::ptx {

FunctionBuilder::FunctionBuilder(KernelBuilder& kernel, const syntax::Function& source)
    : m_kernel(kernel), m_source(source)
{
}

Function FunctionBuilder::build()
{
    Kernel& kernel = m_kernel.kernel();
    layOutLocalMemory();
    m_function.firstSegment = static_cast<int>(kernel.segments.size());

    std::vector<bool> isLabelled(m_source.statements.size() + 1);
    for (const auto& [label, index] : m_source.labels)
        isLabelled[index] = true;
    std::vector<int> segmentOfStatement;
    for (const syntax::Statement& statement : m_source.statements) {
        if (!m_isSegmentOpen || isLabelled[segmentOfStatement.size()])
            beginSegment();
        segmentOfStatement.push_back(static_cast<int>(kernel.segments.size()) - 1);
        decode(statement);
    }
    // A function may end without a ret.
    segmentOfStatement.push_back(static_cast<int>(kernel.segments.size()));
    beginSegment();
    endSegment();
    kernel.segments.back().exit = isEntry() ? Exit::EndThread : Exit::Return;
    m_function.endSegment = static_cast<int>(kernel.segments.size());

    resolveTargets(segmentOfStatement);
    rankSegments(kernel, m_function);
    findClockWaits(kernel, m_function, m_registerCount);
    findPolls(kernel, m_function, m_registerCount);
    simplifySteps(kernel, m_function, m_registerCount);
    placeRegisters(kernel, m_function, m_registerCount);
    return std::move(m_function);
}

void FunctionBuilder::layOutLocalMemory()
{
    constexpr Bytes frameAlignment = 16;
    for (int index = 0; index < std::ssize(m_source.declarations); ++index) {
        const syntax::Declaration& declaration = m_source.declarations[index];
        const bool isKernelParameter = isEntry() && std::ranges::binary_search(m_source.parameters, index);
        if (declaration.space == Space::Local ||
            (declaration.space == Space::Parameter && !isKernelParameter)) {
            const Bytes offset = roundUp(m_function.localBytes, declaration.alignment);
            m_localSlots[index] = {offset, declaration.bytes};
            m_function.localBytes = offset + declaration.bytes;
        }
    }
    m_function.localBytes = roundUp(m_function.localBytes, frameAlignment);
    if (isEntry())
        return;
    for (const int index : m_source.parameters)
        m_function.parameters.push_back(m_localSlots[index]);
    for (const int index : m_source.results)
        m_function.results.push_back(m_localSlots[index]);
}

void FunctionBuilder::decode(const syntax::Statement& statement)
{
    m_statement = &statement;
    m_modifiers = split(statement.opcode, '.');
    m_conversions.clear();
    m_kernel.kernel().instructions.push_back(
        {.opcode = statement.opcode, .line = m_kernel.lineOf(m_source, statement.position)});
    const auto refuse = [&](std::string sentence) {
        endSegment();
        m_kernel.kernel().segments.back().exit = Exit::Unsupported;
        m_kernel.kernel().segments.back().refusal = std::move(sentence);
    };
    try {
        decodeStatement(*this);
    } catch (const UnsupportedFeature& feature) {
        refuse(fmt::format("The kernel uses {}, which Warpline cannot run on the CPU.", feature.what()));
    } catch (const Error& error) {
        refuse(fmt::format("Warpline cannot run the kernel's instruction {}, because {}.", statement.opcode,
                           error.message()));
    }
}

void FunctionBuilder::beginSegment()
{
    endSegment();
    Kernel& kernel = m_kernel.kernel();
    kernel.segments.push_back({.firstStep = static_cast<int>(kernel.steps.size()),
                               .firstInstruction = static_cast<int>(kernel.instructions.size())});
    m_isSegmentOpen = true;
}

void FunctionBuilder::endSegment()
{
    if (!m_isSegmentOpen)
        return;
    m_isSegmentOpen = false;
    Kernel& kernel = m_kernel.kernel();
    Segment& segment = kernel.segments.back();
    segment.endStep = static_cast<int>(kernel.steps.size());
    segment.endInstruction = static_cast<int>(kernel.instructions.size());
    for (int i = segment.firstInstruction; i < segment.endInstruction; ++i) {
        if (kernel.instructions[i].kind != InstructionClass::Free)
            ++segment.weight;
    }
}

void FunctionBuilder::resolveTargets(const std::vector<int>& segmentOfStatement)
{
    for (Segment& segment : segmentsOf(m_kernel.kernel(), m_function)) {
        for (int& target : segment.targets)
            target = segmentOfStatement[target];
    }
}

bool FunctionBuilder::has(std::string_view modifier) const
{
    return std::ranges::find(m_modifiers, modifier) != m_modifiers.end();
}

const syntax::Term& FunctionBuilder::term(std::size_t index) const
{
    if (index >= m_statement->terms.size())
        fail(ErrorKind::File, "it has too few operands");
    return m_statement->terms[index];
}

void FunctionBuilder::addGuard(Step& step)
{
    if (!m_statement->guard)
        return;
    const std::optional<Operand> guard = findRegister(m_statement->guard->name);
    if (!guard || guard->storage != Storage::Predicate)
        fail(ErrorKind::File, "its guard is not a predicate");
    step.guard = *guard;
    step.isGuarded = true;
    step.isGuardNegated = m_statement->guard->isNegated;
}

void FunctionBuilder::noteRegisters(const Step& step)
{
    forEachRegister(step, [&](const Operand& operand, bool isWritten) {
        std::vector<int>& list = isWritten ? instruction().writes : instruction().reads;
        list.push_back(static_cast<int>(operand.offset));
    });
}

void FunctionBuilder::append(const Step& step)
{
    noteRegisters(step);
    m_kernel.kernel().steps.push_back(step);
}

void FunctionBuilder::emit(Step step)
{
    addGuard(step);
    append(step);
    for (Step& conversion : m_conversions) {
        addGuard(conversion);
        append(conversion);
    }
    m_conversions.clear();
}

Step FunctionBuilder::stepOf(std::string_view opcode, Operand to, std::initializer_list<Operand> sources)
{
    const Operation* operation = m_kernel.operation(opcode, 1, static_cast<int>(sources.size()));
    if (operation == nullptr)
        fail(ErrorKind::Internal, "it needs {}", opcode);
    Step step{.results = 1, .function = operation->function, .definition = operation->definition};
    step.add(to);
    for (const Operand operand : sources)
        step.add(operand);
    return step;
}

void FunctionBuilder::emitCopy(Operand to, Operand from)
{
    constexpr std::array<std::string_view, 3> moves{"mov.pred", "mov.b32", "mov.b64"};
    Step step = stepOf(moves[static_cast<std::size_t>(to.storage)], to, {from});
    step.action = Action::Copy;
    emit(step);
}

Operand FunctionBuilder::compute(std::string_view opcode, std::initializer_list<Operand> sources)
{
    Step step = stepOf(opcode, {}, sources);
    step.operands[0] = temporary(m_kernel.operation(opcode, 1, step.count - 1)->results[0].storage);
    append(step);
    return step.operands[0];
}

Segment& FunctionBuilder::end(Exit exit, Step last)
{
    if (!m_conversions.empty())
        fail(ErrorKind::File, "its result has the wrong size");
    addGuard(last);
    noteRegisters(last);
    endSegment();
    Segment& segment = m_kernel.kernel().segments.back();
    segment.exit = exit;
    segment.last = last;
    return segment;
}

} // namespace warpline::ptx
