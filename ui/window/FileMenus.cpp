#include "ui/window/FileMenus.h"

#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/process/Nsys.h"
#include "engine/reports/TraceExport.h"
#include "ui/UserFiles.h"
#include "ui/Text.h"

#include <QFileInfo>
#include <QMainWindow>
#include <QMenu>
#include <QMessageBox>

namespace warpline::ui {
namespace {

constexpr const char* readableSuffixes =
    "warpline nsys-rep qdrep sqlite nvvp nvprof prof json gz csv tsv txt wls lesson png svg";

} // namespace

FileMenus::FileMenus(QMainWindow& window, Workbench& workbench, Documents& documents)
    : m_window(window), m_workbench(workbench), m_documents(documents)
{
    workbench.watch(m_exports, true);
    connect(&documents, &Documents::changed, this, &FileMenus::showTitle);
    connect(&documents, &Documents::unsavedWorkInTheWay, this, &FileMenus::askAboutUnsavedWork);
    showTitle();
}

void FileMenus::showTitle()
{
    // Doubled, the mark for unsaved work is plain text.
    const QString name = QFileInfo(m_documents.path()).fileName().replace("[*]", "[*][*]");
    m_window.setWindowTitle(name.isEmpty() ? "Warpline[*]" : name + "[*] – Warpline");
    m_window.setWindowModified(m_documents.isModified());
}

void FileMenus::fillFileMenu(QMenu& menu)
{
    menu.addAction("&New session", Qt::CTRL | Qt::Key_N, &m_documents, &Documents::startNew);
    menu.addAction("&Open…", Qt::CTRL | Qt::Key_O, this, [this] {
        withChosenFile(m_window, m_workbench,
                       {"Open", "Sessions, traces, scripts, lessons and figures", readableSuffixes, {}, true},
                       [this](const std::string& path) { m_documents.open({fromNative(path)}); });
    });
    QMenu* recent = menu.addMenu("Open &recent");
    const auto listRecent = [this, recent] {
        recent->clear();
        recent->setEnabled(!m_documents.recent().isEmpty());
        for (const QString& path : m_documents.recent())
            recent->addAction(QString(path).replace('&', "&&"), this,
                              [this, path] { m_documents.open({path}); });
    };
    connect(&m_documents, &Documents::changed, recent, listRecent, Qt::QueuedConnection);
    listRecent();
    menu.addSeparator();
    menu.addAction("&Save", Qt::CTRL | Qt::Key_S, this, [this] { save(false); });
    menu.addAction("Save &as…", Qt::CTRL | Qt::SHIFT | Qt::Key_S, this, [this] { save(true); });
}

void FileMenus::addTraceExports(QMenu& menu)
{
    const auto add = [&](const QString& text, const FileQuestion& question, TraceFormat format) {
        menu.addAction(text, this, [this, question, format] {
            if (!m_workbench.current())
                return;
            withChosenFile(m_window, m_workbench, question,
                           [this, format, result = m_workbench.current()->result](const std::string& path) {
                               for (const QString& opened : m_documents.recent())
                                   requireDifferent(native(opened), path);
                               m_exports.submit([this, format, result, path](const JobContext& job) {
                                   job.progress({0, "Exporting"});
                                   exportTrace(*result, path, format, job.stop);
                                   job.deliver(
                                       [this, path] { emit m_workbench.noted("Saved " + fromNative(path)); });
                               });
                           });
        });
    };
    add("Chrome trace, for Perfetto…",
        {"Export a Chrome trace", "Chrome traces", "json", "warpline.json", true}, TraceFormat::Chrome);
    add("Table as CSV…", {"Export a table", "CSV tables", "csv", "warpline.csv", true}, TraceFormat::Csv);
}

void FileMenus::fillNsightMenu(QMenu& menu)
{
    menu.addAction("&Run under nsys", Qt::SHIFT | Qt::Key_F5, this, &FileMenus::runUnderNsys);
    QAction* open = menu.addAction("&Open in Nsight Systems", this, &FileMenus::openInNsight);
    menu.setToolTipsVisible(true);
    connect(&menu, &QMenu::aboutToShow, open, [this, open] {
        const bool installed = nsys::findViewer().has_value();
        open->setEnabled(installed && !m_documents.currentReport().empty());
        open->setToolTip(!installed          ? "Nsight Systems (nsys-ui) is not installed"
                         : open->isEnabled() ? "Show this run's report"
                                             : "This run has no .nsys-rep");
    });
}

void FileMenus::save(bool asksForName, const Documents::Action& then)
{
    if (!asksForName && !m_documents.path().isEmpty())
        return m_documents.save(m_documents.path(), then);
    withChosenFile(m_window, m_workbench,
                   {"Save the session", "Warpline sessions", "warpline", m_documents.suggestedPath(), true},
                   [this, then](const std::string& path) {
                       // A trace that was picked by mistake is not written over, nor a file that the dialog
                       // did not ask about.
                       const std::string named = lowerCase(path).ends_with(sessionSuffix)
                                                     ? path
                                                     : path + std::string(sessionSuffix);
                       if (named != path && QFileInfo::exists(fromNative(named)))
                           fail(ErrorKind::File, "{} exists. To replace it, choose it by that name.", named);
                       m_documents.save(fromNative(named), then);
                   });
}

void FileMenus::askAboutUnsavedWork(const Documents::Action& proceed)
{
    auto* box = new QMessageBox(QMessageBox::Question, "Warpline",
                                m_workbench.lessonStage() == LessonStage::Challenge
                                    ? "Your work at this challenge is not saved."
                                    : "This session has runs or notes that are not saved.",
                                QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &m_window);
    box->setAttribute(Qt::WA_DeleteOnClose);
    connect(box, &QMessageBox::finished, this, [this, proceed](int answer) {
        if (answer == QMessageBox::Save)
            save(false, proceed);
        else if (answer == QMessageBox::Discard)
            proceed();
    });
    box->open();
}

void FileMenus::runUnderNsys()
{
    if (!m_workbench.devices().current().isReal())
        return m_workbench.report("nsys watches a real GPU, and the chosen device is simulated.");
    if (m_workbench.devices().current().remote)
        return m_workbench.report("nsys runs only on this machine. On the remote one, \"warpline profile\" "
                                  "saves a session that opens here.");
    try {
        nsys::findCommand();
    } catch (const Error& error) {
        return m_workbench.report(qt(error.what()));
    }
    const auto run = [this] { m_documents.runUnderNsys(runningProgram().replace_filename("warpline")); };
    if (!m_documents.path().isEmpty())
        return run();
    emit m_workbench.noted("nsys's report is kept beside the session, so the session needs a name first.");
    save(true, run);
}

void FileMenus::openInNsight()
{
    const std::filesystem::path report = m_documents.currentReport();
    try {
        if (std::error_code ignored; !std::filesystem::exists(report, ignored))
            fail(ErrorKind::File, "The report {} is no longer there.", report.string());
        startDetached({nsys::findViewer().value_or("nsys-ui"), {std::filesystem::absolute(report)}});
    } catch (const Error& error) {
        m_workbench.report(qt(error.what()));
    }
}

} // namespace warpline::ui
