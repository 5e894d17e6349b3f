#include "ui/window/LeftPane.h"

#include "engine/workloads/Workloads.h"
#include "ui/Panels.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/capture/CapturePane.h"
#include "ui/knobs/KnobPanel.h"
#include "ui/knobs/LastChange.h"
#include "ui/lessons/LessonPanel.h"
#include "ui/state/Models.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/window/Views.h"
#include "ui/window/Welcome.h"

#include <QSplitter>
#include <QToolButton>

namespace warpline::ui {
namespace {

class PaneSplitter final : public QSplitter {
public:
    PaneSplitter(LeftPane& pane, QWidget& rest) : m_pane(pane)
    {
        setHandleWidth(8);
        setChildrenCollapsible(false);
        addWidget(&pane);
        addWidget(&rest);
        connect(&pane, &LeftPane::wantedWidthChanged, this, &PaneSplitter::shareWidth);
        connect(this, &QSplitter::splitterMoved, this, [this] {
            m_draggedLines[m_pane.wantedWidth()] = ratio(m_pane.width(), fontMetrics().height());
        });
        followType(*this, [this] { shareWidth(); });
    }

private:
    void resizeEvent(QResizeEvent* event) override
    {
        QSplitter::resizeEvent(event);
        shareWidth();
    }

    /// Widths count lines of text, so that they follow the font.
    double paneLines() const
    {
        if (const auto dragged = m_draggedLines.find(m_pane.wantedWidth()); dragged != m_draggedLines.end())
            return dragged->second;
        const double whole = ratio(width(), fontMetrics().height());
        switch (m_pane.wantedWidth()) {
        case LeftPane::Width::Knobs: return std::clamp(whole * 0.18, 19.0, 22.0);
        case LeftPane::Width::Capture: return std::clamp(whole * 0.22, 22.0, 30.0);
        case LeftPane::Width::Text: return std::clamp(whole * 0.4, 19.0, 54.0);
        }
        return 0;
    }

    void shareWidth()
    {
        m_pane.setMinimumWidth(18 * fontMetrics().height());
        const int left = qRound(paneLines() * fontMetrics().height());
        setSizes({left, std::max(width() - left - handleWidth(), 1)});
    }

    LeftPane& m_pane;
    std::map<LeftPane::Width, double> m_draggedLines;
};

} // namespace

LeftPane::LeftPane(Models& models, TimelinePanel& timeline, Views& views, const WaysIn& ways)
    : m_models(models), m_views(views), m_lesson(makeLessonPanel(models)),
      m_knobs(new KnobPanel(models.experiment, models.runs, models.notifier,
                            [&views](const Knob& knob) { return views.current().usesKnob(knob); })),
      m_script(makeScriptPanel(models.experiment, models.scene, models.runs, models.history, models.files,
                               models.notifier, timeline.view())),
      m_source(makeSourcePanel(models.scene, models.source, models.runs, models.files, timeline)),
      m_options(makeProgramOptions(models.experiment, models.source, models.notifier)),
      m_capture(makeCapturePane(models.scene, models.runs, models.documents, models.files, timeline)),
      m_lastChange(new LastChange(models.experiment, models.scene)), m_welcome(makeWelcome(ways))
{
    m_knobs->addNote(*m_lastChange);
    m_knobs->addNote(*m_welcome);
    m_viewControls = makeViewControls();
    m_history = makeHistoryCard();
    // These share the room that the others leave.
    for (QWidget* panel : {m_script, m_source, m_capture, m_viewControls})
        panel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setContents(*this, {},
                vbox({{m_lesson},
                      {m_knobs},
                      {m_script, 3},
                      {m_source, 3},
                      {m_options},
                      {m_capture, 3},
                      {m_viewControls, 3},

                      {m_history}},
                     8));
    layout()->setSizeConstraint(QLayout::SetNoConstraint);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setTabOrder(m_lesson, m_knobs);

    m_knobs->fold().setChecked(models.settings.value("more_knobs").toBool());
    connect(&m_knobs->fold(), &QToolButton::toggled, this,
            [&models](bool isOpen) { models.settings.set("more_knobs", isOpen); });
    connect(m_knobs, &KnobPanel::contentChanged, this, &LeftPane::arrange);
    connect(m_lastChange, &LastChange::changed, this, &LeftPane::arrange);
    connect(m_historyFold, &QToolButton::toggled, this, &LeftPane::arrange);
    connect(&views, &Views::pageChanged, m_knobs, &KnobPanel::refresh);
    connect(&models.scene, &SceneModel::changed, this, &LeftPane::arrange);
    connect(&models.source, &SourceModel::changed, this, &LeftPane::arrange);
    connect(&models.history, &History::changed, this, &LeftPane::arrange);
    connect(&models.classroom, &Classroom::changed, this, [this] {
        // A lesson's page needs the height.
        if (m_models.classroom.lesson())
            m_historyFold->setChecked(false);
        arrange();
    });
    followType(*this, [this] { arrange(); });
}

QWidget* LeftPane::makeViewControls()
{
    auto* content = new QWidget;
    setContents(*content, {12, 8, 12, 6}, vbox({}));
    for (View* view : m_views.all()) {
        if (QWidget* controls = m_controlsByView.emplace_back(view->controls()))
            content->layout()->addWidget(controls);
    }
    auto* card = new QFrame;
    makeCard(*card);
    setContents(*card, {1, 3, 1, 3}, vbox({{scrolling(content)}}));
    return card;
}

/// The list opens above its fold, which so stays under the pointer.
QWidget* LeftPane::makeHistoryCard()
{
    QWidget* list = makeHistoryPanel(m_models.scene, m_models.history, m_models.source, m_models.runs);
    followType(*list, [list] { list->setMinimumHeight(18 * list->fontMetrics().height()); });
    list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_historyFold = makeFold("History and baseline", *list);
    m_historyFold->setToolTip("Keep runs, compare them, and choose the baseline");
    auto* card = new QFrame;
    makeCard(*card);
    setContents(*card, {8, 3, 8, 3}, vbox({{list, 1}, {m_historyFold}}, 4));
    card->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    return card;
}

void LeftPane::openHistory()
{
    m_historyFold->setChecked(true);
}

bool LeftPane::hasBegunWork() const
{
    return m_models.experiment.canUndo() || m_models.scene.isStored() || m_models.source.isOpen() ||
           m_models.classroom.lesson() || !m_models.history.runs().empty() || m_knobs->fold().isChecked() ||
           m_historyFold->isChecked() || isMagnified();
}

bool LeftPane::showViewControls()
{
    const QWidget* wanted =
        m_views.current().showsControls() ? m_controlsByView.at(m_views.currentIndex()) : nullptr;
    for (QWidget* controls : m_controlsByView) {
        if (controls != nullptr)
            controls->setHidden(controls != wanted);
    }
    m_viewControls->setVisible(wanted != nullptr);
    return wanted != nullptr;
}

LeftPane::Subject LeftPane::subject() const
{
    if (m_models.source.isOpen())
        return Subject::Program;
    const bool isLesson = m_models.classroom.lesson() != nullptr;
    if (isLesson && !(m_models.classroom.showsRun() && m_models.scene.knobsApply()))
        return Subject::None;
    if (!m_models.scene.knobsApply())
        return Subject::Capture;
    return hasSourceText(m_models.experiment.knobs()) ? Subject::Script : Subject::Knobs;
}

void LeftPane::showNotes(bool isBesideKnobs)
{
    if (m_isWelcoming && hasBegunWork()) {
        m_isWelcoming = false;
        // More knobs take the welcome's room, unless that would move a fold that has just been opened.
        m_knobs->setBrief(m_knobs->fold().isChecked());
    }
    const bool isTimeline = m_views.currentId() == "timeline";
    // In a low window, what a fold has opened needs the room.
    const bool isCrowded = (m_historyFold->isChecked() || m_knobs->fold().isChecked()) &&
                           window()->height() < 54 * fontMetrics().height();
    m_welcome->setVisible(m_isWelcoming && isTimeline);
    m_lastChange->setVisible(m_lastChange->hasChange() && isTimeline && isBesideKnobs && !isCrowded);
}

void LeftPane::arrange()
{
    const Subject open = subject();
    const bool isLesson = m_models.classroom.lesson() != nullptr;
    const bool isCode = open == Subject::Script || open == Subject::Program;
    const bool isOnlyKnobs = open == Subject::Knobs && !isLesson;
    showNotes(isOnlyKnobs);
    m_history->setVisible(m_historyFold->isChecked() || (!isLesson && m_welcome->isHidden()));
    m_lesson->setVisible(isLesson);
    m_capture->setVisible(open == Subject::Capture);
    m_script->setVisible(open == Subject::Script);
    m_source->setVisible(open == Subject::Program);
    m_options->setVisible(open == Subject::Program && !isLesson && !m_models.tools.browser);

    // A lesson's page takes the height that it needs, and leaves some lines for the code under it.
    m_lesson->setSizePolicy(QSizePolicy::Ignored, isCode ? QSizePolicy::Maximum : QSizePolicy::Expanding);
    for (QWidget* code : {m_script, m_source})
        code->setMinimumHeight(isLesson ? 9 * fontMetrics().height() : 0);

    const bool knobsApply = open == Subject::Knobs || open == Subject::Script ||
                            (open == Subject::Program && m_models.experiment.wrapsOwnKernel());
    const bool sharesRoom = showViewControls() || !isOnlyKnobs;
    m_knobs->setVisible(knobsApply && (!m_knobs->isEmpty() || !sharesRoom));
    const QSizePolicy::Policy besideOthers = isLesson ? QSizePolicy::Fixed : QSizePolicy::Maximum;
    m_knobs->setSizePolicy(QSizePolicy::Ignored, sharesRoom ? besideOthers : QSizePolicy::Expanding);

    Width wanted = open == Subject::Capture ? Width::Capture : Width::Knobs;
    if (isLesson || isCode)
        wanted = Width::Text;
    if (std::exchange(m_wantedWidth, wanted) != wanted)
        emit wantedWidthChanged();
}

QWidget* makePaneSplitter(LeftPane& pane, QWidget& rest)
{
    return new PaneSplitter(pane, rest);
}

} // namespace warpline::ui
