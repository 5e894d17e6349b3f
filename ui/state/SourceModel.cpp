#include "ui/state/SourceModel.h"

#include "engine/simulator/Simulator.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"

#include <numeric>

namespace warpline::ui {
namespace {

/// Simulates the calls that a measured run made, so that the program need not run twice.
RunPtr predictionOf(const Run& measured, const std::stop_token& stop)
{
    Run run;
    run.id = newRunId();
    run.origin = measured.origin;
    run.program = measured.program;
    run.device = measured.calibration.value_or(measured.device);
    run.execution = measured.execution;
    Simulated simulated = simulate(run.program, run.device, stop);
    run.repeatTimes = {simulated.total};
    run.trace = std::move(simulated.trace);
    return std::make_shared<const Run>(std::move(run));
}

VisibleRuns prepareWithPrediction(const RunPtr& run, bool predicts, const std::stop_token& stop)
{
    VisibleRuns runs{prepareToShow(analyzeRun(run, nullptr, stop))};
    if (!predicts || run->trace.source != Source::Measured || !run->hasProgram())
        return runs;
    if (const std::optional<RunPtr> prediction = attempt([&] { return predictionOf(*run, stop); }))
        runs.prediction = prepareToShow(analyzeRun(*prediction, nullptr, stop));
    return runs;
}

/// Whether one run can be the baseline of another, so that the difference is that of the code.
bool isComparable(const Run& earlier, const Run& later)
{
    const SourceProgram* program = earlier.sourceProgram();
    return program != nullptr && program->files == later.sourceProgram()->files &&
           earlier.trace.source == later.trace.source && earlier.whereItRan() == later.whereItRan();
}

bool ranToItsEnd(const Run& run)
{
    return run.hasProgram() && run.execution && run.execution->ending == Ending::Exited;
}

/// Whether the run stopped before it had anything to draw, as one that did not compile.
bool gaveNoPicture(const Run& run)
{
    if (!run.execution || run.execution->ending == Ending::Exited)
        return false;
    return run.execution->ending == Ending::CompileError || run.trace.hostCalls.empty();
}

} // namespace

SourceModel::SourceModel(ExperimentModel& experiment, SceneModel& scene, JobPool& jobs, Notifier& notifier,
                         const NativeTools& tools)
    : m_experiment(experiment), m_devices(experiment.devices()), m_scene(scene), m_notifier(notifier),
      m_tools(tools), m_watcher([this] {
          m_lastRequest.reset();
          emit m_notifier.noted({});
          emit rerunWanted();
          emit changed();
      }),
      m_installs(jobs)
{
    connect(&scene, &SceneModel::storedRunShown, this, &SourceModel::followScene);
    connect(&experiment, &ExperimentModel::rerunWanted, this, [this] {
        if (m_experiment.wrapsOwnKernel())
            m_program->pipeline = savedForm(m_experiment.knobs());
    });
    connect(&scene.nextRunJobs(), &JobRunner::busyChanged, this, [this] {
        if (m_isActive)
            emit changed();
    });
}

Request SourceModel::request() const
{
    const DeviceEntry& device = m_devices.current();
    GpuList gpus(m_gpuCount);
    std::iota(gpus.begin(), gpus.end(), device.ordinal);
    Request request{.experiment = makeExperiment({}).with(knobs::gpus, gpus), .source = program()};
    if (m_experiment.wrapsOwnKernel())
        request.experiment = m_experiment.knobs();
    if (!device.isReal())
        request.simulated = device.profile;
    return request;
}

bool SourceModel::isFamiliar() const
{
    return isOpen() && std::ranges::find(m_familiar, program()) != m_familiar.end();
}

bool SourceModel::isOutdated() const
{
    if (!m_isActive)
        return false;
    if (m_awaitsResult && !isRunning())
        return true;
    const Request now = request();
    return !m_lastRequest || m_lastRequest->source != now.source ||
           m_lastRequest->experiment != now.experiment || m_lastRequest->simulated != now.simulated ||
           m_lastHost != m_devices.current().host;
}

bool SourceModel::hasPicture() const
{
    if (!isOpen())
        return true;
    const RunPtr run = runOf(m_scene.current());
    return run && run->sourceProgram() != nullptr && run->sourceProgram()->files == program().files &&
           !gaveNoPicture(*run);
}

ExecutionPtr SourceModel::execution() const
{
    if (m_attempt || !isOpen() || !m_scene.current())
        return m_attempt;
    return m_scene.current()->run().execution;
}

void SourceModel::open(const SourceProgram& program, std::vector<SourceFile> files)
{
    m_watcher.clear();
    m_gpuCount = 1;
    Execution uncompiled;
    uncompiled.files = std::move(files);
    m_attempt = std::make_shared<const Execution>(std::move(uncompiled));
    // This tells the widgets, which then ask for the source.
    setProgram(program);
    activate();
}

void SourceModel::activate()
{
    m_isActive = true;
    m_lastRequest.reset();
    for (const std::string& file : program().files)
        m_watcher.watch(fromNative(file));
    if (m_scene.baselineMode() == BaselineMode::None)
        m_scene.setBaselineMode(BaselineMode::Serial);
    emit changed();
}

void SourceModel::followScene()
{
    const RunPtr run = runOf(m_scene.current());
    const bool hasSource = run && run->sourceProgram() != nullptr;
    if (!hasSource)
        return close();
    deactivate();
    setProgram(*run->sourceProgram());
    m_gpuCount = std::max(static_cast<int>(run->program.gpus().size()), 1);
    emit changed();
}

void SourceModel::close()
{
    deactivate();
    setProgram(std::nullopt);
    emit changed();
}

void SourceModel::deactivate()
{
    m_isActive = false;
    m_watcher.clear();
    m_attempt = nullptr;
    m_error.clear();
    m_lacksNvcc = false;
}

void SourceModel::setProgram(std::optional<SourceProgram> program)
{
    m_program = std::move(program);
    std::optional<Experiment> pipeline;
    if (isOpen() && m_program->isKernelInPipeline())
        pipeline = attempt([this] { return makeExperiment(m_program->pipeline); });
    if (pipeline)
        m_experiment.withoutRerun([&] { m_experiment.setKnobs(*pipeline); });
    m_experiment.setWrapsOwnKernel(pipeline.has_value());
}

void SourceModel::setOptions(const SourceProgram& program, int gpuCount)
{
    if (!isOpen() || (program == m_program && gpuCount == m_gpuCount))
        return;
    m_program = program;
    m_gpuCount = gpuCount;
    emit m_notifier.noted({});
    emit rerunWanted();
    emit changed();
}

void SourceModel::run(bool keeps, bool predicts)
{
    if (!m_isActive)
        return;
    const Request asked = request();
    if (!isFamiliar())
        m_familiar.push_back(program());
    m_lastRequest = asked;
    m_awaitsResult = true;
    m_lastHost = m_devices.current().host;
    m_lastStart = QDateTime::currentDateTime();
    m_watcher.acceptContents();
    m_error.clear();
    m_lacksNvcc = false;
    m_scene.nextRunJobs().submit([this, asked, keeps, predicts,
                                  backend = m_devices.backendOf(m_devices.current())](const JobContext& job) {
        try {
            job.progress({0, "Compiling"});
            const RunPtr run = backend->run(asked, job.stop, job.progress);
            if (run->sourceProgram() == nullptr || !run->execution)
                fail(ErrorKind::Internal, "This device cannot run your own program.");
            if (gaveNoPicture(*run))
                return job.deliver([this, run] { showFailure(*run); });
            job.progress({1, "Analysing"});
            job.deliver([this, keeps, runs = prepareWithPrediction(run, predicts, job.stop)] {
                finish(runs, keeps);
            });
        } catch (const Error& error) {
            throwIfStopped(job.stop);
            job.deliver([this, error, hasNvcc = m_tools.hasNvcc()] { showError(error, !hasNvcc); });
        }
    });
    emit changed();
}

void SourceModel::predict()
{
    if (!m_isActive || isRunning() || !hasPicture() || m_scene.current()->trace().source != Source::Measured)
        return;
    m_scene.nextRunJobs().submit([this, shown = m_scene.visible()](const JobContext& job) {
        VisibleRuns runs = shown;
        runs.prediction = prepareWithPrediction(runOf(shown.current), true, job.stop).prediction;
        job.deliver([this, runs] { m_scene.showNew(runs, false); });
    });
}

void SourceModel::finish(VisibleRuns runs, bool keeps)
{
    const Run& run = runs.current->run();
    // A run that was cut short would make the next one look slow, so its own baseline stays.
    for (const ShownPtr& earlier : {m_scene.visible().serial, m_scene.current()}) {
        if (earlier && ranToItsEnd(earlier->run()) && isComparable(earlier->run(), run))
            runs.serial = withFocus(*earlier, {}, {});
    }
    watchFilesOf(run);
    m_awaitsResult = false;
    m_attempt = nullptr;
    m_scene.showNew(std::move(runs), keeps);
    emit changed();
}

void SourceModel::show(const ResultPtr& result)
{
    const SourceProgram& swept = *result->run->sourceProgram();
    if (!m_isActive || swept.files != program().files)
        return m_scene.showStored({prepareToShow(result), m_scene.visible().pinned});
    m_scene.nextRunJobs().cancel();
    setProgram(swept);
    m_lastRequest = request();
    finish({prepareToShow(result)}, false);
}

void SourceModel::showFailure(const Run& run)
{
    watchFilesOf(run);
    m_awaitsResult = false;
    m_attempt = run.execution;
    emit changed();
}

void SourceModel::watchFilesOf(const Run& run)
{
    for (const SourceFile& file : run.execution->files) {
        // The pipeline around a kernel is a file that was made only for the compiler.
        if (const QString path = fromNative(file.path); QFile::exists(path))
            m_watcher.watch(path, m_lastStart);
    }
}

void SourceModel::showError(const Error& error, bool lacksNvcc)
{
    m_awaitsResult = false;
    m_error = qt(error.what());
    m_lacksNvcc = lacksNvcc;
    emit changed();
}

void SourceModel::installNvcc()
{
    m_installs.submit([this](const JobContext& job) {
        job.progress({0, "Installing nvcc"});
        m_tools.installNvcc(job.stop, job.progress);
        job.deliver([this] {
            m_lastRequest.reset();
            m_error.clear();
            m_lacksNvcc = false;
            emit m_notifier.noted("nvcc is installed.");
            emit rerunWanted();
            emit changed();
        });
    });
}

} // namespace warpline::ui
