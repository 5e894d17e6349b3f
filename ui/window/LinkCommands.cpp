#include "ui/window/LinkCommands.h"

#include "engine/base/Files.h"
#include "ui/Widgets.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/MainWindow.h"

#include <QApplication>
#include <QClipboard>
#include <QCryptographicHash>
#include <QDir>
#include <QInputDialog>
#include <QMenu>

namespace warpline::ui {

void LinkCommands::addCommands(QMenu& menu)
{
    menu.addAction("Copy &link", Qt::CTRL | Qt::SHIFT | Qt::Key_L, this, &LinkCommands::copyLink);
    if (!m_models.tools.browser)
        menu.addAction("Set the site that links &go to…", this, [this] { askForSite([] {}); });
}

Link LinkCommands::linkToScreen() const
{
    if (const lessons::LessonPtr& lesson = m_models.classroom.lesson())
        return {.lesson = lesson};
    if (m_models.source.isOpen() || !m_models.scene.knobsApply())
        fail(ErrorKind::Usage,
             "A link carries knobs, a script or a lesson. To pass this run on, save a session.");
    emit m_models.experiment.pendingEditsWanted();
    return {.experiment = m_models.experiment.knobs(),
            .device = m_models.devices.current().profile,
            .view = m_window.views().currentId().toStdString(),
            .lanes = m_window.timeline().view().view().lanes};
}

void LinkCommands::copyLink()
{
    m_models.notifier.reportErrors([this] {
        const Link link = linkToScreen();
        const std::optional<Browser>& browser = m_models.tools.browser;
        const QString site = browser ? browser->site : m_models.settings.value("site").toString();
        if (site.isEmpty())
            return askForSite([this] { copyLink(); });
        QApplication::clipboard()->setText(linkText(link, site));
        QString note = "The link is on the clipboard.";
        if (link.lesson)
            note += " It opens this lesson at its first page.";
        else if (m_models.devices.current().isReal())
            note += " It shows a simulation of this GPU.";
        emit m_models.notifier.noted(note);
    });
}

void LinkCommands::askForSite(const Continuation& then)
{
    auto* dialog = named(new QInputDialog(&m_window), "The site's address");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Where links go");
    dialog->setLabelText("The address at which your class opens Warpline in a browser,\nsuch as "
                         "https://example.edu/warpline/");
    dialog->setTextValue(m_models.settings.value("site").toString());
    connect(dialog, &QInputDialog::textValueSelected, this, [this, then](const QString& typed) {
        m_models.notifier.reportErrors([&] {
            m_models.settings.set("site", siteAddressOf(typed));
            then();
        });
    });
    dialog->open();
}

void LinkCommands::open(const QString& text)
{
    const auto openLink = [&] {
        const Link link = parseLink(text);
        if (link.lesson)
            return m_models.classroom.moveOnTo(kept(link.lesson));
        m_models.classroom.whenAnswerSettled([this, link] {
            m_models.classroom.close();
            m_models.runs.typedScript().whenSettled([this, link] { openKnobs(link); });
        });
    };
    m_models.notifier.reportErrors(openLink, "Cannot open the link. ");
}

void LinkCommands::openKnobs(const Link& link)
{
    m_models.documents.noteLinkedKnobs(link.experiment);
    m_models.experiment.withoutRerun([&] {
        m_models.experiment.setKnobs(link.experiment);
        m_models.devices.choose(link.device, false, 0);
    });
    m_models.runs.run();
    TimelinePanel& timeline = m_window.timeline();
    timeline.setModes(link.lanes, timeline.view().view().colors);
    // Which views there are depends on the run.
    connect(
        &m_models.scene, &SceneModel::changed, this, [this, view = link.view] { m_window.showView(view); },
        static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
}

lessons::LessonPtr LinkCommands::kept(const lessons::LessonPtr& lesson) const
{
    if (m_models.dataFolder.isEmpty() || std::ranges::count(lessons::builtInLessons(), lesson) > 0)
        return lesson;
    const QDir folder(m_models.dataFolder + "/lessons");
    const QByteArray name =
        QCryptographicHash::hash(QByteArray::fromStdString(lesson->source), QCryptographicHash::Sha256)
            .toHex()
            .left(16);
    lessons::Lesson saved = *lesson;
    saved.file = native(folder.absoluteFilePath(name + ".lesson"));
    folder.mkpath(".");
    writeFile(saved.file, saved.source);
    return std::make_shared<const lessons::Lesson>(std::move(saved));
}

} // namespace warpline::ui
