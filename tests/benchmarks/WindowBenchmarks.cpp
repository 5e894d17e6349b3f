#include "engine/base/Statistics.h"
#include "engine/process/LocalBackend.h"
#include "tests/benchmarks/LargeTrace.h"
#include "tests/support/Experiments.h"
#include "ui/Theme.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/MainWindow.h"

#include <QApplication>
#include <QElapsedTimer>
#include <benchmark/benchmark.h>

#include <fstream>

namespace warpline::test {
namespace {

/// The real window. It draws offscreen unless QT_QPA_PLATFORM says otherwise.
struct Desk {
    explicit Desk(QSize size)
    {
        static int count = 0;
        qputenv("QT_QPA_PLATFORM", qEnvironmentVariable("QT_QPA_PLATFORM", "offscreen").toUtf8());
        static const auto* const application = new QApplication(count, nullptr);
        benchmark::DoNotOptimize(application);
        ui::applyTheme(ui::Theme::light());
        const auto backend = std::make_shared<LocalBackend>();
        backend->keepLongRunsCancellable();
        models = std::make_unique<ui::Models>(backend, ui::NativeTools());
        window = std::make_unique<ui::MainWindow>(*models);
        window->resize(size);
        window->show();
        models->runs.start();
        finishDrawing();
    }

    /// Returns once the runs are done and every widget has painted them.
    void finishDrawing() const
    {
        while (models->jobs.isBusy())
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        // A layout, then a queued replot, then the paint that it asks for.
        for (int round = 0; round < 3; ++round)
            QApplication::processEvents();
    }

    template <class Change>
    double millisecondsFor(Change change) const
    {
        QElapsedTimer timer;
        timer.start();
        change();
        finishDrawing();
        return ratio(timer.nsecsElapsed(), millisecond);
    }

    std::unique_ptr<ui::Models> models;
    std::unique_ptr<ui::MainWindow> window;
};

void report(benchmark::State& state, const std::vector<double>& times)
{
    state.counters["median_ms"] = median(times);
    state.counters["p99_ms"] = quantile(times, 0.99);
    state.counters["slowest_ms"] = std::ranges::max(times);
}

double residentMib()
{
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return ratio(pages * 4 * kib, mib);
}

/// Resident memory over 1,000 live runs, after as many that fill the caches and the 500 steps of undo.
void windowMemory(benchmark::State& state)
{
    const Desk desk({1440, 860});
    while (state.KeepRunning()) {
        for (int run = 0; run <= 2000; ++run) {
            desk.models->experiment.setKnobs(
                experimentOf(fmt::format("chunks={} streams={} work={}", 1 + run % 64, 1 + run % 7, run)));
            desk.finishDrawing();
            if (run % 500 == 0)
                state.counters[fmt::format("mib_after_{:04}", run)] = residentMib();
        }
    }
}
BENCHMARK(windowMemory)->Iterations(1)->Unit(benchmark::kSecond);

/// Turns each knob away from `base` and back, and times each turn until the new picture is painted.
void turnKnobs(benchmark::State& state, const Desk& desk, const Experiment& base, const KnobTexts& turns,
               int rounds)
{
    ui::Models& models = *desk.models;
    models.experiment.setKnobs(base);
    desk.finishDrawing();
    std::vector<double> times;
    while (state.KeepRunning()) {
        for (int round = 0; round < rounds; ++round) {
            for (const auto& turn : turns) {
                for (const Experiment& next : {withKnobs(base, {turn}), base}) {
                    const double time = desk.millisecondsFor([&] { models.experiment.setKnobs(next); });
                    if (models.runs.isOutdated() || models.scene.current()->run().failedVerification())
                        return state.SkipWithError("A run failed.");
                    if (times.empty() || time > std::ranges::max(times))
                        state.SetLabel(fmt::format("{}, slowest: {} {}",
                                                   models.scene.current()->run().device.name, turn.first,
                                                   turn.second));
                    times.push_back(time);
                }
            }
        }
    }
    report(state, times);
}

void windowKnobChange(benchmark::State& state)
{
    const Desk desk({1440, 860});
    desk.models->devices.chooseDeviceOf(*simulated(""));
    turnKnobs(state, desk, experimentOf(fmt::format("work=2000 chunks={}", state.range(0))),
              {{"chunks", "48"},
               {"streams", "16"},
               {"layout", "per-engine"},
               {"layout", "serial"},
               {"block", "128"},
               {"size", "64MiB"},
               {"memory", "pageable"}},
              20);
}
BENCHMARK(windowKnobChange)->Arg(8)->Arg(64)->Iterations(1)->Unit(benchmark::kSecond);

/// The argument is --work.
void gpuKnobChange(benchmark::State& state)
{
    const Desk desk({1440, 860});
    if (!desk.models->devices.current().isReal())
        return state.SkipWithError("There is no GPU.");
    KnobTexts turns;
    for (const char* chunks : {"1", "2", "16", "64", "256", "512"})
        turns.emplace_back("chunks", chunks);
    for (const char* streams : {"1", "2", "8", "128"})
        turns.emplace_back("streams", streams);
    for (const char* layout : {"serial", "breadth-first", "split", "per-engine"})
        turns.emplace_back("layout", layout);
    for (const char* block : {"128", "512", "1024"})
        turns.emplace_back("block", block);
    turnKnobs(state, desk, experimentOf(fmt::format("work={}", state.range(0))), turns, 1);
}
BENCHMARK(gpuKnobChange)->Arg(0)->Arg(2000)->Iterations(1)->Unit(benchmark::kSecond);

/// Frames of panning and zooming over a million operations, from all of them down to a microsecond. The
/// argument is 1 for an imported capture, and 0 for made-up operations with no pauses.
void windowPan(benchmark::State& state)
{
    const Desk desk({1920, 1080});
    const TemporaryFolder folder;
    Run madeUp = *simulated("");
    madeUp.program = {};
    if (state.range(0) == 1)
        writeLargeTrace(folder.file("large"), 1'000'000);
    else
        madeUp.trace = madeUpTrace(1'000'000);
    const ResultPtr result = analyzeRun(state.range(0) == 1 ? opened(folder.file("large"))
                                                            : std::make_shared<const Run>(std::move(madeUp)));
    desk.models->scene.present({ui::prepareToShow(result)});
    ui::TimelineView& view = desk.window->timeline().view();
    const Trace& trace = result->run->trace;
    const Nanoseconds middle = trace.operations[idAt<OpId>(100'005)].start;

    std::vector<double> times;
    double slowestZoom = 0;
    while (state.KeepRunning()) {
        for (Nanoseconds width = trace.end(); width >= microsecond; width /= 2) {
            view.zoomTo(Interval{middle - width / 2, middle + width / 2});
            desk.finishDrawing();
            std::vector<double> here;
            for (int frame = 0; frame < 20; ++frame) {
                here.push_back(desk.millisecondsFor([&] { view.pan(5); }));
                here.push_back(desk.millisecondsFor([&] { view.zoom(frame % 2 == 0 ? 1.1 : 1 / 1.1); }));
            }
            slowestZoom = std::max(slowestZoom, median(here));
            times.insert(times.end(), here.begin(), here.end());
        }
    }
    report(state, times);
    state.counters["slowest_zoom_median_ms"] = slowestZoom;
}
BENCHMARK(windowPan)->Arg(0)->Arg(1)->Iterations(1)->Unit(benchmark::kSecond);

} // namespace
} // namespace warpline::test
