#include "ui/state/SaveWatcher.h"

#include <QCryptographicHash>
#include <QFileInfo>

namespace warpline::ui {
namespace {

constexpr std::chrono::milliseconds quietTime{80};
/// No source file is this long, and reading more would hold up the window.
constexpr qint64 maxDigestedBytes = 16 << 20;

/// Returns nothing where the file cannot be read, as in the middle of its replacement.
QByteArray digestOf(const QString& path)
{
    QFile file(path);
    if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly))
        return {};
    return QCryptographicHash::hash(file.read(maxDigestedBytes), QCryptographicHash::Sha1);
}

} // namespace

SaveWatcher::SaveWatcher(std::function<void()> onSave)
{
    m_quiet.setSingleShot(true);
    m_quiet.setInterval(quietTime);
    QObject::connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_quiet, qOverload<>(&QTimer::start));
    // Another program that keeps writing to the folder must not put the reading off for ever.
    QObject::connect(&m_watcher, &QFileSystemWatcher::directoryChanged, &m_quiet, [this] {
        if (!m_quiet.isActive())
            m_quiet.start();
    });
    QObject::connect(&m_quiet, &QTimer::timeout, &m_watcher, [this, tell = std::move(onSave)] {
        if (readDigests())
            tell();
    });
}

void SaveWatcher::watch(const QString& path, const QDateTime& readSince)
{
    if (m_digests.contains(path))
        return;
    subscribe(path);
    if (readSince.isValid() && QFileInfo(path).lastModified() > readSince) {
        m_digests[path] = {};
        m_quiet.start();
    } else {
        m_digests[path] = digestOf(path);
    }
}

void SaveWatcher::subscribe(const QString& path)
{
    // A file that is replaced drops out of the watcher, and only its folder tells that it is back.
    const QFileInfo file(path);
    const QStringList watched = m_watcher.files() + m_watcher.directories();
    for (const QString& each : {path, file.absolutePath(), file.canonicalPath()}) {
        if (!watched.contains(each) && QFileInfo::exists(each))
            m_watcher.addPath(each);
    }
}

bool SaveWatcher::readDigests()
{
    bool differs = false;
    for (const QString& path : files()) {
        subscribe(path);
        const QByteArray digest = digestOf(path);
        if (digest.isEmpty() || digest == m_digests[path])
            continue;
        m_digests[path] = digest;
        differs = true;
    }
    return differs;
}

void SaveWatcher::acceptContents()
{
    readDigests();
}

void SaveWatcher::clear()
{
    m_quiet.stop();
    m_digests.clear();
    if (const QStringList watched = m_watcher.files() + m_watcher.directories(); !watched.isEmpty())
        m_watcher.removePaths(watched);
}

} // namespace warpline::ui
