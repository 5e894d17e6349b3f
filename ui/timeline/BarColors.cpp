#include "ui/timeline/Painters.h"

#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/Theme.h"

#include <fmt/format.h>

#include <map>

namespace warpline::ui {
namespace {

enum class ColoredBy : std::uint8_t { Chunk, Name, Stream, Kind };

constexpr std::size_t communicationColor = 5;

ColoredBy coloredBy(const Shown& shown, const Operation& operation, ColorMode mode)
{
    // A profiler's trace has no chunks, but its names tell the kernels apart.
    if (mode == ColorMode::Chunk && shown.isLikeCapture() && operation.chunk == noChunk)
        return operation.kind == OpKind::Kernel ? ColoredBy::Name : ColoredBy::Kind;
    if (mode == ColorMode::Chunk && operation.chunk != noChunk)
        return ColoredBy::Chunk;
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

std::size_t colorIndex(const Shown& shown, const Operation& operation, ColoredBy by)
{
    if (by == ColoredBy::Chunk)
        return operation.chunk;
    if (by == ColoredBy::Stream)
        return indexOf(operation.stream) + 7; // The default stream takes the last colour.
    if (shown.bars->communication.contains(operation))
        return communicationColor;
    return by == ColoredBy::Name ? shown.bars->colorOfName[operation.name] : colorIndexOfKind(operation.kind);
}

std::string meaningOf(const Shown& shown, const Operation& operation, ColoredBy by)
{
    if (by == ColoredBy::Chunk)
        return fmt::format("chunk {}", operation.chunk);
    if (by == ColoredBy::Stream) {
        const std::string name = streamName(shown.trace(), operation.stream);
        return contains(name, "stream") || name.starts_with("graph ") ? name : "stream " + name;
    }
    if (shown.bars->communication.contains(operation))
        return "communication";
    if (by == ColoredBy::Name)
        return shortened(shown.trace().labelOf(operation), 24);
    return std::string(nameOf(operation.kind));
}

struct HostKey {
    QColor color;
    /// It is empty where the colour only tells names apart.
    std::string_view meaning;
};

/// `item` is a host call or a range.
HostKey hostKeyOf(const Shown& shown, ItemRef item, ColorMode mode)
{
    const Theme& colors = theme();
    const Trace& trace = shown.trace();
    const auto index = rangeOf(trace, item);
    if (!index && isSync(trace.hostCalls[idAt<HostCallId>(item.index)].role))
        return {blended(colors.hostCall, colors.card, 0.25), "host waits"};
    if (!index)
        return {colors.hostCall, "host call"};
    const HostRange& range = trace.ranges[*index];
    if (range.kind == RangeKind::Staging)
        return {blended(colors.warning, colors.card, 0.6), "staging"};
    if (range.kind == RangeKind::Overhead)
        return {blended(colors.bad, colors.card, 0.5), "held by the driver"};
    const bool isOperator = range.kind == RangeKind::Operator;
    const double strength = isOperator ? 0.25 : 0.4;
    if (shown.isLikeCapture() && mode == ColorMode::Chunk)
        return {blended(seriesColor(shown.bars->colorOfName[range.name]), colors.card, strength), ""};
    return {blended(colors.accent, colors.card, strength), isOperator ? "operator" : "named range"};
}

/// Returns the item and the mode that decide a piece's colour. All folded blocks of a row get the same,
/// since colouring each by its first bar would make false stripes.
std::pair<ItemRef, ColorMode> colorSourceOf(const Frame& frame, const RowBox& box,
                                            std::span<const Item> piece)
{
    const ColorMode ofBlocks = frame.view.lanes == LaneMode::Streams ? ColorMode::Stream : ColorMode::Kind;
    if (piece.size() > 1)
        return {box.row->front().ref, ofBlocks};
    // In a capture, a thin bar that happens to stand alone would make such stripes too.
    const Item& item = piece.front();
    const bool isThin =
        static_cast<double>(item.end - item.start) < foldBelow * frame.geometry.scale.timePerPixel();
    return {item.ref,
            isThin && frame.scene[box.section].shown->isLikeCapture() ? ofBlocks : frame.view.colors};
}

} // namespace

QColor colorOf(const Shown& shown, const Operation& operation, ColorMode mode)
{
    return seriesColor(colorIndex(shown, operation, coloredBy(shown, operation, mode)));
}

QColor colorOf(Activity activity)
{
    switch (activity) {
    case Activity::Compute: return seriesColor(colorIndexOfKind(OpKind::Kernel));
    case Activity::Communication: return seriesColor(communicationColor);
    case Activity::Copy: return seriesColor(colorIndexOfKind(OpKind::Upload));
    case Activity::Idle: break;
    }
    return blended(theme().hostCall, theme().card, 0.4);
}

QColor colorOfPiece(const Frame& frame, const RowBox& box, std::span<const Item> piece)
{
    const Shown& shown = *frame.scene[box.section].shown;
    const auto [item, mode] = colorSourceOf(frame, box, piece);
    if (const OpId id = item.operation(); isSet(id))
        return colorOf(shown, shown.trace().operations[id], mode);
    return hostKeyOf(shown, item, mode).color;
}

std::vector<std::pair<QColor, QString>> legendOf(const Frame& frame)
{
    constexpr std::size_t colorCount = 8;
    constexpr std::size_t maxMeanings = 3;
    std::map<std::size_t, std::vector<std::string>> meanings;
    std::map<std::string_view, QColor> hostColors;
    for (const RowBox& box : frame.geometry.rows) {
        const Shown& shown = *frame.scene[box.section].shown;
        forEachPiece(*box.row, frame.geometry.scaleOf(box), [&](std::span<const Item> piece) {
            const auto [item, mode] = colorSourceOf(frame, box, piece);
            if (!isSet(item.operation())) {
                if (const HostKey key = hostKeyOf(shown, item, mode); !key.meaning.empty())
                    hostColors.emplace(key.meaning, key.color);
                return;
            }
            const Operation& operation = shown.trace().operations[item.operation()];
            const ColoredBy by = coloredBy(shown, operation, mode);
            std::vector<std::string>& known = meanings[colorIndex(shown, operation, by) % colorCount];
            std::string meaning = meaningOf(shown, operation, by);
            if (by != coloredBy(shown, operation, frame.view.colors))
                meaning += " (many short)";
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
