#include "ui/state/Documents.h"

#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"
#include "ui/state/Models.h"

#include <QDateTime>
#include <QDir>
#include <QJsonArray>

namespace warpline::ui {
namespace {

constexpr int maxRecentFiles = 10;

} // namespace

Documents::Documents(Models& models, const QString& dataFolder)
    : m_models(models),
      m_recent(models.settings.value("recent").toVariant().toStringList().mid(0, maxRecentFiles)),
      m_recovery(
          dataFolder.isEmpty() ? QString() : QDir(dataFolder).filePath("unsaved"),
          // A reload comes sooner after a change than a crash does.
          std::chrono::milliseconds(models.tools.browser ? 150 : 1000),
          [&models] { return models.classroom.snapshotWithAnswer(); }, models.jobs, models.notifier),
      m_opener(models, *this, m_loads), m_loads(models.jobs),
      m_saves(models.jobs, JobRunner::Mode::Uncancellable), m_captures(models.jobs)
{
    connect(&models.history, &History::edited, this, [this] {
        ++m_edits;
        m_isTouched = true;
        updateRecoveryCopy();
        emit changed();
    });
    connect(&models.experiment, &ExperimentModel::changed, this, [this] {
        m_isTouched =
            m_isTouched || (m_models.experiment.canUndo() && m_models.experiment.knobs() != m_linkedKnobs);
        updateRecoveryCopy();
        if (m_models.classroom.lesson())
            emit changed();
    });
    // A saved session holds the script that is open.
    connect(this, &Documents::changed, this, [this] {
        const Experiment& knobs = m_models.experiment.knobs();
        if (!isModified() && hasSourceText(knobs) &&
            sourceTextOf(knobs) == m_models.runs.typedScript().text())
            m_models.runs.typedScript().forget();
    });
    connect(&models.classroom, &Classroom::changed, this, &Documents::followLesson);
    connect(&models.classroom, &Classroom::answerInTheWay, this, &Documents::unsavedWorkInTheWay);
    connect(&models.scene, &SceneModel::changed, this, &Documents::updateRecoveryCopy);
    connect(&m_loads, &JobRunner::busyChanged, this, [this] {
        if (m_loads.isBusy() || !m_isRecovering)
            return;
        // The recovery failed or was cancelled, so the copy must not be written over.
        m_isRecovering = false;
        emit m_models.notifier.failed("The work that a crash left was not brought back. It is kept as " +
                                      m_recovery.setAside());
    });
}

bool Documents::isModified() const
{
    return m_edits != m_savedEdits || m_models.classroom.hasUnsavedAnswer();
}

QString Documents::suggestedPath() const
{
    if (!m_path.isEmpty())
        return m_path;
    return qt(m_models.experiment.answerTo() ? m_models.classroom.homeworkName() : "session") +
           qt(sessionSuffix);
}

void Documents::followLesson()
{
    const bool isResuming = !m_models.classroom.lesson() && m_models.classroom.isOpening();
    const std::optional<LessonReference>& shown = m_models.experiment.answerTo();
    const bool isAtItsChallenge =
        m_heldAnswer && shown && shown->id == m_heldAnswer->id && shown->challenge == m_heldAnswer->challenge;
    if (m_heldAnswer && !isAtItsChallenge && !isResuming) {
        m_heldAnswer.reset();
        m_path.clear();
        updateRecoveryCopy();
    }
    emit changed();
}

void Documents::updateRecoveryCopy()
{
    if (m_isTouched && !m_isRecovering)
        m_recovery.noteChange({m_path, m_versions.value(m_path)});
}

void Documents::discardRecoveryCopy()
{
    // Until it has been brought back, the copy is the only one of that work.
    if (!m_isRecovering)
        m_recovery.clear();
}

std::filesystem::path Documents::currentReport() const
{
    const SessionRun* kept = m_models.history.find(runOf(m_models.scene.current()));
    return kept != nullptr && !kept->report.empty() ? kept->report : m_models.scene.visible().nsysReport;
}

void Documents::remember(const QString& path)
{
    m_recent.removeAll(path);
    m_recent.prepend(path);
    m_recent = m_recent.mid(0, maxRecentFiles);
    m_models.settings.set("recent", QJsonArray::fromStringList(m_recent));
    emit changed();
}

void Documents::whenSettled(const Continuation& proceed)
{
    // A saved session lacks a typed script that is no longer open. Discarding the session discards that too.
    const Continuation afterQuestion = [this, proceed] {
        if (isModified())
            proceed();
        else
            m_models.runs.typedScript().whenSettled(proceed);
    };
    if (m_models.classroom.hasUnsavedAnswer())
        m_models.classroom.whenAnswerSettled(proceed);
    else if (isModified())
        emit unsavedWorkInTheWay(afterQuestion);
    else
        m_models.runs.typedScript().whenSettled(proceed);
}

void Documents::takeSession(const Session& session, const VisibleRuns& runs, const SavedFile& file)
{
    m_models.classroom.close();
    m_models.runs.typedScript().forget();
    ++m_sessionNumber;
    m_captures.cancel();
    m_models.scene.restore(session, runs);
    if (!runs.current)
        m_models.runs.run();
    m_path = file.path;
    m_versions[file.path] = file.version;
    m_savedEdits = ++m_edits;
    m_isTouched = false;
    m_heldAnswer.reset();
    if (session.answerTo)
        resumeLesson(*session.answerTo);
    emit changed();
}

void Documents::resumeLesson(const LessonReference& reference)
{
    try {
        const std::string idOrPath = reference.file.empty() ? reference.id : reference.file.string();
        const lessons::LessonPtr lesson = lessons::loadLesson(idOrPath, m_models.tools.exportNsysReport);
        m_models.files.noteInput(reference.file.string(), FileContent::Lesson);
        // A session of an earlier release names no challenge, since its lesson had only one.
        const lessons::Challenge* challenge =
            lesson->findChallenge(reference.challenge.empty() ? "1" : reference.challenge);
        if (challenge == nullptr || challenge->program)
            fail(ErrorKind::File, "The lesson no longer has its challenge.");
        m_heldAnswer = {lesson->id, lesson->file, challenge->name, reference.student};
        m_models.classroom.open(lesson, Classroom::SavedAnswer{*m_heldAnswer, m_models.experiment.request()});
    } catch (const Error& error) {
        emit m_models.notifier.warned(qt(fmt::format(
            "This is an answer to the lesson \"{}\", and opens without it. {}", reference.id, error.what())));
    }
}

void Documents::save(const QString& path, const Continuation& then)
{
    // This window's own save may have replaced the file, and not yet have reported the new version.
    const bool isBeingSaved = m_saves.isBusy() && path == m_pathBeingSaved;
    if (!isBeingSaved && hasChangedOnDisk(path))
        emit changedOnDisk(path, then);
    else
        overwrite(path, then);
}

bool Documents::hasChangedOnDisk(const QString& path) const
{
    // The window may know the file by several names, through links.
    QStringList known;
    for (const auto& [name, version] : m_versions.asKeyValueRange()) {
        if (QFileInfo::exists(name) && QFileInfo(name) == QFileInfo(path))
            known << version;
    }
    return !known.isEmpty() && !known.contains(versionOf(path));
}

void Documents::overwrite(const QString& path, const Continuation& then)
{
    emit m_models.experiment.pendingEditsWanted();
    m_pathBeingSaved = path;
    const Session session = m_models.scene.snapshot();
    m_saves.submit(
        [this, path, then, session, edits = m_edits, number = m_sessionNumber](const JobContext& job) {
            job.progress({0, "Saving"});
            saveSession(session, native(path));
            job.deliver([this, path, then, answerTo = session.answerTo, knobs = session.knobs, edits, number,
                         version = versionOf(path)] {
                ++m_saveCount;
                if (number == m_sessionNumber) {
                    m_path = path;
                    m_versions[path] = version;
                    m_savedEdits = edits;
                    m_heldAnswer = answerTo;
                    if (answerTo)
                        m_models.classroom.noteSavedAnswer(*answerTo, knobs.value());
                    followLesson();
                    // A browser does not tell whether the person let a download go through.
                    if (!isModified() && !m_models.tools.browser)
                        discardRecoveryCopy();
                }
                m_models.files.noteInput(native(path), FileContent::Session);
                remember(path);
                emit m_models.notifier.noted("Saved " + path);
                if (then)
                    then();
            });
        });
}

void Documents::startNew()
{
    whenSettled([this] {
        m_loads.cancel();
        takeSession({.baselineMode = BaselineMode::Serial}, {}, {});
        discardRecoveryCopy();
    });
}

bool Documents::recover(const Continuation& then)
{
    const std::optional<Recovery::Copy> copy = m_recovery.adoptOrphan();
    if (!copy)
        return false;
    m_isRecovering = true;
    m_loads.submit([this, copy, then](const JobContext& job) {
        const Session session = openFile(native(copy->file), job.stop, job.progress).session;
        job.progress({1, "Analysing"});
        job.deliver([this, copy, then, session, runs = prepareVisibleRuns(session, job.stop)] {
            m_isRecovering = false;
            takeSession(session, runs, copy->original);
            m_models.classroom.forgetSavedAnswers();
            emit m_models.history.edited();
            emit m_models.notifier.noted(
                m_models.tools.browser
                    ? "Your unsaved work is back."
                    : "Warpline did not close properly last time. Your unsaved work is back.");
            if (then)
                then();
        });
    });
    return true;
}

void Documents::runUnderNsys()
{
    const QFileInfo session(m_path);
    const QString time = QDateTime::currentDateTime().toString("-yyyyMMdd-hhmmss");
    const QString report = session.dir().filePath(session.completeBaseName() + time + ".nsys-rep");
    Experiment experiment = m_models.experiment.knobs();
    // nsys takes CUPTI for itself.
    if (experiment.choice(knobs::timing) == "cupti")
        experiment = withKnobs(experiment, {{"timing", "events"}});
    m_captures.submit([this, report, experiment,
                       plan = m_models.scene.planFor(nullptr)](const JobContext& job) mutable {
        const auto profiled = m_models.tools.runUnderNsys(experiment, native(report), job.stop, job.progress);
        plan.current = profiled.run;
        plan.captures = {profiled.capture};
        job.deliver([this, profiled, runs = prepareVisibleRuns(plan, job.stop)] {
            m_models.history.add(profiled.capture);
            m_models.history.add({profiled.run});
            m_models.scene.showStored(runs);
            save(m_path);
        });
    });
}

} // namespace warpline::ui
