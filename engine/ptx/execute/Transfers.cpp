#include "engine/ptx/execute/Transfers.h"

namespace warpline::ptx {
namespace {

constexpr Bytes maxLaneBytes = 16;

template <class Element, class Register>
void transferAs(const Core& core, const Step& step, const Request& request)
{
    const bool loads = step.results > 0;
    const int elements = loads ? step.results : step.count - 1;
    const Shape& shape = *request.shape;
    const bool isDense = shape.lanes() == allLanes && request.laneStride == 0;
    for (int i = 0; i < elements; ++i) {
        auto* values = static_cast<Register*>(core.at(step.operands[loads ? i : i + 1]));
        const std::size_t offset = i * sizeof(Element);
        if (isDense && loads) {
            loadAllLanes<Element>(values, request.data + offset, shape, elements == 1);
        } else if (isDense) {
            storeAllLanes<Element>(values, request.data + offset, shape, elements == 1);
        } else if (loads) {
            for (const int lane : LanesOf{shape.lanes()})
                values[lane] = extendedAt<Element, Register>(request.dataOf(lane) + offset);
        } else {
            for (const int lane : LanesOf{shape.lanes()})
                std::memcpy(request.dataOf(lane) + offset, &values[lane], sizeof(Element));
        }
    }
}

template <class Unsigned>
void transferSized(const Core& core, const Step& step, const Request& request, bool isSigned)
{
    using Signed = std::make_signed_t<Unsigned>;
    const bool isWide = step.operands[step.results > 0 ? 0 : 1].storage == Storage::Wide;
    if (isWide && isSigned)
        transferAs<Signed, std::uint64_t>(core, step, request);
    else if (isWide)
        transferAs<Unsigned, std::uint64_t>(core, step, request);
    else if (isSigned)
        transferAs<Signed, std::uint32_t>(core, step, request);
    else
        transferAs<Unsigned, std::uint32_t>(core, step, request);
}

void transferPlainly(const Core& core, const Step& step, const Site& site, const Request& request)
{
    switch (site.elementBytes) {
    case 1: return transferSized<std::uint8_t>(core, step, request, site.isSigned);
    case 2: return transferSized<std::uint16_t>(core, step, request, site.isSigned);
    case 4: return transferSized<std::uint32_t>(core, step, request, site.isSigned);
    default: return transferAs<std::uint64_t, std::uint64_t>(core, step, request);
    }
}

template <class Value>
void copyAtomically(std::byte* global, std::byte* own, bool loads)
{
    const std::atomic_ref<Value> shared(*reinterpret_cast<Value*>(global));
    if (!loads)
        return shared.store(elementAt<Value>(own), std::memory_order_release);
    const Value value = shared.load(std::memory_order_acquire);
    std::memcpy(own, &value, sizeof(Value));
}

void copyInOnePiece(std::byte* global, std::byte* own, int width, bool loads)
{
    switch (width) {
    case 1: return copyAtomically<std::uint8_t>(global, own, loads);
    case 2: return copyAtomically<std::uint16_t>(global, own, loads);
    case 4: return copyAtomically<std::uint32_t>(global, own, loads);
    case 8: return copyAtomically<std::uint64_t>(global, own, loads);
    default: break;
    }
    // CUB passes a flag and a value in one 16-byte word, for which not every host has an atomic.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    std::memcpy(loads ? own : global, loads ? global : own, maxLaneBytes);
}

/// Other cores see each lane's bytes change at once, so the registers are reached by way of a copy.
void transferInOrder(const Core& core, const Step& step, const Site& site, const Request& request)
{
    const bool loads = site.action == Action::Load;
    const LaneMask lanes = request.shape->lanes();
    std::array<std::byte, maxLaneBytes * warpLanes> copy{};
    Shape sameAddress;
    sameAddress.follow(PerLane<std::uint64_t>().data(), lanes, site.width);
    const Request own{Space::Local, &sameAddress, 0, copy.data(), maxLaneBytes};
    if (!loads)
        transferPlainly(core, step, site, own);
    for (const int lane : LanesOf{lanes})
        copyInOnePiece(request.dataOf(lane), own.dataOf(lane), site.width, loads);
    if (loads)
        transferPlainly(core, step, site, own);
}

} // namespace

void moveScatteredWords(Action action, std::uint32_t* values, std::byte* data, const Shape& shape)
{
    if (action == Action::Load)
        loadAllLanes<std::uint32_t>(values, data, shape, true);
    else
        storeAllLanes<std::uint32_t>(values, data, shape, true);
}

void transfer(Core& core, const Step& step, const Request& request)
{
    const Site& site = core.kernel->sites[step.site];
    if (site.isOrdered && request.space == Space::Global)
        transferInOrder(core, step, site, request);
    else
        transferPlainly(core, step, site, request);
}

} // namespace warpline::ptx
