#include "engine/process/source/Diagnostics.h"

#include "engine/base/Text.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr std::size_t maxDiagnostics = 200;
constexpr std::size_t maxDiagnosticBytes = 600;
constexpr std::size_t notFound = std::string_view::npos;

struct Explanation {
    /// Any of these, which bars separate, is part of the compiler's message.
    std::string_view signs;
    std::string_view text;
    Ending ending = Ending::CompileError;
};

constexpr auto explanations = std::to_array<Explanation>({
    {R"("cudaDeviceProp" has no member "clockRate")",
     "CUDA 13 dropped this field. Use cudaDeviceGetAttribute(&kHz, cudaDevAttrClockRate, device)."},
    {R"("cudaDeviceProp" has no member "memoryClockRate")",
     "CUDA 13 dropped this field. Use cudaDeviceGetAttribute(&kHz, cudaDevAttrMemoryClockRate, device)."},
    {R"("cudaDeviceProp" has no member "deviceOverlap")",
     "CUDA 13 dropped this field. Use asyncEngineCount > 0."},
    {R"("cudaDeviceProp" has no member "computeMode")",
     "CUDA 13 dropped this field. Use cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, device)."},
    {R"("cudaDeviceProp" has no member "kernelExecTimeoutEnabled")",
     "CUDA 13 dropped this field. Use cudaDeviceGetAttribute(&isOn, cudaDevAttrKernelExecTimeout, device)."},
    {R"(to "cudaMemLocation"|to 'cudaMemLocation')",
     "Since CUDA 13, cudaMemPrefetchAsync and cudaMemAdvise take a location in place of a device's number: "
     "cudaMemPrefetchAsync(p, bytes, cudaMemLocation{cudaMemLocationTypeDevice, device}, 0, stream)."},
    {R"("cudaThreadSynchronize" is undefined|"cudaThreadExit" is undefined)",
     "CUDA 13 dropped the cudaThread functions. Use cudaDeviceSynchronize and cudaDeviceReset."},
    {R"("__shfl" is undefined|"__shfl_down" is undefined|"__shfl_up" is undefined|)"
     R"("__shfl_xor" is undefined|"__ballot" is undefined|without '.sync')",
     "Since Volta, shuffles and votes take a mask, as in __shfl_down_sync(0xffffffff, value, delta)."},
    {"texture is not a template",
     "CUDA 12 dropped texture references. Read the memory through a const pointer, or use a texture object "
     "on a real GPU."},
    {"nvToolsExt.h: No such file|nvToolsExtCuda.h: No such file|nvToolsExtCudaRt.h: No such file",
     "CUDA 13 dropped this header's old place. Put nvtx3/ before its name, as in <nvtx3/nvToolsExt.h>."},
    {"helper_cuda.h: No such file|helper_functions.h: No such file|helper_timer.h: No such file|"
     "helper_string.h: No such file|helper_math.h: No such file",
     "This header is no part of CUDA. It is in the folder Common of NVIDIA's cuda-samples: give that folder "
     "with -I."},
    {"cublas_v2.h: No such file|cublas.h: No such file|cufft.h: No such file|cusparse.h: No such file|"
     "cusolverDn.h: No such file|cudnn.h: No such file|nccl.h: No such file|curand.h: No such file",
     "This library is not installed, and it runs only on a real GPU. Run the program on one, here or with "
     "--remote, or open a trace of it.",
     Ending::Unsupported},
    {"curand_kernel.h: No such file",
     "This header comes with cuRAND, which this toolkit lacks. Install it, and give its folder with -I."},
    {": No such file or directory", "If it is a header of yours, give its folder with -I."},
    {"undefined reference to `main'|required symbol `main'", "Give the file that has main() too."},
    {"undefined reference to|Unresolved extern function", "Give the file that defines it too."},
    {"requires .target sm_9|requires .target sm_1",
     "Without a GPU, kernels may use what compute capability 8.0 has. Run the program on a real GPU, here or "
     "with --remote, or open a trace of it.",
     Ending::Unsupported},
    {"unsupported GNU version", "Set NVCC_CCBIN to an older g++."},
});

const Explanation* explanationOf(std::string_view message)
{
    const auto isInMessage = [&](std::string_view sign) { return contains(message, sign); };
    const auto* found = std::ranges::find_if(explanations, [&](const Explanation& each) {
        return std::ranges::any_of(split(each.signs, '|'), isInMessage);
    });
    return found != explanations.end() ? found : nullptr;
}

struct PrintedPlace {
    std::string_view path;
    int line = 0;
    int column = 0;
};

/// Removes a number, and the `separator` before it, from the end of `text`. Returns 0 where there is none.
int takeLastNumber(std::string_view& text, char separator)
{
    const std::size_t start = text.rfind(separator);
    const std::int64_t number = start == notFound ? 0 : parseInteger(text.substr(start + 1)).value_or(0);
    if (number <= 0 || number > 1'000'000'000)
        return 0;
    text = text.substr(0, start);
    return static_cast<int>(number);
}

/// Reads "file(12)", "file:12" and "file:12:5".
PrintedPlace placeIn(std::string_view text)
{
    // The linker puts its own name first.
    if (const std::size_t linker = text.find("ld: "); linker != notFound)
        text.remove_prefix(linker + 4);
    if (text.ends_with(')')) {
        text.remove_suffix(1);
        const int line = takeLastNumber(text, '(');
        return {text, line};
    }
    const int last = takeLastNumber(text, ':');
    if (const int line = takeLastNumber(text, ':'); line > 0)
        return {text, line, last};
    return {text, last};
}

class DiagnosticReader {
public:
    explicit DiagnosticReader(const FileLookup& findFile) : m_findFile(findFile) {}

    void take(std::string_view line)
    {
        if (const std::size_t origin = line.rfind(" at line "); line.starts_with(' ') && origin != notFound)
            takeInstantiation(line.substr(origin + 9));
        else if (const std::size_t from = line.find(" from /"); from != notFound && !contains(line, ": "))
            noteOrigin(placeIn(line.substr(from + 6, line.size() - from - 7)));
        else if (const std::size_t required = line.find(":   required from"); required != notFound)
            noteOrigin(placeIn(line.substr(0, required)));
        else if (!line.starts_with(' '))
            takeHeading(line);
    }

    std::vector<Diagnostic> finish() &&
    {
        // Nobody can act on a warning from inside a library.
        std::erase_if(m_diagnostics,
                      [](const Diagnostic& each) { return !each.isError && each.location.line == 0; });
        return std::move(m_diagnostics);
    }

private:
    SourceLocation locate(const PrintedPlace& place) const
    {
        const std::optional<int> file = place.line > 0 ? m_findFile(place.path) : std::nullopt;
        return file ? SourceLocation{place.line, place.column, *file} : SourceLocation{};
    }

    /// The host compiler says first how it came to a header.
    void noteOrigin(const PrintedPlace& place)
    {
        if (m_origin.line == 0)
            m_origin = locate(place);
    }

    /// nvcc says that afterwards, as "12 of FILE".
    void takeInstantiation(std::string_view text)
    {
        const std::size_t of = text.find(" of ");
        if (of == notFound || m_diagnostics.empty() || m_diagnostics.back().location.line > 0)
            return;
        const std::int64_t line =
            std::min<std::int64_t>(parseInteger(text.substr(0, of)).value_or(0), 1 << 30);
        m_diagnostics.back().location = locate({trimmed(text.substr(of + 4)), static_cast<int>(line)});
    }

    void takeHeading(std::string_view line)
    {
        // These two only repeat that something failed.
        if (line.starts_with("collect2:") || contains(line, "aborted due to errors"))
            return;
        for (const std::string_view mark :
             {": undefined reference to", ": multiple definition of", ": required symbol"}) {
            if (const std::size_t start = line.find(mark); start != notFound)
                return add(line.substr(0, start), true, line.substr(start + 2));
        }
        std::size_t start = notFound;
        for (const std::string_view mark :
             {": error", ": fatal error", ": catastrophic error", ": warning", "; error", "ptxas error",
              "ptxas fatal", "nvcc fatal", "nvlink error"})
            start = std::min(start, line.find(mark));
        const std::size_t colon = start == notFound ? notFound : line.find(": ", start + 1);
        if (colon != notFound)
            add(line.substr(0, start), !line.substr(start).starts_with(": warning"), line.substr(colon + 2));
    }

    void add(std::string_view place, bool isError, std::string_view text)
    {
        Diagnostic diagnostic{locate(placeIn(place)), isError,
                              shortened(printable(trimmed(text)), maxDiagnosticBytes)};
        const SourceLocation origin = std::exchange(m_origin, {});
        if (diagnostic.location.line == 0)
            diagnostic.location = origin;
        if (const Explanation* explanation = explanationOf(diagnostic.message);
            explanation != nullptr && isError)
            diagnostic.message += fmt::format(". {}", explanation->text);
        // The passes for the device and for the host may each report it.
        const bool isRepeat = std::ranges::any_of(m_diagnostics, [&](const Diagnostic& other) {
            return other.location == diagnostic.location && other.message == diagnostic.message;
        });
        // Warnings leave room for errors.
        if (!isRepeat && m_diagnostics.size() < (isError ? maxDiagnostics : maxDiagnostics / 2))
            m_diagnostics.push_back(std::move(diagnostic));
    }

    const FileLookup& m_findFile;
    std::vector<Diagnostic> m_diagnostics;
    SourceLocation m_origin;
};

} // namespace

std::vector<Diagnostic> parseDiagnostics(std::string_view log, const FileLookup& findFile)
{
    DiagnosticReader reader(findFile);
    for (const std::string_view line : split(log, '\n'))
        reader.take(line);
    return std::move(reader).finish();
}

void noteFailedBuild(std::string_view log, Execution& execution)
{
    std::vector<Diagnostic>& diagnostics = execution.diagnostics;
    if (std::ranges::none_of(diagnostics, &Diagnostic::isError)) {
        const std::string_view end =
            trimmed(log.substr(log.size() - std::min(log.size(), maxDiagnosticBytes)));
        diagnostics.push_back({{}, true, end.empty() ? "nvcc failed with no message" : printable(end)});
    }
    const Diagnostic& first = *std::ranges::find_if(diagnostics, &Diagnostic::isError);
    const Explanation* explanation = explanationOf(first.message);
    execution.ending = explanation != nullptr ? explanation->ending : Ending::CompileError;
    execution.exitStatus = 1;
    execution.endingLocation = first.location;
    execution.endingMessage = "The program does not compile: " + first.message;
    if (!first.message.ends_with('.'))
        execution.endingMessage += '.';
}

} // namespace warpline
