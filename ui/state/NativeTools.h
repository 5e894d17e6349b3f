#pragma once

#include "engine/files/import/Import.h"
#include "engine/files/session/Session.h"
#include "engine/lessons/grading/ProgramRunner.h"
#include "engine/run/Backend.h"
#include "engine/run/RemoteHost.h"

namespace warpline::ui {

/// What the window can do only by starting a process. The program supplies these, and each may throw Error.
struct NativeTools {
    struct ProfileResult {
        SessionRun capture;
        RunPtr run;
    };
    struct Connection {
        std::shared_ptr<Backend> backend;
        DeviceList devices;
    };

    NsysExporter exportNsysReport;
    std::function<void()> requireNsys;
    std::function<ProfileResult(const Experiment&, const std::filesystem::path& report,
                                const std::stop_token&, const ProgressCallback&)>
        runUnderNsys;
    std::function<bool()> hasNsysViewer;
    std::function<void(const std::filesystem::path& report)> openNsysViewer;
    std::function<void(const RemoteHost&)> validateRemote;
    std::function<Connection(const RemoteHost&, const std::stop_token&, const ProgressCallback&)>
        connectRemote;
    /// Runs a program of an assignment with the user's rights, so call it only where they have asked.
    lessons::ProgramRunner runProgram;
    std::function<bool()> hasNvcc;
    /// Says what installNvcc would fetch, and where it would put it.
    std::function<std::string()> describeNvccInstall;
    std::function<void(const std::stop_token&, const ProgressCallback&)> installNvcc;
};

} // namespace warpline::ui
