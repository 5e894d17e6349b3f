#include "ui/window/FileMenus.h"

#include "engine/base/Text.h"
#include "ui/lessons/StudentName.h"

#include <QFileInfo>
#include <QMainWindow>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>

namespace warpline::ui {
namespace {

constexpr const char* traceSuffixes = "json gz nsys-rep qdrep sqlite nvvp nvprof prof csv tsv txt";

} // namespace

FileMenus::FileMenus(QMainWindow& window, Models& models)
    : m_window(window), m_models(models), m_documents(models.documents)
{
    connect(&m_documents, &Documents::changed, this, &FileMenus::showTitle);
    connect(&m_documents, &Documents::unsavedWorkInTheWay, this, &FileMenus::askAboutUnsavedWork);
    connect(&m_documents, &Documents::changedOnDisk, this, &FileMenus::askAboutChangedFile);
    connect(&models.classroom, &Classroom::saveWanted, this, [this] { save(false, {}); });
    showTitle();
}

void FileMenus::showTitle()
{
    // Doubled, the mark for unsaved work is plain text.
    const QString name = QFileInfo(m_documents.path()).fileName().replace("[*]", "[*][*]");
    m_window.setWindowTitle(name.isEmpty() ? "Warpline[*]" : name + "[*] – Warpline");
    m_window.setWindowModified(m_documents.isModified());
}

void FileMenus::fillFileMenu(QMenu& menu, const std::function<void(QMenu&)>& addProgramCommands)
{
    menu.addAction("&New session", Qt::CTRL | Qt::Key_N, &m_documents, &Documents::startNew);
    menu.addAction("&Open…", Qt::CTRL | Qt::Key_O, this, &FileMenus::askForAnyFile);
    if (!m_models.tools.browser) {
        addProgramCommands(menu);
        addRecentFiles(menu);
    }
    menu.addSeparator();
    menu.addAction("&Save", Qt::CTRL | Qt::Key_S, this, [this] { save(false); });
    menu.addAction("Save &as…", Qt::CTRL | Qt::SHIFT | Qt::Key_S, this, [this] { save(true); });
}

void FileMenus::addRecentFiles(QMenu& menu)
{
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
}

void FileMenus::askForAnyFile()
{
    askToOpen("Open", "CUDA programs, sessions, traces, scripts, lessons and figures",
              QString("cu warpline wls lesson png svg ") + traceSuffixes);
}

void FileMenus::askForTrace()
{
    askToOpen("Open a trace", "Traces from PyTorch, Nsight Systems and nvprof", traceSuffixes);
}

void FileMenus::askToOpen(const QString& title, const QString& filterName, const QString& suffixes)
{
    const FileQuestion question{.title = title,
                                .filterName = filterName,
                                .suffix = suffixes,
                                // Documents says what it really holds once it has opened.
                                .content = FileContent::Session,
                                .isSilent = true};
    m_models.files.ask(m_window, question,
                       [this](const std::string& path) { m_documents.open({fromNative(path)}); });
}

void FileMenus::fillNsightMenu(QMenu& menu)
{
    menu.addAction("&Run under nsys", Qt::SHIFT | Qt::Key_F5, this, &FileMenus::runUnderNsys);
    QAction* open = menu.addAction("&Open in Nsight Systems", this, &FileMenus::openInNsight);
    menu.setToolTipsVisible(true);
    connect(&menu, &QMenu::aboutToShow, open, [this, open] {
        const bool installed = m_models.tools.hasNsysViewer();
        const bool hasReport = !m_documents.currentReport().empty();
        open->setEnabled(installed && hasReport);
        if (installed)
            open->setToolTip(hasReport ? "Show this run's report" : "This run has no .nsys-rep");
        else
            open->setToolTip("Nsight Systems (nsys-ui) is not installed");
    });
}

void FileMenus::save(bool asksForName, const Continuation& then)
{
    if (!asksForName && !m_documents.path().isEmpty())
        return m_documents.save(m_documents.path(), then);
    if (m_models.experiment.answerTo())
        askForStudent(m_window, m_models, [this, then] { askWhereToSave(then); });
    else
        askWhereToSave(then);
}

void FileMenus::askWhereToSave(const Continuation& then)
{
    const FileQuestion question{"Save the session",          "Warpline sessions",  "warpline",
                                m_documents.suggestedPath(), FileContent::Session, true};
    m_models.files.ask(m_window, question, [this, then](std::string path) {
        // A file that the dialog did not ask about is not written over.
        if (!lowerCase(path).ends_with(sessionSuffix)) {
            path += sessionSuffix;
            if (QFileInfo::exists(fromNative(path)))
                fail(ErrorKind::File, "{} exists. To replace it, choose it by that name.", path);
        }
        m_documents.save(fromNative(path), then);
    });
}

void FileMenus::askAboutUnsavedWork(const Continuation& proceed)
{
    auto* box = new QMessageBox(QMessageBox::Question, "Warpline",
                                m_models.experiment.lessonStage() == LessonStage::Challenge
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

void FileMenus::askAboutChangedFile(const QString& path, const Continuation& then)
{
    const QString text =
        QString("%1 has changed on disk since this window opened or saved it, perhaps in another window. "
                "If you overwrite it, those changes are lost.")
            .arg(QFileInfo(path).fileName());
    auto* box = new QMessageBox(QMessageBox::Warning, "Warpline", text, QMessageBox::Cancel, &m_window);
    box->setTextFormat(Qt::PlainText);
    box->setAttribute(Qt::WA_DeleteOnClose);
    QPushButton* overwrite = box->addButton("Overwrite", QMessageBox::DestructiveRole);
    QPushButton* saveAs = box->addButton("Save under another name…", QMessageBox::AcceptRole);
    box->setDefaultButton(saveAs);
    connect(box, &QMessageBox::finished, this, [this, box, overwrite, saveAs, path, then] {
        if (box->clickedButton() == overwrite)
            m_documents.overwrite(path, then);
        else if (box->clickedButton() == saveAs)
            save(true, then);
    });
    box->open();
}

void FileMenus::runUnderNsys()
{
    m_models.notifier.reportErrors([this] {
        const DeviceEntry& device = m_models.devices.current();
        if (m_models.source.isOpen())
            fail(ErrorKind::Usage,
                 "This runs the knobs under nsys. On a real GPU, Run measures your own program without it.");
        if (!device.isReal())
            fail(ErrorKind::Usage, "nsys watches a real GPU, and the chosen device is simulated.");
        if (device.remote)
            fail(ErrorKind::Usage, "nsys runs only on this machine. On the remote one, \"warpline profile\" "
                                   "saves a session that opens here.");
        m_models.tools.requireNsys();
        if (!m_documents.path().isEmpty())
            return m_documents.runUnderNsys();
        emit m_models.notifier.noted(
            "nsys's report is kept beside the session, so the session needs a name first.");
        save(true, [this] { m_documents.runUnderNsys(); });
    });
}

void FileMenus::openInNsight()
{
    m_models.notifier.reportErrors([this] {
        const std::filesystem::path report = m_documents.currentReport();
        if (!QFileInfo::exists(fromNative(report.string())))
            fail(ErrorKind::File, "The report {} is no longer there.", report.string());
        m_models.tools.openNsysViewer(report);
    });
}

} // namespace warpline::ui
