#pragma once

#include "engine/program/codegen/CudaSource.h"
#include "engine/run/Backend.h"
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

/// These throw an Error that names the limit where the experiment cannot run on such a device.
Schedule buildSchedule(const Experiment& experiment, const DeviceProfile& device);
Program buildProgram(const Experiment& experiment, const DeviceProfile& device);
BufferDataTable buildBufferData(const Experiment& experiment, const DeviceProfile& device);
CudaSource cudaSourceOf(const Experiment& experiment, const DeviceProfile& device);
/// The profile of the first of its GPUs, with the names of them all.
DeviceProfile deviceToRunOn(Backend& backend, const Experiment& experiment);
/// The request as a worker takes it: with the Program for the simulated device, or for the back end's GPUs.
Request withProgram(Request request, Backend& backend);
/// The Program that came with the request, or else the one that its knobs build.
Program programOf(const Request& request, const DeviceProfile& device);

const Workload& workloadOf(const Experiment& experiment);
/// Those of every workload that a script may launch.
std::vector<const KernelDefinition*> builtInKernels();
bool takesHazard(const Experiment& experiment);

/// Throws an Error for a kernel that is not built in, or has other parameters there.
KernelDefinitions definitionsOf(const Program& program);

// An Experiment without knobs has none of these.
bool hasSnapshots(const Experiment& experiment);
/// Whether a person wrote its calls.
bool hasSourceText(const Experiment& experiment);
const std::string& sourceTextOf(const Experiment& experiment);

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
