#pragma once

#include "engine/base/Error.h"
#include "ui/Text.h"

#include <QObject>

#include <functional>

namespace warpline::ui {

/// Carries messages to the error banner and the status bar.
class Notifier : public QObject {
    Q_OBJECT

public:
    explicit Notifier(QStringList privateFolders = {}) : m_privateFolders(std::move(privateFolders)) {}

    /// Returns the message as the person is to see it, without the folders that mean nothing to them.
    QString shown(QString message) const
    {
        for (const QString& folder : m_privateFolders)
            message.remove(folder + '/');
        return message;
    }

    /// Calls `work`, and shows any Error that it throws after `prefix`.
    void reportErrors(const std::function<void()>& work, const QString& prefix = {})
    {
        try {
            work();
        } catch (const Error& error) {
            emit failed(prefix + qt(error.what()));
        }
    }

signals:
    /// An error that stays until the next run succeeds.
    void failed(const QString& message);
    /// A warning that stays until dismissed.
    void warned(const QString& message);
    void noted(const QString& message);

private:
    QStringList m_privateFolders;
};

} // namespace warpline::ui
