#include "ui/lessons/StudentName.h"

#include "ui/Widgets.h"
#include "ui/state/Models.h"

#include <QInputDialog>
#include <QLineEdit>

namespace warpline::ui {

void askForStudent(QWidget& parent, Models& models, const std::function<void()>& proceed)
{
    auto* dialog = named(new QInputDialog(&parent), "Whose homework");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Homework");
    dialog->setLabelText("Your name or student number, for the file's name:");
    const std::string& known = models.classroom.student();
    dialog->setTextValue(known.empty() ? models.settings.value("student").toString() : qt(known));
    named(dialog->findChild<QLineEdit*>(), "Your name")->setMaxLength(60);
    QObject::connect(dialog, &QInputDialog::textValueSelected, &parent,
                     [&models, proceed](const QString& name) {
                         models.classroom.setStudent(name.toStdString());
                         models.settings.set("student", qt(models.classroom.student()));
                         proceed();
                     });
    dialog->open();
}

} // namespace warpline::ui
