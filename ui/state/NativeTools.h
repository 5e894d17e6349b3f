#pragma once

#include "engine/files/import/Import.h"
#include "engine/files/session/Session.h"
#include "engine/lessons/grading/ProgramRunner.h"
#include "engine/run/Backend.h"
#include "engine/run/RemoteHost.h"
#include "ui/UserFiles.h"

namespace warpline::ui {

constexpr const char* needsDesktop =
    "A real GPU, .cu files and nsys need the desktop program: see Help > Installing.";

/// What a web page has in place of a desktop. It starts no process, and its files are copies in memory.
struct Browser {
    /// The page's own address, for links.
    QString site;
    FilePicker pickFile;
    /// Messages leave these out of paths, since the person has never seen them.
    QStringList privateFolders;
};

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

    /// Where it is set, the window offers nothing that needs a process.
    std::optional<Browser> browser;
    /// WSL2, on a Windows that has it.
    std::optional<RemoteHost> linuxSubsystem;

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
