#include "engine/base/Statistics.h"
#include "engine/base/Text.h"
#include "engine/sweeps/Calibration.h"
#include "engine/sweeps/Sweep.h"
#include "engine/workloads/Workloads.h"

namespace warpline {
namespace {

using Reading = Probe::Reading;

struct Recipe {
    std::string_view group;
    Reading reading;
    /// KNOB=VALUE, separated by spaces. A workload comes first. Values separated by commas give a probe each.
    std::string_view knobs;
};

// clang-format off
constexpr auto recipes = std::to_array<Recipe>({
    {"empty kernel", Reading::KernelTime, "workload=spin kernel-time=0 chunks=32 streams=1"},
    {"bandwidth",    Reading::KernelTime, "size=256MiB chunks=1 kernel=tuned"},
    {"block launch", Reading::KernelTime, "size=64MiB chunks=1 block=16,32"},
    {"block life",   Reading::KernelTime, "size=256MiB chunks=1 block=256,512,1024"},
    {"arithmetic",   Reading::KernelTime, "size=64MiB chunks=1 work=1000,4000"},
    {"chain",        Reading::KernelTime, "size=128 chunks=1 block=32 work=20000"},

    {"loop latency", Reading::KernelTime, "workload=scale grid=12,24"},
    {"scattering",   Reading::KernelTime, "workload=scale access=contiguous blocks-per-sm=3,6,12"},
    {"banks",        Reading::KernelTime, "workload=banks size=1MiB stride=40"},
    {"few children", Reading::Total, "workload=nested parents=3,6"},
    {"children",     Reading::Total, "workload=nested parents=200,600"},
    {"one launch",   Reading::Total, "workload=spin kernel-time=0,20us chunks=1 streams=1"},
    {"launches",     Reading::Total, "workload=spin kernel-time=0 chunks=64 streams=4,8 layout=breadth-first"},
    {"graph",        Reading::Total, "workload=spin kernel-time=0 chunks=32 streams=8 graph=on"},
    {"large copies", Reading::Total, "layout=serial size=48MiB,192MiB chunks=1 inputs=1,2"},
    {"blocking",     Reading::Total, "layout=serial chunks=64 size=256KiB,2MiB,8MiB,32MiB"},
    {"one stream",   Reading::Total, "streams=1 chunks=64 size=4MiB,8MiB,16MiB,32MiB"},
    {"both ways",    Reading::Total, "layout=depth-first,per-engine size=96MiB,192MiB chunks=12,24"},
    {"mostly down",  Reading::Total, "layout=per-engine size=192MiB chunks=24 inputs=1"},
    {"streams",      Reading::Total, "layout=depth-first,breadth-first streams=3,8 size=96MiB chunks=96,384"},
    {"small calls",  Reading::Total, "streams=1,2,16 chunks=64 size=256KiB,1MiB,2MiB"},
    {"events",       Reading::Total, "layout=split,per-engine chunks=64 size=256KiB,1MiB,4MiB"},
    {"few streams",  Reading::Total, "layout=split,per-engine size=96MiB chunks=96,384"},

    {"mapped",        Reading::Total, "memory=mapped size=48MiB,192MiB chunks=1,12"},
    {"mapped narrow", Reading::Total, "memory=mapped size=12MiB chunks=1 block=8,16"},
    {"mapped small",  Reading::Total, "memory=mapped layout=serial chunks=64 size=4MiB,8MiB,16MiB"},

    {"staging",        Reading::Total, "memory=pageable size=96MiB chunks=3,48 inputs=1,2"},
    {"cached staging", Reading::Total, "memory=pageable size=1536KiB,3MiB chunks=1,3 inputs=1,2"},
    {"cache size",     Reading::Total, "memory=pageable size=6MiB,12MiB,24MiB,48MiB chunks=6"},
    {"staged pieces",  Reading::Total, "memory=pageable streams=2 chunks=64 size=8MiB,16MiB,64MiB"},
    {"staging setup",  Reading::Total, "memory=pageable layout=serial,depth-first chunks=64 size=256KiB,2MiB,4MiB"},
});
// clang-format on

} // namespace

std::vector<Probe> calibrationProbes()
{
    std::vector<Probe> probes;
    for (const Recipe& recipe : recipes) {
        const char* timing = recipe.reading == Reading::Total ? "none" : "auto";
        std::vector experiments{makeExperiment({{"timing", timing}, {"repeats", "3"}})};
        for (const std::string_view setting : split(recipe.knobs, ' ')) {
            const std::vector<std::string_view> sides = split(setting, '=');
            experiments = expand(experiments, parseAxis(knobNamed(experiments.front(), sides[0]), sides[1]));
        }
        for (const Experiment& experiment : experiments)
            probes.push_back({std::string(recipe.group), experiment, recipe.reading});
    }
    return probes;
}

double readingOf(Reading reading, const Run& run)
{
    if (reading == Reading::Total)
        return static_cast<double>(run.totalTime());
    std::vector<Nanoseconds> times;
    for (const Operation& operation : run.trace.operations) {
        if (operation.kind == OpKind::Kernel)
            times.push_back(operation.duration());
    }
    return times.empty() ? 0 : median(times);
}

} // namespace warpline
