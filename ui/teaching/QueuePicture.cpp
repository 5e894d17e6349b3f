#include "ui/teaching/QueuePicture.h"

#include "engine/base/Text.h"
#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/timeline/BarColors.h"

#include <QPainter>

#include <fmt/format.h>

namespace warpline::ui {
namespace {

constexpr std::size_t maxShown = 48;
constexpr std::array titles{"Not yet issued", "Waiting in a stream", "Waiting for an engine", "Running",
                            "Done"};

class QueuePainter {
public:
    QueuePainter(QPainter& painter, const Trace& trace, ColorMode colors)
        : m_painter(painter), m_metrics(painter.font()), m_trace(trace), m_colors(colors)
    {
    }

    /// The operations flow to the right, so a queue's head is at its right end.
    void paintRow(QRectF row, const Queue& queue, std::size_t first, std::size_t* end = nullptr)
    {
        m_painter.fillRect(row, blended(theme().grid, theme().card, 0.6));
        std::size_t i = first;
        for (; i < queue.front.size(); ++i) {
            const Operation& operation = m_trace.operations[queue.front[i]];
            const QString label = qt(shortened(m_trace.labelOf(operation), 12));
            const double width = std::min(m_metrics.horizontalAdvance(label) + 9, row.width());
            const bool isLast = static_cast<std::int64_t>(i) + 1 == queue.length || end != nullptr;
            if (i > first && m_metrics.horizontalAdvance(label) + 9 +
                                     (isLast ? 0 : m_metrics.horizontalAdvance(rest(queue, i + 1)) + 4) >
                                 row.width())
                break;
            paintCell(m_painter, {row.right() - width, row.top(), width + 1, row.height() + 1},
                      colorOf(operation, m_colors, m_trace.source), label);
            row.setRight(row.right() - width - 1);
        }
        if (end != nullptr)
            *end = i;
        else if (static_cast<std::int64_t>(i) < queue.length &&
                 m_metrics.horizontalAdvance(rest(queue, i)) < row.width())
            write(row.adjusted(0, 0, -3, 0), rest(queue, i), Qt::AlignRight);
    }

    void paintStation(QRectF area, std::vector<Queue> queues, Station station)
    {
        paintCaption(m_painter, area,
                     QString(titles.at(indexOf(station))) + (station == Station::Running ? "" : "  →"));
        const double pitch =
            std::clamp(area.height() / std::max<double>(static_cast<double>(queues.size()), 4),
                       m_metrics.height() + 4, m_metrics.height() * 2.2);
        const auto rows = static_cast<std::size_t>(std::max(area.height() / pitch, 1.0));
        const auto rowAt = [&](std::size_t i) {
            return QRectF(area.left(), area.top() + static_cast<double>(i) * pitch, area.width(), pitch - 3);
        };
        if (station == Station::Host) {
            std::size_t next = 0;
            for (std::size_t i = 0; i < std::min<std::size_t>(rows, 4); ++i)
                paintRow(rowAt(i), queues.front(), next,
                         i + 1 < std::min<std::size_t>(rows, 4) ? &next : nullptr);
            return;
        }
        if (queues.size() > rows && station == Station::StreamQueue)
            std::ranges::stable_sort(queues, {}, [](const Queue& queue) { return queue.length == 0; });
        double names = 0;
        for (const Queue& queue : queues)
            names = std::max(names,
                             station == Station::Running
                                 ? 0
                                 : std::min(m_metrics.horizontalAdvance(qt(queue.name)) + 8,
                                            area.width() * (station == Station::EngineQueue ? 0.6 : 0.45)));
        for (std::size_t i = 0; i < std::min(rows, queues.size()); ++i) {
            if (i + 1 == rows && queues.size() > rows)
                return write(rowAt(i), QString("and %1 more").arg(queues.size() - i), Qt::AlignLeft);
            write(rowAt(i), m_metrics.elidedText(qt(queues[i].name), Qt::ElideMiddle, names), Qt::AlignLeft);
            paintRow(rowAt(i).adjusted(names, 0, 0, 0), queues[i], 0);
        }
    }

private:
    static QString rest(const Queue& queue, std::size_t shown)
    {
        return "+" + qt(withCommas(queue.length - static_cast<std::int64_t>(shown)));
    }

    void write(const QRectF& box, const QString& text, Qt::Alignment alignment)
    {
        m_painter.setPen(theme().muted);
        m_painter.drawText(box, static_cast<int>(alignment | Qt::AlignVCenter), text);
    }

    QPainter& m_painter;
    QFontMetricsF m_metrics;
    const Trace& m_trace;
    ColorMode m_colors;
};

} // namespace

Queues queuesAt(const Trace& trace, const Journeys& journeys, Nanoseconds time)
{
    // Every queue that is ever used keeps its row, so that nothing jumps while it plays.
    std::map<StreamId, Queue> streams;
    std::map<std::pair<GpuOrdinal, Engine>, std::array<Queue, 2>> engines;
    Queues queues{{{Queue{}}, {}, {}, {}, {Queue{}}}};
    for (const OpId id : journeys.issueOrder) {
        const Operation& operation = trace.operations[id];
        std::array<Queue, 2>& engine =
            engines[{operation.gpu, engineOf(operation.kind, trace.device(operation.gpu).copyEngines)}];
        const std::array places{&queues.front().front(), &streams[operation.stream], &engine.front(),
                                &engine.back(), &queues.back().front()};
        Queue& queue = *places.at(indexOf(journeys.byOperation[id].stationAt(time)));
        if (queue.length++ < std::int64_t{maxShown})
            queue.front.push_back(id);
    }
    for (auto& [id, queue] : streams) {
        queue.name = isSet(id) ? trace.streams[id].name : "no stream";
        queues[indexOf(Station::StreamQueue)].push_back(std::move(queue));
    }
    for (auto& [key, pair] : engines) {
        pair[0].name = pair[1].name = engineLabel(trace, key.first, key.second);
        std::ranges::stable_sort(pair[0].front, {}, [&](OpId id) { return trace.operations[id].start; });
        queues[indexOf(Station::EngineQueue)].push_back(std::move(pair[0]));
        queues[indexOf(Station::Running)].push_back(std::move(pair[1]));
    }
    return queues;
}

void paintQueues(QPainter& painter, const QRectF& area, const Trace& trace, const Queues& queues,
                 ColorMode colors)
{
    constexpr std::array shares{0.22, 0.33, 0.32, 0.13};
    // The stations go under one another only where each then has room for its title and three rows.
    const double line = painter.fontMetrics().height();
    const bool isNarrow = area.width() < 45 * line && area.height() > 19 * line;
    QueuePainter picture(painter, trace, colors);
    double done = 0;
    for (const Station station : IdRange<Station>{shares.size()}) {
        const double share = isNarrow ? 0.25 : shares.at(indexOf(station));
        const QRectF box =
            isNarrow
                ? QRectF(area.left(), area.top() + done * area.height(), area.width(), share * area.height())
                : QRectF(area.left() + done * area.width(), area.top(),
                         share * area.width() - (station == Station::Running ? 0 : 14), area.height());
        picture.paintStation(box, queues.at(indexOf(station)), station);
        done += share;
    }
}

std::string describe(const Trace& trace, const Queues& queues)
{
    std::vector<std::string> parts;
    for (std::size_t station = 0; station < queues.size(); ++station) {
        std::vector<std::string> labels;
        for (const Queue& queue : queues.at(station)) {
            for (const OpId id : queue.front)
                labels.push_back(trace.labelOf(trace.operations[id]));
        }
        parts.push_back(
            fmt::format("{}: {}.", titles.at(station), labels.empty() ? "nothing" : joined(labels, " ")));
    }
    return joined(parts, " ");
}

} // namespace warpline::ui
