#pragma once

#include "engine/program/Races.h"
#include "engine/program/Schedule.h"
#include "engine/run/Run.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Mechanism.h"

#include <string>
#include <vector>

namespace warpline {

constexpr Bytes floatBytes = sizeof(float);

/// Describes a workload of the kernel lab, which shows one effect inside a kernel.
struct LabInfo {
    /// Describes what the kernel makes the hardware do, for the picture.
    Mechanism (*mechanism)(const Run& run);
    /// The default sweep varies this knob over these values.
    const Knob* sweptKnob;
    std::string_view sweptValues;
    /// These settings remove the effect.
    KnobTexts baseline;
    /// Counts the bytes that the threads request. The hardware may move more.
    Bytes (*usefulBytes)(const Experiment& experiment);
    bool usesSharedMemory = false;
    /// The sweep plots time beside the baseline's time, rather than bandwidth.
    bool comparesTime = false;
    bool launchesAreFamily = false;
};

struct RaceFix {
    Experiment experiment;
    /// "make s[1] wait for an event"
    std::string change;
};

/// Simulates other knobs and returns the total time, or 0 where they cannot run.
using PredictTotal = std::function<Nanoseconds(const Experiment&)>;

struct Workload {
    /// The window shows these knobs, its own and common ones, in this order.
    std::vector<const Knob*> knobs;
    /// These knobs set how much is computed, rather than how.
    std::vector<const Knob*> workSizeKnobs;

    /// Declares what it needs and returns one GPU's calls, in which `gpu` is the GPU's index and `gpus` their
    /// number. Throws an Error for knobs that do not go together. A workload has either this or `parse`.
    schedule::Block (*build)(const Experiment& experiment, const DeviceProfile& device, Schedule& schedule);
    /// Returns what the host does once it has waited for that GPU. It may be null.
    schedule::Block (*finish)(const Experiment& experiment, const DeviceProfile& device,
                              const Schedule& schedule);

    /// Returns the heading over the timeline.
    std::string (*title)(const Experiment& experiment);
    /// Says why a knob has no effect with these settings, or returns "" where it has one.
    const char* (*whyIgnored)(const Experiment&, const Knob&) = [](const Experiment&, const Knob&) {
        return "";
    };
    std::optional<LabInfo> lab = {};
    /// A script may launch these by name.
    std::vector<const KernelDefinition*> kernels = {};
    /// Returns the same work with nothing overlapping. Every workload outside the kernel lab needs it.
    Experiment (*serialBaseline)(const Experiment& experiment, const DeviceProfile& device) = nullptr;
    /// For a workload that a person writes, this knob holds the text. `parse` reads it into a Schedule whose
    /// GPUs and default stream are set.
    const Knob* sourceKnob = nullptr;
    void (*parse)(const Experiment& experiment, const DeviceProfile& device, Schedule& schedule) = nullptr;
    /// Finds a change that removes the first of the races. It is null where the workload cannot race.
    std::optional<RaceFix> (*fixRace)(const Run& run, const std::vector<Race>& races,
                                      const PredictTotal& predict, const std::stop_token& stop) = nullptr;
    /// Some of its buffers are pictures.
    bool hasSnapshots = false;
    /// It cuts its work into --chunks, with hazardCalls() after each. The textbook's formula then applies.
    bool isPipeline = false;
};

/// Returns the suspect call that --hazard names. Each GPU issues it at most `count` times, which `occurrence`
/// counts from 0.
schedule::Block hazardCalls(const Experiment& experiment, Schedule& schedule, const Expr& occurrence,
                            const Expr& count);
/// Adds what --shared and --registers ask for.
schedule::Launch withResourceKnobs(schedule::Launch launch, const Experiment& experiment);
/// Throws an Error for a GPU that is too old for managed memory.
void requireManagedMemory(const DeviceProfile& device);

} // namespace warpline
