#pragma once

#include "engine/files/session/SessionFile.h"
#include "ui/state/Classroom.h"
#include "ui/state/Recovery.h"
#include "ui/state/Workbench.h"

#include <QStringList>

namespace warpline::ui {

/// The sitting as a file: opening, saving, recent files, and coming back from a crash. All of it runs in the
/// background, and whatever fails leaves what was open as it was.
class Documents : public QObject {
    Q_OBJECT

public:
    using Action = std::function<void()>;

    Documents(Workbench& workbench, Classroom& classroom);

    /// Empty until a session is opened or saved.
    const QString& path() const { return m_path; }
    /// For "Save as". Homework is named after its lesson.
    QString suggestedPath() const;
    bool isModified() const { return m_edits != m_savedEdits || m_classroom.hasUnsavedAnswer(); }
    const QStringList& recent() const { return m_recent; }
    /// Of the current run or its capture. Empty where there is none.
    std::filesystem::path currentReport() const;

    /// A session takes the sitting's place. A trace joins it. A script or a figure sets the knobs.
    void open(QStringList paths);
    void save(const QString& path, Action then = {});
    void startNew();
    /// Opens what a crash left, if anything.
    void recover();
    /// Goes on at once where nothing is unsaved, and otherwise asks.
    void whenSettled(const Action& proceed);
    /// The sitting ends, saved or given up.
    void close() { forgetCopy(); }

    /// The session must have a path: nsys's report goes beside it. `warpline` is this program.
    void runUnderNsys(const std::filesystem::path& warpline);

signals:
    void changed();
    /// The listener calls `proceed` once the work is saved or given up.
    void unsavedWorkInTheWay(const warpline::ui::Documents::Action& proceed);

private:
    void takeSession(const Session& session, const VisibleRuns& stage, const QString& path);
    void resumeLesson(const LessonReference& reference);
    void takeTrace(const SessionRun& trace, const VisibleRuns& stage);
    /// A file that was saved at a challenge is homework. Once the challenge is left, saving asks for another
    /// name.
    void followLesson();
    void remember(const QString& path);
    void noteChange();
    void forgetCopy();

    Workbench& m_workbench;
    Classroom& m_classroom;
    QString m_path;
    QStringList m_recent;
    /// Counts the sessions that have been open, so that a slow save knows whether its own still is.
    std::uint64_t m_sitting = 0;
    std::uint64_t m_edits = 0;
    std::uint64_t m_savedEdits = 0;
    /// Until the user has done something, there is nothing to bring back.
    bool m_isTouched = false;
    bool m_isRecovering = false;
    bool m_holdsAnswer = false;
    Recovery m_recovery;
    JobRunner m_loads;
    JobRunner m_saves;
    JobRunner m_captures;
};

} // namespace warpline::ui
