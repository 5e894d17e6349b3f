#include "ui/state/Recovery.h"

#include "engine/base/Files.h"
#include "engine/files/session/SessionFile.h"
#include "ui/Text.h"

#include <QDir>
#include <QUuid>

namespace warpline::ui {
namespace {

constexpr std::chrono::milliseconds delay{1000};

std::unique_ptr<QLockFile> tryLock(const QString& path)
{
    auto lock = std::make_unique<QLockFile>(path);
    // However old, a lock holds while its process lives.
    lock->setStaleLockTime(0);
    return lock->tryLock() ? std::move(lock) : nullptr;
}

} // namespace

Recovery::Recovery(QString folder, std::function<Session()> snapshot)
    : m_folder(std::move(folder)), m_name(QUuid::createUuid().toString(QUuid::Id128)),
      m_snapshot(std::move(snapshot))
{
    m_timer.setSingleShot(true);
    m_timer.setInterval(delay);
    connect(&m_timer, &QTimer::timeout, this, &Recovery::write);
    connect(&m_writer, &JobRunner::failed, this, [this](const QString& message) {
        if (!std::exchange(m_complained, true))
            emit failed("Unsaved work would not survive a crash. " + message);
    });
}

QString Recovery::pathFor(const char* suffix) const
{
    return QDir(m_folder).filePath(m_name + suffix);
}

void Recovery::noteChange(const QString& original)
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
    m_writer.submit([session = m_snapshot(), file = native(pathFor(".warpline")),
                     note = native(pathFor(".path")),
                     original = m_original.toStdString()](const JobContext& job) {
        writeFile(note, original);
        saveSession(session, file, job.stop);
    });
}

void Recovery::clear()
{
    m_timer.stop();
    if (!m_lock)
        return;
    m_writer.cancelAndWait();
    QFile::remove(pathFor(".warpline"));
    QFile::remove(pathFor(".path"));
}

std::optional<Recovery::Copy> Recovery::adoptOrphan()
{
    if (m_folder.isEmpty() || m_lock)
        return std::nullopt;
    for (const QFileInfo& file : QDir(m_folder).entryInfoList({"*.warpline"}, QDir::Files, QDir::Time)) {
        m_lock = tryLock(file.dir().filePath(file.completeBaseName() + ".lock"));
        if (!m_lock)
            continue;
        m_name = file.completeBaseName();
        QFile note(pathFor(".path"));
        return Copy{file.filePath(),
                    note.open(QIODevice::ReadOnly) ? QString::fromUtf8(note.readAll()) : QString()};
    }
    return std::nullopt;
}

QString Recovery::setAside()
{
    QFile::rename(pathFor(".warpline"), pathFor(".unread"));
    return pathFor(".unread");
}

} // namespace warpline::ui
