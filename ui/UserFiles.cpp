#include "ui/UserFiles.h"

#include "ui/Text.h"

#include <QFileDialog>

namespace warpline::ui {

void withChosenFile(QWidget& parent, Workbench& workbench, const FileQuestion& question,
                    std::function<void(const std::string& path)> use)
{
    const bool saves = !question.suggestedName.isEmpty();
    auto* dialog = new QFileDialog(
        &parent, question.title, {},
        QString("%1 (*.%2);;All files (*)").arg(question.kind, question.suffix.split(' ').join(" *.")));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(saves ? QFileDialog::AcceptSave : QFileDialog::AcceptOpen);
    dialog->setFileMode(saves ? QFileDialog::AnyFile : QFileDialog::ExistingFile);
    if (saves) {
        dialog->setDefaultSuffix(question.suffix);
        dialog->selectFile(question.suggestedName);
    }
    QObject::connect(
        dialog, &QFileDialog::fileSelected, &workbench,
        [&workbench, saves, silent = question.isSilent, act = std::move(use)](const QString& path) {
            try {
                act(native(path));
                if (!silent)
                    emit workbench.noted((saves ? "Saved " : "Opened ") + path);
            } catch (const Error& error) {
                workbench.report(qt(error.what()));
            }
        });
    dialog->open();
}

} // namespace warpline::ui
