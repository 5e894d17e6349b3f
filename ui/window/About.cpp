#include "ui/window/About.h"

#include "engine/base/Resources.h"
#include "engine/base/Version.h"
#include "ui/Text.h"

#include <QApplication>
#include <QClipboard>
#include <QMessageBox>
#include <QPushButton>
#include <QSvgRenderer>
#include <qcustomplot.h>

namespace warpline::ui {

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
                "comes with no warranty. NOTICES.md names the libraries that it uses.",
        QMessageBox::Close, &parent);
    box->setTextFormat(Qt::PlainText);
    box->setIconPixmap(programIcon().pixmap(64));
    box->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(box->addButton("Copy for a bug report", QMessageBox::ActionRole), &QPushButton::clicked,
                     box, [facts] { QApplication::clipboard()->setText(facts); });
    box->open();
}

} // namespace warpline::ui
