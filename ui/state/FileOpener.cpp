#include "ui/state/FileOpener.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/program/script/Script.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptWorkload.h"
#include "ui/figure/FigureFiles.h"
#include "ui/state/Models.h"

#include <QDateTime>
#include <QFileInfo>

namespace warpline::ui {
namespace {

constexpr Bytes maxSourceBytes = 16 * mib;

/// Returns the file's first bytes, or none if it cannot be read. Opening it then says why.
std::string startOf(const std::string& path)
{
    QFile file(fromNative(path));
    return QFileInfo(file).isFile() && file.open(QIODevice::ReadOnly) ? file.read(512).toStdString() : "";
}

/// Reads the knobs from a figure, a script or a saved command line.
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

FileContent contentWithKnobs(std::string_view start)
{
    if (isFigure(start))
        return FileContent::Figure;
    return isCommand(start) ? FileContent::Other : FileContent::Script;
}

bool endsWithOneOf(const QString& path, const QStringList& suffixes)
{
    return suffixes.contains(QFileInfo(path).suffix(), Qt::CaseInsensitive);
}

bool isCompiled(const QString& path)
{
    return endsWithOneOf(path, {"cu", "cpp", "cc", "cxx", "c"});
}

bool isSourceOrHeader(const QString& path)
{
    return isCompiled(path) || endsWithOneOf(path, {"cuh", "h", "hpp"});
}

/// The compiler finds the headers by itself. A .cu file goes first, since the first file names the program.
SourceProgram programOf(QStringList paths)
{
    std::stable_partition(paths.begin(), paths.end(),
                          [](const QString& path) { return endsWithOneOf(path, {"cu"}); });
    SourceProgram program;
    for (const QString& path : paths) {
        if (isCompiled(path))
            program.files.push_back(native(path));
    }
    return program;
}

/// A capture of one of the session's runs opens beside that run.
VisibleRunsPlan planForTrace(VisibleRunsPlan plan, const SessionRun& trace, const std::stop_token& stop)
{
    if (!plan.current || !holdsRun(trace.run, *plan.current)) {
        const auto recorded = std::ranges::find_if(
            plan.captures, [&](const SessionRun& each) { return holdsRun(trace.run, each.run.outline()); });
        const SessionRun& shown = recorded != plan.captures.end() ? *recorded : trace;
        plan.current = shown.run.load(stop);
    }
    plan.captures.insert(plan.captures.begin(), trace);
    return plan;
}

} // namespace

QString versionOf(const QString& path)
{
    const QFileInfo file(path);
    return QString("%1 %2").arg(file.lastModified().toMSecsSinceEpoch()).arg(file.size());
}

void FileOpener::open(QStringList paths)
{
    if (paths.isEmpty())
        return;
    // The program opens last, so that it ends up on screen.
    std::stable_partition(paths.begin(), paths.end(), std::not_fn(isSourceOrHeader));
    if (isSourceOrHeader(paths.front()))
        return openProgram(programOf(paths));
    paths.front() = QFileInfo(paths.front()).absoluteFilePath();
    VisibleRunsPlan onScreen = m_models.scene.planFor(runOf(m_models.scene.current()));
    if (m_models.classroom.lesson())
        onScreen.pinned = nullptr;
    m_loads.submit(
        [this, paths, onScreen](const JobContext& job) { job.deliver(load(paths, onScreen, job)); });
}

void FileOpener::openProgram(SourceProgram program)
{
    if (m_models.tools.browser)
        return emit m_models.notifier.failed(needsDesktop);
    if (program.files.empty())
        return emit m_models.notifier.failed(
            "A header cannot run by itself. Open the .cu file that includes it.");
    for (std::vector<std::string>* paths : {&program.files, &program.includeFolders}) {
        for (std::string& path : *paths)
            path = native(QFileInfo(fromNative(path)).absoluteFilePath());
    }
    m_loads.submit([this, program](const JobContext& job) {
        std::vector<SourceFile> files;
        for (const std::string& path : program.files)
            files.push_back({path, readFile(path, maxSourceBytes)});
        job.deliver([this, program, files] {
            whenTypingSettled([this, program, files] {
                m_models.classroom.close();
                m_models.runs.runProgram(program, files);
                for (const std::string& path : program.files)
                    m_models.files.noteInput(path, FileContent::Other);
                // Only a whole program in one file can be opened again by its path.
                if (program.files.size() == 1 && !program.isKernelInPipeline())
                    m_documents.remember(fromNative(program.files.front()));
            });
        });
    });
}

Continuation FileOpener::load(const QStringList& paths, const VisibleRunsPlan& onScreen,
                              const JobContext& job)
{
    const std::string path = native(paths.front());
    const std::string start = startOf(path);
    if (lessons::isLesson(start)) {
        return [this, paths, lesson = lessons::loadLesson(path, m_models.tools.exportNsysReport)] {
            m_models.classroom.moveOnTo(lesson);
            finishOpening(paths, FileContent::Lesson);
        };
    }
    if (const std::optional<CommandText> command = experimentIn(path, start)) {
        return [this, paths, command, start] {
            m_models.runs.typedScript().whenSettled([this, paths, command, start] {
                m_models.runs.runCommand(*command);
                finishOpening(paths, contentWithKnobs(start));
            });
        };
    }

    const SavedFile source{paths.front(), versionOf(paths.front())};
    const OpenedFile file = openFile(path, job.stop, job.progress, m_models.tools.exportNsysReport);
    job.progress({1, "Analysing"});
    if (file.isSession) {
        return [this, paths, source, file, runs = prepareVisibleRuns(file.session, job.stop)] {
            m_documents.whenSettled([this, paths, source, file, runs, saves = m_documents.saveCount()] {
                // Settling may have saved over the very file that was read.
                if (saves != m_documents.saveCount() && versionOf(source.path) != source.version)
                    return open(paths);
                m_documents.takeSession(file.session, runs, source);
                m_documents.discardRecoveryCopy();
                finishOpening(paths, FileContent::Session);
            });
        };
    }
    const SessionRun& trace = file.session.runs.front();
    return
        [this, paths, trace, runs = prepareVisibleRuns(planForTrace(onScreen, trace, job.stop), job.stop)] {
            whenTypingSettled([this, paths, trace, runs] {
                m_models.classroom.close();
                m_models.history.add(trace, m_documents.hasSessionFile());
                m_models.scene.showStored(runs);
                finishOpening(paths, FileContent::Other);
            });
        };
}

void FileOpener::whenTypingSettled(const Continuation& proceed)
{
    if (m_models.classroom.lesson())
        m_models.classroom.whenAnswerSettled(proceed);
    else
        m_models.runs.typedScript().whenSettled(proceed);
}

void FileOpener::finishOpening(const QStringList& paths, FileContent content)
{
    m_models.files.noteInput(native(paths.front()), content);
    m_documents.remember(paths.front());
    open(paths.mid(1));
}

} // namespace warpline::ui
