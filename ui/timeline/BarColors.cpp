#include "ui/timeline/BarColors.h"

#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/timeline/Folding.h"

#include <fmt/format.h>

#include <map>

namespace warpline::ui {
namespace {

/// In a run without chunks, the default stream alone would make every bar grey.
bool goesByStream(const Operation& operation, ColorMode mode)
{
    return isSet(operation.stream) &&
           (mode == ColorMode::Stream || (mode == ColorMode::Chunk && operation.stream != StreamId{}));
}

std::size_t colorIndex(const Operation& operation, ColorMode mode, Source source)
{
    // An imported trace has names where a run has chunks.
    if (mode == ColorMode::Chunk && operation.chunk == noChunk && source == Source::Imported)
        return indexOf(operation.name);
    if (mode == ColorMode::Chunk && operation.chunk != noChunk)
        return operation.chunk;
    // The default stream comes first in the table, and takes the last colour.
    if (goesByStream(operation, mode))
        return indexOf(operation.stream) + 7;
    return indexOf(operation.kind);
}

std::string meaningOf(const Operation& operation, ColorMode mode, const Trace& trace)
{
    if (mode == ColorMode::Chunk && operation.chunk == noChunk && trace.source == Source::Imported)
        return shortened(shortKernelName(trace.names[operation.name]), 24);
    if (mode == ColorMode::Chunk && operation.chunk != noChunk)
        return fmt::format("chunk {}", operation.chunk);
    if (!goesByStream(operation, mode))
        return std::string(nameOf(operation.kind));
    const std::string& name = trace.streams[operation.stream].name;
    return name.find("stream") == std::string::npos ? "stream " + name : name;
}

struct HostKey {
    QColor color;
    std::string_view meaning;
};

/// Of a call or a range.
HostKey hostKeyOf(const Trace& trace, ItemRef item)
{
    const Theme& colors = theme();
    const auto range = rangeOf(trace, item);
    if (!range)
        return isSync(trace.hostCalls[idAt<HostCallId>(item.index)].role)
                   ? HostKey{blended(colors.hostCall, colors.card, 0.25), "host waits"}
                   : HostKey{colors.hostCall, "host call"};
    switch (trace.ranges[*range].kind) {
    case RangeKind::Staging: return {blended(colors.warning, colors.card, 0.6), "staging"};
    case RangeKind::Nvtx: return {blended(colors.accent, colors.card, 0.4), "named range"};
    case RangeKind::Operator: break;
    }
    return {blended(colors.accent, colors.card, 0.2), "operator"};
}

/// The item that gives a piece its colour, and by what.
struct ColorSource {
    ItemRef item;
    ColorMode mode;
};

/// All blocks of a row have one colour, since whichever bar begins a block would make false stripes.
ColorSource colorSourceOf(const ViewState& view, const Row& row, std::span<const Item> piece)
{
    if (piece.size() == 1)
        return {piece.front().ref, view.colors};
    return {row.front().ref, view.lanes == LaneMode::Streams ? ColorMode::Stream : ColorMode::Kind};
}

} // namespace

QColor colorOf(const Operation& operation, ColorMode mode, Source source)
{
    return seriesColor(colorIndex(operation, mode, source));
}

QColor colorOfPiece(const Frame& frame, const RowBox& box, std::span<const Item> piece)
{
    const Trace& trace = frame.scene[box.section].shown->trace();
    const auto [item, mode] = colorSourceOf(frame.view, *box.row, piece);
    if (const OpId id = item.operation(); isSet(id))
        return colorOf(trace.operations[id], mode, trace.source);
    return hostKeyOf(trace, item).color;
}

std::vector<std::pair<QColor, QString>> legendOf(const Frame& frame)
{
    constexpr std::size_t colors = 8;
    constexpr std::size_t maxMeanings = 3;
    std::map<std::size_t, std::vector<std::string>> meanings;
    std::map<std::string_view, QColor> hostColors;
    for (const RowBox& box : frame.geometry.rows) {
        const Trace& trace = frame.scene[box.section].shown->trace();
        forEachPiece(*box.row, frame.geometry.scale, [&](std::span<const Item> piece) {
            const ColorSource source = colorSourceOf(frame.view, *box.row, piece);
            if (!isSet(source.item.operation())) {
                const HostKey key = hostKeyOf(trace, source.item);
                hostColors.emplace(key.meaning, key.color);
                return;
            }
            const Operation& operation = trace.operations[source.item.operation()];
            std::vector<std::string>& known =
                meanings[colorIndex(operation, source.mode, trace.source) % colors];
            std::string meaning =
                meaningOf(operation, source.mode, trace) + (piece.size() > 1 ? " (many short)" : "");
            if (known.size() <= maxMeanings && std::ranges::count(known, meaning) == 0)
                known.push_back(known.size() == maxMeanings ? "…" : std::move(meaning));
        });
    }
    std::vector<std::pair<QColor, QString>> keys;
    keys.reserve(meanings.size() + hostColors.size() + 1);
    for (const auto& [index, known] : meanings)
        keys.emplace_back(seriesColor(index), qt(joined(known, ", ")));
    // In grey, these would pass for chunks. Their lanes are named, and so are they.
    if (!theme().isGrey) {
        for (const auto& [meaning, color] : hostColors)
            keys.emplace_back(color, qt(meaning));
    }
    if (std::ranges::any_of(frame.scene,
                            [](const Section& each) { return !each.shown->unfocused->races.empty(); }))
        keys.emplace_back(QColor(), "in a data race");
    return keys;
}

} // namespace warpline::ui
