#pragma once

#include "engine/program/codegen/CudaSource.h"
#include "engine/run/Backend.h"
#include "engine/workloads/Workload.h"

namespace warpline {

/// Knobs that are left out take their defaults. Throws an Error for an unknown knob or a bad value.
Experiment makeExperiment(const KnobTexts& texts = {});
/// Lists every knob's value as text.
KnobTexts savedForm(const Experiment& experiment);

/// Changes one knob. A change of workload keeps the values that the new one shares.
Experiment withKnob(const Experiment& experiment, const Knob& knob, const KnobValue& value);
/// A name that is no knob may be a top-level let of the script.
Experiment withKnobs(Experiment experiment, const KnobTexts& texts);
/// Throws an Error that says which workload has the knob, if any does.
const Knob& knobNamed(const Experiment& experiment, std::string_view name);
/// Lists every workload's knobs, each once. Two of them may share a name.
std::vector<const Knob*> allKnobs();

/// These throw an Error that names the limit where the experiment cannot run on such a device.
Schedule buildSchedule(const Experiment& experiment, const DeviceProfile& device);
/// The same calls, in the form that is shortest as a script and stays right when its numbers change.
Schedule buildScheduleForScript(const Experiment& experiment, const DeviceProfile& device);
Program buildProgram(const Experiment& experiment, const DeviceProfile& device);
BufferDataTable buildBufferData(const Experiment& experiment, const DeviceProfile& device);
CudaSource cudaSourceOf(const Experiment& experiment, const DeviceProfile& device);
/// Returns the profile of the experiment's first GPU, named after all of its GPUs.
DeviceProfile deviceToRunOn(Backend& backend, const Experiment& experiment);
/// Adds the Program that a worker needs, built for the simulated device or for the back end's GPUs.
Request withProgram(Request request, Backend& backend);
/// Returns the Program that came with the request, or else builds it from the knobs.
Program programOf(const Request& request, const DeviceProfile& device);

const Workload& workloadOf(const Experiment& experiment);
/// Lists the kernels that a script may launch by name.
std::vector<const KernelDefinition*> builtInKernels();
/// Whether --hazard adds a call to this experiment.
bool usesHazard(const Experiment& experiment);

/// Throws an Error for a kernel that is not built in, or has other parameters there.
KernelDefinitions definitionsOf(const Program& program);

// Both tests are false for an Experiment without knobs.
bool hasSnapshots(const Experiment& experiment);
/// Whether a person wrote its calls.
bool hasSourceText(const Experiment& experiment);
const std::string& sourceTextOf(const Experiment& experiment);

/// Rewrites the calls as a script, and keeps the knobs that still apply.
Experiment asScript(const Experiment& experiment, const DeviceProfile& device);

/// "Depth-first, 8 chunks, 4 streams, pinned"
std::string titleOf(const Experiment& experiment);
/// Lists the workload's knobs and any other that is not at its default, which is enough to run it again.
std::string describeKnobs(const Experiment& experiment);
/// Whether the two compute the same thing, so that their times can be compared.
bool sameWork(const Experiment& first, const Experiment& other);
/// Returns null for a workload outside the kernel lab.
const LabInfo* labOf(const Experiment& experiment);

/// Returns the experiment to compare with: the same work with nothing overlapping or, in the kernel lab,
/// without the effect that the workload shows.
Experiment baselineExperiment(const Experiment& experiment, const DeviceProfile& device);
/// Returns the same amount of work on the first GPU, with `texts` applied and other knobs at their defaults.
Experiment sameWorkWith(const Experiment& experiment, const KnobTexts& texts);
/// Says why a knob has no effect with these settings. The text is empty where it has one.
std::string whyIgnored(const Experiment& experiment, const Knob& knob);

} // namespace warpline
