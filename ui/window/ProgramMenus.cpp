#include "ui/window/ProgramMenus.h"

#include "engine/base/Files.h"
#include "engine/base/Resources.h"
#include "engine/base/Text.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"
#include "ui/source/ProgramText.h"

#include <QFileDialog>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QStandardPaths>

namespace warpline::ui {
namespace {

struct Example {
    const char* file;
    const char* title;
};

constexpr std::array examples{
    Example{"serial.cu", "Copy, compute, copy back"},
    Example{"pipeline.cu", "A pipeline in four streams"},
    Example{"race.cu", "A race between two streams"},
    Example{"transpose.cu", "Transposes: sectors and banks"},
    Example{"reduction.cu", "A sum whose warps diverge"},
};

/// Lists the files that Run would compile, and says which of them are no longer as the pane shows them.
QString describeFilesOnDisk(const SourceProgram& program, const Execution* stored)
{
    QStringList lines;
    for (const std::string& path : program.files) {
        QString line = qt(printable(path));
        QFile file(fromNative(path));
        if (!QFileInfo(file).isFile() || !file.open(QIODevice::ReadOnly)) {
            line += " (not on this machine)";
        } else if (stored != nullptr) {
            const auto shown = std::ranges::find(stored->files, path, &SourceFile::path);
            const QString text =
                QString::fromUtf8(file.read(16 * mib)).remove(QChar::ByteOrderMark).simplified();
            if (shown == stored->files.end() || qt(shown->text).simplified() != text)
                line += " (differs from the source on screen)";
        }
        lines << line;
    }
    return lines.join('\n');
}

QString describeOptions(const SourceProgram& program)
{
    QString text;
    for (const auto& [name, words] :
         {std::pair{"-D values", &program.defines}, std::pair{"Include folders", &program.includeFolders},
          std::pair{"Arguments", &program.arguments}}) {
        if (!words->empty())
            text += qt(fmt::format("{}: {}\n", name, printable(asShellLine(*words))));
    }
    return text;
}

} // namespace

ProgramMenus::ProgramMenus(QWidget& window, Models& models) : m_window(window), m_models(models)
{
    connect(&models.runs, &RunController::consentWanted, this, &ProgramMenus::askForConsent);
}

void ProgramMenus::addOpenCommands(QMenu& menu)
{
    menu.addAction("Open a &CUDA program…", Qt::CTRL | Qt::SHIFT | Qt::Key_O, this,
                   &ProgramMenus::askForProgram);
    menu.addAction("Open a &kernel in the pipeline…", this, &ProgramMenus::askForKernel);
}

void ProgramMenus::askForProgram()
{
    auto* dialog = new QFileDialog(&m_window, "Compile and run a CUDA program", {},
                                   "CUDA and C++ sources (*.cu *.cpp *.cc *.cxx *.c)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, &m_models.documents, &Documents::open);
    dialog->open();
}

void ProgramMenus::askForKernel()
{
    const FileQuestion question{.title = "Compile and run a kernel that has addPlain's signature",
                                .filterName = "CUDA C++",
                                .suffix = "cu",
                                .isSilent = true};
    m_models.files.ask(m_window, question, [this](const std::string& path) {
        const Experiment add = withKnob(m_models.experiment.knobs(), knobs::workload, std::string("add"));
        // Kernels run on the CPU, where the built-in kernel's usual work would take minutes.
        const Experiment pipeline = withKnobs(add, {{"size", "16MiB"}, {"work", "0"}});
        m_models.documents.openProgram({.files = {path}, .pipeline = savedForm(pipeline)});
    });
}

void ProgramMenus::fillExamplesMenu(QMenu& menu, const QString& prefix)
{
    for (const Example& example : examples) {
        menu.addAction(QString("%1%2 (%3)").arg(prefix, example.title, example.file), this, [this, example] {
            m_models.notifier.reportErrors([&] { openExample(example.file); });
        });
    }
}

void ProgramMenus::openExample(const QString& name)
{
    const QString documents = QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation);
    const QDir folder(m_models.settings.value("examples").toString(documents + "/warpline-examples"));
    const QFileInfo copy(folder.filePath(name));
    QString note = "This is your earlier copy, %1. Delete it to start again from the example.";
    if (!copy.exists() && !copy.isSymLink()) {
        // If this fails, so does the write, which names the cause.
        folder.mkpath(".");
        writeFile(native(copy.filePath()), embeddedFile("resources/examples/" + name.toStdString()).value());
        note = "Your copy to edit is %1.";
    }
    m_models.documents.open({copy.filePath()});
    emit m_models.notifier.noted(note.arg(copy.filePath()));
}

void ProgramMenus::askForConsent(const Continuation& proceed)
{
    const SourceProgram& program = m_models.source.program();
    const QString what =
        describeFilesOnDisk(program, m_models.source.execution().get()) + '\n' + describeOptions(program);
    const QString question =
        QString("Compile and run this program, for %1?").arg(m_models.devices.current().label());
    auto* box = new QMessageBox(QMessageBox::Warning, "Run a program", {}, QMessageBox::Cancel, &m_window);
    box->setTextFormat(Qt::PlainText);
    constexpr qsizetype maxShown = 1200;
    const bool isLong = what.size() > maxShown;
    box->setText(
        question + "\n\n" +
        (isLong ? "Its list of files and options is long. It is under Details.\n" : what) +
        "\nIt runs as you, so it can read and change your files. The files on disk are compiled, and "
        "not the stored source.");
    if (isLong)
        box->setDetailedText(what);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->addButton(QMessageBox::Ok)->setText("Compile and run");
    box->setDefaultButton(QMessageBox::Cancel);
    connect(box, &QMessageBox::finished, this, [proceed](int answer) {
        if (answer == QMessageBox::Ok)
            proceed();
    });
    box->open();
}

} // namespace warpline::ui
