#include "ui/state/Workbench.h"

#include "engine/base/Attempt.h"
#include "engine/process/RemoteBackend.h"
#include "engine/simulator/Simulator.h"
#include "engine/sweeps/Balance.h"
#include "engine/sweeps/Calibration.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/add/Add.h"
#include "ui/Text.h"

namespace warpline::ui {
namespace {

/// During a drag, a run of up to this length still gets on screen.
constexpr std::chrono::milliseconds dragGrace{250};

bool isRunOf(const Run& run, const Request& request, const std::string& host)
{
    const bool sameDevice = request.simulated
                                ? run.trace.source == Source::Simulated && run.device == *request.simulated
                                : run.trace.source == Source::Measured && run.host == host;
    return sameDevice && run.experiment() == request.experiment;
}

} // namespace

Workbench::Workbench(std::shared_ptr<Backend> backend, const QString& dataFolder)
    : m_backend(std::move(backend)), m_dataFolder(dataFolder), m_settings(dataFolder), m_devices(dataFolder),
      // A plain add has almost no kernel to overlap.
      m_experiment(makeExperiment({{"work", "2000"}}))
{
    for (JobRunner* runner : {&m_runs, &m_tasks, &m_search, &m_focusing, &m_connecting})
        watch(*runner, runner != &m_search);
    connect(&m_settings, &Settings::failed, this, &Workbench::warned);
    connect(&m_devices, &DeviceCatalog::warned, this, &Workbench::warned);
    connect(&m_devices, &DeviceCatalog::currentChanged, this, &Workbench::onDeviceChanged);
}

void Workbench::watch(JobRunner& runner, bool cancellable)
{
    m_watched.push_back({&runner, cancellable});
    connect(&runner, &JobRunner::busyChanged, this, &Workbench::busyChanged);
    connect(&runner, &JobRunner::progressed, this, &Workbench::progressed);
    connect(&runner, &JobRunner::failed, this, &Workbench::failed);
}

bool Workbench::isBusy() const
{
    return std::ranges::any_of(
        m_watched, [](const Watched& each) { return each.runner != nullptr && each.runner->isBusy(); });
}

void Workbench::start()
{
    run();
    m_search.submit([this](const JobContext& job) {
        job.progress({0, "Looking for a GPU"});
        job.deliver([this, devices = m_backend->devices()] {
            if (!m_showsStored)
                return m_devices.addGpus(devices);
            // A file that was opened meanwhile stays on screen.
            withoutRerun([&] {
                m_devices.addGpus(devices);
                if (current()->trace().source == Source::Measured)
                    m_devices.chooseDeviceOf(current()->run());
            });
        });
    });
}

void Workbench::addRemote(const RemoteHost& remote)
{
    emit noted(qt("Connecting to " + remote.host));
    m_connecting.submit([this, remote](const JobContext& job) {
        const auto machine = std::make_shared<RemoteBackend>(remote, Asking::InDialog);
        const DeviceList devices = machine->connect(job.stop, job.progress);
        if (devices.gpus.empty())
            fail(ErrorKind::NoGpu, "{}{}", devices.whyNoGpu,
                 remote.launcher.empty()
                     ? " A cluster's login node needs a launcher, such as: srun --gres=gpu:1"
                     : "");
        job.deliver([this, remote, machine, devices] {
            m_devices.addRemote(remote.host, machine, devices, !isLocked("device"));
            emit noted({});
        });
    });
}

void Workbench::withoutRerun(const std::function<void()>& change)
{
    const bool live = std::exchange(m_live, false);
    change();
    m_live = live;
}

void Workbench::adopt(const Run& run)
{
    if (run.captureFile())
        return;
    if (run.experiment() != m_experiment)
        m_undo.note(m_experiment);
    withoutRerun([&] { m_devices.chooseDeviceOf(run); });
    m_experiment = run.experiment();
    emit experimentChanged();
}

Request Workbench::request() const
{
    const DeviceEntry& device = m_devices.current();
    return {m_experiment, device.isReal() ? std::nullopt : std::optional(device.profile)};
}

ShownPtr Workbench::baseline() const
{
    if (m_baselineMode == BaselineMode::None)
        return nullptr;
    return m_baselineMode == BaselineMode::Pinned ? m_stage.pinned : m_stage.serial;
}

Scene Workbench::scene() const
{
    Scene scene{{Section::Role::Baseline, baseline()},
                {Section::Role::Prediction, m_predicting ? m_stage.prediction : nullptr},
                {Section::Role::Nsys, m_stage.nsys, {}, m_stage.correlation},
                {Section::Role::Current, current()}};
    std::erase_if(scene, [](const Section& section) { return section.shown == nullptr; });
    for (Section& section : scene) {
        if (const SessionRun* kept = m_history.find(section.shown->result->run)) {
            section.name = kept->name;
            section.pins = kept->pins;
        }
    }
    return scene;
}

bool Workbench::isOutdated() const
{
    if (m_showsStored)
        return !showsImport() && current()->run().experiment() != m_experiment;
    return current() && !isRunOf(current()->run(), request(), m_devices.current().host);
}

void Workbench::setKnob(const Knob& knob, const KnobValue& value)
{
    Experiment changed = withKnob(m_experiment, knob, value);
    if (&knob == &knobs::workload) {
        commitEdits();
        // Going back to a workload brings its own knobs back as they were left.
        m_leftAs[m_experiment.choice(knob)] = m_experiment;
        for (const Experiment::Setting& setting : m_leftAs[changed.choice(knob)].settings()) {
            if (!m_experiment.has(*setting.knob))
                changed = changed.with(*setting.knob, setting.value);
        }
    }
    setExperiment(std::move(changed));
}

void Workbench::setExperiment(Experiment experiment)
{
    if (experiment != m_experiment)
        m_undo.note(m_experiment);
    goTo(std::move(experiment));
}

void Workbench::goTo(Experiment experiment)
{
    if (experiment == m_experiment)
        return;
    m_experiment = std::move(experiment);
    // The run starts first, so that it works while the controls catch up.
    rerunIfLive();
    emit experimentChanged();
}

void Workbench::onDeviceChanged()
{
    // A list of several GPUs is the user's own; a single one follows the chooser.
    const DeviceEntry& device = m_devices.current();
    if (m_experiment.gpus(knobs::gpus).size() == 1)
        m_experiment = m_experiment.with(knobs::gpus, GpuList{device.ordinal});
    rerunIfLive();
    emit experimentChanged();
}

void Workbench::rerunIfLive()
{
    if (m_live)
        show(request(), nullptr);
}

void Workbench::setLive(bool live)
{
    m_live = live;
    if (isOutdated())
        rerunIfLive();
}

void Workbench::setDragging(bool dragging)
{
    m_dragging = dragging;
    m_undo.setDragging(dragging);
    emit draggingChanged(dragging);
}

void Workbench::setBaselineMode(BaselineMode mode)
{
    m_baselineMode = mode;
    emit sceneChanged();
    if (mode == BaselineMode::Serial && current() && !showsImport() &&
        !(m_showsStored && current()->trace().source == Source::Measured))
        show(request(), m_runs.isBusy() || isOutdated() ? nullptr : current()->unfocused);
}

void Workbench::setPredicting(bool predicting)
{
    m_predicting = predicting;
    m_stage.prediction = nullptr;
    emit sceneChanged();
    if (predicting)
        run();
}

void Workbench::pinBaseline()
{
    if (!current())
        return;
    keep();
    m_stage.pinned = withFocus(*current(), {}, {});
    setBaselineMode(BaselineMode::Pinned);
}

void Workbench::open(const ResultPtr& result)
{
    adopt(*result->run);
    show(request(), result);
}

void Workbench::run()
{
    // Asked for by hand, so the serial baseline is measured again too.
    m_serialIsReusable = false;
    show(request(), nullptr);
}

void Workbench::runAndKeep()
{
    commitEdits();
    m_serialIsReusable = false;
    show(request(), nullptr, true);
}

void Workbench::show(const Request& request, const ResultPtr& ready, bool keeps)
{
    const bool wantsSerial = m_baselineMode == BaselineMode::Serial;
    const bool predicts = m_predicting && !request.simulated;
    const auto job = [this, request, ready, wantsSerial, predicts, keeps,
                      known = m_serialIsReusable ? m_stage.serial : nullptr, machine = backend(),
                      host = m_devices.current().host,
                      model = m_devices.current().profile](const JobContext& context) {
        const auto prepared = [&](RunPtr run) {
            return prepareToShow(analyzeRun(std::move(run), &model, context.stop));
        };
        const auto execute = [&](const Request& asked) {
            return prepared(machine->run(asked, context.stop, context.progress));
        };

        const ShownPtr prediction =
            predicts ? prepared(simulate(request.experiment, model, context.stop)) : nullptr;
        const ShownPtr latest = ready ? prepareToShow(ready) : execute(request);
        const Request serialRequest{serialTwinOf(request.experiment, model), request.simulated};
        ShownPtr serial = known && isRunOf(known->run(), serialRequest, host) ? known : nullptr;
        if (wantsSerial && !serial)
            serial = attempt([&] { return execute(serialRequest); }).value_or(nullptr);
        context.deliver([this, prediction, latest, serial, keeps] {
            const bool leavesImport = showsImport();
            m_stage = {latest, m_stage.pinned, serial, prediction};
            m_showsStored = false;
            m_serialIsReusable = true;
            if (keeps)
                keep();
            emit sceneChanged();
            if (leavesImport)
                emit viewWanted({m_view.lanes, m_view.colors});
        });
    };
    m_runs.submit(job, m_dragging ? dragGrace : std::chrono::milliseconds{});
}

void Workbench::cancel()
{
    bool hasCancelled = false;
    for (const Watched& each : m_watched) {
        if (each.runner != nullptr && each.cancellable && each.runner->isBusy()) {
            each.runner->cancel();
            hasCancelled = true;
        }
    }
    if (hasCancelled)
        emit noted("Cancelled.");
}

void Workbench::startTask(std::function<void(Backend&, const JobContext&)> task)
{
    if (m_tasks.isBusy())
        emit noted("The sweep, search or calibration that was running is cancelled.");
    m_tasks.submit(
        [machine = backend(), work = std::move(task)](const JobContext& job) { work(*machine, job); });
}

void Workbench::balance()
{
    startTask([this, asked = request()](Backend& backend, const JobContext& job) {
        const KnobValue work = balanceStages(backend, asked, job.stop, job.progress).value(knobs::work);
        job.deliver([this, work, asked] {
            if (m_experiment == asked.experiment && request().simulated == asked.simulated)
                setKnob(knobs::work, work);
            else
                emit noted("The settings changed while the stages were being balanced. Balance them again.");
        });
    });
}

void Workbench::calibrate()
{
    startTask([this, gpu = m_devices.current()](Backend& backend, const JobContext& job) {
        job.deliver([this, gpu, profile = warpline::calibrate(backend, gpu.ordinal, job.stop, job.progress)] {
            try {
                m_devices.setCalibration(gpu, profile);
                emit noted("Calibrated. \"Save profile\" makes a file for your class.");
            } catch (const Error& error) {
                emit failed("The calibration is in use, but will be gone at the next start. " +
                            qt(error.what()));
            }
        });
    });
}

} // namespace warpline::ui
