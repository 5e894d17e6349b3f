#include "ui/teaching/PlayPanel.h"

#include "engine/analysis/Lanes.h"
#include "engine/base/Text.h"
#include "ui/Canvas.h"
#include "ui/Icons.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/timeline/Painters.h"
#include "ui/timeline/TimelineView.h"

#include <QPainter>
#include <QPushButton>
#include <QSlider>
#include <fmt/format.h>

namespace warpline::ui {
namespace {

constexpr int framesPerSecond = 30;
// Each move takes the same time, or the host's few microseconds of issuing would flash by.
constexpr double slowestMovesPerSecond = 2.5;
constexpr double longestPlayInSeconds = 40;

struct Queue {
    std::string name;
    /// The first few operations. `length` counts all of them.
    std::vector<OpId> front;
    std::int64_t length = 0;
};

/// The queues of each Station at one moment: one per stream, one per engine, or a single one.
using Queues = std::array<std::vector<Queue>, 5>;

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
    const Shown& shown;
    ColorMode colors;
    const Trace& trace = shown.trace();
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
                      colorOf(shown, operation, colors), label);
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

Queues queuesAt(const Trace& trace, const Journeys& journeys, Nanoseconds time)
{
    // Every queue that is ever used keeps its row, so that nothing jumps while it plays.
    std::map<StreamId, Queue> streams;
    std::map<EngineKey, std::array<Queue, 2>> engines;
    Queues queues{{{Queue{}}, {}, {}, {}, {Queue{}}}};
    for (const OpId id : journeys.issueOrder) {
        const Operation& operation = trace.operations[id];
        std::array<Queue, 2>& engine = engines[engineKeyOf(trace, operation)];
        const std::array byStation{&queues.front().front(), &streams[operation.stream], &engine.front(),
                                   &engine.back(), &queues.back().front()};
        Queue& queue = *byStation.at(indexOf(journeys.byOperation[id].stationAt(time)));
        if (queue.length < maxShown)
            queue.front.push_back(id);
        ++queue.length;
    }
    for (auto& [id, queue] : streams) {
        queue.name = isSet(id) ? streamLabel(trace, id) : "no stream";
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

void paintQueues(QPainter& painter, const QRectF& area, const Shown& shown, const Queues& queues,
                 ColorMode colors)
{
    constexpr std::array shares{0.22, 0.33, 0.32, 0.13};
    // The stations go under one another only where each then has room for its title and three rows.
    const double line = painter.fontMetrics().height();
    const bool isNarrow = area.width() < 45 * line && area.height() > 19 * line;
    const QueuePainter picture{painter, shown, colors};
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

/// Describes the picture for screen readers.
std::string describeQueues(const Trace& trace, const Queues& queues)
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

} // namespace

PlayPanel::PlayPanel(SceneModel& scene, JobPool& jobs, TimelineView& timeline,
                     const std::function<void()>& onPlayClicked)
    : Page(scene), m_timeline(timeline),
      m_play(makeButton("Play", "Watch each operation go through its stream and its engine (Ctrl+P)",
                        onPlayClicked)),
      m_controls(new QWidget), m_stepping(new QWidget),
      m_slider(named(new QSlider(Qt::Horizontal), "Moment")), m_time(named(plainLabel(), "Time in the run")),
      m_picture(new Canvas("Queues")), m_runner(jobs, JobRunner::Mode::Uncancellable)
{
    const auto stopAt = [this](double position) {
        setPlaying(false);
        moveTo(position);
    };
    QPushButton* back = makeButton("Step back", "Step back to the previous move",
                                   [this, stopAt] { stopAt(std::ceil(m_position) - 1); });
    QPushButton* next = makeButton("Step on", "Step on to the next move",
                                   [this, stopAt] { stopAt(std::floor(m_position) + 1); });
    for (const auto& [button, icon] : {std::pair{back, Icon::StepBack}, std::pair{next, Icon::StepOn}}) {
        button->setText({});
        setScalingIcon(*button, icon);
    }
    setContents(*m_stepping, {}, hbox({{back}, {next}, {m_slider, 1}, {m_time}}, 6));
    m_stepping->hide();
    setContents(*m_controls, {0, 3, 8, 2}, hbox({{m_play}, {m_stepping, 1}, emptyRoom}, 6));
    setScalingIcon(*m_play, Icon::Play);
    // The button keeps its width when its word changes.
    followType(*m_play, [this] {
        m_play->setFixedWidth(m_play->fontMetrics().horizontalAdvance("Pause") +
                              m_play->fontMetrics().height() * 3 / 2 + 28);
    });
    setContents(*this, {9, 4, 9, 4}, vbox({{m_picture}}));

    m_frames.setInterval(1000 / framesPerSecond);
    connect(m_slider, &QSlider::valueChanged, this, stopAt);
    connect(&m_frames, &QTimer::timeout, this, [this] {
        moveTo(m_position +
               std::max(slowestMovesPerSecond, m_slider->maximum() / longestPlayInSeconds) / framesPerSecond);
        setPlaying(!m_journeys || m_position < m_slider->maximum());
    });
}

void PlayPanel::togglePlaying()
{
    if (!m_frames.isActive() && m_position >= m_slider->maximum())
        moveTo(0);
    setPlaying(!m_frames.isActive());
}

void PlayPanel::setPlaying(bool playing)
{
    if (playing == m_frames.isActive())
        return;
    if (playing)
        m_frames.start();
    else
        m_frames.stop();
    m_play->setText(playing ? "Pause" : "Play");
    m_play->setIcon(iconOf(playing ? Icon::Pause : Icon::Play));
}

void PlayPanel::showEvent(QShowEvent* event)
{
    m_stepping->show();
    Page::showEvent(event);
}

void PlayPanel::hideEvent(QHideEvent* /*event*/)
{
    setPlaying(false);
    m_stepping->hide();
    m_timeline.setPlayhead({});
}

void PlayPanel::refresh()
{
    if (!takeNewRun(m_run))
        return moveTo(m_position);
    m_journeys = nullptr;
    m_runner.submit([this, run = m_run](const JobContext& job) {
        job.deliver([this, journeys = std::make_shared<const Journeys>(journeysOf(*run))] {
            m_journeys = journeys;
            moveTo(0);
        });
    });
}

void PlayPanel::moveTo(double position)
{
    if (!m_journeys || m_run != runOf(scene().current()))
        return;
    const std::vector<Nanoseconds>& moments = m_journeys->moments;
    const int last = static_cast<int>(moments.size()) - 1;
    m_position = std::clamp<double>(position, 0, last);
    const auto index = static_cast<int>(m_position);
    const Nanoseconds now = moments[index];
    const QSignalBlocker quiet(m_slider);
    m_slider->setRange(0, last);
    m_slider->setValue(index);
    m_time->setText(index == 0 ? "Before the first call" : qt("At " + formatDuration(now)));
    m_time->setMinimumWidth(fontMetrics().horizontalAdvance("Before the first call"));
    const double between =
        (m_position - index) * static_cast<double>(moments[std::min(index + 1, last)] - now);
    m_timeline.setPlayhead(isVisible() ? std::optional(static_cast<double>(now) + between) : std::nullopt);
    const auto queues = std::make_shared<const Queues>(queuesAt(m_run->trace, *m_journeys, now));
    m_picture->setPicture(
        [this, shown = scene().current(), queues](QPainter& painter, const QRectF& area) {
            paintQueues(painter, area, *shown, *queues, m_timeline.view().colors);
        },
        qt(describeQueues(m_run->trace, *queues)));
}

} // namespace warpline::ui
