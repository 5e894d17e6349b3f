#include "engine/core/Text.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/timeline/BarLabels.h"
#include "ui/timeline/Painters.h"

#include <QPainter>

#include <fmt/format.h>

#include <algorithm>

#include <map>

namespace warpline::ui {
namespace {

constexpr double foldBelow = 3;
constexpr double roundFrom = 7;
constexpr double dimmed = 0.2;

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

QColor colorOfWaiting()
{
    return blended(theme().hostCall, theme().card, 0.25);
}

class RowPainter {
public:
    RowPainter(QPainter& painter, const Frame& frame, const RowBox& box)
        : m_painter(painter), m_frame(frame), m_box(box), m_trace(frame.scene[box.section].shown->trace()),
          m_isCurrent(box.section + 1 == frame.scene.size()),
          m_narrowestLabel(QFontMetricsF(painter.font()).height() * (isMagnified() ? 0.7 : 0.9))
    {
    }

    void paint()
    {
        const TimeScale& scale = m_frame.geometry.scale;
        const double foldTime = foldBelow * scale.timePerPixel();
        const auto isThin = [&](const Item& item) {
            return static_cast<double>(item.end - item.start) < foldTime;
        };
        const std::span<const Item> items =
            itemsIn(*m_box.row, std::llround(scale.range.from), std::llround(scale.range.to));
        for (auto first = items.begin(); first != items.end();) {
            auto end = first + 1;
            if (isThin(*first)) {
                // Cells are fixed in time, so blocks do not shimmer during a pan.
                const double cellEnd =
                    (std::floor(static_cast<double>(first->start) / foldTime) + 1) * foldTime;
                end = std::ranges::lower_bound(end, items.end(), static_cast<Nanoseconds>(std::ceil(cellEnd)),
                                               {}, &Item::start);
                end -= isThin(end[-1]) ? 0 : 1;
            }
            if (end - first == 1)
                paintBar(*first);
            else
                paintBlock({first, end});
            first = end;
        }
        paintBarLabels(m_painter, m_labels);
    }

private:
    QColor colorOf(const Item& item, ColorMode mode) const
    {
        const Theme& colors = theme();
        if (const OpId id = item.ref.operation(); isSet(id))
            return seriesColor(colorIndex(m_trace.operations[id], mode, m_trace.source));
        if (const auto range = rangeOf(m_trace, item.ref)) {
            const RangeKind kind = m_trace.ranges[*range].kind;
            return kind == RangeKind::Staging
                       ? blended(colors.warning, colors.card, 0.6)
                       : blended(colors.accent, colors.card, kind == RangeKind::Nvtx ? 0.4 : 0.2);
        }
        const bool waits = isSync(m_trace.hostCalls[idAt<HostCallId>(item.ref.index)].role);
        return waits ? colorOfWaiting() : colors.hostCall;
    }

    bool isHighlighted(const Item& item) const
    {
        if (isSet(item.ref.operation()))
            return m_frame.view.highlighted[item.ref.index];
        const auto range = rangeOf(m_trace, item.ref);
        const NameId name =
            range ? m_trace.ranges[*range].name : m_trace.hostCalls[idAt<HostCallId>(item.ref.index)].name;
        return indexOf(name) < m_frame.view.highlightedNames.size() &&
               m_frame.view.highlightedNames[indexOf(name)];
    }

    /// Of a block, only the first few are looked at, so that a frame's cost still follows its pixels.
    QColor dimmedUnlessHighlighted(const QColor& color, std::span<const Item> items) const
    {
        constexpr std::size_t mostLookedAt = 64;
        const bool stands = !m_isCurrent || m_frame.view.highlighted.empty() ||
                            std::ranges::any_of(items.first(std::min(items.size(), mostLookedAt)),
                                                [this](const Item& item) { return isHighlighted(item); });
        return stands ? color : blended(color, theme().card, dimmed);
    }

    /// Many bars as one, as strong as they are dense. One chunk's colour would mean nothing here.
    void paintBlock(std::span<const Item> items)
    {
        const Item& last = items.back();
        const Nanoseconds busy = last.busyBefore + last.end - last.start - items.front().busyBefore;
        const double cell = foldBelow * m_frame.geometry.scale.timePerPixel();
        const double density =
            static_cast<double>(busy) / std::max(cell, static_cast<double>(last.end - items.front().start));
        // One colour for a whole row, since whichever bar begins a block would make false stripes.
        const QColor color =
            colorOf(m_box.row->front(),
                    m_frame.view.lanes == LaneMode::Streams ? ColorMode::Stream : ColorMode::Kind);
        fill(m_frame.geometry.rectOf(m_box, items.front().start, last.end),
             blended(dimmedUnlessHighlighted(color, items), theme().card, 0.35 + 0.65 * density));
    }

    void paintBar(const Item& item)
    {
        const QColor color = dimmedUnlessHighlighted(colorOf(item, m_frame.view.colors), {&item, 1});
        QRectF rect = m_frame.geometry.rectOf(m_box, item.start, item.end);
        paintWait(item, color);
        if (rect.width() < roundFrom) {
            fill(rect.adjusted(0, 0, rect.width() >= foldBelow ? -1 : 0, 0), color);
            return;
        }
        rect.adjust(0, 0, -1, 0);
        m_painter.setRenderHint(QPainter::Antialiasing);
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(color);
        m_painter.drawRoundedRect(rect, 2.5, 2.5);
        m_painter.setRenderHint(QPainter::Antialiasing, false);

        const QRectF visible = rect.intersected(
            {m_frame.geometry.area.left(), rect.top(), m_frame.geometry.area.width(), rect.height()});
        if (visible.width() >= m_narrowestLabel)
            m_labels.push_back({visible, labelOf(m_trace, item.ref), textColorOn(color)});
    }

    /// The part of an event pair in which the operation only waited: a line, never a bar. In an engine's lane
    /// other work lies there, so it shows only for the selection.
    void paintWait(const Item& item, const QColor& color)
    {
        const OpId id = item.ref.operation();
        if (!isSet(id) || m_trace.operations[id].waited == 0 || m_frame.view.lanes != LaneMode::Streams)
            return;
        const QRectF wait =
            m_frame.geometry.rectOf(m_box, item.start - m_trace.operations[id].waited, item.start);
        m_painter.setPen(QPen(color, 1.5, Qt::DotLine));
        m_painter.drawLine(QPointF(wait.left(), wait.center().y()), QPointF(wait.right(), wait.center().y()));
    }

    void fill(const QRectF& rect, const QColor& color)
    {
        const double left = std::round(rect.left());
        m_painter.fillRect(
            QRectF(left, rect.top(), std::max(std::round(rect.right()) - left, 1.0), rect.height()), color);
    }

    QPainter& m_painter;
    const Frame& m_frame;
    const RowBox& m_box;
    const Trace& m_trace;
    bool m_isCurrent;
    double m_narrowestLabel;
    std::vector<BarLabel> m_labels;
};

} // namespace

QColor colorOf(const Operation& operation, ColorMode mode, Source source)
{
    return seriesColor(colorIndex(operation, mode, source));
}

std::vector<std::pair<QColor, QString>> legendOf(const Frame& frame)
{
    constexpr std::size_t colors = 8;
    constexpr std::size_t mostMeanings = 3;
    std::map<std::size_t, std::vector<std::string>> meanings;
    for (const Section& section : frame.scene) {
        const Trace& trace = section.shown->trace();
        for (const Operation& operation : trace.operations) {
            const bool folds = static_cast<double>(operation.duration()) <
                                   foldBelow / 2 * frame.geometry.scale.timePerPixel() &&
                               trace.operations.size() > 200;
            const ColorMode mode = !folds                                  ? frame.view.colors
                                   : frame.view.lanes == LaneMode::Streams ? ColorMode::Stream
                                                                           : ColorMode::Kind;
            std::vector<std::string>& known = meanings[colorIndex(operation, mode, trace.source) % colors];
            if (known.size() > mostMeanings)
                continue;
            if (std::string meaning = (folds ? "many short: " : "") + meaningOf(operation, mode, trace);
                std::ranges::count(known, meaning) == 0)
                known.push_back(known.size() == mostMeanings ? "…" : std::move(meaning));
        }
    }
    std::vector<std::pair<QColor, QString>> keys;
    keys.reserve(meanings.size() + 2);
    for (const auto& [index, known] : meanings)
        keys.emplace_back(seriesColor(index), qt(joined(known, ", ")));
    // In grey, these two would pass for chunks. Their lane is named, and so are they.
    if (!theme().isGrey) {
        keys.emplace_back(theme().hostCall, "host call");
        keys.emplace_back(colorOfWaiting(), "host waits");
    }
    if (std::ranges::any_of(frame.scene,
                            [](const Section& each) { return !each.shown->unfocused->races.empty(); }))
        keys.emplace_back(QColor(), "in a data race");
    return keys;
}

void paintBars(QPainter& painter, const Frame& frame)
{
    painter.setFont(scaledFont(frame.font, 0.85, true));
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (const RowBox& box : frame.geometry.rows) {
        if (box.top + box.height >= frame.geometry.area.top() && box.top <= frame.geometry.area.bottom())
            RowPainter(painter, frame, box).paint();
    }
}

} // namespace warpline::ui
