#include "ui/UserFiles.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"

#include <QFileDialog>

namespace warpline::ui {

void pickInDialog(QWidget& parent, const FileQuestion& question,
                  std::function<void(const QString& path)> onPicked)
{
    const bool saves = question.saves();
    const QString patterns = question.suffix.split(' ').join(" *.");
    auto* dialog = new QFileDialog(&parent, question.title, {},
                                   QString("%1 (*.%2);;All files (*)").arg(question.filterName, patterns));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(saves ? QFileDialog::AcceptSave : QFileDialog::AcceptOpen);
    dialog->setFileMode(saves ? QFileDialog::AnyFile : QFileDialog::ExistingFile);
    if (saves) {
        dialog->setDefaultSuffix(question.suffix);
        dialog->selectFile(question.suggestedName);
    }
    QObject::connect(dialog, &QFileDialog::fileSelected, &parent, std::move(onPicked));
    dialog->open();
}

void UserFiles::ask(QWidget& parent, const FileQuestion& question,
                    std::function<void(const std::string& path)> use)
{
    const auto onSelected = [this, question, act = std::move(use)](const QString& path) {
        const bool saves = question.saves();
        m_notifier.reportErrors([&] {
            if (saves)
                requireReplaceable(native(path), question.content);
            act(native(path));
            if (!saves)
                noteInput(native(path), question.content);
            if (!question.isSilent)
                emit m_notifier.noted((saves ? "Saved " : "Opened ") + path);
        });
    };
    m_pick(parent, question, onSelected);
}

void UserFiles::askToSaveText(QWidget& parent, const FileQuestion& question, const std::string& text)
{
    ask(parent, question, [text](const std::string& path) {
        if (contains(text, replacementCharacter) && std::filesystem::exists(path))
            fail(ErrorKind::File,
                 "Each {} stands for a byte that was not UTF-8, which saving over {} could lose. Type those "
                 "characters again, or choose a new name.",
                 replacementCharacter, printable(path));
        writeFile(path, text);
    });
}

void UserFiles::requireReplaceable(const std::string& path, FileContent content) const
{
    for (const auto& [input, held] : m_inputs) {
        if (held != content || held == FileContent::Other)
            requireDifferent(input, path);
    }
}

} // namespace warpline::ui
