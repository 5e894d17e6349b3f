#include "engine/ptx/execute/DeviceHeap.h"
#include "engine/ptx/execute/Memory.h"
#include "engine/ptx/execute/Printf.h"
#include "engine/ptx/execute/WarpRunner.h"

#include <algorithm>
#include <cstring>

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

    void printAssertion()
    {
        const Dim3& block = m_core.block->position;
        const Dim3 thread = m_core.threadOf(m_lane);
        m_core.evidence.output[m_core.block->index] +=
            fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                        stringAt(argument(1)), argument(2), stringAt(argument(3)), block.x, block.y, block.z,
                        thread.x, thread.y, thread.z, stringAt(argument(0)));
    }

    [[noreturn]] void stopAtAssertion()
    {
        const std::string condition = stringAt(argument(0));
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

    /// Gives the kernel room for a child's parameters.
    void prepareChild()
    {
        ChildLaunch child{entryAt(argument(0)), sidesAt(1), sidesAt(2), static_cast<Bytes>(argument(3)), {}};
        const auto isWithin = [](const Dim3& sides, std::int64_t width, int others) {
            return std::min<std::int64_t>({sides.x, sides.y, sides.z}) > 0 && sides.x <= width &&
                   std::max(sides.y, sides.z) <= others;
        };
        if (child.entry == nullptr || !isWithin(child.grid, std::numeric_limits<int>::max(), 65'535) ||
            !isWithin(child.block, 1024, 1024) || child.block.count() > 1024)
            stopLaunch(
                Fault::Kind::Unsupported,
                fmt::format(
                    "The launch that {} makes is invalid, and Warpline cannot give a kernel that error.",
                    m_core.describeThread(m_lane)),
                m_core.kernel->locationOf(m_segment));
        for (const auto& [offset, bytes] : child.entry->parameters)
            child.parameters.resize(offset + bytes);
        const std::uint64_t address = DeviceHeap::instance().allocate(child.parameters.size());
        if (address == 0)
            stopLaunch(Fault::Kind::Unsupported, "The device's heap has no room for a launch's parameters.",
                       m_core.kernel->locationOf(m_segment));
        m_core.evidence.preparedChildren[address] = std::move(child);
        setResult(address);
    }

    void launchChild()
    {
        constexpr std::uint64_t tailStream = 3;
        constexpr int invalidValue = 1;
        auto prepared = m_core.evidence.preparedChildren.extract(argument(0));
        setResult(prepared.empty() ? invalidValue : 0);
        if (prepared.empty())
            return;
        ChildLaunch& child = prepared.mapped();
        std::copy_n(memoryFrom(m_core, m_lane, argument(0)).begin(), child.parameters.size(),
                    child.parameters.begin());
        DeviceHeap::instance().release(argument(0));
        child.isTail = argument(1) == tailStream;
        m_core.evidence.children[m_core.block->index].push_back(std::move(child));
    }

    void succeed() { setResult(0); }

private:
    /// Returns null for an address that is no kernel's.
    const Entry* entryAt(std::uint64_t address) const
    {
        const Module::Code& code = m_core.running->launch.module->code();
        const auto found = std::ranges::find_if(
            code.entries, [&](const auto& entry) { return code.addressOf(entry.first) == address; });
        return found != code.entries.end() ? &found->second : nullptr;
    }

    /// Reads an argument that is a dim3.
    Dim3 sidesAt(std::size_t index) const
    {
        std::array<int, 3> sides{};
        const std::vector<ParameterSlot>& slots = m_segment.call.arguments;
        if (index < slots.size() && slots[index].bytes == sizeof sides)
            std::memcpy(sides.data(), bytesOfSlot(slots, index).data(), sizeof sides);
        return {sides[0], sides[1], sides[2]};
    }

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

void callInLane(Core& core, const Segment& segment, int lane)
{
    BuiltinCall call(core, segment, lane);
    ++core.changes;
    switch (segment.call.builtin) {
    case Builtin::Printf: return call.print();
    case Builtin::Assert: return call.printAssertion();
    case Builtin::Malloc: return call.allocate();
    case Builtin::Free: return call.release();
    case Builtin::PrepareChild: return call.prepareChild();
    case Builtin::LaunchChild: return call.launchChild();
    case Builtin::Succeed: return call.succeed();
    case Builtin::None: break;
    }
}

} // namespace

void callBuiltin(Core& core, const Segment& segment, LaneMask lanes)
{
    for (const int lane : LanesOf{lanes})
        callInLane(core, segment, lane);
    if (segment.call.builtin == Builtin::Assert)
        BuiltinCall(core, segment, std::countr_zero(lanes)).stopAtAssertion();
}

} // namespace warpline::ptx
