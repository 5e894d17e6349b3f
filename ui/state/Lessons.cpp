// What the Workbench does with lessons, scripts and other people's experiments.
#include "engine/base/Error.h"
#include "engine/gpu/ProfileFile.h"

#include "engine/workloads/Workloads.h"
#include "ui/Text.h"
#include "ui/state/Workbench.h"

namespace warpline::ui {

bool Workbench::isLocked(std::string_view name) const
{
    return m_lessonStage == LessonStage::Challenge && !m_lesson->challenge.isFree(name);
}

bool Workbench::isAboutScript(SourceLocation location) const
{
    return hasSourceText(m_experiment) && !showsImport() && location.line > 0;
}

std::span<const std::string> Workbench::lessonKnobs() const
{
    return m_lesson ? std::span(m_lesson->challenge.free) : std::span<const std::string>();
}

void Workbench::setLesson(lessons::LessonPtr lesson, LessonStage stage)
{
    m_lesson = std::move(lesson);
    m_lessonStage = stage;
    emit experimentChanged();
}

void Workbench::leaveLesson(const DeviceEntry& device, const Experiment& experiment)
{
    withoutRerun([&] { m_devices.choose(device.profile, device.isReal(), device.ordinal, device.host); });
    m_baselineMode = BaselineMode::Serial;
    emit sceneChanged();
    take({experiment});
}

void Workbench::take(const CommandText& command)
{
    withoutRerun([&] {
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

} // namespace warpline::ui
