#include "ui/window/ExportMenu.h"

#include "engine/base/Files.h"
#include "engine/program/codegen/CudaSource.h"
#include "engine/workloads/Workloads.h"
#include "ui/UserFiles.h"
#include "ui/Text.h"
#include "ui/figure/FigureDialog.h"
#include "ui/figure/FigureFiles.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/LowerPanels.h"
#include "ui/window/MainWindow.h"

#include <QApplication>
#include <QClipboard>
#include <QTabBar>

namespace warpline::ui {

ExportMenu::ExportMenu(MainWindow& window, Workbench& workbench)
    : QMenu("&Export", &window), m_window(window), m_workbench(workbench)
{
    addCommand("Figure as PNG, SVG or PDF…", Qt::CTRL | Qt::Key_E, [this] { askForFigure(); });
    addCommand("Window as PNG…", Qt::CTRL | Qt::SHIFT | Qt::Key_E, [this] {
        withChosenFile(
            m_window, m_workbench, {"Export a picture", "PNG pictures", "png", "warpline.png"},
            [picture = imageOf(m_window, m_workbench)](const std::string& path) { savePng(picture, path); });
    });
    addCommand("CUDA program…", {}, [this] {
        const Run& run = m_workbench.current()->run();
        if (run.captureFile())
            fail(ErrorKind::Usage, "An imported trace does not hold the code that made it.");
        withChosenFile(m_window, m_workbench, {"Export a CUDA program", "CUDA C++", "cu", "example.cu"},
                       [text = textOf(cudaSourceOf(run.experiment(), run.device).lines)](
                           const std::string& path) { writeFile(path, text); });
    });
}

void ExportMenu::addCopyCommands()
{
    const auto copy = [this](const QImage& picture) {
        QApplication::clipboard()->setImage(picture);
        emit m_workbench.noted("The picture is on the clipboard.");
    };
    addSeparator();
    addCommand("Copy the timeline", Qt::CTRL | Qt::SHIFT | Qt::Key_C, [this, copy] {
        const TimelineView& timeline = m_window.timeline().view();
        copy(imageOf(Figure({timeline.scene(), timeline.view()}, {})));
    });
    addCommand("Copy the window", {}, [this, copy] { copy(imageOf(m_window, m_workbench)); });
}

void ExportMenu::addCommand(const QString& text, const QKeySequence& shortcut, std::function<void()> act)
{
    addAction(text, shortcut, this, [this, work = std::move(act)] {
        try {
            if (m_workbench.current())
                work();
        } catch (const Error& error) {
            m_workbench.report(qt(error.what()));
        }
    });
}

void ExportMenu::askForFigure()
{
    std::vector<std::pair<QString, QWidget*>> pages;
    const Views& views = m_window.views();
    if (views.currentIndex() != Views::Timeline)
        pages.emplace_back(views.tabs()->tabText(views.currentIndex()), views.currentWidget());
    pages.emplace_back("Timeline", nullptr);
    for (const auto& [tab, name] : {std::pair{LowerPanels::Play, "Queues"},
                                    {LowerPanels::Snapshots, "Snapshots"},
                                    {LowerPanels::Sweep, "Sweep"}}) {
        if (QWidget* page = m_window.lowerPanels().page(tab); page->isVisible())
            pages.emplace_back(name, page);
    }
    if (m_dialog == nullptr)
        m_dialog = new FigureDialog(m_window, m_workbench);
    const TimelineView& timeline = m_window.timeline().view();
    m_dialog->offer(timeline.scene(), timeline.view(), pages);
}

} // namespace warpline::ui
