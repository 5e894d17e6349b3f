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

constexpr std::int64_t maxShown = 48;
constexpr std::array stationTitles{"Not yet issued", "Waiting in a stream", "Waiting for an engine",
                                   "Running", "Done"};
/// At each station, the queues' names take at most this share of the width.
constexpr std::array maxNameShares{0.0, 0.45, 0.6, 0.0};

/// Returns "+12" where 12 operations follow those that are shown.
QString overflowText(const Queue& queue, std::int64_t shown)
{
    return "+" + qt(withCommas(queue.length - shown));
}

struct QueuePainter {
    QPainter& painter;
    const Trace& trace;
    ColorMode colors;
    QFontMetricsF metrics{painter.font()};

    /// Draws operations from `first` on, with the queue's head at the right end, and returns the index of the
    /// first that did not fit. A queue's last row also says how many are left out.
    int paintRow(QRectF row, const Queue& queue, int first, bool isLastRow) const
    {
        painter.fillRect(row, blended(theme().grid, theme().card, 0.6));
        int i = first;
        for (; i < std::ssize(queue.front); ++i) {
            const Operation& operation = trace.operations[queue.front[i]];
            const QString label = qt(shortened(trace.labelOf(operation), 12));
            const double needed = metrics.horizontalAdvance(label) + 9;
            const bool mayOverflow = isLastRow && i + 1 != queue.length;
            const double reserved =
                mayOverflow ? metrics.horizontalAdvance(overflowText(queue, i + 1)) + 4 : 0;
            if (i > first && needed + reserved > row.width())
                break;
            const double width = std::min(needed, row.width());
            paintCell(painter, {row.right() - width, row.top(), width + 1, row.height() + 1},
                      colorOf(operation, colors, trace.source), label);
            row.setRight(row.right() - width - 1);
        }
        const QString overflow = overflowText(queue, i);
        if (isLastRow && i < queue.length && metrics.horizontalAdvance(overflow) < row.width())
            paintLabel(painter, row.adjusted(0, 0, -3, 0), overflow, theme().muted, Qt::AlignRight);
        return i;
    }

    void paintStation(QRectF area, std::vector<Queue> queues, Station station) const
    {
        paintCaption(painter, area,
                     QString(stationTitles.at(indexOf(station))) +
                         (station == Station::Running ? "" : "  →"));
        const auto count = static_cast<int>(queues.size());
        const double pitch =
            std::clamp(area.height() / std::max(count, 4), metrics.height() + 4, metrics.height() * 2.2);
        const int rows = std::max(qFloor(area.height() / pitch), 1);
        const auto rowAt = [&](int i) {
            return QRectF(area.left(), area.top() + i * pitch, area.width(), pitch - 3);
        };
        if (station == Station::Host) {
            // The host's one queue wraps over several rows.
            const int hostRows = std::min(rows, 4);
            int next = 0;
            for (int i = 0; i < hostRows; ++i)
                next = paintRow(rowAt(i), queues.front(), next, i + 1 == hostRows);
            return;
        }
        if (count > rows && station == Station::StreamQueue)
            std::ranges::stable_sort(queues, {}, [](const Queue& queue) { return queue.length == 0; });
        double nameWidth = 0;
        for (const Queue& queue : queues)
            nameWidth = std::max(nameWidth, metrics.horizontalAdvance(qt(queue.name)) + 8);
        nameWidth = std::min(nameWidth, std::max(area.width(), 0.0) * maxNameShares.at(indexOf(station)));
        for (int i = 0; i < std::min(rows, count); ++i) {
            if (i + 1 == rows && count > rows)
                return paintLabel(painter, rowAt(i), QString("and %1 more").arg(count - i), theme().muted);
            const QString name = metrics.elidedText(qt(queues[i].name), Qt::ElideMiddle, nameWidth);
            paintLabel(painter, rowAt(i), name, theme().muted);
            paintRow(rowAt(i).adjusted(nameWidth, 0, 0, 0), queues[i], 0, true);
        }
    }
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
        const std::array byStation{&queues.front().front(), &streams[operation.stream], &engine.front(),
                                   &engine.back(), &queues.back().front()};
        Queue& queue = *byStation.at(indexOf(journeys.byOperation[id].stationAt(time)));
        if (queue.length < maxShown)
            queue.front.push_back(id);
        ++queue.length;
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
    const QueuePainter picture{painter, trace, colors};
    double offset = 0;
    for (const Station station : IdRange<Station>{shares.size()}) {
        const double share = isNarrow ? 0.25 : shares.at(indexOf(station));
        const double gap = station == Station::Running ? 0 : 14;
        const QRectF row(area.left(), area.top() + offset * area.height(), area.width(),
                         share * area.height());
        const QRectF column(area.left() + offset * area.width(), area.top(), share * area.width() - gap,
                            area.height());
        picture.paintStation(isNarrow ? row : column, queues.at(indexOf(station)), station);
        offset += share;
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
        parts.push_back(fmt::format("{}: {}.", stationTitles.at(station),
                                    labels.empty() ? "nothing" : joined(labels, " ")));
    }
    return joined(parts, " ");
}

} // namespace warpline::ui
