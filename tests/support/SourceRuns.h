#pragma once

#include "engine/gpu/ProfileFile.h"
#include "engine/run/Execution.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"

namespace warpline::test {

/// Has something in each list of an Execution, so that storing and fuzzing reach every field.
inline Execution madeUpExecution()
{
    const WarpCounts counts{64, 1024, {8, 256, 32}, {8, 32, 32}, {1, 1, 1}, 8, 256, 8, 4, 2};
    const LineCounts line{{2, 0, 1}, counts, {{0, 128, 256}, 4}, {{0, 128}, 4}, {0xFFFF, 0xFFFF0000}};
    return {.files = {{"/course/a.cu", "#include \"k.h\"\nint main()\n{\n\treturn 1;\n}\n"},
                      {"/course/k.h", "__global__ void add(float* a)\n{ a[32 * threadIdx.x] = 1; }\n"}},
            .diagnostics = {{{1, 2, 1}, false, "unused"}},
            .ending = Ending::Crashed,
            .exitStatus = 139,
            .endingMessage = "It crashed.",
            .endingLocation = {4},
            .output = "one\n\ttwo \n",
            .kernels = {{"add", {1, 0, 1}, 2, {256, 32, 1024, 1}, KernelLimit::Cache, counts, {line}}},
            .outOfBounds = {{"add", {2, 0, 1}, 3, CallId{}, {1, 0, 0}, {7, 0, 0}, true, 4, "a", 1024, -4}}};
}

/// The add's pipeline, as if a person's program had issued it. It needs no nvcc.
inline Run madeUpSourceRun(Execution execution = madeUpExecution())
{
    Run run = *simulate(makeExperiment({{"chunks", "2"}}), builtInProfile("t4"));
    run.id = "made-up";
    run.origin = SourceProgram{{"/course/a.cu"}, {"/course"}, {"N=4"}, {"-v", ""}, 5 * second, 0};
    run.program.options.isRecorded = true;
    for (SourceLocation& location : run.program.locations)
        location = {2, 0, 1};
    for (Call& call : run.program.calls) {
        if (auto* launch = std::get_if<program::Launch>(&call.action))
            launch->touches = {{.range = std::get<program::Range>(launch->arguments.front()),
                                .writes = true,
                                .isAtomic = true}};
    }
    run.execution = std::make_shared<const Execution>(std::move(execution));
    return run;
}

} // namespace warpline::test
