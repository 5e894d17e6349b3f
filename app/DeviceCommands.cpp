#include "app/Backends.h"
#include "app/Commands.h"
#include "app/Console.h"
#include "engine/backends/LocalBackend.h"
#include "engine/backends/WorkerServer.h"
#include "engine/core/Files.h"
#include "engine/core/Text.h"
#include "engine/device/Figures.h"
#include "engine/device/ProfileFile.h"
#include "engine/formats/JsonReport.h"
#include "engine/formats/OccupancyReport.h"
#include "engine/formats/TextReport.h"
#include "engine/streams/Lines.h"
#include "engine/studies/Calibration.h"

#include <iostream>

namespace warpline::app {
namespace {

std::int64_t parseNumber(std::string_view flag, KnobType type, std::int64_t minimum, std::int64_t maximum,
                         const std::string& text)
{
    const Knob knob{
        .name = flag, .group = KnobGroup::More, .type = type, .minimum = minimum, .maximum = maximum};
    return std::get<std::int64_t>(knob.parse(text));
}

// Values beyond what any GPU allows are a fair question, whose answer is that the kernel cannot launch.
constexpr std::int64_t absurd = 1 << 20;

ToolOutput readToolOutput(const std::string& path)
{
    const std::string text = readFile(path == "-" ? "/dev/stdin" : path, largestPastedText);
    try {
        return parseToolOutput(text);
    } catch (const Error& error) {
        fail(ErrorKind::File, "Cannot use {}. {}", path == "-" ? "standard input" : path, error.what());
    }
}

/// The flags' own, else that of deviceQuery's output, else the kernel's.
void setDevice(LaunchQuestion& question, const OccupancyOptions& options, const ToolOutput& output,
               const CompiledKernel& kernel)
{
    if (options.capability && !options.device) {
        const auto capability = parseComputeCapability(*options.capability);
        if (!capability)
            fail(ErrorKind::Usage, "--cc must look like 8.6, not \"{}\".", *options.capability);
        question.capability = architectureOf(*capability).capability;
    } else if (!options.capability && (options.device || !output.devices.empty())) {
        const DeviceProfile device = options.device ? loadProfile(*options.device) : output.devices.front();
        question.capability = device.capability;
        question.sms = device.sms;
    } else if (!options.capability && kernel.capability) {
        question.capability = architectureOf(*kernel.capability).capability;
    } else if (options.capability) {
        fail(ErrorKind::Usage, "Give either --cc or --device, not both.");
    } else {
        fail(ErrorKind::Usage, "Give either --cc (such as 8.6) or --device (such as h200).");
    }
}

NamedQuestion questionFor(const OccupancyOptions& options, const ToolOutput& output,
                          const CompiledKernel& kernel)
{
    LaunchQuestion question{.block = kernel.resources, .setup = {.optsIn = !options.withoutOptIn}};
    question.setSides(parseBlockSides(options.block));
    if (options.registers)
        question.block.registersPerThread =
            static_cast<int>(parseNumber("registers", KnobType::Count, 0, absurd, *options.registers));
    question.block.shared += parseNumber("shared", KnobType::Size, 0, gib, options.shared);
    if (options.barriers)
        question.block.barriers =
            static_cast<int>(parseNumber("barriers", KnobType::Count, 0, 16, *options.barriers));
    setDevice(question, options, output, kernel);

    if (const auto& size = options.carveOut; size && size->ends_with('%'))
        question.setup.carveOut =
            question.architecture().sharedPerSm *
            parseNumber("carve-out", KnobType::Count, 0, 100, size->substr(0, size->size() - 1)) / 100;
    else if (size)
        question.setup.carveOut = parseNumber("carve-out", KnobType::Size, 0, gib, *size);
    if (options.sms)
        question.sms = static_cast<int>(parseNumber("sms", KnobType::Count, 1, 4096, *options.sms));
    if (options.grid)
        question.grid = parseNumber("grid", KnobType::Count, 1, absurd * absurd, *options.grid);
    if (options.grid && question.sms == 0)
        fail(ErrorKind::Usage,
             "--grid needs --sms or --device, since a compute capability has no number of SMs.");
    return {kernel.name, question, kernel.spilled,
            std::ranges::find(output.kernels, kernel) - output.kernels.begin() + 1};
}

std::vector<CompiledKernel> chosenKernels(std::vector<CompiledKernel> kernels,
                                          const std::optional<std::string>& wanted)
{
    if (!wanted)
        return kernels.empty() ? std::vector<CompiledKernel>{{.resources = {.registersPerThread = 32}}}
                               : kernels;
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

ExitStatus occupancyCommand(const OccupancyOptions& options)
{
    const ToolOutput output = options.from ? readToolOutput(*options.from) : ToolOutput{};
    std::vector<NamedQuestion> questions;
    for (const CompiledKernel& kernel : chosenKernels(output.kernels, options.kernel))
        questions.push_back(questionFor(options, output, kernel));
    if (!options.json && !options.capability && !options.device && output.devices.size() > 1)
        print(fmt::format(
            "For the first of {} devices. \"warpline devices --from\" saves any of them as a profile.\n",
            output.devices.size()));
    print(options.json ? json::occupancyReport(questions) : text::occupancyReport(questions));
    return ExitStatus::Done;
}

ExitStatus devicesCommand(const DevicesOptions& options)
{
    DeviceList devices = options.from ? DeviceList{} : backendFor(options.remote)->devices();
    for (const DeviceProfile& profile :
         options.from ? readToolOutput(*options.from).devices : std::vector<DeviceProfile>()) {
        // Only what the text said: the profile's other figures are borrowed.
        std::vector<DeviceProperty> said{
            {"compute_capability", "Compute capability", toString(profile.capability)},
            {"sms", "Multiprocessors", std::int64_t{profile.sms}}};
        if (isMeasured(profile, &DeviceProfile::clockMhz))
            said.push_back({"clock_khz", "Largest clock rate (kHz)",
                            std::int64_t{std::llround(profile.clockMhz * 1000)}});
        if (isMeasured(profile, &DeviceProfile::copyEngines))
            said.push_back({"copy_engines", "Copy engines", std::int64_t{profile.copyEngines}});
        devices.gpus.push_back({static_cast<GpuOrdinal>(devices.gpus.size()), profile, said});
    }
    if (options.from && devices.gpus.empty())
        fail(ErrorKind::File, "{} has kernels and no device. \"warpline occupancy --from\" reads those.",
             *options.from);
    if (options.output) {
        requireDifferent(options.from.value_or(""), *options.output);
        const std::int64_t which =
            parseNumber("gpus", KnobType::Count, 0, std::ssize(devices.gpus) - 1, options.gpu);
        writeFile(*options.output, serializeProfile(devices.gpus[which].profile));
    }
    print(options.json ? json::deviceReport(devices) : text::deviceReport(devices));
    return ExitStatus::Done;
}

ExitStatus calibrateCommand(const CalibrateOptions& options)
{
    const auto gpu =
        static_cast<GpuOrdinal>(parseNumber("gpus", KnobType::Count, 0, knobs::gpus.maximum, options.gpu));
    requireWritable(options.output);
    const DeviceProfile profile = calibrate(*backendFor(options.remote), gpu, {}, consoleProgress());
    const std::string document = serializeProfile(profile);
    writeFile(options.output, document);
    print(options.json
              ? document
              : fmt::format("{}: {:.1f} GB/s up, {:.1f} GB/s down, {:.0f} GB/s in device memory.\n"
                            "Saved as {}. Anyone can simulate this machine with --device and that file.\n",
                            profile.name, profile.uploadRate, profile.downloadRate, profile.memoryRate,
                            options.output));
    return ExitStatus::Done;
}

ExitStatus workerCommand(const std::optional<std::string>& idle)
{
    const Nanoseconds patience =
        parseNumber("idle", KnobType::Duration, 0, 86'400 * second, idle.value_or("0"));
    LocalBackend backend;
    // A remote worker must answer a cancel itself. A local one is ended by its parent.
    if (idle)
        backend.keepLongRunsCancellable();
    serveBackend(backend, std::cin, std::cout, {patience, [] { std::_Exit(0); }});
    return ExitStatus::Done;
}

} // namespace warpline::app
