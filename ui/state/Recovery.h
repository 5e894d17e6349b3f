#pragma once

#include "engine/files/session/Session.h"
#include "ui/state/JobRunner.h"

#include <QLockFile>
#include <QTimer>

#include <atomic>

namespace warpline::ui {

/// The file that a session was last read from or saved to. The path is empty where there is none.
struct SavedFile {
    QString path;
    /// Differs once anyone has written to the file.
    QString version;
};

/// Keeps a copy of the session on disk, which a clean exit removes. Each running window holds a lock on its
/// own, so a copy without a lock is what a crash left.
class Recovery : public QObject {
public:
    struct Copy {
        QString file;
        SavedFile original;
    };

    /// An empty folder keeps nothing. A change is written after `delay`.
    Recovery(QString folder, std::chrono::milliseconds delay, std::function<Session()> snapshot,
             JobPool& jobs, Notifier& notifier);

    /// Writes the copy soon.
    void noteChange(const SavedFile& original);
    /// Removes the copy, since nothing is unsaved any more.
    void clear();

    /// Takes over the newest copy that a crash left. It stays on disk until this one's next write or clear().
    std::optional<Copy> adoptOrphan();
    /// Leaves the adopted copy under another name, which it returns.
    QString setAside();

private:
    void write();
    void removeFiles() const;
    QString pathFor(const char* suffix) const;

    QString m_folder;
    QString m_name;
    SavedFile m_original;
    std::function<Session()> m_snapshot;
    std::unique_ptr<QLockFile> m_lock;
    QTimer m_timer;
    /// Tells a write that was under way during clear() to remove what it wrote.
    std::atomic<bool> m_isCleared = false;
    /// Last, so that it ends before the lock goes.
    JobRunner m_writer;
};

} // namespace warpline::ui
