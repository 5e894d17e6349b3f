#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"
#include "ui/Panels.h"
#include "ui/Widgets.h"
#include "ui/source/ProgramText.h"
#include "ui/state/SourceModel.h"

#include <QMessageBox>
#include <QPushButton>

namespace warpline::ui {
namespace {

class ProgramNotice final : public QFrame {
public:
    ProgramNotice(const SceneModel& scene, SourceModel& source, Notifier& notifier, const NativeTools& tools)
        : m_scene(scene), m_source(source)
    {
        setObjectName("banner");
        m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
        m_install = makeButton(
            "Install nvcc…", "Says what it would fetch, and asks first", [this, &notifier, &tools] {
                notifier.reportErrors([&] { askToInstall(qt(tools.describeNvccInstall())); });
            });
        setContents(*this, {12, 5, 8, 5}, hbox({{m_text, 1}, {m_install}}));
        hide();
        connect(&source, &SourceModel::changed, this, &ProgramNotice::refresh);
        connect(&scene, &SceneModel::changed, this, &ProgramNotice::refresh);
    }

private:
    void refresh()
    {
        QStringList sentences;
        const ExecutionPtr execution = m_source.execution();
        if (!m_source.error().isEmpty())
            sentences << qt(shortened(m_source.error().toStdString(), 800));
        else if (execution && (execution->ending != Ending::Exited || execution->exitStatus != 0))
            sentences << summarizeEnding(*execution);
        if (m_source.hasPicture()) {
            const bool hasFailed = !m_source.matchesPicture() || !m_source.error().isEmpty();
            if (hasFailed && !sentences.isEmpty())
                sentences << "The picture is of the last run that gave one.";
            if (m_scene.current() && isSampled(m_scene.current()->run()))
                sentences << qt(sampledWarning);
        }
        m_text->setText(sentences.join('\n'));
        m_install->setVisible(m_source.lacksNvcc());
        setHidden(sentences.isEmpty());
    }

    void askToInstall(const QString& description)
    {
        auto* box = new QMessageBox(QMessageBox::Question, "Install nvcc", description, QMessageBox::Cancel,
                                    window());
        box->setTextFormat(Qt::PlainText);
        box->setAttribute(Qt::WA_DeleteOnClose);
        box->addButton(QMessageBox::Ok)->setText("Install");
        connect(box, &QMessageBox::finished, this, [this](int answer) {
            if (answer == QMessageBox::Ok)
                m_source.installNvcc();
        });
        box->open();
    }

    const SceneModel& m_scene;
    SourceModel& m_source;
    QLabel* m_text = wrapping(plainLabel(), "Program notice");
    QPushButton* m_install = nullptr;
};

} // namespace

QWidget* makeProgramNotice(const SceneModel& scene, SourceModel& source, Notifier& notifier,
                           const NativeTools& tools)
{
    return new ProgramNotice(scene, source, notifier, tools);
}

} // namespace warpline::ui
