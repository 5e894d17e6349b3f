#include "app/Commands.h"
#include "app/Console.h"
#include "app/Inputs.h"
#include "engine/base/Text.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/OccupancyReport.h"

#include <algorithm>

namespace warpline::app {
namespace {

// Values beyond what any GPU allows are a fair question, whose answer is that the kernel cannot launch.
constexpr std::int64_t maxCount = 1 << 20;
constexpr ComputeCapability usualRoundingRules{9, 0};

/// The flags come first, then deviceQuery's output, and then what the kernel was compiled for.
void setDevice(LaunchQuestion& question, const Options& options, const ToolOutput& output,
               const CompiledKernel& kernel)
{
    if (options.capability && options.device)
        fail(ErrorKind::Usage, "Give either --cc or --device, not both.");
    if (options.capability) {
        const auto capability = parseComputeCapability(*options.capability);
        if (!capability)
            fail(ErrorKind::Usage, "--cc must look like 8.6, not \"{}\".", *options.capability);
        question.capability = architectureOf(*capability).capability;
    } else if (options.device || !output.devices.empty()) {
        const DeviceProfile device = options.device ? loadProfile(*options.device) : output.devices.front();
        question.capability = device.capability;
        question.sms = device.sms;
    } else if (kernel.capability) {
        question.capability = architectureOf(*kernel.capability).capability;
    } else if (!options.madeUpSm.isGiven()) {
        fail(ErrorKind::Usage,
             "Give either --cc (such as 8.6) or --device (such as h200), or --sm-threads for a made-up SM.");
    }
}

/// The limits that the flags leave out are those of the question's capability, if it has one.
void setMadeUpSm(LaunchQuestion& question, const MadeUpSmOptions& flags)
{
    const bool hasCapability = question.capability != ComputeCapability{};
    MadeUpSm sm = hasCapability ? limitsOf(question.architecture()) : MadeUpSm{};
    const auto take = [](int& limit, const char* flag, const std::optional<std::string>& text, int min,
                         int max) {
        if (text)
            limit = static_cast<int>(parseNumber(flag, KnobType::Count, min, max, *text));
    };
    int warps = 0;
    take(warps, "sm-warps", flags.warps, 1, MadeUpSm::maxThreads / warpSize);
    if (warps > 0)
        sm.threads = warps * warpSize;
    take(sm.threads, "sm-threads", flags.threads, warpSize, MadeUpSm::maxThreads);
    take(sm.blocks, "sm-blocks", flags.blocks, 0, MadeUpSm::maxThreads);
    take(sm.registers, "sm-registers", flags.registers, 0, MadeUpSm::maxRegisters);
    take(sm.threadsPerBlock, "max-block", flags.threadsPerBlock, 0, MadeUpSm::maxThreads);
    if (flags.shared)
        sm.shared = parseNumber("sm-shared", KnobType::Size, 0, MadeUpSm::maxShared, *flags.shared);
    if (sm.threads == 0)
        fail(ErrorKind::Usage, "A made-up SM needs --sm-threads or --sm-warps, or a --cc to start from.");
    question.madeUp = sm;
    if (!hasCapability)
        question.capability = usualRoundingRules;
}

NamedQuestion questionFor(const Options& options, const ToolOutput& output, const CompiledKernel& kernel)
{
    LaunchQuestion question{.block = kernel.resources,
                            .setup = {.optsIn = !options.withoutOptIn},
                            .rounds = !options.withoutRounding};
    const bool isMadeUp = options.madeUpSm.isGiven();
    const int usualThreads = kernel.resources.threads > 0 ? kernel.resources.threads : 256;
    const std::string block = options.block.value_or(std::to_string(usualThreads));
    question.setSides(isMadeUp ? parseBlockSides(block, MadeUpSm::maxThreads) : parseBlockSides(block));
    // The driver chose that carve-out for the launch as it was.
    if (!options.block && !options.registers && options.shared == "0" && !options.capability &&
        !options.device && !isMadeUp)
        question.setup.carveOut = kernel.carveOut;
    if (options.registers)
        question.block.registersPerThread =
            static_cast<int>(parseNumber("registers", KnobType::Count, 0, maxCount, *options.registers));
    question.block.shared += parseNumber("shared", KnobType::Size, 0, gib, options.shared);
    if (options.barriers)
        question.block.barriers =
            static_cast<int>(parseNumber("barriers", KnobType::Count, 0, 16, *options.barriers));
    setDevice(question, options, output, kernel);
    if (isMadeUp)
        setMadeUpSm(question, options.madeUpSm);
    if (isMadeUp && (options.carveOut || options.withoutOptIn || options.barriers))
        fail(ErrorKind::Usage, "A made-up SM has no --carve-out, --no-opt-in or --barriers. --sm-shared "
                               "gives its shared memory.");

    if (const auto& size = options.carveOut; size && size->ends_with('%'))
        question.setup.carveOut =
            question.architecture().sharedPerSm *
            parseNumber("carve-out", KnobType::Count, 0, 100, size->substr(0, size->size() - 1)) / 100;
    else if (size)
        question.setup.carveOut = parseNumber("carve-out", KnobType::Size, 0, gib, *size);
    if (options.sms)
        question.sms = static_cast<int>(parseNumber("sms", KnobType::Count, 1, 4096, *options.sms));
    if (options.grid)
        question.grid = parseNumber("grid", KnobType::Count, 1, maxCount * maxCount, *options.grid);
    if (options.grid && question.sms == 0)
        fail(ErrorKind::Usage,
             "--grid needs --sms or --device, since a compute capability has no number of SMs.");
    return {kernel.name, question, kernel.spilled,
            std::ranges::find(output.kernels, kernel) - output.kernels.begin() + 1};
}

std::vector<CompiledKernel> chosenKernels(std::vector<CompiledKernel> kernels,
                                          const std::optional<std::string>& wanted)
{
    if (!wanted && kernels.empty())
        return {{.resources = {.registersPerThread = 32}}};
    if (!wanted)
        return kernels;
    const auto count = std::ssize(kernels);
    if (const auto number = parseInteger(*wanted); number && *number >= 1 && *number <= count)
        return {kernels[*number - 1]};
    std::erase_if(kernels, [&](const CompiledKernel& each) {
        return parseInteger(*wanted) || !contains(each.name, *wanted);
    });
    if (kernels.empty())
        fail(ErrorKind::Usage, "--kernel {} is none of the {} that --from gave.", *wanted,
             counted(count, "kernel"));
    return kernels;
}

} // namespace

void occupancyCommand(const Options& options)
{
    const ToolOutput output = options.toolOutput ? readToolOutput(*options.toolOutput) : ToolOutput{};
    std::vector<NamedQuestion> questions;
    for (const CompiledKernel& kernel : chosenKernels(output.kernels, options.kernel))
        questions.push_back(questionFor(options, output, kernel));
    if (!options.json && !options.capability && !options.device && output.devices.size() > 1)
        print(fmt::format(
            "For the first of {} devices. \"warpline devices --from\" saves any of them as a profile.\n",
            output.devices.size()));
    print(options.json ? json::occupancyReport(questions) : text::occupancyReport(questions));
}

} // namespace warpline::app
