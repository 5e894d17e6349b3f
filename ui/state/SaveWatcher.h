#pragma once

#include <QDateTime>
#include <QFileSystemWatcher>
#include <QMap>
#include <QTimer>

#include <functional>

namespace warpline::ui {

/// Tells when a file has been saved with other contents, whether the editor wrote into it or replaced it.
class SaveWatcher {
public:
    explicit SaveWatcher(std::function<void()> onSave);

    /// Adds a file that was read some time after `readSince`. If it has been written since, that is a save.
    void watch(const QString& path, const QDateTime& readSince = {});
    /// Takes the files as they are now, so that only later saves count.
    void acceptContents();
    void clear();
    QStringList files() const { return m_digests.keys(); }

private:
    void subscribe(const QString& path);
    /// Returns whether any file's contents differ from the last ones seen.
    bool readDigests();

    QFileSystemWatcher m_watcher;
    /// One save can be several writes and renames, so the files are read once those have ended.
    QTimer m_quiet;
    QMap<QString, QByteArray> m_digests;
};

} // namespace warpline::ui
