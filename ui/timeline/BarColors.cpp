#include "ui/timeline/Painters.h"

#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/Theme.h"

#include <fmt/format.h>

#include <map>

namespace warpline::ui {
namespace {

enum class ColoredBy : std::uint8_t { Chunk, Name, Stream, Kind };

ColoredBy coloredBy(const Operation& operation, ColorMode mode, Source source)
{
    if (mode == ColorMode::Chunk && operation.chunk != noChunk)
        return ColoredBy::Chunk;
    // A profiler's trace has no chunks, but its names tell the operations apart.
    if (mode == ColorMode::Chunk && source == Source::Imported)
        return ColoredBy::Name;
    // In a run without chunks, the default stream alone would make every bar grey.
    const bool byStream =
        mode == ColorMode::Stream || (mode == ColorMode::Chunk && operation.stream != StreamId{});
    return byStream && isSet(operation.stream) ? ColoredBy::Stream : ColoredBy::Kind;
}

/// There are more kinds than colours, so the later ones share with kinds that seldom stand beside them.
std::size_t colorIndexOfKind(OpKind kind)
{
    if (kind == OpKind::PeerCopy)
        return indexOf(OpKind::MigrationUp);
    return indexOf(kind == OpKind::HostFunction ? OpKind::MigrationAcross : kind);
}

std::size_t colorIndex(const Operation& operation, ColoredBy by)
{
    switch (by) {
    case ColoredBy::Chunk: return operation.chunk;
    case ColoredBy::Name: return indexOf(operation.name);
    case ColoredBy::Stream: return indexOf(operation.stream) + 7; // The default stream takes the last colour.
    default: return colorIndexOfKind(operation.kind);
    }
}

std::string meaningOf(const Operation& operation, ColoredBy by, const Trace& trace)
{
    switch (by) {
    case ColoredBy::Chunk: return fmt::format("chunk {}", operation.chunk);
    case ColoredBy::Name: return shortened(shortKernelName(trace.names[operation.name]), 24);
    case ColoredBy::Kind: return std::string(nameOf(operation.kind));
    case ColoredBy::Stream: break;
    }
    const std::string& name = trace.streams[operation.stream].name;
    return contains(name, "stream") || name.starts_with("graph ") ? name : "stream " + name;
}

struct HostKey {
    QColor color;
    std::string_view meaning;
};

/// `item` is a host call or a range.
HostKey hostKeyOf(const Trace& trace, ItemRef item)
{
    const Theme& colors = theme();
    const auto range = rangeOf(trace, item);
    if (!range && isSync(trace.hostCalls[idAt<HostCallId>(item.index)].role))
        return {blended(colors.hostCall, colors.card, 0.25), "host waits"};
    if (!range)
        return {colors.hostCall, "host call"};
    switch (trace.ranges[*range].kind) {
    case RangeKind::Staging: return {blended(colors.warning, colors.card, 0.6), "staging"};
    case RangeKind::Overhead: return {blended(colors.warning, colors.card, 0.6), "driver overhead"};
    case RangeKind::Nvtx: return {blended(colors.accent, colors.card, 0.4), "named range"};
    case RangeKind::Operator: break;
    }
    return {blended(colors.accent, colors.card, 0.2), "operator"};
}

/// Returns the item and the mode that decide a piece's colour. All folded blocks of a row get the same,
/// since colouring each by its first bar would make false stripes.
std::pair<ItemRef, ColorMode> colorSourceOf(const ViewState& view, const Row& row,
                                            std::span<const Item> piece)
{
    if (piece.size() == 1)
        return {piece.front().ref, view.colors};
    return {row.front().ref, view.lanes == LaneMode::Streams ? ColorMode::Stream : ColorMode::Kind};
}

} // namespace

QColor colorOf(const Operation& operation, ColorMode mode, Source source)
{
    return seriesColor(colorIndex(operation, coloredBy(operation, mode, source)));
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
    constexpr std::size_t colorCount = 8;
    constexpr std::size_t maxMeanings = 3;
    std::map<std::size_t, std::vector<std::string>> meanings;
    std::map<std::string_view, QColor> hostColors;
    for (const RowBox& box : frame.geometry.rows) {
        const Trace& trace = frame.scene[box.section].shown->trace();
        forEachPiece(*box.row, frame.geometry.scale, [&](std::span<const Item> piece) {
            const auto [item, mode] = colorSourceOf(frame.view, *box.row, piece);
            if (!isSet(item.operation())) {
                const HostKey key = hostKeyOf(trace, item);
                hostColors.emplace(key.meaning, key.color);
                return;
            }
            const Operation& operation = trace.operations[item.operation()];
            const ColoredBy by = coloredBy(operation, mode, trace.source);
            std::vector<std::string>& known = meanings[colorIndex(operation, by) % colorCount];
            std::string meaning = meaningOf(operation, by, trace) + (piece.size() > 1 ? " (many short)" : "");
            if (known.size() <= maxMeanings && std::ranges::count(known, meaning) == 0)
                known.push_back(known.size() == maxMeanings ? "…" : std::move(meaning));
        });
    }
    std::vector<std::pair<QColor, QString>> keys;
    for (const auto& [index, known] : meanings)
        keys.emplace_back(seriesColor(index), qt(joined(known, ", ")));
    // In grey, host colours would pass for chunks. Their bars and lanes carry names anyway.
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
