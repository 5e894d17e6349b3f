#pragma once

#include "engine/base/System.h"
#include "engine/process/Nsys.h"
#include "engine/process/OwnPrograms.h"
#include "engine/process/Profiling.h"
#include "engine/process/RemoteBackend.h"
#include "engine/process/sandbox/Unconfined.h"
#include "engine/process/source/InstallNvcc.h"
#include "engine/process/source/Nvcc.h"
#include "ui/state/NativeTools.h"

namespace warpline::app {

/// The window's tests use these too.
inline ui::NativeTools nativeTools()
{
    ui::NativeTools tools;
    tools.linuxSubsystem = linuxSubsystem();
    tools.exportNsysReport = nsys::exportReport;
    tools.requireNsys = nsys::findCommand;
    tools.runUnderNsys = [](const auto& experiment, const auto& report, const auto& stop,
                            const auto& progress) {
        const auto warpline = runningProgram().replace_filename("warpline");
        const ProfileResult profiled = profileExperiment(experiment, warpline, report, stop, progress);
        return ui::NativeTools::ProfileResult{profiled.capture, profiled.run};
    };
    tools.hasNsysViewer = [] { return nsys::findViewer().has_value(); };
    tools.openNsysViewer = [](const std::filesystem::path& report) {
        startDetached({nsys::findViewer().value_or("nsys-ui"), {absolutePath(report).string()}});
    };
    tools.validateRemote = sshCommandFor;
    tools.connectRemote = [](const RemoteHost& remote, const auto& stop, const auto& progress) {
        const auto backend = std::make_shared<RemoteBackend>(remote, SshPrompt::InDialog);
        return ui::NativeTools::Connection{backend, backend->connect(stop, progress)};
    };
    tools.runProgram = runUnconfined;
    tools.hasNvcc = [] { return findNvcc().has_value(); };
    tools.describeNvccInstall = describeNvccInstall;
    tools.installNvcc = installNvcc;
    return tools;
}

} // namespace warpline::app
