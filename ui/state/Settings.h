#pragma once

#include "ui/state/Notifier.h"

#include <QJsonObject>

namespace warpline::ui {

/// What the window remembers from one start to the next, in one JSON file. A problem with the file gives
/// one warning, and stops nothing.
class Settings {
public:
    /// Without a folder, nothing is kept. A damaged file is set aside.
    Settings(const QString& folder, Notifier& notifier);

    QJsonValue value(const QString& key) const { return m_values.value(key); }
    void set(const QString& key, const QJsonValue& value);

private:
    void read();
    /// The warning comes from the event loop, so that a window that is made later shows it too.
    void warn(const QString& message);

    Notifier& m_notifier;
    QString m_path;
    QJsonObject m_values;
    /// What has been set, and could not yet be written.
    QJsonObject m_unsaved;
    bool m_isUnreadable = false;
    bool m_cannotWrite = false;
};

} // namespace warpline::ui
