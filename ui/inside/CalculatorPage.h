#pragma once

#include "engine/gpu/Calculator.h"
#include "engine/gpu/CompilerOutput.h"
#include "ui/Page.h"
#include "ui/UserFiles.h"

class QComboBox;
class QTextBrowser;

namespace warpline::ui {

class Canvas;
class Curve;
class QuestionForm;
class TimelineView;

/// The occupancy calculator. It follows the kernel on screen until a figure is edited or another kernel is
/// chosen.
class CalculatorPage : public Page {
public:
    CalculatorPage(SceneModel& scene, ExperimentModel& experiment, Notifier& notifier, UserFiles& files,
                   const TimelineView& timeline);

    /// Takes the output of ptxas, cuobjdump or deviceQuery. Throws an Error for any other text.
    void takeText(std::string_view text);

private:
    /// These are the chooser's rows. The user's own kernels follow.
    enum Subject { RunsKernel, OwnFigures, FirstKernel };

    QLayout* makeChooser(UserFiles& files);
    void connectCurves();
    bool setsKnob(const Knob& knob) const;
    void choose(int subject);
    void edit(const LaunchQuestion& question);
    void refresh() override;
    void showAnswer();

    ExperimentModel& m_experiment;
    Notifier& m_notifier;
    const TimelineView& m_timeline;
    LaunchQuestion m_question;
    std::vector<CompiledKernel> m_kernels;
    /// A pasted device outranks what a kernel was compiled for.
    bool m_hasPastedDevice = false;
    QComboBox* m_subject;
    QuestionForm* m_form;
    Canvas* m_sm;
    Canvas* m_warps;
    Canvas* m_grid;
    QTextBrowser* m_steps;
    std::array<Curve*, 3> m_curves;
};

} // namespace warpline::ui
