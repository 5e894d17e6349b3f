#include "engine/simulator/Simulator.h"

#include "engine/base/Progress.h"
#include "engine/workloads/Workloads.h"

namespace warpline {
namespace {

constexpr int side = Snapshot::side;
using Tiles = Table<BufferId, std::vector<float>>;

struct Moment {
    Nanoseconds time;
    CallId call;
    /// The row that a copy moves at this moment.
    int row = 0;

    auto operator<=>(const Moment&) const = default;
};

void perform(const Call& call, const KernelDefinitions& definitions, int row, Tiles& tiles)
{
    if (const auto* copy = std::get_if<program::Copy>(&call.action)) {
        std::copy_n(&tiles[copy->source.buffer][row * side], side, &tiles[copy->target.buffer][row * side]);
    } else if (const auto* launch = std::get_if<program::Launch>(&call.action)) {
        std::vector<ReferenceArgument> arguments;
        for (const program::Argument& argument : launch->arguments) {
            if (const auto* range = std::get_if<program::Range>(&argument))
                arguments.emplace_back(std::span(tiles[range->buffer]));
            else
                arguments.emplace_back(std::get<std::int64_t>(argument));
        }
        definitions[launch->kernel]->reference(arguments);
    }
}

} // namespace

std::vector<Snapshot> replaySnapshots(const Run& run, const std::stop_token& stop)
{
    if (!hasSnapshots(run.experiment()))
        return {};
    // The kernels run on the CPU with no checks, so a stored Program is not trusted with them.
    const Program program = buildProgram(run.experiment(), run.device);
    const KernelDefinitions definitions = definitionsOf(program);
    const BufferDataTable data = buildBufferData(run.experiment(), run.device);

    std::vector<Moment> moments;
    for (const Operation& operation : run.trace.operations) {
        if (!program.calls.contains(operation.call))
            continue;
        if (operation.kind == OpKind::Kernel) {
            moments.push_back({operation.end, operation.call});
            continue;
        }
        for (int row = 0; row < side; ++row)
            moments.push_back({operation.start + operation.duration() / side * row, operation.call, row});
    }
    std::ranges::sort(moments);

    Tiles tiles(program.buffers.size(), std::vector<float>(Snapshot().cells.size()));
    for (const Moment& moment : moments) {
        throwIfStopped(stop);
        perform(program.calls[moment.call], definitions, moment.row, tiles);
    }
    std::vector<Snapshot> snapshots;
    for (const BufferId id : program.buffers.ids()) {
        const BufferData& buffer = data[id];
        if (buffer.pictureWidth == 0)
            continue;
        const std::vector<float> expected = buffer.expected();
        Snapshot& snapshot = snapshots.emplace_back();
        for (int row = 0; row < side; ++row)
            snapshot.setRow(row, std::span(tiles[id]).subspan(row * side),
                            std::span(expected).subspan(row * buffer.pictureWidth));
    }
    return snapshots;
}

std::vector<Snapshot> expectedSnapshots(const Run& run)
{
    std::vector<Snapshot> snapshots;
    if (!hasSnapshots(run.experiment()))
        return snapshots;
    for (const BufferData& buffer : buildBufferData(run.experiment(), run.device)) {
        if (buffer.pictureWidth == 0)
            continue;
        const std::vector<float> tiles = buffer.expected();
        snapshots.push_back(snapshotOf(tiles, tiles, buffer.pictureWidth));
    }
    return snapshots;
}

} // namespace warpline
