#include "ui/state/RunController.h"

#include "engine/base/Error.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/simulator/Simulator.h"
#include "engine/sweeps/Sweep.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/add/Add.h"

namespace warpline::ui {
namespace {

/// During a drag, a run of up to this length still gets on screen.
constexpr std::chrono::milliseconds dragGrace{250};

bool isRunOf(const Run& run, const Request& request, const std::string& host)
{
    if (run.experiment() != request.experiment)
        return false;
    if (request.simulated)
        return run.trace.source == Source::Simulated && run.device == *request.simulated;
    return run.trace.source == Source::Measured && run.host == host;
}

/// A run with its baseline and its prediction, as a job makes them.
struct RunPlan {
    Request request;
    DeviceEntry device;
    std::shared_ptr<CalibratedBackend> backend;
    ResultPtr ready;
    ShownPtr earlierSerial;
    bool wantsSerial;
    bool wantsPrediction;

    VisibleRuns execute(const JobContext& job) const
    {
        const auto prepare = [&](RunPtr run) {
            return prepareToShow(analyzeRun(std::move(run), nullptr, job.stop));
        };
        const auto run = [&](const Request& each) {
            return prepare(backend->run(each, job.stop, job.progress));
        };

        VisibleRuns runs;
        runs.current = ready ? prepareToShow(ready) : run(request);
        if (wantsPrediction && !request.simulated) {
            const DeviceProfile model = runs.current->run().calibration.value_or(device.profile);
            runs.prediction = prepare(simulate(request.experiment, model, job.stop));
        }
        const Request serial{baselineExperiment(request.experiment, device.profile), request.simulated};
        if (earlierSerial && isRunOf(earlierSerial->run(), serial, device.host))
            runs.serial = earlierSerial;
        else if (wantsSerial)
            runs.serial = attempt([&] { return run(serial); }).value_or(nullptr);
        return runs;
    }
};

} // namespace

RunController::RunController(ExperimentModel& experiment, SceneModel& scene, SourceModel& source,
                             JobPool& jobs, Notifier& notifier, const NativeTools& tools)
    : m_experiment(experiment), m_devices(experiment.devices()), m_scene(scene), m_source(source),
      m_notifier(notifier), m_tools(tools), m_tasks(jobs), m_gpuSearch(jobs, JobRunner::Mode::Uncancellable),
      m_connections(jobs)
{
    connect(&experiment, &ExperimentModel::rerunWanted, this, &RunController::rerunIfLive);
    connect(&source, &SourceModel::rerunWanted, this, [this] {
        // A sweep compiles each point from disk, so it would put two programs on one curve.
        cancelSourceTask();
        if (m_source.isOpen())
            rerunIfLive();
    });
    connect(&source, &SourceModel::changed, this, [this] {
        if (!m_source.isActive())
            cancelSourceTask();
    });
    connect(&jobs, &JobPool::busyChanged, this, [this] { m_devices.followCalibrations(); });
}

void RunController::start()
{
    run();
    m_gpuSearch.submit([this, backend = m_devices.localBackend()](const JobContext& job) {
        job.progress({0, "Looking for a GPU"});
        job.deliver([this, found = backend->devices()] {
            if (!m_scene.isStored())
                return m_devices.addGpus(found);
            // A file that was opened meanwhile stays on screen.
            m_experiment.withoutRerun([&] {
                m_devices.addGpus(found);
                if (m_scene.current()->trace().source == Source::Measured)
                    m_devices.chooseDeviceOf(m_scene.current()->run());
            });
        });
    });
}

void RunController::addRemote(const RemoteHost& remote)
{
    emit m_notifier.noted(qt("Connecting to " + remote.host));
    m_connections.submit([this, remote](const JobContext& job) {
        const NativeTools::Connection connection = m_tools.connectRemote(remote, job.stop, job.progress);
        const char* hint = " A cluster's login node needs a launcher, such as: srun --gres=gpu:1";
        if (connection.devices.gpus.empty() && connection.devices.withoutCode.empty())
            fail(ErrorKind::NoGpu, "{}{}", connection.devices.whyNoGpu, remote.launcher.empty() ? hint : "");
        job.deliver([this, remote, connection] {
            m_devices.addRemote(remote.host, connection.backend, connection.devices,
                                !m_experiment.isLocked("device"));
            emit m_notifier.noted({});
        });
    });
}

bool RunController::isOutdated() const
{
    if (m_source.isOpen())
        return m_source.isOutdated();
    if (!m_scene.current())
        return false;
    const Run& shown = m_scene.current()->run();
    // Another device does not make a stored run out of date.
    if (m_scene.isStored())
        return shown.hasKnobs() && shown.experiment() != m_experiment.knobs();
    return !isRunOf(shown, m_experiment.request(), m_devices.current().host);
}

void RunController::rerunIfLive()
{
    if (!m_isLive)
        return;
    if (!m_source.isOpen())
        submitRun();
    else if (m_source.isOutdated())
        m_source.run(false, m_isPredicting);
}

void RunController::setLive(bool live)
{
    m_isLive = live;
    emit liveChanged();
    if (isOutdated())
        rerunIfLive();
}

void RunController::setPredicting(bool predicting)
{
    m_isPredicting = predicting;
    m_scene.hidePrediction();
    if (predicting && m_source.isOpen())
        m_source.predict();
    else if (predicting)
        run();
}

void RunController::chooseBaseline(BaselineMode mode)
{
    m_scene.setBaselineMode(mode);
    const ShownPtr& current = m_scene.current();
    if (mode != BaselineMode::Serial || !current || !current->run().hasKnobs() || m_source.isOpen())
        return;
    // Looking back at a measurement runs nothing on a GPU.
    if (m_scene.isStored() && current->trace().source == Source::Measured)
        return;
    const bool isUpToDate = !m_scene.nextRunJobs().isBusy() && !isOutdated();
    submitRun(isUpToDate ? current->unfocused : nullptr);
}

void RunController::run()
{
    // A run that is asked for by hand measures the serial baseline again too.
    m_serialIsReusable = false;
    submitRun();
}

void RunController::runAndKeep()
{
    emit m_experiment.pendingEditsWanted();
    whenAllowed([this] {
        if (m_source.isOpen())
            return m_source.run(true, m_isPredicting);
        m_serialIsReusable = false;
        submitRun(nullptr, true);
    });
}

void RunController::runProgram(const SourceProgram& program, std::vector<SourceFile> files)
{
    m_source.open(program, std::move(files));
    m_source.run(false, m_isPredicting);
}

void RunController::whenAllowed(const Continuation& proceed)
{
    if (!m_source.isOpen())
        return proceed();
    if (m_tools.browser)
        return emit m_notifier.failed(needsDesktop);
    const Continuation start = [this, proceed, agreed = m_source.program()] {
        // A file may have finished opening while the question was on screen.
        if (!m_source.isOpen() || m_source.program() != agreed)
            return;
        if (!m_source.isActive())
            m_source.activate();
        proceed();
    };
    if (m_source.isActive() || m_source.isFamiliar())
        start();
    else
        emit consentWanted(start);
}

void RunController::runCommand(const CommandText& command)
{
    m_experiment.withoutRerun([&] {
        m_experiment.setKnobs(command.experiment);
        if (!command.device.empty() && !m_experiment.isLocked("device"))
            m_devices.choose(builtInProfile(command.device), false, 0);
    });
    run();
}

void RunController::openCommand(const CommandText& command)
{
    m_typedScript.whenSettled([this, command] { m_notifier.reportErrors([&] { runCommand(command); }); });
}

void RunController::editAsScript()
{
    if (hasSourceText(m_experiment.knobs()))
        return run();
    if (m_experiment.lessonStage() == LessonStage::Challenge)
        return emit m_notifier.noted("A challenge is answered with its own knobs.");
    m_notifier.reportErrors(
        [this] { openCommand({asScript(m_experiment.knobs(), m_devices.current().profile)}); });
}

void RunController::open(const StoredRun& run)
{
    m_scene.nextRunJobs().submit([this, run](const JobContext& job) {
        const ResultPtr result = analyzeRun(run.load(job.stop), nullptr, job.stop);
        job.deliver([this, result] { open(result); });
    });
}

void RunController::open(const ResultPtr& result)
{
    if (result->run->sourceProgram() != nullptr)
        return m_source.show(result);
    m_experiment.adopt(*result->run);
    submitRun(result);
}

void RunController::submitRun(const ResultPtr& ready, bool keeps)
{
    if (m_source.isOpen())
        m_source.close();
    const RunPlan plan{.request = m_experiment.request(),
                       .device = m_devices.current(),
                       .backend = m_devices.backendOf(m_devices.current()),
                       .ready = ready,
                       .earlierSerial = m_serialIsReusable ? m_scene.visible().serial : nullptr,
                       .wantsSerial = m_scene.baselineMode() == BaselineMode::Serial,
                       .wantsPrediction = m_isPredicting};
    const bool showsEditor = hasSourceText(plan.request.experiment) && m_scene.knobsApply();
    const auto work = [this, plan, keeps, showsEditor](const JobContext& job) {
        try {
            job.deliver([this, keeps, runs = plan.execute(job)]() mutable {
                if (!m_isPredicting)
                    runs.prediction = nullptr;
                m_serialIsReusable = true;
                m_scene.showNew(runs, keeps);
                if (m_source.isOpen())
                    m_source.followScene();
            });
        } catch (const Error& error) {
            if (!showsEditor || !error.location())
                throw;
            job.deliver([this, error] { emit scriptFailed(qt(error.what()), *error.location()); });
        }
    };
    m_scene.nextRunJobs().submit(work, m_experiment.isDragging() ? dragGrace : std::chrono::milliseconds{});
}

void RunController::startTask(std::function<void(CalibratedBackend&, const JobContext&)> task)
{
    if (m_tasks.isBusy())
        emit m_notifier.noted("The sweep, search or calibration that was running is cancelled.");
    m_taskRunsSource = m_source.isActive();
    m_tasks.submit([backend = m_devices.backendOf(m_devices.current()),
                    work = std::move(task)](const JobContext& job) { work(*backend, job); });
}

void RunController::cancelSourceTask()
{
    if (!std::exchange(m_taskRunsSource, false) || !m_tasks.isBusy())
        return;
    m_tasks.cancel();
    emit m_notifier.noted("The sweep is cancelled, because its program was changed or closed.");
}

void RunController::balance()
{
    startTask([this, asked = m_experiment.request()](Backend& backend, const JobContext& job) {
        const KnobValue work = balanceStages(backend, asked, job.stop, job.progress).value(knobs::work);
        job.deliver([this, work, asked] {
            const Request now = m_experiment.request();
            if (now.experiment == asked.experiment && now.simulated == asked.simulated)
                m_experiment.setKnob(knobs::work, work);
            else
                emit m_notifier.noted(
                    "The settings changed while the stages were being balanced. Balance them again.");
        });
    });
}

void RunController::calibrate()
{
    startTask([this, gpu = m_devices.current().ordinal](CalibratedBackend& backend, const JobContext& job) {
        backend.calibrate(gpu, job.stop, job.progress);
        job.deliver([this] {
            m_devices.followCalibrations();
            rerunIfLive();
            emit m_notifier.noted("Calibrated. \"Save profile\" makes a file for your class.");
        });
    });
}

} // namespace warpline::ui
