// The parts of Workbench by which lessons, scripts and other people's experiments come in.

#include "engine/core/Place.h"
#include "engine/device/ProfileFile.h"
#include "engine/workloads/Workloads.h"
#include "ui/Text.h"
#include "ui/state/Workbench.h"

namespace warpline::ui {

bool Workbench::isLocked(std::string_view name) const
{
    return m_lessonStage == LessonStage::Challenge &&
           std::ranges::find(m_lessonKnobs, name) == m_lessonKnobs.end();
}

bool Workbench::isAboutScript(const QString& message) const
{
    return isScript(m_experiment) && !showsImport() && placeIn(message.toStdString());
}

void Workbench::setLesson(LessonStage stage, std::vector<std::string> knobNames)
{
    m_lessonStage = stage;
    m_lessonKnobs = std::move(knobNames);
    emit experimentChanged();
}

void Workbench::leaveLesson(const DeviceEntry& device)
{
    quietly([&] { m_devices.choose(device.profile, device.isReal(), device.ordinal); });
    m_baselineMode = BaselineMode::Serial;
    run();
}

void Workbench::take(const CommandText& command)
{
    quietly([&] {
        setExperiment(command.experiment);
        if (!command.device.empty() && !isLocked("device"))
            m_devices.choose(builtInProfile(command.device), false, 0);
    });
    run();
}

void Workbench::editAsScript()
{
    try {
        take({asScript(m_experiment, m_devices.current().profile)});
    } catch (const Error& error) {
        report(qt(error.what()));
    }
}

void Workbench::pinNote(const RunPtr& run, const Pin& pin)
{
    m_history.setPin(run, pin);
    emit sceneChanged();
}

} // namespace warpline::ui
