#include "engine/process/measured/WorkComparer.h"

#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/run/RunRecorder.h"

namespace warpline::measured {

std::string describe(const WorkFacts& work)
{
    if (work.kind != OpKind::Kernel)
        return fmt::format("the {} of {}", nameOf(work.kind), counted(work.bytes, "byte"));
    const auto sides = [](const Dimensions& each) {
        if (each[1] == 1 && each[2] == 1)
            return std::to_string(each[0]);
        return fmt::format("({}, {}, {})", each[0], each[1], each[2]);
    };
    return fmt::format("{}<<<{}, {}>>>", shortened(work.kernel, 80), sides(work.grid), sides(work.block));
}

WorkComparer::WorkComparer(const Program& program, const ActivityLog& log) : m_program(program), m_log(log)
{
    // The symbols themselves can differ between two builds, in the names of unnamed namespaces.
    for (const Kernel& kernel : program.kernels)
        m_recordedNames.add(plainKernelName(printable(demangled(kernel.key))));
    for (const std::string& name : log.kernels)
        m_loggedNames.push_back(plainKernelName(name));
}

MemoryKind WorkComparer::memoryOf(const program::Range& range) const
{
    return m_program.buffers[range.buffer].memory;
}

bool WorkComparer::leavesRecord(const Call& call) const
{
    const auto isOnGpu = [this](const program::Range& range) {
        return range.bytes > 0 &&
               (memoryOf(range) == MemoryKind::Device || memoryOf(range) == MemoryKind::Managed);
    };
    if (const auto* copy = std::get_if<program::Copy>(&call.action))
        return isOnGpu(copy->source) || isOnGpu(copy->target);
    if (const auto* set = std::get_if<program::Memset>(&call.action))
        return set->target.bytes > 0;
    return program::holdsOneOf<program::Launch, program::PeerCopy>(call.action);
}

WorkFacts WorkComparer::factsOf(const Call& call) const
{
    WorkFacts facts{opKindOf(m_program, call)};
    if (const auto* launch = std::get_if<program::Launch>(&call.action)) {
        facts.kernel = m_recordedNames[launch->kernel];
        facts.grid = {launch->grid.x, launch->grid.y, launch->grid.z};
        facts.block = {launch->block.x, launch->block.y, launch->block.z};
    } else if (const auto* copy = std::get_if<program::Copy>(&call.action)) {
        facts.bytes = copy->target.bytes;
    } else if (const auto* peer = std::get_if<program::PeerCopy>(&call.action)) {
        facts.bytes = peer->target.bytes;
    } else {
        facts.bytes = std::get<program::Memset>(call.action).target.bytes;
    }
    return facts;
}

WorkFacts WorkComparer::factsOf(Operations operations) const
{
    const LoggedOperation& first = operations.front();
    WorkFacts facts{.kind = first.record.kind, .grid = first.grid, .block = first.block};
    if (facts.kind == OpKind::Kernel)
        facts.kernel = m_loggedNames[first.kernel];
    // A copy between GPUs that goes through the host counts only on its way down.
    for (const LoggedOperation& each : operations)
        facts.bytes += each.record.kind == facts.kind ? each.record.bytes : 0;
    return facts;
}

bool WorkComparer::agree(const Call& call, Operations operations) const
{
    const WorkFacts recorded = factsOf(call);
    const WorkFacts real = factsOf(operations);
    if (real.kind == OpKind::Kernel) {
        // CUB and Thrust tune their grids to the architecture that they were compiled for.
        const bool isTuned = contains(m_log.kernels[operations.front().kernel], "cub::");
        return recorded == real ||
               (isTuned && shortKernelName(recorded.kernel) == shortKernelName(real.kernel));
    }
    // The direction of a copy of managed memory follows from where its pages are.
    const auto* copy = std::get_if<program::Copy>(&call.action);
    const bool isManaged = copy != nullptr && (memoryOf(copy->source) == MemoryKind::Managed ||
                                               memoryOf(copy->target) == MemoryKind::Managed);
    const bool takesAnyDirection = isManaged || recorded.kind == OpKind::PeerCopy;
    return recorded.bytes == real.bytes &&
           (recorded.kind == real.kind || (takesAnyDirection && isExplicitCopy(real.kind)));
}

} // namespace warpline::measured
