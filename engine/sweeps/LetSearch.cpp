#include "engine/sweeps/LetSearch.h"

#include "engine/program/BusyKernel.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptLets.h"

#include <bit>
#include <map>

namespace warpline {
namespace {

using script::TopLevelLet;

/// How much a Program does of each kind of work, however that is cut up. The key names the kind.
using WorkTotals = std::map<std::string, double>;

void addTransfer(WorkTotals& totals, const Program& program, const Call& call)
{
    for (const program::Touch& touch : touchesOf(program, call)) {
        // The elements of an array count together, since a let may set its length.
        const std::string& name = program.buffers[touch.range.buffer].name;
        const char* access = touch.writes ? "bytes to " : "bytes from ";
        totals[access + name.substr(0, name.find(' '))] += static_cast<double>(touch.range.bytes);
    }
}

void addLaunch(WorkTotals& totals, const Program& program, const program::Launch& launch)
{
    const Kernel& kernel = program.kernels[launch.kernel];
    if (kernel.key == busyKernel().name) {
        // A kernel of a stated length that takes half of the GPU does half of the work.
        const std::vector<std::int64_t> integers = integersOf(launch);
        const double share = std::min(ratio(launch.grid.count(), integers.at(1)), 1.0);
        totals["time of " + kernel.name] += static_cast<double>(integers.at(0)) * share;
        return;
    }
    totals["time of " + kernel.name] += static_cast<double>(launch.statedTime + kernel.cost.fixedTime);
    for (const program::Argument& argument : launch.arguments) {
        if (const auto* range = std::get_if<program::Range>(&argument);
            range != nullptr && kernel.cost.accessWidth > 0)
            totals["steps of " + kernel.name] +=
                static_cast<double>(range->bytes) * (1 + kernel.cost.dependentSteps);
    }
}

WorkTotals workTotalsOf(const Program& program)
{
    WorkTotals totals;
    for (const Call& call : program.calls) {
        if (program::holdsOneOf<program::Copy, program::PeerCopy, program::Memset, program::HostRead>(
                call.action))
            addTransfer(totals, program, call);
        else if (const auto* launch = std::get_if<program::Launch>(&call.action))
            addLaunch(totals, program, *launch);
        else if (const auto* work = std::get_if<program::HostWork>(&call.action))
            totals["host"] += static_cast<double>(work->time);
        else if (const auto* function = std::get_if<program::HostFunction>(&call.action))
            totals["host"] += static_cast<double>(function->time);
    }
    return totals;
}

bool isAsMuchWork(const WorkTotals& first, const WorkTotals& other)
{
    // Dividing a time among chunks drops a few nanoseconds.
    constexpr double tolerance = 0.001;
    return std::ranges::equal(first, other, [](const auto& a, const auto& b) {
        return a.first == b.first && std::abs(a.second - b.second) <= tolerance * a.second;
    });
}

/// The slider's stops, thinned out to about one for each doubling.
std::vector<std::int64_t> searchedValuesOf(const TopLevelLet& let)
{
    static constexpr std::int64_t maxCount = 256;
    const std::int64_t own = let.value.value();
    std::vector<std::int64_t> values = stopsOf(let);
    if (let.unit != script::LetUnit::Count)
        return values;
    std::erase_if(values, [own](std::int64_t value) {
        const bool isRound = value <= 4 || std::has_single_bit(static_cast<std::uint64_t>(value)) ||
                             value % std::max<std::int64_t>(own, 1) == 0 || own % value == 0;
        return value != own && (!isRound || value > std::max(maxCount, 4 * own));
    });
    return values;
}

class LetSearch {
public:
    LetSearch(const Experiment& script, const DeviceProfile& model, const std::stop_token& stop,
              const ProgressCallback& progress)
        : m_script(script), m_model(model), m_stop(stop), m_progress(progress), m_lets(letsOf(script))
    {
        // A formula follows the plain numbers that it is made of.
        std::erase_if(m_lets, [](const TopLevelLet& let) { return !let.value; });
        for (const TopLevelLet& let : m_lets)
            m_own.push_back(*let.value);
        m_best = m_own;
        const Program program = buildProgram(script, model);
        m_work = workTotalsOf(program);
        m_mayRace = !findRaces(program, stop).empty();
        m_times[m_own] = predictTotal(program, model, stop);
    }

    std::vector<SearchVariant> run()
    {
        for (std::size_t i = 0; i < m_lets.size(); ++i) {
            if (tryAlone(i))
                m_free.push_back(i);
        }
        if (m_free.empty())
            fail(ErrorKind::Usage, "Find the best has nothing to vary. It needs a top-level let, such as "
                                   "chunks or streams, that "
                                   "changes how the script's work is done and not how much there is.");
        // More chunks gain nothing without more streams, so the lets move in pairs.
        for (Values before; before != m_best;) {
            before = m_best;
            for (std::size_t i = 0; i < m_free.size(); ++i) {
                for (std::size_t j = i + 1; j < m_free.size(); ++j)
                    tryPair(m_free[i], m_free[j]);
            }
        }
        return variants();
    }

private:
    /// One for each let.
    using Values = std::vector<std::int64_t>;
    static constexpr std::int64_t maxTries = 1000;

    Experiment experimentAt(const Values& values) const
    {
        Experiment changed = m_script;
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (values[i] != m_own[i])
                changed = withLet(changed, m_lets[i].name, values[i]);
        }
        return changed;
    }

    std::optional<Nanoseconds> simulateIfFair(const Values& values) const
    {
        const Program program = buildProgram(experimentAt(values), m_model);
        if (!isAsMuchWork(m_work, workTotalsOf(program)) ||
            (!m_mayRace && !findRaces(program, m_stop).empty()))
            return std::nullopt;
        return predictTotal(program, m_model, m_stop);
    }

    /// Returns whether the script runs at these values, and does the same work.
    bool tryValues(const Values& values)
    {
        if (!m_times.contains(values)) {
            if (std::ssize(m_times) >= maxTries)
                return false;
            throwIfStopped(m_stop);
            m_progress({0.5 * ratio(std::ssize(m_times), maxTries), "Searching in the simulator"});
            m_times[values] = attempt([&] { return simulateIfFair(values); }).value_or(std::nullopt);
        }
        const std::optional<Nanoseconds> time = m_times.at(values);
        if (time && *time < m_times.at(m_best))
            m_best = values;
        return time.has_value();
    }

    /// Returns whether any other value of the let keeps the work.
    bool tryAlone(std::size_t let)
    {
        bool isFree = false;
        Values values = m_own;
        for (const std::int64_t value : searchedValuesOf(m_lets[let])) {
            values[let] = value;
            if (value != m_own[let] && tryValues(values))
                isFree = true;
        }
        return isFree;
    }

    void tryPair(std::size_t first, std::size_t other)
    {
        Values values = m_best;
        for (const std::int64_t firstValue : searchedValuesOf(m_lets[first])) {
            values[first] = firstValue;
            for (const std::int64_t otherValue : searchedValuesOf(m_lets[other])) {
                values[other] = otherValue;
                tryValues(values);
            }
        }
    }

    std::vector<SearchVariant> variants() const
    {
        std::multimap<std::size_t, SearchVariant> byChanges;
        for (const auto& [values, time] : m_times) {
            if (!time)
                continue;
            SearchVariant variant{experimentAt(values), *time};
            std::size_t changes = 0;
            for (const std::size_t let : m_free) {
                variant.settings.emplace_back(m_lets[let].name,
                                              script::writeValue(m_lets[let].unit, values[let]));
                changes += values[let] != m_own[let] ? 1 : 0;
            }
            byChanges.emplace(changes, std::move(variant));
        }
        std::vector<SearchVariant> all;
        for (auto& entry : byChanges)
            all.push_back(std::move(entry.second));
        return all;
    }

    const Experiment& m_script;
    const DeviceProfile& m_model;
    const std::stop_token& m_stop;
    const ProgressCallback& m_progress;
    std::vector<TopLevelLet> m_lets;
    Values m_own;
    Values m_best;
    /// The lets that can change without changing the work.
    std::vector<std::size_t> m_free;
    WorkTotals m_work;
    bool m_mayRace = false;
    /// A time is missing where the script cannot run, does other work or races.
    std::map<Values, std::optional<Nanoseconds>> m_times;
};

} // namespace

std::vector<SearchVariant> searchLets(const Experiment& script, const DeviceProfile& model,
                                      const std::stop_token& stop, const ProgressCallback& progress)
{
    return LetSearch(script, model, stop, progress).run();
}

} // namespace warpline
