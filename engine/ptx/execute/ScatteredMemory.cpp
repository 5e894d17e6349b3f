#include "engine/ptx/Addresses.h"
#include "engine/ptx/execute/Memory.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

/// The piece of memory that an address is meant for.
struct Piece {
    Space space = Space::Global;
    /// It is null for the spaces that are one piece, and for an address in no region.
    const Region* region = nullptr;
    Bytes offset = 0;
    Bytes bytes = 0;

    bool holds(Bytes width) const { return offset >= 0 && offset + width <= bytes; }
    /// The lanes of one request must be less than 1 GiB apart.
    bool goesWith(const Piece& other) const
    {
        return space == other.space && region == other.region && offset / gib == other.offset / gib;
    }
};

Piece pieceAt(const Core& core, Space space, std::uint64_t address)
{
    if (space == Space::Generic)
        space = spaceAt(address);
    const Bytes offset = static_cast<std::int32_t>(address);
    switch (space) {
    case Space::Shared: return {space, nullptr, offset, std::ssize(core.block->shared)};
    case Space::Local: return {space, nullptr, offset, core.activation->localEnd};
    case Space::Parameter: return {space, nullptr, offset, std::ssize(core.running->launch.parameters)};
    default: break;
    }
    const Region* region = core.running->memory.find(address);
    if (region == nullptr)
        return {space};
    return {space, region, static_cast<Bytes>(address - region->address), region->bytes};
}

void describeTarget(const Core& core, const Piece& piece, std::uint64_t address, OutOfBounds& access)
{
    static const std::map<Space, std::string_view> names{{Space::Shared, "shared memory"},
                                                         {Space::Local, "local memory"},
                                                         {Space::Parameter, "the kernel's parameters"}};
    if (const auto name = names.find(piece.space); name != names.end()) {
        access.buffer = name->second;
        access.bufferBytes = piece.bytes;
        access.offset = piece.offset;
    } else if (const Region* region = core.running->memory.nearest(address)) {
        access.buffer = region->name;
        access.bufferBytes = region->bytes;
        access.offset = static_cast<Bytes>(address - region->address);
    }
}

void recordStray(Core& core, const Site& site, int lane, const Piece& piece, std::uint64_t address)
{
    const int line = core.kernel->instructions[site.instruction].line;
    const bool writes = site.action != Action::Load;
    Evidence::Stray& stray = core.evidence.strays[{line, writes}];
    if (stray.access.count++ > 0)
        return;
    stray.block = core.block->index;
    stray.access.location = core.kernel->lines[line];
    stray.access.block = core.block->position;
    stray.access.thread = core.threadOf(lane);
    stray.access.writes = writes;
    stray.access.width = site.width;
    describeTarget(core, piece, address, stray.access);
}

[[noreturn]] void stopAtMisalignment(const Core& core, const Site& site, int lane)
{
    stopLaunch(
        Fault::Kind::Misaligned,
        fmt::format(
            "The kernel stopped, because {} accessed {} bytes at an address that is not a multiple of {}.",
            core.describeThread(lane), site.width, site.width),
        core.kernel->lines[core.kernel->instructions[site.instruction].line]);
}

std::uint64_t addressOf(const Core& core, const Step& step, int lane)
{
    const Operand& operand = step.operands[step.results];
    std::uint64_t address = core.valueOf(operand, lane);
    if (operand.storage == Storage::Word)
        address = Shape::scaled(static_cast<std::uint32_t>(address), core.kernel->sites[step.site]);
    return address + core.sites[step.site].offset;
}

void clearResults(const Core& core, const Step& step, LaneMask lanes)
{
    for (const Operand& result : std::span(step.operands).first(step.results))
        fillLanes(core.at(result), result.storage, lanes, 0);
}

} // namespace

void accessInParts(Core& core, const Step& step, LaneMask lanes)
{
    const Site& site = core.kernel->sites[step.site];
    PerLane<std::uint64_t> addresses{};
    PerLane<Piece> pieces{};
    LaneMask left = 0;
    for (const int lane : LanesOf{lanes}) {
        addresses[lane] = addressOf(core, step, lane);
        pieces[lane] = pieceAt(core, site.space, addresses[lane]);
        const Piece& piece = pieces[lane];
        if (!piece.holds(site.width) || (piece.space == Space::Parameter && site.action != Action::Load)) {
            recordStray(core, site, lane, piece, addresses[lane]);
            continue;
        }
        if (addresses[lane] % site.width != 0)
            stopAtMisalignment(core, site, lane);
        if (piece.region == nullptr)
            addresses[lane] = windowOf(piece.space) + piece.offset;
        left |= maskOf(lane);
    }
    clearResults(core, step, lanes & ~left);

    std::int64_t& requests = core.tally.sites[step.site].global.requests;
    const std::int64_t requestsBefore = requests;
    Shape shape;
    while (left != 0) {
        LaneMask part = 0;
        for (const int lane : LanesOf{left}) {
            if (pieces[lane].goesWith(pieces[std::countr_zero(left)]))
                part |= maskOf(lane);
        }
        shape.follow(addresses.data(), part, site.width);
        serveRequest(core, step, shape, shape.lowest());
        left &= ~part;
    }
    // To a GPU, the parts are one request.
    requests = std::min(requests, requestsBefore + 1);
}

void loadPartially(Core& core, const Step& step, LaneMask lanes)
{
    const Site& site = core.kernel->sites[step.site];
    LaneMask whole = 0;
    for (const int lane : LanesOf{lanes}) {
        const auto bytes = static_cast<Bytes>(core.valueOf(step.operands[step.count - 1], lane));
        if (bytes >= site.width) {
            whole |= maskOf(lane);
            continue;
        }
        const std::uint64_t address = addressOf(core, step, lane);
        const Piece piece = pieceAt(core, Space::Global, address);
        std::array<std::uint32_t, 4> words{};
        if (bytes > 0 && piece.holds(bytes)) {
            std::copy_n(piece.region->data + piece.offset, bytes, reinterpret_cast<std::byte*>(words.data()));
            const auto begin = static_cast<std::uint64_t>(piece.offset);
            if (TouchMap* touches = core.running->memory.touchMapOf(*piece.region, Action::Load))
                touches->mark({begin, begin + bytes});
        } else if (bytes > 0) {
            recordStray(core, site, lane, piece, address);
        }
        for (int i = 0; i < step.results; ++i)
            fillLanes(core.at(step.operands[i]), Storage::Word, maskOf(lane), words[i]);
    }
    if (whole != 0)
        accessInParts(core, step, whole);
}

std::span<std::byte> memoryFrom(const Core& core, int lane, std::uint64_t address)
{
    const Piece piece = pieceAt(core, Space::Generic, address);
    if (!piece.holds(1))
        return {};
    std::byte* start = nullptr;
    switch (piece.space) {
    case Space::Shared: start = core.block->shared.data(); break;
    case Space::Local: start = core.warp->localOf(lane); break;
    case Space::Parameter: start = const_cast<std::byte*>(core.running->launch.parameters.data()); break;
    default: start = piece.region->data; break;
    }
    return std::span(start, piece.bytes).subspan(piece.offset);
}

} // namespace warpline::ptx
