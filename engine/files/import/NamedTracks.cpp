#include "engine/files/import/NamedTracks.h"

#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/files/import/Readers.h"
#include "engine/files/import/Vocabulary.h"

#include <algorithm>
#include <set>

namespace warpline::import {
namespace {

constexpr std::size_t maxTrackNameBytes = 200;

/// "/gpu:0/stream:12" and "stream:" give 12.
FileId numberAfter(std::string_view text, std::string_view words)
{
    const std::size_t at = text.find(words);
    if (at == std::string_view::npos)
        return absent;
    text.remove_prefix(at + words.size());
    return parseInteger(text.substr(0, text.find_first_not_of("0123456789"))).value_or(absent);
}

/// The GPU of a TensorFlow process such as "/device:GPU:0/stream:7 Compute". One that starts with "/job:" has
/// the host's side of the operators.
FileId tensorFlowGpuOf(std::string_view process)
{
    return contains(process, "/job:") ? absent : numberAfter(process, "gpu:");
}

OpKind kindOfSlice(std::string_view name)
{
    const std::string lower = lowerCase(name.substr(0, maxTrackNameBytes));
    if (lower.starts_with("memset") || lower == "fillbuffer")
        return OpKind::Memset;
    const bool isCopy = lower.starts_with("memcpy") || lower.starts_with("copyhostto") ||
                        lower.starts_with("copydeviceto") || lower == "async-copy";
    return isCopy && !contains(lower, "(") ? copyKindOf(lower) : OpKind::Kernel;
}

} // namespace

void NamedTracks::nameProcess(FileId pid, std::string_view name)
{
    m_processes[pid] = lowerCase(name.substr(0, maxTrackNameBytes));
}

void NamedTracks::nameThread(FileId pid, FileId tid, std::string_view name)
{
    m_threads[{pid, tid}] = lowerCase(name.substr(0, maxTrackNameBytes));
}

void NamedTracks::add(Slice slice, std::string_view name)
{
    slice.name = m_names.intern(name);
    m_slices.push_back(slice);
}

std::string NamedTracks::collect()
{
    const auto anyProcess = [this](auto matches) {
        return std::ranges::any_of(m_processes, [&](const auto& each) { return matches(each.second); });
    };
    if (anyProcess(
            [](const std::string& name) { return contains(name, "/job:") || contains(name, "gpu:"); })) {
        collectTensorFlow();
        return "TensorFlow timeline";
    }
    const bool hasQueues =
        std::ranges::any_of(m_slices, [](const Slice& each) { return each.device != absent; });
    if (hasQueues || anyProcess([](const std::string& name) { return name == "cpu hip api"; })) {
        collectRocprof();
        return "rocprof JSON";
    }
    return "";
}

void NamedTracks::addOperation(const Slice& slice, OpKind kind, FileId device, FileId stream)
{
    GpuRecord record{slice.time, onlyProcess, device, stream, absent, kind};
    if (kind == OpKind::Kernel)
        record.shape = m_collector.intern(m_collector.intern(demangled(m_names.draft().names[slice.name])),
                                          {}, {}, 0, 0);
    else
        record.memory = hostEndOf(kind, MemoryKind::Unknown, MemoryKind::Unknown);
    m_collector.add(record);
}

/// TensorFlow 1 shows an operation twice: under its stream, and under "stream:all" or "memcpy". TensorFlow 2
/// has a thread for each stream, beside threads that only repeat them.
void NamedTracks::collectTensorFlow()
{
    using Identity = std::tuple<FileId, Nanoseconds, Nanoseconds, NameId>;
    std::set<Identity> copies;
    std::set<Identity> inStreams;
    const auto identityOf = [this](const Slice& slice) {
        return Identity{tensorFlowGpuOf(m_processes[slice.pid]), slice.time.start, slice.time.end,
                        slice.name};
    };
    const auto streamOf = [this](const Slice& slice) {
        const FileId stream = numberAfter(m_processes[slice.pid], "stream:");
        return stream != absent ? stream : numberAfter(m_threads[{slice.pid, slice.tid}], "stream #");
    };
    for (const Slice& slice : m_slices) {
        if (contains(m_processes[slice.pid], "/memcpy"))
            copies.insert(identityOf(slice));
        else if (streamOf(slice) != absent)
            inStreams.insert(identityOf(slice));
    }
    std::map<std::pair<FileId, FileId>, FileId> hostThreads;
    for (const Slice& slice : m_slices) {
        const std::string& process = m_processes[slice.pid];
        if (contains(process, "/job:")) {
            const FileId thread =
                hostThreads.try_emplace({slice.pid, slice.tid}, hostThreads.size()).first->second;
            m_collector.add(
                RangeRecord{slice.time, onlyProcess, thread, collected(slice.name), RangeKind::Operator});
            continue;
        }
        const bool isSummary = contains(process, "/memcpy") || contains(process, "stream:all");
        const bool counts = isSummary ? !inStreams.contains(identityOf(slice)) : streamOf(slice) != absent;
        if (!counts || tensorFlowGpuOf(process) == absent)
            continue;
        OpKind kind = kindOfSlice(m_names.draft().names[slice.name]);
        if (kind == OpKind::Kernel && copies.contains(identityOf(slice)))
            kind = OpKind::OtherCopy;
        addOperation(slice, kind, tensorFlowGpuOf(process), streamOf(slice));
    }
    m_collector.note("Warpline reads no CUDA calls and no sizes from TensorFlow's timeline.");
}

void NamedTracks::collectRocprof()
{
    for (const Slice& slice : m_slices) {
        const std::string& process = m_processes[slice.pid];
        const std::string& name = m_names.draft().names[slice.name];
        // A queue's barriers and markers do no work.
        if (name.starts_with("<barrier") || name == "Marker")
            continue;
        if (process == "copy") {
            const OpKind kind = kindOfSlice(name) == OpKind::Memset ? OpKind::Memset : copyKindOf(name);
            addOperation(slice, kind, std::max<FileId>(slice.device, 0), slice.stream);
        } else if (process.starts_with("gpu")) {
            addOperation(slice, kindOfSlice(name),
                         slice.device != absent ? slice.device : numberAfter(process, "gpu"), slice.stream);
        } else if (process == "cpu hip api") {
            m_collector.add(CallRecord{slice.time, onlyProcess, slice.tid, absent, collected(slice.name)});
        } else if (contains(process, "ranges")) {
            m_collector.add(RangeRecord{slice.time, onlyProcess, slice.tid, collected(slice.name)});
        }
    }
    m_collector.note(
        "rocprof's JSON gives neither an operation's size nor its correlation id, so the calls are "
        "not linked to their work.");
}

} // namespace warpline::import
