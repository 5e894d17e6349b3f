#include "engine/ptx/execute/DeviceHeap.h"
#include "engine/ptx/execute/Memory.h"
#include "engine/ptx/execute/Printf.h"
#include "engine/ptx/execute/WarpRunner.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

/// A GPU drops output too, once its buffer is full.
constexpr Bytes maxOutputBytes = 32 * mib;
constexpr std::size_t maxStringBytes = 64 * kib;

/// One lane's call of a function that the driver provides.
class BuiltinCall {
public:
    BuiltinCall(Core& core, const Segment& segment, int lane) : m_core(core), m_segment(segment), m_lane(lane)
    {
    }

    void print()
    {
        std::atomic<Bytes>& printed = m_core.running->outputBytes;
        if (printed > maxOutputBytes)
            return setResult(0);
        std::string text;
        setResult(formatPrintf(
            stringAt(argument(0)), memoryFrom(m_core, m_lane, argument(1)),
            [&](std::uint64_t address) { return stringAt(address); }, text));
        const Bytes before = printed.fetch_add(std::ssize(text));
        if (before <= maxOutputBytes && before + std::ssize(text) > maxOutputBytes)
            text += fmt::format("\n[Warpline dropped what this launch printed beyond {}.]\n",
                                formatBytes(maxOutputBytes));
        m_core.evidence.output[m_core.block->index] += text;
    }

    [[noreturn]] void failAssertion()
    {
        const std::string condition = stringAt(argument(0));
        const Dim3& block = m_core.block->position;
        const Dim3 thread = m_core.threadOf(m_lane);
        m_core.evidence.output[m_core.block->index] +=
            fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                        stringAt(argument(1)), argument(2), stringAt(argument(3)), block.x, block.y, block.z,
                        thread.x, thread.y, thread.z, condition);
        stopLaunch(
            Fault::Kind::Assertion,
            fmt::format("The assertion \"{}\" failed in {}.", condition, m_core.describeThread(m_lane)),
            m_core.kernel->locationOf(m_segment));
    }

    void allocate() { setResult(DeviceHeap::instance().allocate(argument(0))); }

    void release()
    {
        if (argument(0) != 0 && !DeviceHeap::instance().release(argument(0)))
            stopLaunch(Fault::Kind::Trap,
                       fmt::format("The kernel stopped, because {} freed an address that is not allocated.",
                                   m_core.describeThread(m_lane)),
                       m_core.kernel->locationOf(m_segment));
    }

private:
    std::span<std::byte> bytesOfSlot(const std::vector<ParameterSlot>& slots, std::size_t index) const
    {
        if (index >= slots.size())
            return {};
        return {m_core.warp->localOf(m_lane) + m_core.activation->localBegin + slots[index].offset,
                std::min<std::size_t>(slots[index].bytes, sizeof(std::uint64_t))};
    }

    std::uint64_t argument(std::size_t index) const
    {
        std::uint64_t value = 0;
        std::ranges::copy(bytesOfSlot(m_segment.call.arguments, index), reinterpret_cast<std::byte*>(&value));
        return value;
    }

    void setResult(std::uint64_t value)
    {
        const std::span<std::byte> result = bytesOfSlot(m_segment.call.results, 0);
        std::copy_n(reinterpret_cast<const std::byte*>(&value), result.size(), result.begin());
    }

    std::string stringAt(std::uint64_t address) const
    {
        if (address == 0)
            return "(null)";
        const std::span<const std::byte> memory = memoryFrom(m_core, m_lane, address);
        const std::string_view text(reinterpret_cast<const char*>(memory.data()),
                                    std::min(memory.size(), maxStringBytes));
        return std::string(text.substr(0, text.find('\0')));
    }

    Core& m_core;
    const Segment& m_segment;
    int m_lane;
};

} // namespace

void callBuiltin(Core& core, const Segment& segment, int lane)
{
    BuiltinCall call(core, segment, lane);
    ++core.changes;
    switch (segment.call.builtin) {
    case Builtin::Printf: return call.print();
    case Builtin::Assert: call.failAssertion();
    case Builtin::Malloc: return call.allocate();
    case Builtin::Free: return call.release();
    case Builtin::None: break;
    }
}

} // namespace warpline::ptx
