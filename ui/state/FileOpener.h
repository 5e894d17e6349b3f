#pragma once

#include "ui/UserFiles.h"
#include "ui/state/RunController.h"

#include <QStringList>

namespace warpline::ui {

class Documents;
struct Models;

/// Tells what each file holds, reads it in the background, and hands it to the model that shows it.
class FileOpener {
public:
    FileOpener(Models& models, Documents& documents, JobRunner& loads)
        : m_models(models), m_documents(documents), m_loads(loads)
    {
    }

    void open(QStringList paths);
    void openProgram(SourceProgram program);

private:
    /// Reads the first file in a job, and returns what the window's thread must then do with it.
    Continuation load(const QStringList& paths, const VisibleRunsPlan& onScreen, const JobContext& job);
    /// Asks first about a lesson's unsaved answer, or else about a typed script.
    void whenTypingSettled(const Continuation& proceed);
    void finishOpening(const QStringList& paths, FileContent content);

    Models& m_models;
    Documents& m_documents;
    JobRunner& m_loads;
};

/// Returns a text that changes whenever the file is written.
QString versionOf(const QString& path);

} // namespace warpline::ui
