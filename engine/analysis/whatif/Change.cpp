#include "engine/analysis/whatif/Change.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr std::array<std::string_view, 8> changeNames{
    "faster", "pinned", "link", "no-free", "no-default-stream", "chunks", "no-sync", "graph"};

constexpr double maxChunks = 1024;
constexpr double minAmount = 0.01;
constexpr double maxAmount = 10'000;
/// What a menu offers where the change needs a number.
constexpr double usualChunks = 8;
constexpr double usualSpeedUp = 2;

/// Returns 0 for text that is no number. `unit` may follow the number.
double amountIn(std::string_view text, std::string_view unit)
{
    constexpr int digits = 6;
    text = trimmed(text);
    if (lowerCase(text).ends_with(unit))
        text.remove_suffix(unit.size());
    return static_cast<double>(parseDecimal(trimmed(text), digits).value_or(0)) / std::pow(10, digits);
}

Change parseChunks(std::string_view value)
{
    const auto count = static_cast<double>(parseInteger(value).value_or(0));
    if (count < 1 || count > maxChunks)
        fail(ErrorKind::Usage, "chunks takes a whole number from 1 to {}, as in chunks=8, not \"{}\".",
             maxChunks, printable(value));
    return {ChangeKind::Chunks, count};
}

Change parseFaster(std::string_view value)
{
    // A kernel's name may have colons of its own.
    const std::size_t colon = value.rfind(':');
    const std::string_view kernel = trimmed(value.substr(0, colon));
    const double factor = colon == std::string_view::npos ? 0 : amountIn(value.substr(colon + 1), "x");
    if (kernel.empty() || factor < minAmount || factor > maxAmount)
        fail(ErrorKind::Usage,
             "faster takes a kernel's name and a factor from {} to {}, as in faster=gemm:2, not \"{}\".",
             minAmount, maxAmount, printable(value));
    return {ChangeKind::Faster, factor, std::string(kernel)};
}

Change parseLink(std::string_view value)
{
    const double rate = amountIn(value, "gb/s");
    if (rate < minAmount || rate > maxAmount)
        fail(ErrorKind::Usage, "link takes a rate from {} to {} GB/s, as in link=50, not \"{}\".", minAmount,
             maxAmount, printable(value));
    return {ChangeKind::Link, rate};
}

std::string describeForAll(const Change& change)
{
    switch (change.kind) {
    case ChangeKind::Faster:
        return fmt::format("Make {} {}× as fast", shortened(printable(change.kernel), 60), change.amount);
    case ChangeKind::Pinned: return "Pin the host memory";
    case ChangeKind::Link: return fmt::format("Use a link of {} GB/s", change.amount);
    case ChangeKind::NoFree: return "Allocate and free outside the work";
    case ChangeKind::NoDefaultStream: return "Leave the default stream";
    case ChangeKind::Chunks: return "Split the work into " + counted(std::llround(change.amount), "chunk");
    case ChangeKind::NoSync: return "Remove the host's waits";
    case ChangeKind::Graph: break;
    }
    return "Launch the work as CUDA graphs";
}

std::string describeForOneCall(const Change& change)
{
    switch (change.kind) {
    case ChangeKind::Faster: return fmt::format("Make this launch {}× as fast", change.amount);
    case ChangeKind::Pinned: return "Pin this copy's host memory";
    case ChangeKind::Link: return fmt::format("Give this copy a link of {} GB/s", change.amount);
    case ChangeKind::NoFree: return "Remove this call";
    case ChangeKind::NoDefaultStream: return "Move this call out of the default stream";
    case ChangeKind::Chunks: return "Split this work into " + counted(std::llround(change.amount), "chunk");
    case ChangeKind::NoSync: return "Remove this wait";
    case ChangeKind::Graph: break;
    }
    return "Launch this stretch of work as a CUDA graph";
}

std::vector<Change> forOneThenAll(const std::vector<Change>& changes, HostCallId call)
{
    std::vector<Change> offered;
    for (Change change : changes) {
        change.call = call;
        if (isSet(call))
            offered.push_back(std::move(change));
    }
    offered.insert(offered.end(), changes.begin(), changes.end());
    return offered;
}

} // namespace

Change parseChange(std::string_view text)
{
    const std::size_t equals = std::min(text.find('='), text.size());
    const auto* found = std::ranges::find(changeNames, lowerCase(trimmed(text.substr(0, equals))));
    if (found == changeNames.end())
        fail(ErrorKind::Usage,
             "\"{}\" is no change. The changes are pinned, no-sync, no-free, no-default-stream, graph, "
             "chunks=N, faster=KERNEL:FACTOR and link=GBPS.",
             printable(text));
    const auto kind = static_cast<ChangeKind>(found - changeNames.begin());
    const std::string_view value = text.substr(std::min(equals + 1, text.size()));
    if (kind == ChangeKind::Chunks)
        return parseChunks(value);
    if (kind == ChangeKind::Faster)
        return parseFaster(value);
    if (kind == ChangeKind::Link)
        return parseLink(value);
    if (equals < text.size())
        fail(ErrorKind::Usage, "{} takes no value.", *found);
    return {kind};
}

std::string toString(const Change& change)
{
    const std::string_view name = changeNames.at(indexOf(change.kind));
    if (change.kind == ChangeKind::Faster)
        return fmt::format("{}={}:{}", name, change.kernel, change.amount);
    if (change.kind == ChangeKind::Chunks || change.kind == ChangeKind::Link)
        return fmt::format("{}={}", name, change.amount);
    return std::string(name);
}

std::string describe(const Change& change)
{
    return isSet(change.call) ? describeForOneCall(change) : describeForAll(change);
}

std::string describe(const std::vector<Change>& changes)
{
    std::vector<std::string> parts;
    for (const Change& change : changes) {
        const std::string text = describe(change);
        parts.push_back(lowerCase(text.substr(0, 1)) + text.substr(1));
    }
    return parts.empty() ? "Change nothing" : capitalized(listed(parts, "and"));
}

std::vector<Change> changesFor(const Trace& trace, OpId operation)
{
    const Operation& work = trace.operations[operation];
    if (!isSet(work.stream))
        return {};
    std::vector<Change> changes;
    if (work.kind == OpKind::Kernel && isSet(work.shape)) {
        const std::string& name = trace.names[trace.shapes[work.shape].kernel];
        changes.push_back({ChangeKind::Faster, usualSpeedUp, plainKernelName(name)});
        changes.push_back({ChangeKind::Graph});
    }
    if (work.kind == OpKind::Upload || work.kind == OpKind::Download) {
        if (work.memory == MemoryKind::Pageable)
            changes.push_back({ChangeKind::Pinned});
        changes.push_back({ChangeKind::Chunks, usualChunks});
        if (isSet(work.hostCall) && trace.hostCalls[work.hostCall].end >= work.end)
            changes.push_back({ChangeKind::NoSync});
    }
    if (trace.streams[work.stream].kind == StreamKind::LegacyDefault)
        changes.push_back({ChangeKind::NoDefaultStream});
    return forOneThenAll(changes, work.hostCall);
}

std::vector<Change> changesFor(const Trace& trace, HostCallId call)
{
    const HostCall& row = trace.hostCalls[call];
    if (isSync(row.role)) {
        const std::string& name = trace.names[row.name];
        const bool frees = contains(name, "Free") || contains(name, "Unregister");
        return forOneThenAll({{frees ? ChangeKind::NoFree : ChangeKind::NoSync}}, call);
    }
    const auto issued = std::ranges::find(trace.operations, call, &Operation::hostCall);
    if (issued == trace.operations.end())
        return {};
    return changesFor(trace, idAt<OpId>(issued - trace.operations.begin()));
}

} // namespace warpline
