#pragma once

#include "ui/state/Notifier.h"

#include <map>

class QWidget;

namespace warpline::ui {

/// A file that the window has read may be replaced only by the same kind of content, and never by Other.
enum class FileContent : std::uint8_t { Other, Session, Script, Lesson, Profile, Figure };

struct FileQuestion {
    QString title;
    QString filterName;
    /// A dialog that opens may list several: "sqlite csv".
    QString suffix;
    /// The dialog saves where there is one, and otherwise opens.
    QString suggestedName = {};
    FileContent content = FileContent::Other;
    /// The caller reports success itself, as a background job does.
    bool isSilent = false;

    bool saves() const { return !suggestedName.isEmpty(); }
};

/// Asks for a file without blocking. It calls `onPicked` with the path, unless the person cancels.
using FilePicker = std::function<void(QWidget& parent, const FileQuestion& question,
                                      std::function<void(const QString& path)> onPicked)>;

/// The desktop's FilePicker.
void pickInDialog(QWidget& parent, const FileQuestion& question,
                  std::function<void(const QString& path)> onPicked);

/// Asks the user for files, and keeps outputs from replacing inputs.
class UserFiles {
public:
    UserFiles(Notifier& notifier, FilePicker pick) : m_notifier(notifier), m_pick(std::move(pick)) {}

    /// Does not block. An Error from `use` goes to the Notifier.
    void ask(QWidget& parent, const FileQuestion& question, std::function<void(const std::string& path)> use);
    void askToSaveText(QWidget& parent, const FileQuestion& question, const std::string& text);

    void noteInput(const std::string& path, FileContent content) { m_inputs[path] = content; }
    /// Throws an Error where that content may not go to that path.
    void requireReplaceable(const std::string& path, FileContent content) const;

private:
    Notifier& m_notifier;
    FilePicker m_pick;
    std::map<std::string, FileContent> m_inputs;
};

} // namespace warpline::ui
