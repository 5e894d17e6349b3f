// The parts of Workbench by which lessons, scripts, other people's experiments and other machines come in.

#include "engine/backends/RemoteBackend.h"
#include "engine/core/Place.h"
#include "engine/device/ProfileFile.h"
#include "engine/platform/System.h"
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

void Workbench::leaveLesson(const DeviceEntry& device, const Experiment& experiment)
{
    quietly([&] { m_devices.choose(device.profile, device.isReal(), device.ordinal, device.host); });
    m_baselineMode = BaselineMode::Serial;
    take({experiment});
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

void Workbench::addRemote(const RemoteHost& remote)
{
    // A window has no terminal at which ssh could ask for a password or a code.
    std::vector<std::string> environment{"SSH_ASKPASS_REQUIRE=force"};
    if (!environmentVariable("SSH_ASKPASS"))
        environment.insert(environment.end(),
                           {"SSH_ASKPASS=" + runningProgram().string(), fmt::format("{}=1", askingVariable)});
    emit noted(qt("Connecting to " + remote.host));
    m_connecting.submit([this, remote, environment](const JobContext& job) {
        const auto machine = std::make_shared<RemoteBackend>(remote, environment);
        const DeviceList devices = machine->connect(job.stop, job.progress);
        if (devices.gpus.empty())
            fail(ErrorKind::NoGpu, "{}{}", devices.whyNoGpu,
                 remote.launcher.empty()
                     ? " A cluster's login node needs a launcher, such as: srun --gres=gpu:1"
                     : "");
        job.deliver([this, remote, machine, devices] {
            m_devices.addRemote(remote.host, machine, devices, !isLocked("device"));
        });
    });
}

void Workbench::pinNote(const RunPtr& run, const Pin& pin)
{
    m_history.setPin(run, pin);
    emit sceneChanged();
}

} // namespace warpline::ui
