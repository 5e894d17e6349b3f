#include "ui/Panels.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "engine/sweeps/Sweep.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Mechanism.h"
#include "engine/workloads/Workloads.h"
#include "ui/Canvas.h"
#include "ui/Page.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/code/CodeEdit.h"
#include "ui/inside/BlocksPicture.h"
#include "ui/inside/LabCurve.h"
#include "ui/state/RunController.h"

#include <QPainter>
#include <QPushButton>
#include <QRegularExpression>

namespace warpline::ui {
namespace {

constexpr double minRowHeight = 0.1;
constexpr double maxRowHeight = 26;

/// Rows of 32 cells, with a label in the margin of each.
struct LaneRows {
    QPainter& painter;
    QRectF area;
    int rowCount;
    QString widestLabel;
    double margin = painter.fontMetrics().horizontalAdvance(widestLabel) + 8;
    double height = std::clamp(area.height() / std::max(rowCount, 1), minRowHeight, maxRowHeight);

    QRectF cell(int row, std::int64_t first, std::int64_t count = 1) const
    {
        const double width = (area.width() - margin) / warpSize;
        return {area.left() + margin + static_cast<double>(first) * width, area.top() + row * height,
                static_cast<double>(count) * width, height};
    }

    /// Where rows are thinner than text, only some are labelled.
    void label(int row, const QString& text) const
    {
        const QRectF box(area.left(), cell(row, 0).top(), margin, height);
        if (row % qCeil(painter.fontMetrics().ascent() / height) == 0)
            paintLabel(painter, box, text, theme().muted, Qt::TextDontClip);
    }
};

/// These three draw what one warp makes the hardware do. The number in a cell is a lane index.
void paintMechanism(QPainter& painter, QRectF area, const WarpAccess& access)
{
    constexpr Bytes cellBytes = lineBytes / warpSize;
    const QColor moved = blended(seriesColor(1), theme().card, 0.45);
    paintLegend(
        painter, area,
        {{theme().accent, "a lane's word"}, {moved, "moved and not used"}, {theme().grid, "not moved"}});
    paintCaption(painter, area, "Each row is a 128-byte line of four sectors", "at this address");

    const std::set<std::int64_t> lines = access.touched(lineBytes);
    const std::set<std::int64_t> sectors = access.touched(sectorBytes);
    const LaneRows rows{painter, area, static_cast<int>(lines.size()),
                        qt(withCommas(std::max<Bytes>(*lines.rbegin() * lineBytes, 1000)))};
    const auto cellAt = [&](Bytes address, Bytes width) {
        const auto row = static_cast<int>(std::distance(lines.begin(), lines.find(address / lineBytes)));
        // A wider gap sets the sectors apart.
        return rows.cell(row, address % lineBytes / cellBytes, width / cellBytes)
            .adjusted(0, 0, (address + width) % sectorBytes == 0 ? -2 : 0, 0);
    };
    int row = 0;
    for (const std::int64_t line : lines) {
        rows.label(row++, qt(withCommas(line * lineBytes)));
        for (Bytes address = line * lineBytes; address < (line + 1) * lineBytes; address += sectorBytes)
            paintCell(painter, cellAt(address, sectorBytes),
                      sectors.contains(address / sectorBytes) ? moved : theme().grid);
    }
    for (std::size_t lane = 0; lane < access.addresses.size(); ++lane)
        paintCell(painter, cellAt(access.addresses[lane], access.width), theme().accent,
                  QString::number(lane));
}

void paintMechanism(QPainter& painter, QRectF area, const BankAccess& access)
{
    paintLegend(painter, area,
                {{theme().accent, "alone in its bank"},
                 {seriesColor(5), "in conflict"},
                 {seriesColor(2), "a broadcast"},
                 {theme().grid, "idle"}});
    paintCaption(painter, area, "The 32 banks, with the lane that each serves in each pass");
    const LaneRows rows{painter, area, access.passes, "pass 32"};
    for (int pass = 0; pass < access.passes; ++pass) {
        rows.label(pass, QString("pass %1").arg(pass + 1));
        for (int bank = 0; bank < bankCount; ++bank)
            paintCell(painter, rows.cell(pass, bank), theme().grid);
    }
    // Lanes can conflict only within a group that is served together: a warp, or a half or a quarter of one.
    const std::int64_t lanes = std::ssize(access.lanes);
    const std::int64_t groupSize = divideRoundingUp(lanes, access.leastPasses);
    const auto bankOf = [](const BankAccess::Lane& lane) { return lane.address / bankBytes % bankCount; };
    for (int index = 0; index < lanes; ++index) {
        const BankAccess::Lane& lane = access.lanes[index];
        const std::int64_t first = index / groupSize * groupSize;
        const auto group = std::span(access.lanes).subspan(first, std::min(groupSize, lanes - first));
        const bool conflicts = std::ranges::any_of(group, [&](const BankAccess::Lane& other) {
            return bankOf(other) == bankOf(lane) && other.address != lane.address;
        });
        const QColor conflictFree = lane.isBroadcast ? seriesColor(2) : theme().accent;
        paintCell(painter, rows.cell(lane.pass, bankOf(lane), access.width / bankBytes),
                  conflicts ? seriesColor(5) : conflictFree,
                  lane.isBroadcast ? "all" : QString::number(index));
    }
}

void paintMechanism(QPainter& painter, QRectF area, const std::vector<PathPass>& turns)
{
    paintLegend(painter, area,
                {{seriesColor(0), "active, a colour for each path"}, {theme().grid, "masked off"}});
    paintCaption(painter, area, "Each row costs its warp one whole path's time");
    const LaneRows rows{painter, area, static_cast<int>(turns.size()), "warp 8, path 8"};
    for (int row = 0; row < std::ssize(turns); ++row) {
        const PathPass& turn = turns[row];
        rows.label(row, QString("warp %1, path %2").arg(turn.warp).arg(turn.path));
        for (int lane = 0; lane < warpSize; ++lane)
            paintCell(painter, rows.cell(row, lane),
                      turn.active.at(lane) ? seriesColor(turn.path) : theme().grid);
    }
}

LabSweep sweepOf(const Experiment& experiment, const LabInfo& lab)
{
    const Knob& swept = *lab.sweptKnob;
    LabSweep sweep{
        swept.name == "grid" ? "blocks in the whole grid" : qt(swept.name), {}, {}, lab.comparesTime};
    // Where time is compared, there is a curve for each choice of the baseline's first knob.
    const Knob& compared = knobNamed(experiment, lab.baseline.front().first);
    const auto choices =
        lab.comparesTime ? compared.suggestedValues() : std::vector{experiment.value(compared)};
    for (const KnobValue& choice : choices) {
        LabSeries& series =
            sweep.series.emplace_back(LabSeries{lab.comparesTime ? lowerCase(compared.display(choice)) : ""});
        sweep.xTicks.clear();
        for (const KnobValue& value : parseAxis(swept, lab.sweptValues).values) {
            series.experiments.push_back(experiment.with(compared, choice).with(swept, value));
            sweep.xTicks << qt(swept.display(value));
        }
    }
    return sweep;
}

class LabPage final : public Page {
public:
    LabPage(SceneModel& scene, ExperimentModel& experiment, RunController& runs, JobPool& jobs)
        : Page(scene), m_experiment(experiment), m_curve(new LabCurve(experiment, jobs))
    {
        makeCard(*this);

        m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

        QBoxLayout* choices = vbox({});
        setContents(*m_choices, {}, choices);
        for (const Choice& choice : knobs::workload.choices) {
            if (labOf(makeExperiment({{"workload", std::string(choice.name)}})) == nullptr)
                continue;
            const auto choose = [this, &runs, name = std::string(choice.name)] {
                m_experiment.setKnob(knobs::workload, name);
                if (!runs.isLive() || !this->scene().knobsApply())
                    runs.run();
            };
            choices->addWidget(makeButton(qt(choice.label), qt(choice.help), choose));
            choices->addWidget(mutedLabel(qt(choice.help)));
            choices->addSpacing(14);
        }
        choices->addStretch();

        QLayout* left = vbox({{m_title}, {m_text}, {m_choices, 1}, {m_mechanism, 1}, {m_blocks, 1}});
        QLayout* right = vbox({{m_curve, 4}, {m_source, 5}});
        setContents(*this, {12, 8, 8, 6}, hbox({{left, 1}, {right, 1}}, 16));

        connect(m_curve, &LabCurve::picked, this, [this](const Experiment& picked) {
            const LabInfo* lab = labOf(picked);
            if (lab != nullptr && m_experiment.knobs().has(*lab->sweptKnob))
                m_experiment.setKnob(*lab->sweptKnob, picked.value(*lab->sweptKnob));
        });
    }

private:
    void showSource(const Program& program)
    {
        const std::vector<CallId> launches = watchedLaunches(program);
        const std::optional<KernelDefinitions> definitions = attempt([&] { return definitionsOf(program); });
        if (launches.empty() || !definitions)
            return m_source->clear();
        const auto& launch = std::get<program::Launch>(program.calls[launches.front()].action);
        const auto* kernel = (*definitions)[launch.kernel];
        // The linter's remarks are no part of the lesson.
        const QString source = qt(kernel->source).remove(QRegularExpression(" *// NOLINT.*"));
        if (source != m_source->toPlainText())
            m_source->setPlainText(source);
        // One file can hold several kernels.
        const QTextCursor found = m_source->document()->find("void " + qt(kernel->name) + "(");
        m_source->scrollToLine(found.blockNumber() - 1);
    }

    void refresh() override
    {
        if (!scene().result())
            return;
        const Run& run = *scene().result()->run;
        const std::optional<Mechanism> mechanism = mechanismOf(run);
        const bool showsBlocks = mechanism && std::holds_alternative<std::monostate>(mechanism->subject);
        m_choices->setVisible(!mechanism);
        m_mechanism->setVisible(mechanism && !showsBlocks);
        m_blocks->setVisible(showsBlocks);
        m_curve->setVisible(mechanism && m_experiment.lessonStage() != LessonStage::Prediction);
        showSource(run.program);
        if (!mechanism) {
            m_title->setText("The kernel lab");
            return m_text->setText("Each of these kernels shows one thing that happens inside an SM.");
        }

        m_title->setText(qt(fmt::format("{} ({})", titleOf(run), nameOf(run.trace.source))));
        m_text->setText(qt(mechanism->text) +
                        (showsBlocks ? " " + m_blocks->showRun(run).section(':', 0, 0) + "." : ""));
        m_mechanism->setPicture(
            [subject = mechanism->subject](QPainter& painter, const QRectF& area) {
                std::visit(Overloaded{[](std::monostate) {},
                                      [&](const auto& each) { paintMechanism(painter, area, each); }},
                           subject);
            },
            qt(mechanism->text));
        m_curve->setSweep(sweepOf(run.experiment(), *labOf(run.experiment())));
    }

    ExperimentModel& m_experiment;
    QLabel* m_title = wrapping(headingLabel());
    QLabel* m_text = wrapping(plainLabel(), "Mechanism in words");
    QWidget* m_choices = new QWidget;
    Canvas* m_mechanism = new Canvas("Mechanism");
    BlocksPicture* m_blocks = new BlocksPicture;
    LabCurve* m_curve;
    CodeEdit* m_source = new CodeEdit("Source", CodeEdit::Language::Cuda);
};

} // namespace

QWidget* makeLabPage(SceneModel& scene, ExperimentModel& experiment, RunController& runs, JobPool& jobs)
{
    return new LabPage(scene, experiment, runs, jobs);
}

} // namespace warpline::ui
