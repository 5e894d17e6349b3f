#pragma once

#include "engine/program/Races.h"
#include "engine/program/Schedule.h"
#include "engine/run/Run.h"
#include "engine/workloads/Mechanism.h"

#include <string>
#include <vector>

namespace warpline {

constexpr Bytes floatBytes = sizeof(float);

/// What a workload of the kernel lab adds.
struct LabFacts {
    /// What its kernel makes the hardware do, for the picture.
    Mechanism (*mechanism)(const Run& run);
    /// The knob to sweep, and its values.
    const Knob* sweptKnob;
    std::string_view sweptValues;
    /// The settings that take the effect away, which make its baseline.
    KnobTexts baseline;
    /// What the threads ask for, as against what the hardware moves for them.
    Bytes (*usefulBytes)(const Experiment& experiment);
    bool isOfSharedMemory = false;
    /// Its curve is of time, beside its baseline's, rather than of bandwidth.
    bool comparesTime = false;
    bool launchesAreFamily = false;
};

struct RaceFix {
    Experiment experiment;
    /// "make s[1] wait for an event"
    std::string change;
};

/// The simulator's total for other knobs, or 0 where they cannot run.
using PredictTotal = std::function<Nanoseconds(const Experiment&)>;

struct Workload {
    /// Its own knobs and the common ones that it wants among them, in the window's order.
    std::vector<const Knob*> knobs;
    /// Those that set how much is computed, rather than how.
    std::vector<const Knob*> workSizeKnobs;

    /// Declares what it needs and returns one GPU's calls, in which the name `gpu` counts the listed GPUs.
    /// `gpus` is their number. Throws an Error for knobs that do not go together. Null with a `parse`.
    schedule::Block (*build)(const Experiment& experiment, const DeviceProfile& device, Schedule& schedule);
    /// What the host does once it has waited for that GPU. May be null.
    schedule::Block (*finish)(const Experiment& experiment, const DeviceProfile& device,
                              const Schedule& schedule);

    /// The heading over its timeline.
    std::string (*title)(const Experiment& experiment);
    /// Why a knob has no effect with these settings; empty where it has one. May be null.
    std::string (*whyIgnored)(const Experiment& experiment, const Knob& knob);
    std::optional<LabFacts> lab = {};
    /// Those that a script may launch by name.
    std::vector<const KernelDefinition*> kernels = {};
    /// The settings that take its overlap away, where those are not a serial layout's.
    KnobTexts serial = {};
    /// For a workload that a person writes: the knob with the text, and what reads it into a Schedule whose
    /// GPUs and default stream are set.
    const Knob* sourceKnob = nullptr;
    void (*parse)(const Experiment& experiment, const DeviceProfile& device, Schedule& schedule) = nullptr;
    /// A change that removes the first of the races. Null where the workload cannot race.
    std::optional<RaceFix> (*fixRace)(const Run& run, const std::vector<Race>& races,
                                      const PredictTotal& predict, const std::stop_token& stop) = nullptr;
    /// Some of its buffers are pictures.
    bool hasSnapshots = false;
};

/// Ends a Recipe whose `x` goes through the steps of the constant `work`.
constexpr std::string_view extraWorkCode =
    "for (int step = 0; step < work; ++step)\n    x = fmaf(x, addScale, addStep);\nreturn x;";

/// Adds what --shared and --registers ask for.
schedule::Launch withResourceKnobs(schedule::Launch launch, const Experiment& experiment);

} // namespace warpline
