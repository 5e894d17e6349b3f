#include "ui/state/Recovery.h"

#include "engine/base/Files.h"
#include "engine/files/session/SessionFile.h"

#include <QDir>
#include <QScopeGuard>
#include <QUuid>

namespace warpline::ui {
namespace {

std::unique_ptr<QLockFile> tryLock(const QString& path)
{
    auto lock = std::make_unique<QLockFile>(path);
    // However old, a lock holds while its process lives.
    lock->setStaleLockTime(0);
    return lock->tryLock() ? std::move(lock) : nullptr;
}

} // namespace

Recovery::Recovery(QString folder, std::chrono::milliseconds delay, std::function<Session()> snapshot,
                   JobPool& jobs, Notifier& notifier)
    : m_folder(std::move(folder)), m_name(QUuid::createUuid().toString(QUuid::Id128)),
      m_snapshot(std::move(snapshot)), m_writer(jobs, JobRunner::Mode::Silent)
{
    m_timer.setSingleShot(true);
    m_timer.setInterval(delay);
    connect(&m_timer, &QTimer::timeout, this, &Recovery::write);
    const auto warn = [&notifier](const QString& message) {
        emit notifier.warned("Unsaved work would not survive a crash. " + message);
    };
    connect(&m_writer, &JobRunner::failed, this, warn, Qt::SingleShotConnection);
}

QString Recovery::pathFor(const char* suffix) const
{
    return QDir(m_folder).filePath(m_name + suffix);
}

void Recovery::noteChange(const SavedFile& original)
{
    m_original = original;
    if (!m_folder.isEmpty() && !m_timer.isActive())
        m_timer.start();
}

void Recovery::write()
{
    // A large session can take longer than the delay, and a new job would cancel it.
    if (m_writer.isBusy())
        return m_timer.start();
    QDir().mkpath(m_folder);
    if (!m_lock)
        m_lock = tryLock(pathFor(".lock"));
    m_isCleared = false;
    m_writer.submit([this, session = m_snapshot(), original = m_original](const JobContext& job) {
        const auto tidy = qScopeGuard([this] {
            if (m_isCleared)
                removeFiles();
        });
        writeFile(native(pathFor(".path")), (original.path + QChar(0) + original.version).toStdString());
        saveSession(session, native(pathFor(".warpline")), job.stop);
    });
}

void Recovery::clear()
{
    m_timer.stop();
    m_isCleared = true;
    m_writer.cancel();
    if (m_lock)
        removeFiles();
}

void Recovery::removeFiles() const
{
    removeFile(native(pathFor(".warpline")));
    removeFile(native(pathFor(".path")));
}

std::optional<Recovery::Copy> Recovery::adoptOrphan()
{
    if (m_folder.isEmpty() || m_lock || m_writer.isBusy())
        return std::nullopt;
    for (const QFileInfo& file : QDir(m_folder).entryInfoList({"*.warpline"}, QDir::Files, QDir::Time)) {
        m_lock = tryLock(file.dir().filePath(file.completeBaseName() + ".lock"));
        if (!m_lock)
            continue;
        m_name = file.completeBaseName();
        QFile note(pathFor(".path"));
        const QString text = note.open(QIODevice::ReadOnly) ? QString::fromUtf8(note.readAll()) : QString();
        const QStringList fields = text.split(QChar(0));
        return Copy{file.filePath(), {fields.value(0), fields.value(1)}};
    }
    return std::nullopt;
}

QString Recovery::setAside()
{
    renameFile(native(pathFor(".warpline")), native(pathFor(".unread")));
    return pathFor(".unread");
}

} // namespace warpline::ui
