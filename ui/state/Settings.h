#pragma once

#include <QJsonObject>
#include <QObject>

namespace warpline::ui {

/// What the window remembers from one start to the next, in one JSON file. Trouble with it is told once, and
/// stops nothing.
class Settings : public QObject {
    Q_OBJECT

public:
    /// Without a folder, nothing is kept. A damaged file is set aside.
    explicit Settings(const QString& folder);

    QJsonValue value(const QString& key) const { return m_values.value(key); }
    void set(const QString& key, const QJsonValue& value);

signals:
    /// From the event loop, so that a listener that comes after the constructor hears it too.
    void failed(const QString& message);

private:
    void read();
    void complain(const QString& message);

    QString m_path;
    QJsonObject m_values;
    /// What has been set, and could not yet be written.
    QJsonObject m_unsaved;
    bool m_isUnreadable = false;
    bool m_cannotWrite = false;
};

} // namespace warpline::ui
