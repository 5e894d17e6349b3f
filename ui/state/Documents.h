#pragma once

#include "engine/lessons/Lesson.h"
#include "engine/session/SessionFile.h"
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

    explicit Documents(Workbench& workbench);

    /// Empty until a session is opened or saved.
    const QString& path() const { return m_path; }
    bool isModified() const { return m_edits != m_savedEdits || hasUnsavedAnswer(); }
    const QStringList& recent() const { return m_recent; }
    /// Of the current run or its capture. Empty where there is none.
    std::filesystem::path currentReport() const;

    /// A session takes the sitting's place. A trace joins it. A script or a figure sets the knobs.
    void open(QStringList paths);
    void save(const QString& path, Action then = {});
    void startNew();
    /// A file that was saved at a challenge is homework. Once the challenge is left, saving asks for another
    /// name.
    void leaveAnswer();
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
    /// Another session or a trace takes the window.
    void lessonDisplaced();
    /// With an attempt, it comes from a session that was saved at the challenge.
    void lessonOpened(const warpline::lessons::LessonPtr& lesson,
                      const std::optional<warpline::Request>& attempt = {});
    /// The listener calls `proceed` once the work is saved or given up.
    void unsavedWorkInTheWay(const warpline::ui::Documents::Action& proceed);

private:
    bool hasUnsavedAnswer() const;
    void takeSession(const Session& session, const Stage& stage, const QString& path);
    void resumeLesson(const LessonReference& reference);
    void remember(const QString& path);
    void noteChange();
    void forgetCopy();

    Workbench& m_workbench;
    QString m_path;
    QStringList m_recent;
    /// Counts the sessions that have been open, so that a slow save knows whether its own still is.
    std::uint64_t m_sitting = 0;
    std::uint64_t m_edits = 0;
    std::uint64_t m_savedEdits = 0;
    /// Until the user has done something, there is nothing to bring back.
    bool m_isTouched = false;
    bool m_isRecovering = false;
    /// The knobs in the file, where it was saved at the open challenge.
    std::optional<Experiment> m_savedAnswer;
    Recovery m_recovery;
    JobRunner m_loads;
    JobRunner m_saves;
    JobRunner m_captures;
};

} // namespace warpline::ui
