#include "app/Commands.h"
#include "app/Console.h"

#include "app/Backends.h"
#include "app/Outputs.h"
#include "app/Scripts.h"
#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/TextReport.h"
#include "engine/sweeps/Balance.h"

#include <algorithm>

namespace warpline::app {
namespace {

constexpr const char* defaultDevice = "h200";

/// Empty for a real GPU.
std::optional<DeviceProfile> deviceToSimulate(const Target& target, Backend& backend)
{
    if (target.backend == "cuda" && target.device)
        fail(ErrorKind::Usage,
             "--device names a simulated device. With --backend cuda, choose a GPU with --gpus.");
    if (target.backend == "sim" || target.device)
        return loadProfile(target.device.value_or(defaultDevice));
    if (target.backend == "cuda")
        return std::nullopt;
    const DeviceList devices = backend.devices();
    if (!devices.gpus.empty())
        return std::nullopt;
    const DeviceProfile& profile = builtInProfile(defaultDevice);
    tell(fmt::format("{} Simulating {} instead.", devices.whyNoGpu, profile.name));
    return profile;
}

std::optional<DeviceProfile> modelFor(const Target& target)
{
    return target.predictWith ? std::optional(loadProfile(*target.predictWith)) : std::nullopt;
}

std::pair<std::string, std::string> splitSetting(std::string_view flag, std::string_view text)
{
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos)
        fail(ErrorKind::Usage, "{} takes KNOB=VALUE, such as chunks=4, not \"{}\".", flag, text);
    return {lowerCase(trimmed(text.substr(0, equals))), std::string(text.substr(equals + 1))};
}

Session sessionOf(const std::vector<SweepPoint>& points)
{
    Session session;
    for (const SweepPoint& point : points) {
        if (point.result)
            session.runs.push_back({point.result->run});
    }
    return session;
}

} // namespace

ExitStatus runCommand(const RunOptions& options)
{
    Request request{experimentOf(options.target.knobs, options.target.scriptFile)};
    KnobTexts baselineKnobs;
    for (const std::string& setting : options.baseline)
        baselineKnobs.push_back(splitSetting("--baseline", setting));
    // Tried now, so that a mistake in it is reported before anything runs.
    withKnobs(request.experiment, baselineKnobs);
    if (options.output) {
        requireOutput(*options.output);
        requireDifferent(options.target.scriptFile.value_or(""), *options.output);
    }
    const std::optional<DeviceProfile> model = modelFor(options.target);

    const std::unique_ptr<Backend> machine = backendFor(options.target.remote);
    Backend& backend = *machine;
    request.simulated = deviceToSimulate(options.target, backend);
    if (options.balance)
        request.experiment = balanceStages(backend, request, {}, consoleProgress());
    const auto run = [&](const Experiment& experiment) {
        try {
            return analyzeRun(backend.run({experiment, request.simulated}, {}, consoleProgress()),
                              model && !request.simulated ? &*model : nullptr);
        } catch (const Error& error) {
            throw withScriptLine(error, experiment, options.target.scriptFile);
        }
    };
    const ResultPtr baseline =
        baselineKnobs.empty() ? nullptr : run(withKnobs(request.experiment, baselineKnobs));
    const ResultPtr result = run(request.experiment);

    print(options.json ? json::runReport(*result, baseline.get()) : text::runReport(*result, baseline.get()));
    if (options.output)
        saveResult(*options.output, {result}, baseline, options.look);
    if (!result->run->failedVerification() && !(baseline && baseline->run->failedVerification()))
        return ExitStatus::Done;
    tell("warpline: The GPU's result is wrong.");
    return ExitStatus::Failed;
}

ExitStatus sweepCommand(const SweepOptions& options)
{
    SweepPlan plan{.base = {experimentOf(options.target.knobs, options.target.scriptFile)},
                   .model = modelFor(options.target)};
    std::vector<const Knob*> varied;
    if (const LabFacts* lab = labOf(plan.base.experiment);
        lab != nullptr && options.vary.empty() && !options.best) {
        varied = {lab->sweptKnob};
        plan.axes = {parseAxis(*lab->sweptKnob, lab->sweptValues)};
        if (lab->comparesTime) {
            const Knob& compared = knobNamed(plan.base.experiment, lab->baseline.front().first);
            varied.push_back(&compared);
            plan.axes.push_back({&compared, compared.suggestedValues()});
        }
    } else if (options.best == !options.vary.empty()) {
        fail(ErrorKind::Usage, "A sweep needs either --vary KNOB=V1,V2,... or --best.");
    }
    for (const std::string& setting : options.vary) {
        const auto [name, values] = splitSetting("--vary", setting);
        varied.push_back(&knobNamed(plan.base.experiment, name));
        plan.axes.push_back(parseAxis(*varied.back(), values));
    }
    if (options.output)
        requireOutput(*options.output, {".csv", ".warpline"});

    const std::unique_ptr<Backend> machine = backendFor(options.target.remote);
    Backend& backend = *machine;
    plan.base.simulated = deviceToSimulate(options.target, backend);
    std::vector<SweepPoint> points;
    if (options.best) {
        varied = searchedKnobs(plan.base.experiment);
        points = findBest(backend, plan.base, plan.model, {}, consoleProgress());
    } else {
        runSweep(backend, plan, {}, consoleProgress(),
                 [&](SweepPoint point) { points.push_back(std::move(point)); });
    }

    print(options.json ? json::sweepReport(points) : text::sweepReport(varied, points));
    if (options.output && hasSuffix(*options.output, sessionSuffix))
        saveSession(sessionOf(points), *options.output);
    else if (options.output)
        writeFile(*options.output, text::sweepCsv(varied, points));
    const auto failed = std::ranges::count_if(points, [](const SweepPoint& point) {
        return !point.result || point.result->run->failedVerification();
    });
    if (failed == 0)
        return ExitStatus::Done;
    tell(fmt::format("warpline: {} of {} failed.", failed, counted(std::ssize(points), "point")));
    return ExitStatus::Failed;
}

} // namespace warpline::app
