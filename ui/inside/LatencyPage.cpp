#include "ui/inside/InsidePage.h"

#include "engine/gpu/Scheduler.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/scale/Scale.h"
#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/inside/LabCurve.h"

#include <QComboBox>
#include <QPainter>
#include <QPushButton>
#include <QSlider>
#include <QSpinBox>
#include <QTimer>

namespace warpline::ui {
namespace {

using scheduler::State;

QColor colorOf(State state)
{
    const std::array colors{seriesColor(5), theme().accent, theme().grid,
                            blended(seriesColor(1), theme().card, 0.55), theme().card};
    return colors.at(static_cast<std::size_t>(state));
}

/// Paints the first `shown` cycles, or the last of them that fit.
void paintCycles(QPainter& painter, QRectF area, const scheduler::Playback& playback, int shown)
{
    constexpr double narrowest = 2;
    paintLegend(painter, area,
                {{colorOf(State::Loads), "loads"},
                 {colorOf(State::Computes), "computes"},
                 {colorOf(State::WaitsForMemory), "waits for memory"},
                 {colorOf(State::Ready), "ready, not picked"}});
    const auto warps = static_cast<int>(playback.cycles.front().size());
    const double margin = painter.fontMetrics().horizontalAdvance("warp 31") + 8;
    const double width =
        std::max((area.width() - margin) / static_cast<double>(playback.cycles.size()), narrowest);
    const int first = std::max(0, shown - qRound((area.width() - margin) / width));
    paintCaption(painter, area, "One warp scheduler. Each column is a cycle",
                 QString("cycles %1 to %2 of %3").arg(first).arg(shown).arg(playback.cycles.size()));

    // The top row shows whether the scheduler issued at all.
    const double height = area.height() / (warps + 1.5);
    const auto topOf = [&](int row) { return area.top() + (row < 0 ? 0 : row + 1.5) * height; };
    painter.setPen(theme().muted);
    for (int row = -1; row < warps; ++row) {
        if (height >= painter.fontMetrics().ascent() || row < 0 || row % 4 == 3)
            painter.drawText(QRectF(area.left(), topOf(row), margin, height),
                             Qt::AlignVCenter | Qt::TextDontClip,
                             row < 0 ? "issued" : QString("warp %1").arg(row));
    }
    for (int cycle = first; cycle < shown; ++cycle) {
        const std::vector<State>& states = playback.cycles[cycle];
        const double x = area.left() + margin + (cycle - first) * width;
        paintCell(painter, {x, topOf(-1), width, height},
                  std::ranges::min(states) <= State::Computes ? theme().text : theme().grid);
        for (int warp = 0; warp < warps; ++warp)
            paintCell(painter, {x, topOf(warp), width, height}, colorOf(states[warp]));
    }
}

/// One wave of scale, with more and more warps on each SM.
LabSweep overResidentWarps(const Experiment& now, const DeviceProfile& device)
{
    const Architecture& sm = device.architecture();
    const Experiment scale =
        makeExperiment({{"workload", "scale"}}).with(knobs::gpus, GpuList{now.gpus(knobs::gpus).front()});
    LabSweep sweep{"resident warps on each SM", {}, {{}}};
    for (const std::int64_t warps : {1, 2, 4, 8, 12, 16, 24, 32, 40, 48, 56, 64}) {
        const std::int64_t perBlock = warps > 32 ? 8 : std::min<std::int64_t>(warps, 4);
        if (warps > sm.warpsPerSm)
            break;
        sweep.xValues.push_back(warps);
        sweep.series.front().experiments.push_back(
            scale.with(knobs::block, perBlock * warpSize).with(knobs::blocksPerSm, warps / perBlock));
    }
    return sweep;
}

QWidget* makeLatencyNotes()
{
    auto* notes = new QWidget;
    const auto paragraph = [](const char* text) { return wrapping(plainLabel(text)); };
    setContents(
        *notes, {},
        vbox({{sectionLabel("The scheduler")},
              {paragraph("This is a model of one warp scheduler, and not of any real GPU. It issues one "
                         "instruction in each cycle.")},
              {paragraph("Each warp loads a value, waits for it, and then computes three times. It does that "
                         "four times, and "
                         "the last warp eight times.")},
              {paragraph("While one warp waits, another can issue. Add warps, and watch the gaps in the top "
                         "row close.")},
              {sectionLabel("The curve")},
              {paragraph(
                  "The grid-size lab's kernel keeps one load in flight for each thread. More resident warps "
                  "hide more "
                  "of the latency, until the memory's bandwidth is the limit and the curve levels off.")},
              emptyRoom},
             8));
    return notes;
}

class LatencyPage final : public InsidePage {
public:
    LatencyPage(SceneModel& scene, ExperimentModel& experiment, JobPool& jobs)
        : InsidePage(scene, "latency", "Latency hiding"), m_experiment(experiment),
          m_curve(new LabCurve(experiment, jobs))
    {
        setContents(*this, {10, 4, 10, 6},
                    vbox({{makeKnobs()}, {m_picture, 1}, {makePlayer()}, {m_curve, 1}}, 6));
        connect(m_curve, &LabCurve::picked, &experiment, &ExperimentModel::setKnobs);
        replay();
    }

    bool appliesTo(const Run& run) const override
    {
        return run.hasKnobs() && !hasSourceText(run.experiment());
    }
    bool usesKnob(const Knob& /*knob*/) const override { return false; }
    QWidget* controls() override { return makeLatencyNotes(); }
    /// A lesson has its own words.
    bool showsControls() const override { return m_experiment.lessonStage() == LessonStage::None; }

private:
    QLayout* makeKnobs()
    {
        const scheduler::Setup usual;
        m_warps->setValue(usual.warps);
        m_latency->setValue(usual.latency);
        m_latency->setSuffix(" cycles");
        m_latency->setToolTip("From a load until its warp can go on");
        m_policy->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        m_policy->setMinimumContentsLength(14);
        for (int policy = 0; policy < scheduler::policyCount; ++policy)
            m_policy->addItem(qt(nameOf(static_cast<scheduler::Policy>(policy))));
        auto* row = new QHBoxLayout;
        for (const auto& [control, name] : {std::pair<QWidget*, const char*>{m_warps, "Warps"},
                                            {m_latency, "Latency"},
                                            {m_policy, "Policy"}}) {
            row->addWidget(plainLabel(name));
            row->addWidget(named(control, name));
        }
        row->addStretch();
        connect(m_warps, &QSpinBox::valueChanged, this, &LatencyPage::replay);
        connect(m_latency, &QSpinBox::valueChanged, this, &LatencyPage::replay);
        connect(m_policy, &QComboBox::currentIndexChanged, this, &LatencyPage::replay);
        return row;
    }

    QLayout* makePlayer()
    {
        m_play->setCheckable(true);
        m_stepTimer.setInterval(120);
        const auto advance = [this] {
            m_cycle->setValue(m_cycle->value() % m_cycle->maximum() + 1);
            if (m_cycle->value() == m_cycle->maximum())
                m_play->setChecked(false);
        };
        const auto goBack = [this] { m_cycle->setValue(m_cycle->value() - 1); };
        connect(&m_stepTimer, &QTimer::timeout, this, advance);
        connect(m_play, &QPushButton::toggled, this,
                [this](bool on) { on ? m_stepTimer.start() : m_stepTimer.stop(); });
        connect(m_cycle, &QSlider::valueChanged, this, &LatencyPage::showCycle);
        return hbox({{m_play},
                     {makeButton("Back", "One cycle back", goBack)},
                     {makeButton("Step", "One cycle forward. After the last comes the first", advance)},
                     {m_cycle, 1}});
    }

    void replay()
    {
        m_playback = scheduler::play(
            {m_warps->value(), m_latency->value(), static_cast<scheduler::Policy>(m_policy->currentIndex())});
        m_cycle->setRange(1, static_cast<int>(m_playback.cycles.size()));
        m_cycle->setValue(m_cycle->maximum());
        showCycle();
    }

    void showCycle()
    {
        const int shown = m_cycle->value();
        const double issued = m_playback.issuedShare(shown);
        setHeading(
            {fmt::format("In this model, a scheduler with {} issues in {} of its first {}. In the others, "
                         "every warp waits for memory.",
                         counted(m_warps->value(), "warp"), formatPercent(issued), counted(shown, "cycle")),
             {{"Issued", formatPercent(issued), "of cycles issue",
               "The cycles in which some warp was ready."},
              {"Stalled", formatPercent(1 - issued), "of cycles stall",
               "The cycles in which every warp waited for memory."}}});
        m_picture->setPicture(
            [this, shown](QPainter& painter, const QRectF& area) {
                paintCycles(painter, area, m_playback, shown);
            },
            qt(heading().sentence));
    }

    void refresh() override
    {
        m_curve->setSweep(overResidentWarps(m_experiment.knobs(), m_experiment.devices().current().profile));
    }

    ExperimentModel& m_experiment;
    scheduler::Playback m_playback;
    QSpinBox* m_warps = makeNumberBox(1, 32);
    QSpinBox* m_latency = makeNumberBox(1, 400);
    QComboBox* m_policy = new QComboBox;
    QSlider* m_cycle = named(new QSlider(Qt::Horizontal), "Cycle");
    QPushButton* m_play = makeButton("Play", "Step through the cycles");
    Canvas* m_picture = new Canvas("Scheduler cycles");
    LabCurve* m_curve;
    QTimer m_stepTimer;
};

} // namespace

InsidePage* makeLatencyPage(SceneModel& scene, ExperimentModel& experiment, JobPool& jobs)
{
    return new LatencyPage(scene, experiment, jobs);
}

} // namespace warpline::ui
