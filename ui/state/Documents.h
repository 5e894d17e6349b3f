#pragma once

#include "engine/files/session/SessionFile.h"
#include "ui/UserFiles.h"
#include "ui/state/Classroom.h"
#include "ui/state/FileOpener.h"
#include "ui/state/Recovery.h"

#include <QMap>
#include <QStringList>

namespace warpline::ui {

struct Models;

/// The session as a file: saving, recent files, and coming back from a crash. A FileOpener reads for it. All
/// of it runs in the background, and whatever fails leaves what was open as it was.
class Documents : public QObject {
    Q_OBJECT

public:
    Documents(Models& models, const QString& dataFolder);

    /// The path is empty until a session is opened or saved.
    const QString& path() const { return m_path; }
    /// Returns the name that "Save as" offers. Homework is named for its student and its lesson.
    QString suggestedPath() const;
    bool isModified() const;
    const QStringList& recent() const { return m_recent; }
    /// Returns the .nsys-rep of the current run or its capture, or an empty path.
    std::filesystem::path currentReport() const;

    /// A session replaces the open one, and a trace joins it. A script or a figure sets the knobs. All the
    /// source files make one program, which is run.
    void open(const QStringList& paths) { m_opener.open(paths); }
    /// Compiles and runs it, so call this only where the person has asked for it.
    void openProgram(const SourceProgram& program) { m_opener.openProgram(program); }
    /// Sends changedOnDisk() and saves nothing if the file has changed since this window read or wrote it.
    void save(const QString& path, const Continuation& then = {});
    void overwrite(const QString& path, const Continuation& then);
    void startNew();
    /// Opens what a crash or a reload left, and calls `then` once it is on screen. Returns false where there
    /// is nothing.
    bool recover(const Continuation& then = {});
    /// Proceeds at once if nothing is unsaved, and otherwise asks.
    void whenSettled(const Continuation& proceed);
    /// Call this before setting knobs that came in a link. They are no work of the person's, to be brought
    /// back.
    void noteLinkedKnobs(const Experiment& knobs) { m_linkedKnobs = knobs; }
    /// Call this once the work is saved or discarded.
    void discardRecoveryCopy();

    /// Replaces the open session, without asking.
    void takeSession(const Session& session, const VisibleRuns& runs, const SavedFile& file);
    /// Puts the path first among the recent files.
    void remember(const QString& path);
    /// Whether the session has a file that is not a lesson's answer.
    bool hasSessionFile() const { return !m_path.isEmpty() && !m_heldAnswer; }
    std::uint64_t saveCount() const { return m_saveCount; }

    /// The session must have a path, since nsys's report goes beside it.
    void runUnderNsys();

signals:
    void changed();
    /// The listener calls `proceed` once the work is saved or discarded.
    void unsavedWorkInTheWay(const warpline::ui::Continuation& proceed);
    void changedOnDisk(const QString& path, const warpline::ui::Continuation& then);

private:
    void resumeLesson(const LessonReference& reference);
    /// A file that was saved at a challenge is homework. Once the challenge is left, saving asks for another
    /// name.
    void followLesson();
    bool hasChangedOnDisk(const QString& path) const;
    void updateRecoveryCopy();

    Models& m_models;
    QString m_path;
    /// Holds the version of each session file that this window has read or written, by its path.
    QMap<QString, QString> m_versions;
    QString m_pathBeingSaved;
    QStringList m_recent;
    /// Counts the sessions that have been open, so that a slow save knows whether its own still is.
    std::uint64_t m_sessionNumber = 0;
    std::uint64_t m_saveCount = 0;
    std::uint64_t m_edits = 0;
    std::uint64_t m_savedEdits = 0;
    /// Until the user has done something, there is nothing to bring back.
    bool m_isTouched = false;
    std::optional<Experiment> m_linkedKnobs;
    bool m_isRecovering = false;
    /// The challenge whose answer the file at `m_path` holds.
    std::optional<LessonReference> m_heldAnswer;
    Recovery m_recovery;
    /// Its jobs use it, so it must outlast their runner.
    FileOpener m_opener;
    JobRunner m_loads;
    JobRunner m_saves;
    JobRunner m_captures;
};

} // namespace warpline::ui
