#pragma once

#include "engine/files/session/Session.h"
#include "ui/state/JobRunner.h"

#include <QLockFile>
#include <QTimer>

namespace warpline::ui {

/// Keeps a copy of the sitting on disk, which a clean exit removes. Each running window holds a lock on its
/// own, so a copy without a lock is what a crash left.
class Recovery : public QObject {
    Q_OBJECT

public:
    struct Copy {
        QString file;
        /// Where the user had saved it. May be empty.
        QString original;
    };

    /// An empty folder keeps nothing.
    Recovery(QString folder, std::function<Session()> snapshot);

    /// Writes the copy soon.
    void noteChange(const QString& original);
    /// Nothing is unsaved any more.
    void clear();

    /// Takes over the newest copy that a crash left. It stays on disk until this one's next write or clear().
    std::optional<Copy> adoptOrphan();
    /// Leaves the adopted copy under another name, which it returns.
    QString setAside();

signals:
    void failed(const QString& message);

private:
    void write();
    QString pathFor(const char* suffix) const;

    QString m_folder;
    QString m_name;
    QString m_original;
    std::function<Session()> m_snapshot;
    std::unique_ptr<QLockFile> m_lock;
    QTimer m_timer;
    bool m_complained = false;
    /// Last, so that it ends before the lock goes.
    JobRunner m_writer;
};

} // namespace warpline::ui
