#include "engine/workloads/heat/Heat.h"

#include "engine/base/Resources.h"
#include "engine/workloads/WorkloadList.h"
#include "kernels/Constants.h"

#include <mutex>

// The CPU compiles the rule for one cell from the kernel's own file.
// NOLINTBEGIN(bugprone-suspicious-include, bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
#define __host__
#define __device__
namespace warpline::kernels::onCpu {
#include "kernels/Heat.cu"
} // namespace warpline::kernels::onCpu
#undef __host__
#undef __device__
// NOLINTEND(bugprone-suspicious-include, bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

namespace warpline {
namespace {

using namespace schedule;
constexpr std::int64_t side = kernels::tileSide;
constexpr std::int64_t maxCells = std::int64_t{1} << 30;

void reference(std::span<const ReferenceArgument> arguments)
{
    const auto in = std::get<std::span<float>>(arguments[0]);
    const auto out = std::get<std::span<float>>(arguments[1]);
    const auto step = static_cast<int>(std::get<std::int64_t>(arguments[4]));
    using kernels::tileSide;
    const auto cell = [&](int x, int y) {
        return in[(y & (tileSide - 1)) * tileSide + (x & (tileSide - 1))];
    };
    for (int y = 0; y < tileSide; ++y) {
        for (int x = 0; x < tileSide; ++x) {
            const float neighbours = (cell(x - 1, y) + cell(x + 1, y)) + (cell(x, y - 1) + cell(x, y + 1));
            out[y * tileSide + x] = kernels::onCpu::nextTemperature(cell(x, y), neighbours, x, y, step);
        }
    }
}

std::string validate(const CostInputs& inputs, Bytes /*shared*/)
{
    const std::int64_t cells = inputs.integers[0] * inputs.integers[1];
    if (cells > maxCells || inputs.grid * inputs.block >= 2 * maxCells)
        return "It counts cells and threads in 32 bits, so the plate and the grid must be smaller";
    return "";
}

/// The same reference as the code of a Recipe. It uses the constants `width` and `steps`.
constexpr const char* heatRecipe = R"(// The plate repeats one tile, so the CPU needs to step only that.
static std::vector<float> tile(tileSide * tileSide), next(tile.size());
const auto cell = [](long long x, long long y) { return tile[(y & (tileSide - 1)) * tileSide + (x & (tileSide - 1))]; };
for (static int done = 0; done < (k + 1) * steps; ++done, tile.swap(next)) {
    for (int y = 0; y < tileSide; ++y) {
        for (int x = 0; x < tileSide; ++x) {
            const float neighbours = (cell(x - 1, y) + cell(x + 1, y)) + (cell(x, y - 1) + cell(x, y + 1));
            next[y * tileSide + x] = nextTemperature(cell(x, y), neighbours, x, y, done);
        }
    }
}
return cell(i % width, i / width);)";

/// Its reference works on one tile, whatever the plate's size.
const KernelDefinition& heatKernel()
{
    using enum ParameterType;
    static const KernelDefinition kernel{
        .name = "heatStep",
        .parameters = {{"in", Read}, {"out", Written}, {"width", Int, 1}, {"height", Int, 1}, {"step", Int}},
        .cost =
            [](const CostInputs&) { return ThreadCost{.instructions = 81, .accessWidth = sizeof(float)}; },
        .reference = reference,
        .source = embeddedFile("kernels/Heat.cu").value(),
        .nominalRegisters = 16,
        .elementsAccessed = [](const CostInputs& inputs,
                               std::size_t) { return inputs.integers[0] * inputs.integers[1]; },
        .validate = validate};
    return kernel;
}

/// Computes the tile at each snapshot on the CPU, when it is first asked for.
class Reference {
public:
    Reference(std::int64_t width, std::int64_t steps) : m_width(width), m_steps(steps) {}

    /// Returns one row of tiles.
    std::vector<float> patternOf(std::int64_t snapshot)
    {
        const std::scoped_lock lock(m_mutex);
        while (std::ssize(m_tiles) <= snapshot)
            advance();
        std::vector<float> pattern(side * m_width);
        for (std::int64_t i = 0; i < std::ssize(pattern); ++i)
            pattern[i] = m_tiles[snapshot][i / m_width * side + i % side];
        return pattern;
    }

private:
    void advance()
    {
        std::vector<float> next(side * side);
        std::vector<float> tile = m_tiles.empty() ? next : m_tiles.back();
        const std::int64_t firstStep = std::ssize(m_tiles) * m_steps;
        for (std::int64_t step = firstStep; step < firstStep + m_steps; ++step) {
            heatKernel().reference(
                std::array<ReferenceArgument, 5>{std::span(tile), std::span(next), side, side, step});
            tile.swap(next);
        }
        m_tiles.push_back(std::move(tile));
    }

    std::int64_t m_width;
    std::int64_t m_steps;
    std::mutex m_mutex;
    std::vector<std::vector<float>> m_tiles;
};

void requireUsable(const Experiment& experiment)
{
    for (const Knob* knob : {&knobs::columns, &knobs::rows}) {
        if (experiment.number(*knob) % side != 0)
            fail(ErrorKind::Usage, "--{} must be a multiple of {}, the side of the plate's tile.", knob->name,
                 side);
    }
    if (experiment.gpus(knobs::gpus).size() > 1)
        fail(ErrorKind::Usage, "heat runs on one GPU, and --gpus lists several.");
    if (experiment.flag(knobs::graph))
        fail(ErrorKind::Usage, "heat has host work between its launches, and cannot be a --graph.");
}

/// The pieces that every variant is made of. Each takes the number of a snapshot.
class Parts {
public:
    Parts(const Experiment& experiment, Schedule& schedule) : m_experiment(experiment), m_schedule(schedule)
    {
        const auto reference =
            std::make_shared<Reference>(experiment.number(knobs::columns), experiment.number(knobs::steps));
        // Each snapshot has host memory of its own, so that all can be checked after the timing.
        const bool isPinned = experiment.choice(knobs::snapshotMemory) == "pinned";
        const DeclaredBuffer snapshot{
            .name = "snapshot",
            .memory = isPinned ? MemoryKind::Pinned : MemoryKind::Pageable,
            .data = {.pictureWidth = experiment.number(knobs::columns)},
            .expectedOfElement = [reference](std::int64_t k) { return reference->patternOf(k); },
            .sizeFormula = bytes()};
        m_snapshots =
            schedule.declare(snapshot, schedule.constant("snapshots", experiment.number(knobs::snapshots)));
        schedule.recipes.push_back({m_snapshots, true, m_width * side, heatRecipe});
    }

    Expr bytes() const { return m_width * m_height * floatBytes; }
    Range all(const BufferRef& buffer) const { return {buffer, 0, bytes()}; }
    Range liveField(const Expr& k) const { return all(m_fields[(k + 1) * m_steps % 2]); }

    Statement stepsUpTo(const Expr& k, const StreamRef& stream) const
    {
        const Expr step = Expr::named("step");
        const Launch launch{
            &heatKernel(),
            (m_width * m_height + m_block - 1) / m_block,
            m_block,
            {all(m_fields[step % 2]), all(m_fields[(step + 1) % 2]), m_width, m_height, step}};
        const Issue issue{withResourceKnobs(launch, m_experiment), stream, {{"steps "}, step / m_steps}};
        return {For{step, k * m_steps, (k + 1) * m_steps, {{issue}}}};
    }

    Statement download(const Expr& k, const Range& source, const StreamRef& stream, bool async) const
    {
        return {Issue{Copy{all(m_snapshots[k]), source, async}, stream, {{"S"}, k}}};
    }

    Statement store(const Expr& k) const
    {
        return {Issue{HostWork{m_storeTime, {{all(m_snapshots[k]), false}}}, {}, {{"store "}, k}}};
    }

private:
    const Experiment& m_experiment;
    Schedule& m_schedule;
    Expr m_width = m_schedule.constant("width", m_experiment.number(knobs::columns));
    Expr m_height = m_schedule.constant("height", m_experiment.number(knobs::rows));
    Expr m_steps = m_schedule.constant("steps", m_experiment.number(knobs::steps));
    Expr m_block = m_schedule.constant("block", m_experiment.number(knobs::block));
    Expr m_storeTime = m_schedule.constant("storeTime", m_experiment.number(knobs::store));
    BufferRef m_fields = m_schedule.declare(DeclaredBuffer{.name = "field", .sizeFormula = bytes()}, 2);
    BufferRef m_snapshots;
};

Block build(const Experiment& experiment, const DeviceProfile& /*device*/, Schedule& schedule)
{
    requireUsable(experiment);
    const Parts parts(experiment, schedule);
    const std::string& variant = experiment.choice(knobs::variant);
    const Expr count = Expr::named("snapshots");
    const Expr shot = Expr::named("shot");
    if (variant == "sync") {
        const Statement download = parts.download(shot, parts.liveField(shot), {}, false);
        return {{For{shot, 0, count, {parts.stepsUpTo(shot, {}), download, parts.store(shot)}}}};
    }

    const bool hasTwoStreams = variant != "store-overlap";
    const StreamRef compute = hasTwoStreams ? schedule.declare(Stream{"compute"}) : StreamRef{};
    const StreamRef copy = hasTwoStreams ? schedule.declare(Stream{"copy"}) : StreamRef{};
    const EventRef ready = hasTwoStreams ? schedule.declare(Event{"ready"}) : EventRef{};
    std::optional<Range> spare;
    if (variant == "buffered")
        spare = parts.all(schedule.declare(DeclaredBuffer{.name = "spare", .sizeFormula = parts.bytes()}));
    const auto takeSnapshot = [&](const Expr& k, const Block& meanwhile) {
        Block calls;
        if (spare)
            calls.push_back({Issue{Copy{*spare, parts.liveField(k)}, compute, {{"spare "}, k}}});
        if (hasTwoStreams)
            append(calls, {{Issue{Record{ready}, compute}}, {Issue{Wait{ready}, copy}}});
        calls.push_back(parts.download(k, spare.value_or(parts.liveField(k)), copy, hasTwoStreams));
        append(calls, meanwhile);
        if (hasTwoStreams)
            calls.push_back({Issue{SyncStream{}, copy}});
        calls.push_back(parts.store(k));
        return calls;
    };
    Block body{parts.stepsUpTo(0, compute),
               {For{shot, 0, count - 1, takeSnapshot(shot, {parts.stepsUpTo(shot + 1, compute)})}}};
    append(body, takeSnapshot(count - 1, {}));
    return body;
}

} // namespace

const Workload& heatWorkload()
{
    static const Workload workload{
        .knobs = {&knobs::steps, &knobs::snapshots, &knobs::store, &knobs::block, &knobs::variant,
                  &knobs::snapshotMemory, &knobs::columns, &knobs::rows, &knobs::shared, &knobs::registers},
        .workSizeKnobs = {&knobs::steps, &knobs::snapshots, &knobs::store, &knobs::columns, &knobs::rows},
        .build = build,
        .title =
            [](const Experiment& experiment) {
                return fmt::format("Heat, {}, {} of {}, {}", experiment.choice(knobs::variant),
                                   counted(experiment.number(knobs::snapshots), "snapshot"),
                                   counted(experiment.number(knobs::steps), "step"),
                                   experiment.choice(knobs::snapshotMemory));
            },
        .kernels = {&heatKernel()},
        .serialBaseline = [](const Experiment& experiment,
                             const DeviceProfile&) { return experiment.with(knobs::variant, "sync"); },
        .fixRace =
            [](const Run& run, const std::vector<Race>&, const PredictTotal&, const std::stop_token&) {
                return std::optional(
                    RaceFix{run.experiment().with(knobs::variant, "buffered"), "variant buffered"});
            },
        .hasSnapshots = true};
    return workload;
}

} // namespace warpline
