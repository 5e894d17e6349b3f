#include "engine/analysis/RaceRemedies.h"

#include "engine/program/HappensBefore.h"

#include <algorithm>

namespace warpline {
namespace {

/// Returns the range from the first to the last byte of the buffer that the call reads, or that it writes.
program::Range reachOfCall(const Program& program, CallId id, BufferId buffer, bool writes)
{
    Bytes begin = std::numeric_limits<Bytes>::max();
    Bytes end = 0;
    for (const program::Touch& touch : touchesOf(program, program.calls[id])) {
        if (touch.range.buffer != buffer || touch.writes != writes)
            continue;
        begin = std::min(begin, touch.range.offset);
        end = std::max(end, touch.range.offset + (touch.count - 1) * touch.stride + touch.range.bytes);
    }
    return {buffer, std::min(begin, end), std::max<Bytes>(end - begin, 0)};
}

} // namespace

std::optional<program::Range> sharedEdgeOf(const Program& program, const Race& race)
{
    constexpr Bytes edgesInRange = 8;
    const program::Range first = reachOfCall(program, race.first, race.buffer, race.firstWrites);
    const program::Range later = reachOfCall(program, race.second, race.buffer, race.secondWrites);
    const Bytes begin = std::max(first.offset, later.offset);
    const Bytes shared = std::min(first.offset + first.bytes, later.offset + later.bytes) - begin;
    if (shared <= 0 || shared > std::min(first.bytes, later.bytes) / edgesInRange)
        return std::nullopt;
    return program::Range{race.buffer, begin, shared};
}

CallId recordBetween(const Program& program, CallId first, CallId later)
{
    for (std::size_t i = indexOf(first) + 1; i < indexOf(later); ++i) {
        const Call& call = program.calls[idAt<CallId>(i)];
        if (call.stream == program.calls[first].stream &&
            std::holds_alternative<program::Record>(call.action) &&
            issuingCall(program, idAt<CallId>(i)) == idAt<CallId>(i))
            return idAt<CallId>(i);
    }
    return none<CallId>;
}

int streamsStillUsing(const Program& program, const Race& race)
{
    races::HappensBefore order(program);
    std::map<StreamId, races::Use> lastUses;
    for (std::size_t i = 0; i < indexOf(race.second); ++i) {
        const Call& call = program.calls[idAt<CallId>(i)];
        const races::HappensBefore::Step step = order.add(idAt<CallId>(i));
        for (const program::Touch& touch : touchesOf(program, call)) {
            if (isGpuWork(call) && touch.range.buffer == race.buffer && (touch.writes || race.secondWrites))
                lastUses.insert_or_assign(call.stream, step.useOf(touch));
        }
    }
    const races::Clock& known = *order.add(race.second).clock;
    return static_cast<int>(
        std::ranges::count_if(lastUses, [&](const auto& entry) { return !entry.second.isBefore(known); }));
}

} // namespace warpline
