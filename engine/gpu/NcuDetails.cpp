#include "engine/gpu/NcuDetails.h"

#include "engine/base/System.h"
#include "engine/base/Text.h"

#include <algorithm>
#include <set>

namespace warpline {
namespace {

/// Reads the end of a metric's line, in lower case: "register/thread 38" or "kbyte/block 1.02".
std::int64_t metricValue(std::string_view unitAndValue)
{
    constexpr std::int64_t maxValue = 1 << 20;
    std::string number(unitAndValue.substr(unitAndValue.rfind(' ') + 1));
    const bool isScaled = trimmed(unitAndValue).starts_with('k');
    // The locale decides the marks. Only a scaled figure has decimals.
    if (isScaled)
        std::ranges::replace(number, ',', '.');
    else
        std::erase_if(number, [](char letter) { return contains(".,'", {&letter, 1}); });
    std::int64_t value =
        std::clamp<std::int64_t>(parseDecimal(number, isScaled ? 3 : 0).value_or(0), 0, maxValue);
    if (!isScaled)
        return value;
    if (trimmed(unitAndValue).starts_with("ki"))
        value = value * kib / 1000;
    // Two decimals leave the size open by 5 bytes, and 49.15 Kbyte is surely 49,152.
    const std::int64_t round = (value + 64) / 128 * 128;
    return std::abs(round - value) <= 6 ? round : value;
}

/// "f(int) (864, 1, 1)x(256, 1, 1)", or in older versions "f(int), 2021-Mar-01 12:00:00", gives "f(int)".
std::string_view kernelInHeading(std::string_view heading)
{
    if (const std::size_t times = heading.rfind(")x("); times != std::string_view::npos)
        return heading.substr(0, heading.rfind(" (", times));
    return heading.substr(0, heading.rfind(", 20"));
}

class NcuReader {
public:
    void take(std::string_view line)
    {
        const std::string lower = lowerCase(line);
        const std::size_t context = lower.rfind(", context ");
        if (line.starts_with('"') && contains(line, "\",\"")) {
            takeCsvRow(line);
        } else if (context != std::string::npos && contains(lower.substr(context), ", stream ")) {
            const std::size_t capability = lower.find(", cc ", context);
            beginLaunch(kernelInHeading(line.substr(0, context)),
                        capability == std::string::npos ? "" : line.substr(capability + 5));
        } else {
            takeMetric(lower);
        }
    }

    std::vector<CompiledKernel> finish() &&
    {
        endLaunch();
        return std::move(m_kernels);
    }

private:
    void beginLaunch(std::string_view name, std::string_view capability)
    {
        endLaunch();
        m_launch = CompiledKernel{shortened(demangled(name), 4 * kib), parseComputeCapability(capability)};
        m_sharedByKind = {};
    }

    void endLaunch()
    {
        if (!m_launch || m_launch->resources.registersPerThread == 0)
            return;
        BlockResources& block = m_launch->resources;
        block.shared = m_sharedByKind.first + m_sharedByKind.second;
        if (m_seen.emplace(m_launch->name, block.threads, block.registersPerThread, block.shared).second)
            m_kernels.push_back(*m_launch);
    }

    void takeMetric(std::string_view lower)
    {
        const auto value = [lower](std::string_view metric) {
            const bool isThatMetric =
                lower.starts_with(metric) && lower.find_last_of("0123456789") == lower.size() - 1;
            return isThatMetric ? std::optional(metricValue(lower.substr(metric.size()))) : std::nullopt;
        };
        if (!m_launch)
            return;
        BlockResources& block = m_launch->resources;
        // A sentence of advice may begin a line with a metric's name too, but comes after the table.
        if (block.threads == 0)
            block.threads = static_cast<int>(value("block size ").value_or(0));
        if (block.registersPerThread == 0)
            block.registersPerThread = static_cast<int>(value("registers per thread ").value_or(0));
        m_sharedByKind.first = value("static shared memory per block ").value_or(m_sharedByKind.first);
        m_sharedByKind.second = value("dynamic shared memory per block ").value_or(m_sharedByKind.second);
        if (const std::optional<Bytes> carveOut = value("shared memory configuration size "))
            m_launch->carveOut = carveOut;
    }

    /// ncu quotes every cell up to the metric's value.
    void takeCsvRow(std::string_view line)
    {
        std::vector<std::string> cells;
        for (std::size_t at = 1; at < line.size();) {
            const std::size_t end = std::min(line.find('"', at), line.size());
            cells.emplace_back(line.substr(at, end - at));
            at = end + 3;
        }
        if (std::ranges::count(cells, "Metric Name") > 0) {
            m_titles = cells;
            return;
        }
        const auto cell = [&](std::string_view title) {
            const auto column =
                static_cast<std::size_t>(std::ranges::find(m_titles, title) - m_titles.begin());
            return column < std::min(cells.size(), m_titles.size()) ? cells[column] : "";
        };
        if (const std::string id = cell("ID"); std::exchange(m_launchId, id) != id)
            beginLaunch(cell("Kernel Name"), cell("CC"));
        takeMetric(lowerCase(joined({cell("Metric Name"), cell("Metric Unit"), cell("Metric Value")}, " ")));
    }

    std::vector<CompiledKernel> m_kernels;
    std::set<std::tuple<std::string, int, int, Bytes>> m_seen;
    std::optional<CompiledKernel> m_launch;
    /// The launch's static and dynamic shared memory.
    std::pair<Bytes, Bytes> m_sharedByKind;
    std::vector<std::string> m_titles;
    std::string m_launchId;
};

} // namespace

std::vector<CompiledKernel> kernelsInNcuDetails(const std::vector<std::string>& lines)
{
    NcuReader reader;
    for (const std::string& line : lines)
        reader.take(line);
    return std::move(reader).finish();
}

} // namespace warpline
