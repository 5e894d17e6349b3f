#include "ui/window/Dialogs.h"

#include "engine/base/Resources.h"
#include "engine/base/Version.h"
#include "ui/Text.h"
#include "ui/Widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QInputDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QSpinBox>
#include <QSvgRenderer>
#include <qcustomplot.h>

namespace warpline::ui {

void askForRemote(QWidget& parent, RunController& runs, Settings& settings, const NativeTools& tools)
{
    auto* dialog = new QDialog(&parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Add a remote GPU");
    dialog->setMinimumWidth(36 * dialog->fontMetrics().height());
    auto* form = new QFormLayout(dialog);
    QLabel* message =
        mutedLabel("Warpline starts a copy of itself there through ssh, with your keys and your ssh "
                   "configuration. That machine needs the headless program of the same version.");
    form->addRow(wrapping(message, "Remote message"));

    const QJsonObject last = settings.value("remote").toObject();
    const auto addField = [&](const QString& name, const QString& key, const QString& example) {
        QLineEdit* field = named(new QLineEdit(last[key].toString()), name);
        field->setPlaceholderText(example);
        form->addRow(name, field);
        return field;
    };
    const QLineEdit* host = addField("Host", "host", "me@login.example.edu");
    const QLineEdit* launcher = addField("Launcher", "launcher", "None, or such as: srun --gres=gpu:1");
    const QLineEdit* program =
        addField("Program", "program", "warpline, or such as: ~/warpline/bin/warpline");
    QSpinBox* idle = named(makeNumberBox(0, 1440), "Idle minutes");
    idle->setSuffix(" idle minutes");
    idle->setSpecialValueText("Only on closing");
    idle->setValue(last["idle_minutes"].toInt(5));
    form->addRow("Give it back after", idle);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(makeButton("Connect", {}), QDialogButtonBox::AcceptRole);
    form->addRow(buttons);

    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=, &runs, &settings, &tools] {
        const auto typed = [](const QLineEdit* field) { return field->text().trimmed().toStdString(); };
        const RemoteHost remote{typed(host), typed(launcher),
                                typed(program).empty() ? RemoteHost().program : typed(program),
                                second * 60 * idle->value()};
        try {
            tools.validateRemote(remote);
        } catch (const Error& error) {
            return message->setText("⚠ " + qt(error.what()));
        }
        settings.set("remote", QJsonObject{{"host", host->text()},
                                           {"launcher", launcher->text()},
                                           {"program", program->text()},
                                           {"idle_minutes", idle->value()}});
        runs.addRemote(remote);
        dialog->accept();
    });
    dialog->open();
}

std::optional<QString> askOnBehalfOfSsh(const QString& prompt)
{
    QInputDialog dialog;
    dialog.setWindowTitle("ssh asks");
    dialog.setLabelText(prompt.trimmed());
    // The other machine can choose these words.
    for (QLabel* label : dialog.findChildren<QLabel*>())
        label->setTextFormat(Qt::PlainText);
    dialog.setTextEchoMode(prompt.contains("(yes/no") ? QLineEdit::Normal : QLineEdit::Password);
    return dialog.exec() == QDialog::Accepted ? std::optional(dialog.textValue()) : std::nullopt;
}

std::string describeToolkit()
{
    return fmt::format("Qt {} (built with {}), QCustomPlot {}", qVersion(), QT_VERSION_STR,
                       QCUSTOMPLOT_VERSION_STR);
}

QIcon programIcon()
{
    QPixmap picture(128, 128);
    picture.fill(Qt::transparent);
    {
        QPainter painter(&picture);
        QSvgRenderer(qt(embeddedFile("resources/desktop/warpline.svg").value()).toUtf8()).render(&painter);
    }
    return {picture};
}

void showAbout(QWidget& parent, const DeviceCatalog& devices)
{
    QString facts = qt(versionReport(describeToolkit())) + "\nPlatform: " + QApplication::platformName();
    for (const DeviceEntry& entry : devices.entries()) {
        if (entry.isReal())
            facts += "\nGPU: " + entry.label();
    }
    if (!devices.whyNoGpu().empty())
        facts += "\nNo GPU here: " + qt(devices.whyNoGpu());
    auto* box = new QMessageBox(
        QMessageBox::NoIcon, "About Warpline",
        facts + "\n\nWarpline is free software under the GNU General Public License, version 3 or later, and "
                "comes with no warranty. Help > Licence and source names its libraries, and says where its "
                "source is.",
        QMessageBox::Close, &parent);
    box->setTextFormat(Qt::PlainText);
    box->setIconPixmap(programIcon().pixmap(64));
    box->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(box->addButton("Copy for a bug report", QMessageBox::ActionRole), &QPushButton::clicked,
                     box, [facts] { QApplication::clipboard()->setText(facts); });
    box->open();
}

} // namespace warpline::ui
