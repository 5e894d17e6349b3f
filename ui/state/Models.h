#pragma once

#include "ui/state/Documents.h"
#include "ui/state/Settings.h"
#include "ui/state/WhatIfModel.h"

namespace warpline::ui {

/// Owns the window's models, each of which uses only those above it. A widget takes the ones that it needs.
/// Only Documents and the code that assembles the window see all of them.
struct Models {
    /// Any thread may call the back end.
    Models(std::shared_ptr<Backend> backend, NativeTools nativeTools, QString folder = {})
        : dataFolder(std::move(folder)), tools(std::move(nativeTools)), settings(dataFolder, notifier),
          devices(std::move(backend), dataFolder, notifier), documents(*this, dataFolder)
    {
    }

    /// Returns the capture that is on screen, or null while knobs or a program are open.
    const Run* openCapture() const
    {
        const bool isCapture = scene.current() && scene.current()->run().captureFile() != nullptr;
        return isCapture && !source.isOpen() ? &scene.current()->run() : nullptr;
    }

    /// It keeps calibrations, settings, unsaved work and lessons from links. Where it is empty, nothing is
    /// kept.
    QString dataFolder;
    NativeTools tools;
    Notifier notifier{tools.browser ? tools.browser->privateFolders : QStringList()};
    JobPool jobs{notifier};
    UserFiles files{notifier, tools.browser ? tools.browser->pickFile : pickInDialog};
    Settings settings;
    DeviceCatalog devices;
    History history;
    ExperimentModel experiment{devices};
    SceneModel scene{experiment, history, jobs, notifier};
    WhatIfModel whatIf{experiment, scene, jobs};
    SourceModel source{experiment, scene, jobs, notifier, tools};
    RunController runs{experiment, scene, source, jobs, notifier, tools};
    Classroom classroom{experiment, scene, runs, jobs};
    Documents documents;
};

} // namespace warpline::ui
