#include "engine/base/Resources.h"
#include "engine/workloads/Lab.h"
#include "engine/workloads/WorkloadList.h"

namespace warpline {
namespace knobs {

constexpr Knob banksSize = lab::arraySizeKnob("In banks: bytes of results, four for each thread", "4MiB");
constexpr Knob bankStride =
    countKnob({"stride", "Stride", "In banks: words from one lane's read to the next. 0 is a broadcast"},
              {.initial = "8", .min = 0, .max = 64}, "0 1 2 3 4 5 8 12 16 17 24 32 33");
constexpr Knob padding =
    countKnob({"padding", "Padding", "In banks: unused words after each row of 32 banks"},
              {.initial = "0", .min = 0, .max = 4}, "0 1 2 3 4");
constexpr std::array widthChoices{Choice{"4", "4 bytes", "float"}, Choice{"8", "8 bytes", "float2 or double"},
                                  Choice{"16", "16 bytes", "float4"}};
constexpr Knob width = choiceKnob({"width", "Word", "In banks: bytes in one read"}, widthChoices, "4");

} // namespace knobs

namespace {

using namespace schedule;

/// A Number is an integer or an Expr.
template <class Number>
Number wordIndexOf(std::int64_t lane, const Number& stride, const Number& padding, Bytes width)
{
    return lane * stride + lane * stride / (kernels::bankRowBytes / width) * padding;
}

/// Describes the first read of a warp.
BankAccess accessOf(std::int64_t lanes, std::int64_t stride, std::int64_t padding, Bytes width)
{
    std::vector<Bytes> addresses;
    for (std::int64_t lane = 0; lane < std::min<std::int64_t>(lanes, warpSize); ++lane)
        addresses.push_back(wordIndexOf(lane, stride, padding, width) * width);
    return bankAccess(addresses, width);
}

template <int Floats>
ThreadCost cost(const CostInputs& inputs)
{
    const BankAccess access =
        accessOf(inputs.block, inputs.integers[1], inputs.integers[2], Floats * floatBytes);
    const double fills = ratio(inputs.integers[3] * Floats, inputs.block);
    return {.instructions = 40 + 6 * fills + kernels::bankReads * (1.25 + Floats),
            .dependentSteps = kernels::bankReads * Floats,
            .accessWidth = floatBytes,
            .sharedPasses = fills + kernels::bankReads * access.passes};
}

template <int Floats>
std::string validate(const CostInputs& inputs, Bytes shared)
{
    const std::int64_t words = inputs.integers[3];
    const std::int64_t needed =
        wordIndexOf(warpSize - 1, inputs.integers[1], inputs.integers[2], Floats * floatBytes) +
        kernels::bankWindow;
    if (words < needed)
        return fmt::format("This stride and padding need {} words", needed);
    const Bytes bytes = words * Floats * floatBytes;
    return shared < bytes ? fmt::format("Its words need {} bytes of shared memory", bytes) : "";
}

template <int Floats>
KernelDefinition defineKernel(std::string_view name, int registers)
{
    using enum ParameterType;
    return {.name = name,
            .parameters = {{"out", Written},
                           elementCount,
                           {"stride", Int, 0, 4096},
                           {"padding", Int, 0, 4096},
                           {"words", Int}},
            .cost = cost<Floats>,
            .source = embeddedFile("kernels/Banks.cu").value(),
            .nominalRegisters = registers,
            .usesBarrier = true,
            .validate = validate<Floats>};
}

const KernelDefinition& kernelFor(Bytes width)
{
    static const std::map<Bytes, KernelDefinition> byWidth{{4, defineKernel<1>("banks<1>", 25)},
                                                           {8, defineKernel<2>("banks<2>", 20)},
                                                           {16, defineKernel<4>("banks<4>", 24)}};
    return byWidth.at(width);
}

Bytes widthOf(const Experiment& experiment)
{
    return std::stoi(experiment.choice(knobs::width));
}

/// Adds in the kernel's order, so that it rounds alike.
float sumFrom(std::int64_t firstWord, std::int64_t floats)
{
    float sum = 0;
    for (int read = 0; read < kernels::bankReads; ++read) {
        for (std::int64_t part = 0; part < floats; ++part)
            sum += static_cast<float>((firstWord + read % kernels::bankWindow) * floats + part);
    }
    return sum;
}

constexpr const char* sumCode = R"(const long long floats = {}, index = i % 32 * stride;
const long long place = index + index / (bankRowBytes / (4 * floats)) * padding;
float sum = 0;
for (int read = 0; read < bankReads * floats; ++read)
    sum += place * floats + read % (bankWindow * floats);
return sum;)";

Block build(const Experiment& experiment, const DeviceProfile& /*device*/, Schedule& schedule)
{
    const std::int64_t count = experiment.number(knobs::banksSize) / floatBytes;
    const std::int64_t threads = experiment.number(knobs::block);
    const std::int64_t stride = experiment.number(knobs::bankStride);
    const std::int64_t padding = experiment.number(knobs::padding);
    const Bytes width = widthOf(experiment);
    const auto expected = [=] {
        return patterns::patternOf(threads, [&](std::int64_t thread) {
            return sumFrom(wordIndexOf(thread % warpSize, stride, padding, width), width / floatBytes);
        });
    };
    const Expr n = schedule.constant("n", count);
    const Expr block = schedule.constant("block", threads);
    const Expr step = schedule.constant("stride", stride);
    const Expr gap = schedule.constant("padding", padding);
    Expr words = wordIndexOf(warpSize - 1, step, gap, width) + kernels::bankWindow;
    if (!schedule.isForScript)
        words = schedule.constant("words", words.evaluate(schedule.constants));
    const Range out = lab::declareOutput(schedule, "out", n * floatBytes,
                                         {expected, fmt::format(sumCode, width / floatBytes), block});
    Launch launch{&kernelFor(width), (n + block - 1) / block, block};
    launch.arguments = {out, n, step, gap, words};
    launch.shared = words * width;
    return lab::singleLaunch(launch, experiment, schedule);
}

Mechanism mechanism(const Run& run)
{
    const Experiment& experiment = run.experiment();
    const BankAccess access = accessOf(experiment.number(knobs::block), experiment.number(knobs::bankStride),
                                       experiment.number(knobs::padding), widthOf(experiment));
    std::string text = fmt::format("One read of a warp takes {} {} through the banks", access.passes,
                                   access.passes == 1 ? "pass" : "passes");
    text += access.passes == access.leastPasses
                ? ", with no conflict."
                : fmt::format(", where {} would do. Lanes that read different words of one bank conflict, "
                              "and are served one after another.",
                              access.leastPasses);
    if (std::ranges::any_of(access.lanes, &BankAccess::Lane::isBroadcast))
        text += " Lanes that want the same word get it in one broadcast.";
    return {access, text};
}

} // namespace

const Workload& banksWorkload()
{
    static const Workload workload{
        .knobs = {&knobs::banksSize, &knobs::block, &knobs::bankStride, &knobs::padding, &knobs::width,
                  &knobs::shared, &knobs::registers},
        .workSizeKnobs = {&knobs::banksSize, &knobs::width, &knobs::gpus},
        .build = build,
        .title =
            [](const Experiment& experiment) {
                return fmt::format("Banks, stride {}, padding {}, {}-byte words",
                                   experiment.number(knobs::bankStride), experiment.number(knobs::padding),
                                   widthOf(experiment));
            },
        .lab = LabInfo{.mechanism = mechanism,
                       .sweptKnob = &knobs::bankStride,
                       .sweptValues = "0,1,2,3,4,5,8,12,16,17,24,32,33",
                       .baseline = {{"stride", "1"}, {"padding", "0"}, {"shared", "0"}, {"registers", "0"}},
                       .usefulBytes =
                           [](const Experiment& experiment) {
                               return experiment.number(knobs::banksSize) / floatBytes * kernels::bankReads *
                                      widthOf(experiment);
                           },
                       .usesSharedMemory = true},
        .kernels = {&kernelFor(4), &kernelFor(8), &kernelFor(16)}};
    return workload;
}

} // namespace warpline
