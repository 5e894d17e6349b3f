#include "engine/files/session/ExecutionChecks.h"

#include "engine/base/Text.h"
#include "engine/files/session/Fields.h"

#include <algorithm>

namespace warpline {
namespace {

/// The sum of each count stays below this, so that a report can multiply it by a sector's bytes.
constexpr std::int64_t maxCountSum = std::int64_t{1} << 57;
constexpr std::size_t lanesOfWarp = 32;
constexpr Bytes maxAccessWidth = 64;

class ExecutionValidator {
public:
    ExecutionValidator(const Execution& execution, const Program& program)
        : m_execution(execution), m_program(program)
    {
    }

    void checkAll()
    {
        require(m_execution.files.size() <= maxSourceFiles, "number of files");
        require(m_execution.ending <= Ending::OutputLimit, "ending");
        require(isUpTo(m_execution.exitStatus, 255), "exit status");
        check(m_execution.endingLocation);
        if (m_execution.kernelFailure)
            check(m_execution.kernelFailure->location);
        for (const SourceLocation& location : m_program.locations)
            check(location);
        for (const Diagnostic& diagnostic : m_execution.diagnostics)
            check(diagnostic.location);
        for (const KernelCounts& kernel : m_execution.kernels)
            check(kernel);
        for (const OutOfBounds& access : m_execution.outOfBounds)
            check(access);
    }

private:
    /// A running sum for each field of WarpCounts.
    using Sums = std::array<std::int64_t, sizeof(WarpCounts) / sizeof(std::int64_t)>;

    static void require(bool isPossible, std::string_view what)
    {
        if (!isPossible)
            failDamaged(fmt::format("a program's result has an impossible {}", what));
    }

    static bool isUpTo(std::int64_t value, std::int64_t max) { return value >= 0 && value <= max; }

    static void addTo(std::int64_t& sum, std::int64_t count)
    {
        require(isUpTo(count, maxCountSum - sum), "count");
        sum += count;
    }

    static void addTo(Sums& sums, const WarpCounts& counts)
    {
        std::size_t column = 0;
        std::apply([&](auto... count) { (addTo(sums.at(column++), count), ...); }, stored::fieldsOf(counts));
    }

    void check(const SourceLocation& location) const
    {
        constexpr int maxPosition = 1 << 30;
        const bool namesFile = location.line > 0 || location.file != 0;
        require(isUpTo(location.line, maxPosition) && isUpTo(location.column, maxPosition) &&
                    (!namesFile || isUpTo(location.file, std::ssize(m_execution.files) - 1)),
                "source location");
    }

    static void check(const SampleAccess& sample)
    {
        const auto isAddress = [](Bytes address) { return isUpTo(address, maxCountSum); };
        require(sample.addresses.size() <= lanesOfWarp && std::ranges::all_of(sample.addresses, isAddress) &&
                    isUpTo(sample.width, maxAccessWidth) && (sample.addresses.empty() || sample.width > 0),
                "access");
    }

    void check(const KernelCounts& kernel)
    {
        const BlockResources& block = kernel.resources;
        require(isUpTo(kernel.launches, maxCountSum) && kernel.limit <= KernelLimit::Link &&
                    isUpTo(block.threads, 1024) && isUpTo(block.registersPerThread, 256) &&
                    isUpTo(block.shared, gib) && isUpTo(block.barriers, 16),
                "kernel");
        check(kernel.location);
        addTo(m_kernelSums, kernel.total);
        for (const LineCounts& line : kernel.lines) {
            check(line.location);
            addTo(m_lineSums, line.counts);
            check(line.globalSample);
            check(line.sharedSample);
            require(line.branchSample.size() <= lanesOfWarp, "branch");
        }
    }

    void check(const OutOfBounds& access)
    {
        check(access.location);
        addTo(m_outOfBoundsSum, access.count);
        const auto isIndex = [](const Dim3& index) {
            return isUpTo(index.x, std::numeric_limits<int>::max()) && isUpTo(index.y, 65'535) &&
                   isUpTo(index.z, 65'535);
        };
        // Where no buffer is near, the offset means nothing.
        const bool offsetFits =
            access.buffer.empty() || (access.offset > -maxCountSum && access.offset < maxCountSum);
        require((!isSet(access.launch) || m_program.calls.contains(access.launch)) && isIndex(access.block) &&
                    isIndex(access.thread) && isUpTo(access.width, maxCountSum) &&
                    isUpTo(access.bufferBytes, maxCountSum) && offsetFits,
                "access outside a buffer");
    }

    const Execution& m_execution;
    const Program& m_program;
    Sums m_kernelSums{};
    Sums m_lineSums{};
    std::int64_t m_outOfBoundsSum = 0;
};

/// The length of the colour code, such as ESC[1;31m, at the start of `text`. It is 0 where there is none.
std::size_t colourCodeLength(std::string_view text)
{
    if (!text.starts_with("\x1b["))
        return 0;
    const std::size_t last = text.find_first_not_of("0123456789;?", 2);
    if (last == std::string_view::npos || text[last] < 'A')
        return 0;
    return last + 1;
}

} // namespace

std::string printableLines(std::string_view text)
{
    std::string clean;
    while (true) {
        const std::size_t special = text.find_first_of("\n\r\t\x1b");
        clean += printable(text.substr(0, special));
        if (special == std::string_view::npos)
            return clean;
        text.remove_prefix(special);
        if (text.front() == '\n' || text.front() == '\t')
            clean += text.front();
        else if (text.front() == '\r' && !text.starts_with("\r\n"))
            clean += '\n';
        text.remove_prefix(std::max<std::size_t>(colourCodeLength(text), 1));
    }
}

void requireValid(const Execution& execution, const Program& program)
{
    ExecutionValidator(execution, program).checkAll();
}

} // namespace warpline
