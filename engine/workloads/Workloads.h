#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/Program.h"
#include "engine/run/Experiment.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workload.h"

namespace warpline {

/// Knobs that are left out take their defaults. Throws an Error for an unknown knob or a bad value.
Experiment makeExperiment(const KnobTexts& texts = {});
/// Holds every value.
KnobTexts savedForm(const Experiment& experiment);

/// Changes one knob. A change of workload keeps the values that the new one shares.
Experiment withKnob(const Experiment& experiment, const Knob& knob, const KnobValue& value);
Experiment withKnobs(Experiment experiment, const KnobTexts& texts);
/// Throws an Error that says which workload has the knob, if any does.
const Knob& knobNamed(const Experiment& experiment, std::string_view name);
/// Every workload's knobs, each once. Two of them may share a name.
std::vector<const Knob*> allKnobs();

/// Both throw an Error that names the limit where the experiment cannot run on such a device.
Schedule buildSchedule(const Experiment& experiment, const DeviceProfile& device);
Program buildProgram(const Experiment& experiment, const DeviceProfile& device);

const Workload& workloadOf(const Experiment& experiment);
/// Those of every workload that a script may launch.
std::vector<const KernelDefinition*> builtInKernels();
bool takesHazard(const Experiment& experiment);

bool hasSourceText(const Experiment& experiment);
/// The same calls as a script, with the knobs that still apply.
Experiment asScript(const Experiment& experiment, const DeviceProfile& device);

/// "Depth-first, 8 chunks, 4 streams, pinned"
std::string titleOf(const Experiment& experiment);
/// The workload's knobs, and any other that is not at its default: enough to run it again.
std::string describeKnobs(const Experiment& experiment);
/// Whether the two compute the same thing, so that their times can be compared.
bool sameWork(const Experiment& first, const Experiment& other);
/// Null outside the kernel lab.
const LabFacts* labOf(const Experiment& experiment);

/// The same work on the same first GPU with nothing overlapping, to compare with. In the lab, the same work
/// without the effect on show.
Experiment serialTwinOf(const Experiment& experiment, const DeviceProfile& device);
std::string whyIgnored(const Experiment& experiment, const Knob& knob);

} // namespace warpline
