#include "engine/gpu/CompilerOutput.h"

#include "engine/base/Lines.h"
#include "engine/base/System.h"
#include "engine/gpu/NcuDetails.h"
#include "engine/gpu/ReportedDevice.h"

#include <algorithm>
#include <set>

namespace warpline {
namespace {

constexpr std::int64_t maxFigure = 1 << 20;

std::int64_t bounded(std::string_view number)
{
    return std::min(parseInteger(number).value_or(0), maxFigure);
}

/// Reads 32 from "Used 32 registers". The oldest ptxas writes "8+16 bytes smem", which add up.
std::int64_t numberBefore(std::string_view line, std::string_view words)
{
    const std::size_t end = line.find(words);
    if (end == std::string_view::npos)
        return 0;
    line = line.substr(0, end);
    std::int64_t sum = 0;
    for (const std::string_view term : split(line.substr(line.find_last_not_of("0123456789+") + 1), '+'))
        sum = std::min(sum + bounded(term), maxFigure);
    return sum;
}

std::string_view after(std::string_view line, std::string_view words)
{
    const std::size_t start = line.find(words);
    return start == std::string_view::npos ? "" : line.substr(start + words.size());
}

std::string_view leadingDigits(std::string_view text)
{
    return text.substr(0, text.find_first_not_of("0123456789"));
}

class KernelReader {
public:
    void take(const std::string& line)
    {
        const std::string lower = lowerCase(line);
        const auto original = [&](std::string_view part) {
            return std::string_view(line).substr(line.size() - part.size());
        };
        if (const std::string_view rest = after(lower, "compiling entry function "); !rest.empty()) {
            const std::string_view quoted = original(rest).substr(0, rest.rfind(" for "));
            // A word processor may have curled the quotes, which takes three bytes each.
            const std::size_t mark = quoted.empty() || isPrintableAscii(quoted.front()) ? 1 : 3;
            begin(quoted.size() > 2 * mark ? quoted.substr(mark, quoted.size() - 2 * mark) : quoted);
            if (contains(rest, "sm_"))
                m_pending->capability =
                    parseComputeCapability(leadingDigits(rest.substr(rest.rfind("sm_") + 3)));
        } else if (const std::string_view whose = after(lower, "function properties for "); !whose.empty()) {
            m_propertiesAreOwn = original(whose) == m_symbol;
        } else if (m_pending && m_propertiesAreOwn && contains(lower, "spill stores")) {
            m_pending->spilled = numberBefore(lower, " bytes spill stores");
        } else if (m_pending && contains(lower, "used ") && contains(lower, " registers") &&
                   !contains(lower, "warning")) {
            finish(numberBefore(lower, " registers"), numberBefore(lower, " bytes smem"),
                   numberBefore(lower, " barriers"));
        } else {
            takeObjectDump(lower, original(after(lower, "function ")));
        }
    }

    const std::vector<CompiledKernel>& kernels() const { return m_kernels; }
    bool sawName() const { return !m_symbol.empty(); }

private:
    void takeObjectDump(const std::string& lower, std::string_view function)
    {
        if (const std::string_view architecture = after(lower, "arch = sm_"); !architecture.empty()) {
            m_capability = parseComputeCapability(leadingDigits(architecture));
        } else if (function.ends_with(':') && !contains(lower, "in function")) {
            begin(function.substr(0, function.size() - 1));
            m_pending->capability = m_capability;
        } else if (m_pending && contains(lower, "reg:")) {
            // Only a kernel has parameters in the first constant bank.
            if (contains(lower, "constant[0]")) {
                // From 9.0 on, a figure above 0 includes the driver's own KiB.
                const Bytes reserved = m_capability && m_capability->major >= 9 ? kib : 0;
                const Bytes shared = bounded(leadingDigits(after(lower, "shared:")));
                finish(bounded(leadingDigits(after(lower, "reg:"))),
                       shared >= reserved ? shared - reserved : shared, 0);
            }
            m_pending.reset();
        }
    }

    void begin(std::string_view symbol)
    {
        m_symbol = symbol;
        m_propertiesAreOwn = false;
        m_pending = CompiledKernel{shortened(demangled(symbol), 4 * kib)};
    }

    void finish(std::int64_t registers, Bytes shared, std::int64_t barriers)
    {
        m_pending->resources = {0, static_cast<int>(registers), shared,
                                static_cast<int>(std::min<std::int64_t>(barriers, 16))};
        const std::string capability = toString(m_pending->capability.value_or(ComputeCapability{}));
        if (m_seen.emplace(m_pending->name, capability, registers, shared).second)
            m_kernels.push_back(*m_pending);
        m_pending.reset();
    }

    std::vector<CompiledKernel> m_kernels;
    std::set<std::tuple<std::string, std::string, std::int64_t, Bytes>> m_seen;
    std::optional<CompiledKernel> m_pending;
    std::optional<ComputeCapability> m_capability;
    std::string m_symbol;
    bool m_propertiesAreOwn = false;
};

} // namespace

ToolOutput parseToolOutput(std::string_view text)
{
    if (std::ssize(text) > maxPastedTextBytes)
        fail(ErrorKind::File, "The text is longer than {}, which is the limit.",
             formatBytes(maxPastedTextBytes));
    KernelReader reader;
    const std::vector<std::string> lines = tidyLines(text);
    for (const std::string& line : lines)
        reader.take(line);
    ToolOutput output{reader.kernels()};
    std::ranges::move(kernelsInNcuDetails(lines), std::back_inserter(output.kernels));
    if (looksLikeDeviceQuery(text))
        output.devices = parseDeviceQuery(text);
    if (output.kernels.empty() && output.devices.empty()) {
        fail(ErrorKind::File,
             "The text has no {} and no device. Warpline looked for \"Compiling entry function\" and \"Used "
             "N registers\" (ptxas -v), \"Function NAME:\" and \"REG:N\" (cuobjdump -res-usage), "
             "\"Registers Per Thread\" under a kernel's heading (ncu), and \"CUDA "
             "Capability Major/Minor version number\" (deviceQuery).",
             reader.sawName() ? "kernel with its registers," : "kernel");
    }
    return output;
}

} // namespace warpline
