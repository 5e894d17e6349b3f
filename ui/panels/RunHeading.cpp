#include "ui/panels/RunHeading.h"

#include "engine/base/Text.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/add/Add.h"
#include "ui/timeline/WhatIfControls.h"

namespace warpline::ui {
namespace {

/// "2 kernels and 3 copies in 2 streams"
std::string describeGpuWork(const Summary& summary)
{
    std::string text =
        fmt::format("{} and {} {} in {}", counted(summary.kernels, "kernel"), withCommas(summary.copies),
                    summary.copies == 1 ? "copy" : "copies", counted(summary.streams, "stream"));
    if (summary.devices > 1)
        text += " on " + counted(summary.devices, "GPU");
    return text;
}

/// Says what the labels of the first chunk's bars stand for.
std::string describeFirstChunk(const Experiment& experiment)
{
    const std::string& memory = experiment.choice(knobs::memory);
    if (memory == "mapped")
        return "K0 is the kernel of chunk 0. It reads and writes mapped memory, so nothing is copied.";
    if (memory == "managed")
        return "K0 is the kernel of chunk 0. Pages of managed memory move when it touches them.";
    if (experiment.number(knobs::inputs) == 1)
        return "A0 is the upload of chunk 0, K0 is its kernel, and C0 is the download of its result.";
    return "A0 and B0 are the uploads of chunk 0, K0 is its kernel, and C0 is the download of its result.";
}

std::string describePipeline(const Experiment& experiment)
{
    return fmt::format("The GPU computes C = A + {} in chunks. {} Time runs to the right.",
                       experiment.number(knobs::inputs) == 1 ? "A" : "B", describeFirstChunk(experiment));
}

std::string describeWorkload(const Result& result)
{
    const Experiment& experiment = result.run->experiment();
    const std::string work = describeGpuWork(result.whole);
    if (hasSourceText(experiment))
        return fmt::format("The script issues {}. Click a bar to see its line and what it waited for.", work);
    if (experiment.has(knobs::inputs))
        return describePipeline(experiment);
    const Choice& workload =
        *std::ranges::find(knobs::workload.choices, experiment.choice(knobs::workload), &Choice::name);
    return fmt::format("{}. It issues {}. Click a bar to see what it waited for.", workload.help, work);
}

std::string describeRun(const Result& result)
{
    const Run& run = *result.run;
    if (run.hasKnobs())
        return describeWorkload(result);
    const std::string name = shortened(printable(titleOf(run)), 48);
    const std::string work = describeGpuWork(result.whole);
    if (run.captureFile() != nullptr)
        return fmt::format(
            "{} is a profiler's capture of {}. Findings, under the timeline, says what to change.", name,
            work);
    if (!result.races.empty())
        return fmt::format(
            "{} issued {}, and it has a data race. The lines that race are marked in its source.", name,
            work);
    return fmt::format("{} issued {}. Click a bar to find its line, or a line to find its bars.", name, work);
}

/// Leaves the real run's time, and what the changes would make of it. Any further figure would seem
/// predicted.
void addPrediction(std::vector<HeadlineFigure>& figures, const Scene& scene)
{
    const auto whatIf = std::ranges::find(scene, Section::Role::WhatIf, &Section::role);
    if (whatIf == scene.end() || figures.empty())
        return;
    const Prediction& prediction = whatIf->prediction.value();
    figures.resize(1);
    figures.push_back({"Predicted", formatDuration(prediction.predicted),
                       "predicted span, from " + formatDuration(prediction.replay),
                       capitalized(describeOutcome(prediction))});
}

} // namespace

Heading headingOfRun(const SceneModel& scene)
{
    if (!scene.current())
        return {};
    const Result& result = *scene.result();
    const ShownPtr baseline = scene.baseline();
    Heading heading{describeRun(result), headlineOf(result, baseline ? baseline->result.get() : nullptr)};
    if (result.part)
        heading.sentence += " The figures are of the part in focus.";
    // Occupancy belongs to the view inside the kernel, where it may be that of another kernel.
    std::erase_if(heading.figures, [](const HeadlineFigure& figure) {
        return figure.value == "–" || figure.name == "Occupancy";
    });
    // The other engines' shares stand beside their rows.
    for (HeadlineFigure& figure : heading.figures) {
        if (figure.name == "Busy")
            figure.caption = figure.caption.substr(0, figure.caption.find(" ("));
    }
    addPrediction(heading.figures, scene.sections());
    return heading;
}

} // namespace warpline::ui
