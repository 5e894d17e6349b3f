#pragma once

#include "engine/recorder/runtime/Journal.h"

namespace warpline::recorder {

/// Finds the names of variables in the person's files.
class SourceNames {
public:
    /// It keeps both references.
    SourceNames(const std::vector<std::string>& paths, const Table<StatementId, SourceLocation>& locations)
        : m_paths(paths), m_locations(locations)
    {
    }

    /// Returns `otherwise` where the source shows no name. Ask in the order of the calls.
    std::string nameAt(const NameHint& hint, std::string_view otherwise);

private:
    const std::vector<std::string>& linesOf(int file);

    const std::vector<std::string>& m_paths;
    const Table<StatementId, SourceLocation>& m_locations;
    std::map<int, std::vector<std::string>> m_files;
    /// For a file, a line and a function, numbers the sites in the order in which they were asked about.
    std::map<std::tuple<int, int, std::string_view>, std::map<StatementId, std::size_t>> m_sitesOfLines;
};

void nameStreams(Program& program, const Table<StreamId, StreamOrigin>& origins, SourceNames& names);

/// Names the buffers, merges and drops them, and changes the calls to match. Returns each old row's name.
Table<BufferId, std::string> tidyBuffers(Program& program, const Table<BufferId, BufferOrigin>& origins,
                                         SourceNames& names);

} // namespace warpline::recorder
