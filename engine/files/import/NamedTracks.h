#pragma once

#include "engine/files/import/Collector.h"

namespace warpline::import {

/// Reads the Chrome traces of TensorFlow and rocprof. Their events have no telling category: the name of its
/// process or thread says what an event is, and those names may come anywhere in the file.
class NamedTracks {
public:
    struct Slice {
        Interval time;
        FileId pid = absent;
        FileId tid = absent;
        /// Only rocprof gives these two.
        FileId device = absent;
        FileId stream = absent;
        NameId name{};
    };

    explicit NamedTracks(Collector& collector) : m_collector(collector) {}

    void nameProcess(FileId pid, std::string_view name);
    void nameThread(FileId pid, FileId tid, std::string_view name);
    /// The slice's own `name` is not read.
    void add(Slice slice, std::string_view name);

    /// Hands the slices to the collector, and returns the format's name. That is empty, and nothing is handed
    /// over, where the tracks are those of neither tool.
    std::string collect();

private:
    void collectTensorFlow();
    void collectRocprof();
    void addOperation(const Slice& slice, OpKind kind, FileId device, FileId stream);
    NameId collected(NameId name) { return m_collector.intern(m_names.draft().names[name]); }

    Collector& m_collector;
    /// It keeps the slices' names out of the trace until they are wanted.
    TraceBuilder m_names{Source::Imported, {}, {}};
    /// These names are in lower case.
    std::map<FileId, std::string> m_processes;
    std::map<std::pair<FileId, FileId>, std::string> m_threads;
    std::vector<Slice> m_slices;
};

} // namespace warpline::import
