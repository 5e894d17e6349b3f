#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"
#include "ui/Panels.h"
#include "ui/UserFiles.h"
#include "ui/Widgets.h"
#include "ui/source/LineLinks.h"
#include "ui/source/LineNotes.h"
#include "ui/source/ProgramText.h"
#include "ui/state/RunController.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"

#include <QComboBox>
#include <QDesktopServices>
#include <QScopedValueRollback>
#include <QToolButton>

namespace warpline::ui {
namespace {

constexpr int linesOfContext = 12;

/// Returns the place that a reader wants first: the gravest message, or else the first work for the GPU.
SourceLocation openingPlace(const std::vector<LineNote>& notes, const Run* run)
{
    if (!notes.empty())
        return notes.front().location;
    if (run == nullptr)
        return {};
    if (run->sourceProgram()->isKernelInPipeline() && !run->execution->kernels.empty())
        return run->execution->kernels.front().location;
    for (const Operation& operation : run->trace.operations) {
        if (const SourceLocation place = locationOf(*run, operation.call); place.line > 0)
            return place;
    }
    return {};
}

class SourcePanel final : public QFrame {
public:
    SourcePanel(SceneModel& scene, SourceModel& source, RunController& runs, UserFiles& files,
                TimelinePanel& timeline)
        : m_scene(scene), m_source(source), m_timeline(timeline)
    {
        makeCard(*this);
        m_code->setAcceptDrops(false);
        m_chooser->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        m_name->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        m_state->setContentsMargins(8, 0, 8, 1);
        m_saveCopy = makeToolButton("Save a copy…", "Save this file as it was when it ran", [this, &files] {
            files.askToSaveText(
                *this, {"Save a copy of the source", "CUDA C++", "cu", fileNameIn(m_file.path)}, m_file.text);
        });
        QToolButton* close = makeToolButton("Close", "Go back to the knobs", [&runs] { runs.run(); });
        QLayout* header = hbox({{m_name, 1}, {m_chooser, 1}, {m_edit}, {m_saveCopy}, {close}}, 6);
        header->setContentsMargins(8, 3, 6, 2);
        setContents(*this, {2, 3, 2, 3}, vbox({{header}, {m_code, 1}, {m_state}}, 2));

        connect(&source, &SourceModel::changed, this, &SourcePanel::refresh);
        connect(&source, &SourceModel::lineChosen, this, &SourcePanel::markLine);
        connect(m_chooser, &QComboBox::activated, this, &SourcePanel::showFile);
        connect(m_code, &CodeEdit::cursorPositionChanged, this, &SourcePanel::followCursor);
        connect(&timeline.view(), &TimelineView::selectionChanged, this, &SourcePanel::followSelection);
    }

private:
    /// Returns the run that the source on show belongs to, or null where that gave no picture.
    const Run* linkedRun() const
    {
        const RunPtr run = runOf(m_scene.current());
        return m_execution && run && run->execution == m_execution ? run.get() : nullptr;
    }

    void refresh()
    {
        if (m_source.execution() != m_execution)
            showExecution();
        m_edit->setVisible(m_source.isActive());
        m_saveCopy->setVisible(!m_source.isActive());
        if (m_source.isRunning())
            m_state->setText("Running…");
        else if (m_source.isActive())
            m_state->setText("Edit it in your own editor. Each save runs it again.");
        else
            m_state->setText("This is the source as it ran then. Opening it has run nothing.");
    }

    void showExecution()
    {
        m_execution = m_source.execution();
        if (!m_execution || m_execution->files.empty()) {
            m_file = {};
            m_chooser->clear();
            return m_code->clear();
        }
        const Run* run = linkedRun();
        m_notes = lineNotesOf(*m_execution, run != nullptr ? m_scene.current()->unfocused.get() : nullptr);
        listFiles();
        const auto& files = m_execution->files;
        const auto same = std::ranges::find(files, m_file.path, &SourceFile::path);
        showFile(same != files.end() ? static_cast<int>(same - files.begin()) : 0);

        // Once a program has had a picture, only a compiler's error moves the reader's place.
        const SourceLocation place = openingPlace(m_notes, run);
        if (m_execution->ending == Ending::CompileError)
            reveal(place);
        else if (m_placedIn != m_source.program().files && reveal(place))
            m_code->scrollToLine(place.line - linesOfContext);
        if (run != nullptr)
            m_placedIn = m_source.program().files;
    }

    void listFiles()
    {
        m_chooser->clear();
        for (const SourceFile& file : m_execution->files) {
            const int index = m_chooser->count();
            const auto notes =
                std::ranges::count(m_notes, index, [](const LineNote& note) { return note.location.file; });
            m_chooser->addItem(fileNameIn(file.path) +
                               (notes > 0 ? qt(" (" + counted(notes, "message") + ")") : ""));
            m_chooser->setItemData(index, tip(printable(file.path)), Qt::ToolTipRole);
        }
        m_chooser->setVisible(m_chooser->count() > 1);
        m_name->setVisible(m_chooser->count() == 1);
    }

    void showFile(int index)
    {
        const QScopedValueRollback isOwnDoing(m_isMovingCursor, true);
        m_topLines[m_file.path] = m_code->firstVisibleLine();
        m_file = m_execution->files.at(index);
        m_chooser->setCurrentIndex(index);
        m_name->setText(fileNameIn(m_file.path));
        m_name->setToolTip(tip(printable(m_file.path)));
        std::vector<LineNote> notes = m_notes;
        std::erase_if(notes, [&](const LineNote& note) { return note.location.file != index; });
        m_code->setAnnotatedText(qt(m_file.text), notes);
        m_code->scrollToLine(m_topLines[m_file.path]);
    }

    /// Returns false for a place that is in none of the files.
    bool reveal(SourceLocation place)
    {
        if (place.line <= 0 || place.file < 0 || place.file >= m_chooser->count())
            return false;
        if (place.file != m_chooser->currentIndex())
            showFile(place.file);
        m_code->revealLine(place.line);
        return true;
    }

    void markLine(SourceLocation line)
    {
        if (linkedRun() != nullptr && reveal(line))
            m_code->markLines({line.line});
    }

    void followSelection()
    {
        if (m_isMovingCursor)
            return;
        m_code->markLines({});
        if (const auto line = selectedLine(m_timeline.view().scene(), m_timeline.view().view()))
            markLine(*line);
    }

    void followCursor()
    {
        const Run* run = linkedRun();
        if (m_isMovingCursor || run == nullptr || m_chooser->count() == 0)
            return;
        const QScopedValueRollback isOwnDoing(m_isMovingCursor, true);
        const SourceLocation line{m_code->textCursor().blockNumber() + 1, 0, m_chooser->currentIndex()};
        const LineBars bars = barsOf(*run, line);
        const std::size_t section = m_timeline.view().scene().size() - 1;
        std::optional<Selection> selection;
        if (!bars.issued.empty())
            selection = {section, ItemRef::of(bars.issued.front())};
        else if (isSet(bars.hostCall))
            selection = {section, ItemRef::of(bars.hostCall)};
        m_timeline.highlight(bars.issued.empty() ? bars.launches : bars.issued);
        m_timeline.view().select(selection);
        emit m_source.lineChosen(line);
    }

    SceneModel& m_scene;
    SourceModel& m_source;
    TimelinePanel& m_timeline;
    ExecutionPtr m_execution;
    std::vector<LineNote> m_notes;
    SourceFile m_file;
    /// Holds the first visible line of each file that has been shown, by its path.
    std::map<std::string, int> m_topLines;
    /// The files of the program whose opening place has been shown.
    std::vector<std::string> m_placedIn;
    bool m_isMovingCursor = false;
    QLabel* m_name = named(headingLabel(), "Source file");
    QComboBox* m_chooser = named(new QComboBox, "Source files");
    QToolButton* m_edit = makeToolButton("Edit…", "Open this file in your editor", [this] {
        QDesktopServices::openUrl(QUrl::fromLocalFile(fromNative(m_file.path)));
    });
    QToolButton* m_saveCopy = nullptr;
    CodeEdit* m_code = new CodeEdit("Your source", CodeEdit::Language::Cuda);
    QLabel* m_state = wrapping(mutedLabel(), "Source state");
};

} // namespace

QWidget* makeSourcePanel(SceneModel& scene, SourceModel& source, RunController& runs, UserFiles& files,
                         TimelinePanel& timeline)
{
    return new SourcePanel(scene, source, runs, files, timeline);
}

} // namespace warpline::ui
