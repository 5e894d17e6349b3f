#include "ui/state/Settings.h"

#include "engine/base/Files.h"
#include "engine/base/Lines.h"

#include <QDateTime>
#include <QDir>
#include <QJsonDocument>

namespace warpline::ui {

Settings::Settings(const QString& folder, Notifier& notifier)
    : m_notifier(notifier), m_path(folder.isEmpty() ? QString() : QDir(folder).filePath("settings.json"))
{
    read();
}

void Settings::read()
{
    if (m_path.isEmpty() || m_isUnreadable || !QFile::exists(m_path))
        return;
    QString cause;
    try {
        QJsonParseError error{};
        const QJsonDocument document = QJsonDocument::fromJson(
            QByteArray::fromStdString(plainText(readFile(native(m_path), mib))), &error);
        if (document.isObject()) {
            m_values = document.object();
            return;
        }
        cause = error.error == QJsonParseError::NoError ? "They are no JSON object."
                                                        : "They are damaged: " + error.errorString() + '.';
    } catch (const Error& error) {
        cause = qt(error.what());
    }
    const QString aside = m_path + QDateTime::currentDateTime().toString(".yyyyMMdd-hhmmss") + ".damaged";
    m_isUnreadable = !QFile::rename(m_path, aside);
    warn(QString("The settings cannot be used, so the usual ones apply. %1 The file is kept as %2")
             .arg(cause, m_isUnreadable ? m_path : aside));
}

void Settings::set(const QString& key, const QJsonValue& value)
{
    // Another window may have changed the others.
    read();
    m_unsaved[key] = value;
    for (const QString& each : m_unsaved.keys())
        m_values[each] = m_unsaved.value(each);
    if (m_path.isEmpty() || m_isUnreadable)
        return;
    try {
        QFileInfo(m_path).dir().mkpath(".");
        writeFile(native(m_path), QJsonDocument(m_values).toJson().toStdString());
        m_unsaved = {};
        m_cannotWrite = false;
    } catch (const Error& error) {
        if (!m_cannotWrite)
            warn("The settings will be gone at the next start. " + qt(error.what()));
        m_cannotWrite = true;
    }
}

void Settings::warn(const QString& message)
{
    QMetaObject::invokeMethod(
        &m_notifier, [&notifier = m_notifier, message] { emit notifier.warned(message); },
        Qt::QueuedConnection);
}

} // namespace warpline::ui
