#include "ui/state/Documents.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/process/Nsys.h"
#include "engine/process/Profiling.h"
#include "engine/program/script/Script.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptWorkload.h"
#include "ui/Text.h"
#include "ui/state/FigureCommand.h"

#include <QDateTime>
#include <QDir>
#include <QJsonArray>

namespace warpline::ui {
namespace {

constexpr int maxRecentFiles = 10;

QString inFolder(const QString& folder, const char* name)
{
    return folder.isEmpty() ? QString() : QDir(folder).filePath(name);
}

VisibleRuns stageOf(const Session& session, const JobContext& job)
{
    job.progress({1, "Analysing"});
    return session.runs.empty() ? VisibleRuns{} : prepareVisibleRuns(Workbench::planFor(session), job.stop);
}

/// The first bytes. Nothing where it cannot be read, which opening it then explains.
std::string startOf(const std::string& path)
{
    QFile file(fromNative(path));
    return QFileInfo(file).isFile() && file.open(QIODevice::ReadOnly) ? file.read(512).toStdString() : "";
}

/// Of a figure, a script or a saved command line.
std::optional<CommandText> experimentIn(const std::string& path, const std::string& start)
{
    try {
        if (isFigure(start))
            return parseCommand(commandInFigure(path));
        if (isCommand(start))
            return parseCommand(readFile(path, mib));
        if (lowerCase(path).ends_with(script::fileSuffix))
            return CommandText{makeExperiment({{"script", readFile(path, knobs::script.maximum)}})};
        return std::nullopt;
    } catch (const Error& error) {
        fail(ErrorKind::File, "Cannot open {}. {}", printable(path), error.what());
    }
}

/// A capture of one of the sitting's runs opens beside that run.
VisibleRunsPlan planForTrace(VisibleRunsPlan plan, const SessionRun& trace)
{
    const RunPtr onScreen = std::exchange(plan.current, trace.run.load());
    for (const SessionRun& each : plan.others)
        plan.current = holdsRun(trace.run, each.run.outline()) ? each.run.load() : plan.current;
    if (onScreen && holdsRun(trace.run, *onScreen))
        plan.current = onScreen;
    plan.others.insert(plan.others.begin(), trace);
    return plan;
}

} // namespace

Documents::Documents(Workbench& workbench, Classroom& classroom)
    : m_workbench(workbench), m_classroom(classroom),
      m_recovery(inFolder(workbench.dataFolder(), "unsaved"),
                 [this] { return m_classroom.snapshotWithAnswer(); })
{
    m_recent = workbench.settings().value("recent").toVariant().toStringList().mid(0, maxRecentFiles);
    workbench.watch(m_loads, true);
    workbench.watch(m_captures, true);
    workbench.watch(m_saves, false);
    connect(&m_recovery, &Recovery::failed, &workbench, &Workbench::warned);
    connect(&workbench.history(), &History::edited, this, [this] {
        ++m_edits;
        m_isTouched = true;
        noteChange();
        emit changed();
    });
    connect(&workbench, &Workbench::experimentChanged, this, [this] {
        m_isTouched = m_isTouched || m_workbench.undoSteps().canUndo();
        noteChange();
        if (m_classroom.lesson())
            emit changed();
    });
    connect(&classroom, &Classroom::changed, this, &Documents::followLesson);
    connect(&classroom, &Classroom::answerInTheWay, this, &Documents::unsavedWorkInTheWay);
    connect(&workbench, &Workbench::sceneChanged, this, &Documents::noteChange);
    connect(&m_loads, &JobRunner::busyChanged, this, [this] {
        // Cancelled or failed: the copy must not be written over.
        if (!m_loads.isBusy() && std::exchange(m_isRecovering, false))
            m_workbench.report("The work that a crash left was not brought back. It is kept as " +
                               m_recovery.setAside());
    });
}

QString Documents::suggestedPath() const
{
    if (!m_path.isEmpty())
        return m_path;
    const bool isAnswer = m_workbench.lessonStage() == LessonStage::Challenge;
    return qt(isAnswer ? m_classroom.lesson()->id : "session").replace('/', '-') + qt(sessionSuffix);
}

void Documents::followLesson()
{
    if (m_holdsAnswer && m_workbench.lessonStage() != LessonStage::Challenge &&
        (m_classroom.lesson() || !m_classroom.isOpening())) {
        m_holdsAnswer = false;
        m_path.clear();
        noteChange();
    }
    emit changed();
}

void Documents::noteChange()
{
    if (m_isTouched && !m_isRecovering)
        m_recovery.noteChange(m_path);
}

void Documents::forgetCopy()
{
    // Until it has been brought back, the copy is the only one of an earlier sitting.
    if (!m_isRecovering)
        m_recovery.clear();
}

std::filesystem::path Documents::currentReport() const
{
    const ShownPtr& current = m_workbench.current();
    for (const SessionRun& each : m_workbench.history().runs()) {
        if (current && !each.report.empty() &&
            (each.run.is(current->result->run) ||
             (m_workbench.correlation() != nullptr && holdsRun(each.run, current->run()))))
            return each.report;
    }
    return {};
}

void Documents::remember(const QString& path)
{
    m_recent.removeAll(path);
    m_recent.prepend(path);
    m_recent = m_recent.mid(0, maxRecentFiles);
    m_workbench.settings().set("recent", QJsonArray::fromStringList(m_recent));
    emit changed();
}

void Documents::whenSettled(const Action& proceed)
{
    if (m_classroom.hasUnsavedAnswer())
        m_classroom.whenAnswerSettled(proceed);
    else if (isModified())
        emit unsavedWorkInTheWay(proceed);
    else
        proceed();
}

void Documents::takeSession(const Session& session, const VisibleRuns& stage, const QString& path)
{
    m_classroom.close();
    ++m_sitting;
    m_captures.cancel();
    m_workbench.restore(session, stage);
    m_path = path;
    m_savedEdits = ++m_edits;
    m_holdsAnswer = false;
    if (session.answerTo)
        resumeLesson(*session.answerTo);
    emit changed();
}

void Documents::resumeLesson(const LessonReference& reference)
{
    try {
        const lessons::LessonPtr lesson = lessons::loadLesson(
            reference.file.empty() ? reference.id : reference.file.string(), nsys::exportReport);
        m_holdsAnswer = true;
        m_classroom.noteSavedAnswer(m_workbench.experiment());
        m_classroom.open(lesson, m_workbench.request());
    } catch (const Error& error) {
        emit m_workbench.warned(qt(fmt::format(
            "This is an answer to the lesson \"{}\", and opens without it. {}", reference.id, error.what())));
    }
}

void Documents::takeTrace(const SessionRun& trace, const VisibleRuns& stage)
{
    m_classroom.close();
    m_workbench.history().add(trace, !m_path.isEmpty() && !m_holdsAnswer);
    m_workbench.showStored(stage);
}

void Documents::open(QStringList paths)
{
    if (paths.isEmpty())
        return;
    const QString path = QFileInfo(paths.takeFirst()).absoluteFilePath();
    const ShownPtr& current = m_workbench.current();
    VisibleRunsPlan plan = m_workbench.planFor(current ? current->result->run : nullptr);
    if (m_classroom.lesson())
        plan.pinned = nullptr;
    m_loads.submit([this, path, paths, plan](const JobContext& job) {
        const std::string start = startOf(native(path));
        const lessons::LessonPtr lesson =
            lessons::isLesson(start) ? lessons::loadLesson(native(path), nsys::exportReport) : nullptr;
        if (const std::optional<CommandText> command = experimentIn(native(path), start); lesson || command) {
            return job.deliver([this, path, paths, lesson, command] {
                if (lesson)
                    m_classroom.moveOnTo(lesson);
                else
                    m_workbench.take(*command);
                remember(path);
                open(paths);
            });
        }
        const OpenedFile file = openFile(native(path), job.stop, job.progress, nsys::exportReport);
        if (file.isSession) {
            return job.deliver(
                [this, path, paths, session = file.session, stage = stageOf(file.session, job)] {
                    whenSettled([this, path, paths, session, stage, read = QFileInfo(path).lastModified(),
                                 saved = m_savedEdits] {
                        // Settling may have saved over the very file that was read.
                        if (saved != m_savedEdits && QFileInfo(path).lastModified() != read)
                            return open(QStringList{path} + paths);
                        takeSession(session, stage, path);
                        m_isTouched = false;
                        forgetCopy();
                        remember(path);
                        open(paths);
                    });
                });
        }
        job.progress({1, "Analysing"});
        const SessionRun& trace = file.session.runs.front();
        job.deliver(
            [this, path, paths, trace, stage = prepareVisibleRuns(planForTrace(plan, trace), job.stop)] {
                m_classroom.whenAnswerSettled([this, path, paths, trace, stage] {
                    takeTrace(trace, stage);
                    remember(path);
                    open(paths);
                });
            });
    });
}

void Documents::save(const QString& path, Action then)
{
    m_workbench.commitEdits();
    const bool isAnswer = m_workbench.lessonStage() == LessonStage::Challenge;
    m_saves.submit([this, path, session = m_workbench.snapshot(), edits = m_edits, sitting = m_sitting,
                    answer = isAnswer ? std::optional(m_workbench.experiment()) : std::nullopt,
                    next = std::move(then)](const JobContext& job) {
        job.progress({0, "Saving"});
        saveSession(session, native(path));
        job.deliver([this, path, edits, sitting, answer, next] {
            if (sitting == m_sitting) {
                m_path = path;
                m_savedEdits = edits;
                m_holdsAnswer = answer.has_value();
                if (answer)
                    m_classroom.noteSavedAnswer(answer);
                followLesson();
                if (!isModified())
                    forgetCopy();
            }
            remember(path);
            emit m_workbench.noted("Saved " + path);
            if (next)
                next();
        });
    });
}

void Documents::startNew()
{
    whenSettled([this] {
        m_loads.cancel();
        takeSession({.baselineMode = BaselineMode::Serial}, {}, {});
        m_isTouched = false;
        forgetCopy();
    });
}

void Documents::recover()
{
    const std::optional<Recovery::Copy> copy = m_recovery.adoptOrphan();
    if (!copy)
        return;
    m_isRecovering = true;
    m_loads.submit([this, found = *copy](const JobContext& job) {
        const Session session = openFile(native(found.file), job.stop, job.progress).session;
        job.deliver([this, found, session, stage = stageOf(session, job)] {
            m_isRecovering = false;
            takeSession(session, stage, found.original);
            m_classroom.noteSavedAnswer(std::nullopt);
            m_workbench.history().markEdited();
            emit m_workbench.noted("Warpline did not close properly last time. Your unsaved work is back.");
        });
    });
}

void Documents::runUnderNsys(const std::filesystem::path& warpline)
{
    const QFileInfo session(m_path);
    const QString report = session.dir().filePath(
        session.completeBaseName() + QDateTime::currentDateTime().toString("-yyyyMMdd-hhmmss") + ".nsys-rep");
    m_captures.submit([this, warpline, report, experiment = m_workbench.experiment(),
                       plan = m_workbench.planFor(RunPtr())](const JobContext& job) {
        // nsys takes CUPTI for itself.
        const bool wantsCupti = experiment.choice(knobs::timing) == "cupti";
        const Profiled profiled =
            profileExperiment(wantsCupti ? withKnobs(experiment, {{"timing", "events"}}) : experiment,
                              warpline, native(report), job.stop, job.progress);
        VisibleRunsPlan whole = plan;
        whole.current = profiled.run;
        whole.others = {profiled.capture};
        job.deliver([this, profiled, stage = prepareVisibleRuns(whole, job.stop)] {
            m_workbench.history().add(profiled.capture);
            m_workbench.history().add({profiled.run});
            m_workbench.showStored(stage);
            save(m_path);
        });
    });
}

} // namespace warpline::ui
