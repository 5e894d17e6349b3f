#include "ui/window/ExportMenu.h"

#include "engine/base/Files.h"
#include "engine/program/codegen/CudaSource.h"
#include "engine/workloads/Workloads.h"
#include "ui/figure/FigureDialog.h"
#include "ui/figure/FigureFiles.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/LowerPanels.h"
#include "ui/window/MainWindow.h"

namespace warpline::ui {

ExportMenu::ExportMenu(MainWindow& window, Models& models)
    : QMenu("&Export", &window), m_window(window), m_models(models), m_exports(models.jobs)
{
    addCommand("Slide or figure…", Qt::CTRL | Qt::Key_E, [this] { askForFigure(); });
    addCommand("Window as PNG…", Qt::CTRL | Qt::SHIFT | Qt::Key_E, [&window, &models] {
        const QImage picture = imageOf(window, models.scene);
        models.files.ask(window,
                         {"Export a picture", "PNG pictures", "png", "warpline.png", FileContent::Figure},
                         [picture](const std::string& path) { savePng(picture, path); });
    });
    addCommand("CUDA program…", {}, [&window, &models] {
        const Run& run = models.scene.current()->run();
        if (run.sourceProgram() != nullptr)
            fail(ErrorKind::Usage,
                 "This run is of your own program. \"Save a copy\" above its source saves that.");
        if (!run.hasKnobs())
            fail(ErrorKind::Usage, "An imported trace does not hold the code that made it.");
        models.files.askToSaveText(window, {"Export a CUDA program", "CUDA C++", "cu", "example.cu"},
                                   textOf(cudaSourceOf(run.experiment(), run.device).lines));
    });
    addCommand("Chrome trace, for Perfetto…", {}, [this] {
        askForTrace(
            {"Export a Chrome trace", "Chrome traces", "json", "warpline.json", FileContent::Other, true},
            TraceFormat::Chrome);
    });
    addCommand("Table as CSV…", {}, [this] {
        askForTrace({"Export a table", "CSV tables", "csv", "warpline.csv", FileContent::Other, true},
                    TraceFormat::Csv);
    });
    addSeparator();
    addCommand("Copy the timeline", Qt::CTRL | Qt::SHIFT | Qt::Key_C, [&window, &models] {
        const TimelineView& timeline = window.timeline().view();
        copyToClipboard(imageOf(Figure({timeline.scene(), timeline.view()}, {})), models.notifier);
    });
    addCommand("Copy the window", {},
               [&window, &models] { copyToClipboard(imageOf(window, models.scene), models.notifier); });
}

bool ExportMenu::hasPicture() const
{
    return m_models.scene.current() && m_models.source.hasPicture();
}

void ExportMenu::addCommand(const QString& text, const QKeySequence& shortcut,
                            const std::function<void()>& command)
{
    addAction(text, shortcut, this, [this, command] {
        if (hasPicture())
            m_models.notifier.reportErrors(command);
    });
}

void ExportMenu::askForFigure()
{
    if (!hasPicture())
        return;
    std::vector<std::pair<QString, QWidget*>> pages;
    if (View& view = m_window.views().current(); view.pageId() != "timeline")
        pages.emplace_back(view.pageTitle(), view.pageWidget());
    pages.emplace_back("Timeline", nullptr);
    const LowerPanels::Tab& tab = m_window.lowerPanels().currentTab();
    if (!tab.figureName.isEmpty() && tab.page->isVisible())
        pages.emplace_back(tab.figureName, tab.page);
    if (m_dialog == nullptr)
        m_dialog =
            new FigureDialog(m_window, m_models.history, m_models.jobs, m_models.notifier, m_models.files);
    const TimelineView& timeline = m_window.timeline().view();
    m_dialog->offer(timeline.scene(), timeline.view(), pages);
}

void ExportMenu::askForTrace(const FileQuestion& question, TraceFormat format)
{
    m_models.files.ask(
        m_window, question, [this, format, result = m_models.scene.result()](const std::string& path) {
            // A trace from an earlier start is easily picked by mistake too.
            for (const QString& opened : m_models.documents.recent())
                requireDifferent(native(opened), path);
            m_exports.submit([this, format, result, path](const JobContext& job) {
                job.progress({0, "Exporting"});
                exportTrace(*result, path, format, job.stop);
                job.deliver([this, path] { emit m_models.notifier.noted("Saved " + fromNative(path)); });
            });
        });
}

} // namespace warpline::ui
