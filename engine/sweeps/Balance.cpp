#include "engine/sweeps/Sweep.h"

#include "engine/analysis/Summary.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/add/Add.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr int maxProbes = 6;
constexpr double closeEnough = 0.02;
constexpr std::int64_t firstGuess = 1000;

/// The busiest copy engine's time divided by the kernels' time.
double imbalance(const Run& run)
{
    Nanoseconds copies = 0;
    Nanoseconds kernels = 0;
    for (const EngineUse& use : summarize(run.trace).engines) {
        Nanoseconds& longest = use.engine == Engine::Compute ? kernels : copies;
        longest = std::max(longest, use.busy);
    }
    return ratio(copies, std::max<Nanoseconds>(kernels, 1));
}

} // namespace

bool canBalance(const Experiment& experiment)
{
    return experiment.has(knobs::work) && whyIgnored(experiment, knobs::work).empty();
}

Experiment balanceStages(Backend& backend, const Request& request, const std::stop_token& stop,
                         const ProgressCallback& progress)
{
    if (!canBalance(request.experiment))
        fail(ErrorKind::Usage, "Only an add without --kernel-time has stages that --work can balance.");
    // In the serial layout each stage runs alone. Memory types without copies are balanced as if pinned.
    const bool pageable = request.experiment.choice(knobs::memory) == "pageable";
    const Experiment probe = withKnobs(request.experiment, {{"layout", "serial"},
                                                            {"memory", pageable ? "pageable" : "pinned"},
                                                            {"hazard", "none"},
                                                            {"graph", "off"},
                                                            {"cold", "off"},
                                                            {"timing", "auto"},
                                                            {"repeats", "1"}});
    std::int64_t work = firstGuess;
    for (int i = 0; i < maxProbes; ++i) {
        const ProgressCallback step = reportStep(progress, {ratio(i, maxProbes), "Balancing the stages"});
        const double factor =
            imbalance(*backend.run({probe.with(knobs::work, work), request.simulated}, stop, step));
        const std::int64_t next =
            std::min<std::int64_t>(std::llround(static_cast<double>(work) * factor), knobs::work.maximum);
        const bool isSettled = next == work || next == 0 || std::abs(factor - 1) < closeEnough;
        work = next;
        if (isSettled)
            break;
    }
    // The measurement is good to three digits.
    std::int64_t unit = 1;
    while (unit < 100 && work >= 1000 * unit)
        unit *= 10;
    return request.experiment.with(knobs::work, (work + unit / 2) / unit * unit);
}

} // namespace warpline
