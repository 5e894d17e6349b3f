#include "ui/teaching/PlayPanel.h"

#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/teaching/QueuePicture.h"
#include "ui/timeline/TimelineView.h"

#include <QPushButton>
#include <QSlider>

namespace warpline::ui {
namespace {

constexpr int framesPerSecond = 30;
// Each move takes the same time, or the host's few microseconds of issuing would flash by.
constexpr double slowestMovesPerSecond = 2.5;
constexpr double longestPlayInSeconds = 40;

} // namespace

PlayPanel::PlayPanel(SceneModel& scene, JobPool& jobs, TimelineView& timeline)
    : Page(scene), m_timeline(timeline),
      m_play(makeButton("Play", "Play or pause the run (Ctrl+P)", [this] { togglePlaying(); })),
      m_slider(new QSlider(Qt::Horizontal)), m_time(plainLabel()), m_picture(new Canvas("Queues")),
      m_runner(jobs, JobRunner::Mode::Uncancellable)
{
    m_slider->setAccessibleName("Moment");
    m_time->setAccessibleName("Time in the run");
    const auto stopAt = [this](double position) {
        setPlaying(false);
        moveTo(position);
    };
    QPushButton* back = makeButton("Step back", "Go to the move before",
                                   [this, stopAt] { stopAt(std::ceil(m_position) - 1); });
    QPushButton* next =
        makeButton("Step on", "Go to the next move", [this, stopAt] { stopAt(std::floor(m_position) + 1); });
    QLayout* controls = hbox({{m_play}, {back}, {next}, {m_slider, 1}, {m_time}});
    setContents(*this, {9, 6, 9, 4}, vbox({{controls}, {m_picture, 1}}));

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
    if (!playing)
        m_frames.stop();
    else if (!m_frames.isActive())
        m_frames.start();
    m_play->setText(playing ? "Pause" : "Play");
}

void PlayPanel::hideEvent(QHideEvent* /*event*/)
{
    setPlaying(false);
    m_timeline.setPlayhead({});
}

void PlayPanel::refresh()
{
    if (!takeNewRun(m_run))
        return moveTo(m_position);
    m_journeys = nullptr;
    m_runner.submit([this, run = m_run](const JobContext& job) {
        job.deliver([this, journeys = std::make_shared<const Journeys>(journeysOf(run->trace))] {
            m_journeys = journeys;
            moveTo(0);
        });
    });
}

void PlayPanel::moveTo(double position)
{
    if (!m_journeys)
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
        [this, run = m_run, queues](QPainter& painter, const QRectF& area) {
            paintQueues(painter, area, run->trace, *queues, m_timeline.view().colors);
        },
        qt(describe(m_run->trace, *queues)));
}

} // namespace warpline::ui
