#include "ui/inside/InsidePage.h"

#include "engine/base/Files.h"
#include "engine/base/Lines.h"
#include "engine/reports/OccupancyReport.h"
#include "engine/workloads/CommonKnobs.h"
#include "ui/Canvas.h"
#include "ui/inside/KernelChooser.h"
#include "ui/inside/OccupancyWords.h"
#include "ui/inside/Pictures.h"
#include "ui/inside/QuestionForm.h"
#include "ui/state/Models.h"
#include "ui/timeline/TimelineView.h"

#include <QApplication>
#include <QClipboard>
#include <QPushButton>
#include <QTabBar>
#include <QTextBrowser>

#include <set>

namespace warpline::ui {
namespace {

/// What stands beside the picture of the SM.
enum class Pane : std::uint8_t { None, Arithmetic, Curves, Grid };

struct PaneEntry {
    const char* id;
    const char* title;
    const char* help;
};

/// These are in the order of Pane.
constexpr std::array panes{
    PaneEntry{"occupancy", "One SM", "What the blocks take of an SM"},
    PaneEntry{"occupancy-arithmetic", "Arithmetic", "Each limit, worked out step by step"},
    PaneEntry{"occupancy-curves", "Curves", "Occupancy at other block sizes, registers and shared memory"},
    PaneEntry{"occupancy-grid", "Warps and waves", "The block's warps, and what the whole grid leaves idle"}};

/// A run has four kernels to choose from. An arrow key moves by one register, and means the next kernel.
std::string registersChoice(int before, double picked)
{
    if (const int step = qRound(picked) - before; std::abs(step) == 1)
        picked = std::max(picked, 16.0) * std::pow(2, step);
    for (const auto& [limit, choice] : {std::pair{26, "0"}, {48, "32"}, {96, "64"}}) {
        if (picked < limit)
            return choice;
    }
    return "128";
}

class OccupancyPage final : public InsidePage {
public:
    OccupancyPage(Models& models, const TimelineView& timeline)
        : InsidePage(models.scene, "occupancy", "Occupancy"), m_experiment(models.experiment),
          m_notifier(models.notifier), m_timeline(timeline), m_formColumn(makeFormColumn(models.files))
    {
        for (const PaneEntry& entry : panes)
            m_panes->setTabToolTip(m_panes->addTab(entry.title), entry.help);
        m_edit->setCheckable(true);
        m_steps->setFrameShape(QFrame::NoFrame);
        m_steps->document()->setDocumentMargin(2);
        setContents(*m_curvePane, {}, vbox({{m_curves[0]}, {m_curves[1]}, {m_curves[2]}}, 0));
        setContents(*m_gridPane, {}, vbox({{m_warps, 3}, {m_grid, 2}}, 14));

        QLayout* pictures = hbox({{m_sm, 1}, {m_steps, 1}, {m_curvePane, 1}, {m_gridPane, 1}}, 18);
        QLayout* answerSide = vbox({{m_subject}, {m_remarks}, {pictures, 1}}, 6);
        setContents(*this, {10, 4, 10, 6},
                    vbox({{m_topRow}, {hbox({{m_formColumn}, {answerSide, 1}}, 14), 1}}, 8));

        connect(m_edit, &QPushButton::toggled, this, &OccupancyPage::showAnswer);
        connect(m_panes, &QTabBar::currentChanged, this, &OccupancyPage::showAnswer);
        connect(m_chooser, &KernelChooser::chosen, this, [this] {
            m_edit->setChecked(m_edit->isChecked() || !m_chooser->isOfRun());
            showAnswer();
        });
        connect(m_form, &QuestionForm::edited, this, &OccupancyPage::edit);
        connect(m_form, &QuestionForm::refused, &m_notifier, &Notifier::failed);
        connectCurves();
    }

    bool appliesTo(const Run& /*run*/) const override { return true; }

    bool showPage(const QString& id) override
    {
        const auto* found =
            std::ranges::find_if(panes, [&](const PaneEntry& entry) { return id == entry.id; });
        if (found != panes.end())
            m_panes->setCurrentIndex(static_cast<int>(found - panes.begin()));
        return found != panes.end();
    }

private:
    QWidget* makeFormColumn(UserFiles& files)
    {
        const auto paste = [this] {
            const std::string text = QApplication::clipboard()->text().toStdString();
            m_notifier.reportErrors([&] { takeText(text); }, "Cannot use the clipboard. ");
        };
        const auto open = [this, &files] {
            files.ask(*this, {"Open a tool's output", "Text", "txt log out", {}, FileContent::Other, true},
                      [this](const std::string& path) { takeText(readFile(path, maxPastedTextBytes)); });
        };
        const QString help =
            "Take the figures from the output of nvcc -Xptxas -v, cuobjdump -res-usage, ncu or deviceQuery";
        auto* content = new QWidget;
        QLayout* buttons =
            hbox({{makeButton("Paste ptxas output", help, paste), 1}, {makeButton("Open…", help, open)}}, 4);
        setContents(*content, {0, 0, 6, 0}, vbox({{m_form}, {buttons}, emptyRoom}, 8));
        QWidget* column = scrolling(content);
        followType(*column, [column] { column->setFixedWidth(column->fontMetrics().height() * 18); });
        return column;
    }

    /// In a challenge, no click may pick a knob's value for the student.
    bool setsKnob(const Knob& knob) const
    {
        return m_chooser->isOfRun() && scene().knobsApply() && m_experiment.knobs().has(knob) &&
               m_experiment.lessonStage() != LessonStage::Challenge;
    }

    void connectCurves()
    {
        connect(m_curves[0], &Curve::picked, this, [this](double threads) {
            if (setsKnob(knobs::block))
                return m_experiment.setKnob(knobs::block, std::int64_t{qRound(threads)});
            LaunchQuestion question = m_chooser->questionToEdit();
            question.setSides({qRound(threads), 1, 1});
            edit(question);
        });
        connect(m_curves[1], &Curve::picked, this, [this](double registers) {
            LaunchQuestion question = m_chooser->questionToEdit();
            if (setsKnob(knobs::registers))
                return m_experiment.setKnob(knobs::registers,
                                            registersChoice(question.block.registersPerThread, registers));
            question.block.registersPerThread = qRound(registers);
            edit(question);
        });
        connect(m_curves[2], &Curve::picked, this, [this](double kibibytes) {
            LaunchQuestion question = m_chooser->questionToEdit();
            const Bytes bytes = qRound(kibibytes) * kib;
            if (setsKnob(knobs::shared) && m_run) {
                const Experiment& shown = m_run->experiment();
                const Bytes added = shown.has(knobs::shared) ? shown.number(knobs::shared) : 0;
                const Bytes own = question.block.shared - added;
                return m_experiment.setKnob(knobs::shared,
                                            std::clamp<Bytes>(bytes - own, 0, knobs::shared.maximum));
            }
            question.block.shared = bytes;
            edit(question);
        });
    }

    /// Takes the output of ptxas, cuobjdump, ncu or deviceQuery. Throws an Error for any other text.
    void takeText(std::string_view text)
    {
        const ToolOutput output = parseToolOutput(text);
        m_chooser->take(output);
        // Last to first, so that the first ends up chosen.
        const std::vector<DeviceProfile> devices(output.devices.rbegin(), output.devices.rend());
        std::set<std::string> names;
        for (const DeviceProfile& device : devices) {
            if (names.insert(device.name).second && !m_experiment.isLocked("device"))
                m_experiment.devices().choose(device, false, 0);
        }
        showAnswer();
        std::string note = fmt::format("Found {} and {}.", counted(std::ssize(output.kernels), "kernel"),
                                       counted(std::ssize(output.devices), "device"));
        if (!output.kernels.empty() && output.kernels.front().resources.threads == 0)
            note += " The compiler knows neither the block's size nor its dynamic shared memory, so type "
                    "those in.";
        emit m_notifier.noted(qt(note));
    }

    void edit(const LaunchQuestion& question)
    {
        m_chooser->setOwnFigures(question);
        showAnswer();
    }

    void refresh() override
    {
        if (takeNewRun(m_run) && m_run)
            m_chooser->setTrace(m_run->trace);
        m_chooser->setKernelInView(kernelInView(m_timeline.scene(), m_timeline.view()));
        // The curves would give a prediction's answer away.
        m_panes->setTabEnabled(static_cast<int>(Pane::Curves),
                               m_experiment.lessonStage() != LessonStage::Prediction);
        showAnswer();
    }

    void resizeEvent(QResizeEvent* event) override
    {
        InsidePage::resizeEvent(event);
        // The arithmetic grows with a large window, as the picture beside it does.
        constexpr double usualLines = 36;
        scaleType(*m_steps, std::clamp(ratio(height(), fontMetrics().height()) / usualLines, 1.0, 1.5));
        arrange();
    }

    Pane pane() const { return static_cast<Pane>(m_panes->currentIndex()); }

    void arrange()
    {
        const bool hasAnswer = m_chooser->question().has_value();
        const int roomInLines = width() / fontMetrics().height() - (m_edit->isChecked() ? 18 : 0);
        const bool isNarrow = width() < 52 * fontMetrics().height();
        m_topRow->setDirection(isNarrow ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
        m_formColumn->setVisible(m_edit->isChecked() || !hasAnswer);
        m_sm->setVisible(hasAnswer && (pane() == Pane::None || roomInLines >= 40));
        m_steps->setVisible(hasAnswer && pane() == Pane::Arithmetic);
        m_curvePane->setVisible(hasAnswer && pane() == Pane::Curves);
        m_gridPane->setVisible(hasAnswer && pane() == Pane::Grid);
    }

    std::string describeSubject(const LaunchQuestion& question) const
    {
        std::string sm = describeSm(question);
        if (m_chooser->isOfRun() && m_run && !m_run->device.name.empty())
            sm = fmt::format("{} ({})", m_run->device.name, sm);
        return fmt::format("{} on {}: {}.", m_chooser->subject(), sm, describeResources(question.block));
    }

    void showAnswer()
    {
        arrange();
        m_form->show(m_chooser->questionToEdit());
        if (!m_chooser->question()) {
            m_subject->setText("Type a kernel's figures on the left to work out its occupancy.");
            m_remarks->hide();
            return setHeading(
                {"This run does not give a kernel's launch together with its GPU, so it has no occupancy."});
        }
        const LaunchQuestion question = *m_chooser->question();
        setHeading(headingOf(question));
        m_subject->setText(qt(describeSubject(question)));
        m_remarks->setText(m_experiment.lessonStage() == LessonStage::Prediction ? ""
                                                                                 : qt(remarksOn(question)));
        m_remarks->setHidden(m_remarks->text().isEmpty());
        m_sm->setPicture(
            [question](QPainter& painter, const QRectF& area) { paintSm(painter, area, question); },
            qt(describe(answer(question))));
        showPane(question);
    }

    void showPane(const LaunchQuestion& question)
    {
        if (pane() == Pane::Arithmetic)
            m_steps->setHtml(stepsAsHtml(question));
        if (pane() == Pane::Curves) {
            m_curves[0]->setData(curveOverBlockSize(question));
            m_curves[1]->setData(curveOverRegisters(question));
            m_curves[2]->setData(curveOverShared(question));
        }
        if (pane() == Pane::Grid) {
            const std::optional<GridUse> use = gridUseOf(question);
            m_warps->setPicture(
                [question](QPainter& painter, const QRectF& area) {
                    paintBlockWarps(painter, area, question.sides);
                },
                qt(describeWarps(question.sides)));
            m_grid->setPicture(
                [question](QPainter& painter, const QRectF& area) { paintGridUse(painter, area, question); },
                use ? qt(describe(*use)) : "");
        }
    }

    ExperimentModel& m_experiment;
    Notifier& m_notifier;
    const TimelineView& m_timeline;
    RunPtr m_run;
    KernelChooser* m_chooser = new KernelChooser;
    QPushButton* m_edit = makeButton("Change the figures",
                                     "Try other figures, a textbook's made-up SM, or a compiler's output");
    QTabBar* m_panes = makeSegments("Occupancy details");
    QBoxLayout* m_topRow = hbox({{hbox({{m_chooser, 1}, {m_edit}}, 8), 1}, {m_panes}}, 8);
    QuestionForm* m_form = new QuestionForm;
    QWidget* m_formColumn;
    QLabel* m_subject = wrapping(plainLabel(), "Occupancy subject");
    QLabel* m_remarks = wrapping(mutedLabel(), "Occupancy remarks");
    Canvas* m_sm = new Canvas("One SM");
    QTextBrowser* m_steps = named(new QTextBrowser, "Steps");
    QWidget* m_curvePane = new QWidget;
    std::array<Curve*, 3> m_curves{new Curve("Over block size"), new Curve("Over registers"),
                                   new Curve("Over shared memory")};
    QWidget* m_gridPane = new QWidget;
    Canvas* m_warps = new Canvas("The block's warps");
    Canvas* m_grid = new Canvas("The whole grid");
};

} // namespace

InsidePage* makeOccupancyPage(Models& models, const TimelineView& timeline)
{
    return new OccupancyPage(models, timeline);
}

} // namespace warpline::ui
