#include "app/Commands.h"
#include "app/Console.h"
#include "app/Gui.h"
#include "app/Inputs.h"
#include "app/Outputs.h"
#include "app/SourceInputs.h"
#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/TextReport.h"
#include "engine/sweeps/NamedSweep.h"
#include "engine/workloads/script/ScriptLets.h"

#include <algorithm>

namespace warpline::app {
namespace {

constexpr const char* defaultDevice = "h200";

/// Empty for a real GPU.
std::optional<DeviceProfile> deviceToSimulate(const Options& options, const Request& request,
                                              Backend& backend)
{
    if (options.backend == "cuda" && options.device)
        fail(ErrorKind::Usage,
             "--device names a simulated device. With --backend cuda, choose a GPU with --gpus.");
    if (options.backend == "sim" || options.device)
        return loadProfile(options.device.value_or(defaultDevice));
    if (options.backend == "cuda")
        return std::nullopt;
    const DeviceList devices = backend.devices();
    for (const int ordinal : request.experiment.gpus(knobs::gpus)) {
        const auto gpu = std::ranges::find(devices.withoutCode, ordinal, &Gpu::ordinal);
        if (gpu == devices.withoutCode.end())
            continue;
        // A person's program needs none of this build's kernels, and every nvcc compiles for such a GPU.
        if (request.source && gpu->profile.capability >= ComputeCapability{7, 5})
            return std::nullopt;
        tell(gpu->whyNoCode + " Simulating it instead.");
        if (!devices.gpus.empty())
            tell(fmt::format("--gpus {} runs on {}.", devices.gpus.front().ordinal,
                             devices.gpus.front().profile.name));
        return gpu->profile;
    }
    if (!devices.gpus.empty())
        return std::nullopt;
    const DeviceProfile& profile = builtInProfile(defaultDevice);
    tell(fmt::format("{} Simulating {} instead.", devices.whyNoGpu, profile.name));
    return profile;
}

std::unique_ptr<CalibratedBackend> backendToRunOn(const Options& options)
{
    std::optional<DeviceProfile> model;
    if (options.predictWith)
        model = loadProfile(*options.predictWith);
    return calibratedBackendFor(options.remote, std::move(model));
}

std::pair<std::string, std::string> splitSetting(std::string_view flag, std::string_view text)
{
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos)
        fail(ErrorKind::Usage, "{} takes KNOB=VALUE, such as chunks=4, not \"{}\".", flag, text);
    return {std::string(trimmed(text.substr(0, equals))), std::string(text.substr(equals + 1))};
}

/// The knobs go in together, since one of them may choose the workload that has the others.
Request withSettings(Request request, const KnobTexts& settings)
{
    KnobTexts knobs;
    for (const auto& [name, value] : settings) {
        if (request.source || findLet(request.experiment, name))
            request = withSetting(std::move(request), name, value);
        else
            knobs.emplace_back(lowerCase(name), value);
    }
    request.experiment = withKnobs(request.experiment, knobs);
    return request;
}

void requireRunOutput(const std::string& path, const Request& request)
{
    if (request.source)
        requireOutput(path, {".png", ".svg", ".pdf", ".warpline", ".json", ".csv"});
    else
        requireOutput(path);
}

/// Empty for --best. Without --vary, a kernel of the lab has a sweep of its own.
KnobTexts axesFor(const Options& options, const Request& base)
{
    KnobTexts axes;
    for (const std::string& setting : options.vary)
        axes.push_back(splitSetting("--vary", setting));
    if (base.source && axes.empty())
        fail(ErrorKind::Usage, "A sweep of a program needs --vary MACRO=V1,V2,... or --vary args=A1,A2,...");
    const LabInfo* lab = labOf(base.experiment);
    if (lab != nullptr && axes.empty() && !options.best) {
        axes.emplace_back(lab->sweptKnob->name, lab->sweptValues);
        if (lab->comparesTime) {
            const Knob& compared = knobNamed(base.experiment, lab->baseline.front().first);
            std::vector<std::string> choices;
            for (const Choice& choice : compared.choices)
                choices.emplace_back(choice.name);
            axes.emplace_back(compared.name, joined(choices, ","));
        }
    }
    if (options.best == !axes.empty())
        fail(ErrorKind::Usage, "A sweep needs either --vary KNOB=V1,V2,... or --best.");
    return axes;
}

} // namespace

void runCommand(const Options& options)
{
    Request request = requestOf(options);
    KnobTexts baselineKnobs;
    for (const std::string& setting : options.baseline)
        baselineKnobs.push_back(splitSetting("--baseline", setting));
    // This reports a mistake in the baseline's knobs before anything runs.
    withSettings(request, baselineKnobs);
    if (options.output)
        requireRunOutput(*options.output, request);

    const std::unique_ptr<CalibratedBackend> backend = backendToRunOn(options);
    request.simulated = deviceToSimulate(options, request, *backend);
    if (options.balance)
        request.experiment = balanceStages(*backend, request, {}, consoleProgress());
    const auto run = [&](const Request& asked) {
        try {
            return analyzeRun(backend->run(asked, {}, consoleProgress()));
        } catch (const Error& error) {
            throw withScriptLine(error, asked.experiment, options.scriptFile);
        }
    };
    const ResultPtr baseline = baselineKnobs.empty() ? nullptr : run(withSettings(request, baselineKnobs));
    const ResultPtr result = run(request);

    const auto save = [&] {
        if (options.output)
            saveResult(*options.output, {result}, baseline, options.look);
    };
    saveAndPrint(save, options.json ? json::runReport(*result, baseline.get())
                                    : text::runReport(*result, baseline.get()));
    if (result->run->failedVerification() || (baseline && baseline->run->failedVerification()))
        fail(ErrorKind::Cuda, "{}",
             request.source ? "The pipeline's result differs from the one-chunk serial run's."
                            : "The GPU's result is wrong.");
    requireProgramSucceeded(*result->run);
    if (baseline)
        requireProgramSucceeded(*baseline->run, "In the baseline: ");
    for (const auto& [name, value] : baselineKnobs) {
        if (const std::string reason = whySettingIsIgnored(*baseline->run, name); !reason.empty())
            fail(ErrorKind::Usage, "--baseline {} changed nothing. {}", name, reason);
    }
}

void sweepCommand(const Options& options)
{
    Request base = requestOf(options);
    const KnobTexts axes = axesFor(options, base);
    // This reports a mistake in the axes before any GPU is asked.
    SweepData data =
        options.best ? SweepData{.knobs = searchedKnobs(base.experiment)} : NamedSweep(base, axes).outline();
    if (options.output)
        requireOutput(*options.output, {".svg", ".png", ".pdf", ".csv", ".warpline"});
    const std::unique_ptr<CalibratedBackend> backend = backendToRunOn(options);
    base.simulated = deviceToSimulate(options, base, *backend);

    // The whole points would not fit in memory, so each output takes what it needs as they arrive.
    const bool savesSession = options.output && hasSuffix(*options.output, sessionSuffix);
    const auto spool = std::make_shared<Spool>();
    Session session;
    std::vector<std::string> jsonEntries;
    const auto keep = [&](const SweepPoint& point) {
        if (savesSession && point.result)
            session.runs.push_back({StoredRun(*point.result->run, spool, {}, {})});
        if (options.json)
            jsonEntries.push_back(json::sweepEntry(point));
        data.points.push_back(figuresOf(point));
    };
    try {
        if (options.best) {
            const DeviceProfile model = backend->modelFor(base, {}, consoleProgress());
            std::ranges::for_each(findBest(*backend, base, model, {}, consoleProgress()), keep);
        } else {
            NamedSweep(base, axes).run(*backend, {}, consoleProgress(), keep);
        }
    } catch (const Error& error) {
        throw withScriptLine(error, base.experiment, options.scriptFile);
    }

    const std::vector<SweepPoint>& points = data.points;
    const auto save = [&] {
        if (savesSession)
            saveSession(session, *options.output);
        else if (options.output && isPicture(*options.output))
            savePicture(*options.output, options.look, base, data);
        else if (options.output)
            writeFile(*options.output, text::sweepCsv(data.knobs, points));
    };
    saveAndPrint(save, options.json ? json::sweepReport(jsonEntries) : text::sweepReport(data.knobs, points));
    const auto failed = std::ranges::count_if(
        points, [](const SweepPoint& point) { return !point.result || hasWrongResult(*point.result->run); });
    if (failed > 0)
        fail(ErrorKind::Limit, "{} of {} failed.", failed, counted(std::ssize(points), "point"));
}

} // namespace warpline::app
