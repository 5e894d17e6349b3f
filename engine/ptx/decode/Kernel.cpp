#include "engine/ptx/decode/Kernel.h"

#include <algorithm>

namespace warpline::ptx {

void RegisterFile::fill(std::uint32_t offset, Storage storage, std::uint64_t value)
{
    growTo(offset + bytesOf(storage));
    void* lanes = data() + offset;
    switch (storage) {
    case Storage::Predicate: *static_cast<LaneMask*>(lanes) = value == 0 ? 0 : allLanes; break;
    case Storage::Word: std::fill_n(static_cast<std::uint32_t*>(lanes), warpLanes, value); break;
    case Storage::Wide: std::fill_n(static_cast<std::uint64_t*>(lanes), warpLanes, value); break;
    }
}

void Step::add(Operand operand)
{
    if (count == maxOperands)
        fail(ErrorKind::File, "it has too many operands");
    operands[count++] = operand;
}

SourceLocation Kernel::locationOf(const Segment& segment) const
{
    if (segment.endInstruction == 0)
        return {};
    return lines[instructions[segment.endInstruction - 1].line];
}

} // namespace warpline::ptx
