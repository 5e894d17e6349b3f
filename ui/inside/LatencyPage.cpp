#include "ui/Panels.h"

#include "engine/gpu/Scheduler.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/scale/Scale.h"
#include "ui/Canvas.h"
#include "ui/Page.h"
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
        std::clamp((area.width() - margin) / static_cast<double>(playback.cycles.size()), narrowest, 14.0);
    const int first = std::max(0, shown - qFloor((area.width() - margin) / width));
    paintCaption(painter, area, "A column is a cycle",
                 QString("cycles %1 to %2 of %3").arg(first).arg(shown).arg(playback.cycles.size()));

    // The top row shows whether the scheduler issued at all.
    const double height = std::min(area.height() / (warps + 1.5), 26.0);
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
    for (const std::int64_t warps : {1, 2, 4, 8, 12, 16, 24, 32, 48, 64}) {
        const std::int64_t perBlock = warps > 32 ? 8 : std::min<std::int64_t>(warps, 4);
        if (warps > sm.warpsPerSm)
            break;
        sweep.xTicks << QString::number(warps);
        sweep.series.front().experiments.push_back(
            scale.with(knobs::block, perBlock * warpSize).with(knobs::blocksPerSm, warps / perBlock));
    }
    return sweep;
}

class LatencyPage final : public Page {
public:
    LatencyPage(SceneModel& scene, ExperimentModel& experiment, JobPool& jobs)
        : Page(scene), m_experiment(experiment), m_curve(new LabCurve(experiment, jobs))
    {
        makeCard(*this);
        QLabel* rules = mutedLabel("It issues one instruction a cycle. Each warp loads, waits, and computes "
                                   "three times, for four turns. The last warp takes eight turns.");
        QLabel* kernel = mutedLabel(
            "The grid-size lab keeps one load in flight for each thread. More warps hide more of the "
            "latency, until the memory is the limit.");
        QLabel* model = wrapping(headingLabel("A model of one warp scheduler, not of any real GPU"));
        QLabel* bandwidth = wrapping(headingLabel("Bandwidth over resident warps"));
        QLayout* left =
            vbox({{model}, {wrapping(rules)}, {makeKnobs()}, {m_picture, 1}, {makePlayer()}, {m_shares}});
        QLayout* right = vbox({{bandwidth}, {wrapping(kernel)}, {m_curve, 1}});
        setContents(*this, {12, 8, 8, 8}, hbox({{left, 3}, {right, 2}}, 18));

        connect(m_curve, &LabCurve::picked, &experiment, &ExperimentModel::setKnobs);
        replay();
    }

private:
    QLayout* makeKnobs()
    {
        const scheduler::Setup usual;
        m_warps->setValue(usual.warps);
        m_latency->setValue(usual.latency);
        m_latency->setToolTip("In cycles");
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
                     {makeButton("Step", "One cycle on; from the end, to the first", advance)},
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
        m_shares->setText(
            qt(fmt::format("After {}: {} issued, and {} stalled with every warp waiting for memory.",
                           counted(shown, "cycle"), formatPercent(issued), formatPercent(1 - issued))));
        m_picture->setPicture(
            [this, shown](QPainter& painter, const QRectF& area) {
                paintCycles(painter, area, m_playback, shown);
            },
            m_shares->text());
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
    QLabel* m_shares = wrapping(plainLabel(), "Cycle shares");
    Canvas* m_picture = new Canvas("Scheduler cycles");
    LabCurve* m_curve;
    QTimer m_stepTimer;
};

} // namespace

QWidget* makeLatencyPage(SceneModel& scene, ExperimentModel& experiment, JobPool& jobs)
{
    return new LatencyPage(scene, experiment, jobs);
}

} // namespace warpline::ui
