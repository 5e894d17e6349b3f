#include "platform/web/Inspect.h"

#include <QApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QMenu>
#include <QMenuBar>
#include <QTextEdit>

namespace warpline::web {
namespace {

QJsonObject describeControl(const QString& name, const QString& text, const QWidget& widget,
                            const QRect& place)
{
    const QPoint corner = widget.mapToGlobal(place.topLeft());
    return {{"name", name},    {"text", text},           {"x", corner.x()},
            {"y", corner.y()}, {"width", place.width()}, {"height", place.height()}};
}

QString textOfControl(const QWidget& widget)
{
    if (const auto* browser = qobject_cast<const QTextEdit*>(&widget))
        return browser->toPlainText();
    for (const char* property : {"text", "plainText", "currentText"}) {
        if (const QVariant value = widget.property(property); value.isValid())
            return value.toString();
    }
    return {};
}

template <class Menu>
void addEntries(const QWidget& widget, QJsonArray& controls)
{
    const auto* menu = qobject_cast<const Menu*>(&widget);
    if (menu == nullptr)
        return;
    for (QAction* action : menu->actions())
        controls << describeControl(action->iconText(), action->iconText(), *menu,
                                    menu->actionGeometry(action));
}

} // namespace

std::string describeWindow(const ui::Models& models)
{
    QJsonArray controls;
    for (const QWidget* widget : QApplication::allWidgets()) {
        if (!widget->isVisible())
            continue;
        const QString text = textOfControl(*widget);
        if (!widget->accessibleName().isEmpty() || !text.isEmpty())
            controls << describeControl(widget->accessibleName(), text, *widget, widget->rect());
        addEntries<QMenu>(*widget, controls);
        addEntries<QMenuBar>(*widget, controls);
    }
    return QJsonDocument(QJsonObject{{"busy", models.jobs.isBusy()}, {"controls", controls}})
        .toJson()
        .toStdString();
}

} // namespace warpline::web
