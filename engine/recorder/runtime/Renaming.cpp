#include "engine/recorder/runtime/Renaming.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/recorder/BufferUses.h"
#include "engine/recorder/runtime/Names.h"

#include <algorithm>

namespace warpline::recorder {
namespace {

/// Rows of one name become "s 0", "s 1" and so on, as the elements of a script's array do.
template <class Rows>
void numberNamesakes(Rows& rows)
{
    std::map<std::string, int> counts;
    for (const auto& row : rows)
        ++counts[row.name];
    std::map<std::string, int> numbers;
    for (auto& row : rows) {
        if (counts[row.name] > 1)
            row.name += fmt::format(" {}", numbers[row.name]++);
    }
}

/// Where an old row's bytes now lie.
struct BufferMove {
    BufferId buffer = none<BufferId>;
    Bytes offset = 0;
};

/// Grows the lowest piece of each pageable array over the others. Pieces are of one array if they overlap, or
/// if they meet and have one name.
void mergePageable(Program& program, const Table<BufferId, BufferOrigin>& origins,
                   Table<BufferId, BufferMove>& moves)
{
    std::multimap<std::uintptr_t, BufferId> pieces;
    for (const BufferId id : program.buffers.ids()) {
        if (isSet(moves[id].buffer) && origins[id].pageableAddress != 0)
            pieces.emplace(origins[id].pageableAddress, id);
    }
    BufferId lowest = none<BufferId>;
    for (const auto& [address, id] : pieces) {
        const Buffer& piece = program.buffers[id];
        if (isSet(lowest)) {
            Buffer& array = program.buffers[lowest];
            const auto offset = static_cast<Bytes>(address - origins[lowest].pageableAddress);
            if (offset < array.bytes || (offset == array.bytes && piece.name == array.name)) {
                array.bytes = std::max(array.bytes, offset + piece.bytes);
                moves[id] = {lowest, offset};
                continue;
            }
        }
        lowest = id;
    }
}

} // namespace

const std::vector<std::string>& SourceNames::linesOf(int file)
{
    constexpr Bytes maxFileBytes = 64 * mib;
    const auto [entry, isNew] = m_files.try_emplace(file);
    if (!isNew)
        return entry->second;
    try {
        const std::string text = readFile(m_paths.at(file), maxFileBytes);
        for (const std::string_view line : split(text, '\n'))
            entry->second.emplace_back(line);
    } catch (const Error&) {
        // The file has gone since it was compiled, so it shows no names.
        entry->second.clear();
    }
    return entry->second;
}

std::string SourceNames::nameAt(const NameHint& hint, std::string_view otherwise)
{
    if (hint.argument == noArgument || m_locations[hint.site].line == 0)
        return std::string(otherwise);
    const SourceLocation location = m_locations[hint.site];
    const std::vector<std::string>& lines = linesOf(location.file);
    constexpr std::size_t linesOfCall = 3;
    const auto first = static_cast<std::size_t>(location.line - 1);
    std::string text;
    for (std::size_t i = first; i < std::min(first + linesOfCall, lines.size()); ++i)
        text += lines[i] + "\n";
    auto& sites = m_sitesOfLines[{location.file, location.line, hint.function}];
    const std::size_t nth = sites.try_emplace(hint.site, sites.size()).first->second;
    const std::string name = variableInCall(text, hint.function, hint.argument, nth);
    return name.empty() ? std::string(otherwise) : printable(name);
}

void nameStreams(Program& program, const Table<StreamId, StreamOrigin>& origins, SourceNames& names)
{
    // Branches are named after the other streams, so those come first. Each GPU has its own default stream.
    for (const bool isBranch : {false, true}) {
        std::vector<StreamId> ids;
        std::vector<Stream> rows;
        for (const StreamId id : program.streams.ids()) {
            const StreamOrigin& origin = origins[id];
            if (origin.isBranch != isBranch || program.streams[id].kind == StreamKind::LegacyDefault)
                continue;
            ids.push_back(id);
            Stream& row = rows.emplace_back(program.streams[id]);
            row.name = names.nameAt(origin.hint, row.name);
            if (isBranch && row.name != "graph")
                row.name = trimmed("graph " + row.name);
            if (isSet(origin.capturedIn))
                row.name += fmt::format(" ({})", program.streams[origin.capturedIn].name);
        }
        numberNamesakes(rows);
        for (std::size_t i = 0; i < ids.size(); ++i)
            program.streams[ids[i]] = rows[i];
    }
}

Table<BufferId, std::string> tidyBuffers(Program& program, const Table<BufferId, BufferOrigin>& origins,
                                         SourceNames& names)
{
    Table<BufferId, BufferMove> moves(program.buffers.size());
    for (Call& call : program.calls)
        forEachBufferUse(call, [&](BufferId& id, Bytes&) { moves[id].buffer = id; });
    for (const BufferId id : program.buffers.ids())
        program.buffers[id].name = names.nameAt(origins[id].hint, program.buffers[id].name);
    mergePageable(program, origins, moves);

    Table<BufferId, Buffer> kept;
    Table<BufferId, BufferId> newIds(program.buffers.size(), none<BufferId>);
    for (const BufferId id : program.buffers.ids()) {
        if (moves[id].buffer == id)
            newIds[id] = kept.add(program.buffers[id]);
    }
    numberNamesakes(kept);
    for (Call& call : program.calls) {
        forEachBufferUse(call, [&](BufferId& id, Bytes& offset) {
            offset += moves[id].offset;
            id = newIds[moves[id].buffer];
        });
    }

    Table<BufferId, std::string> oldRowNames;
    for (const BufferId id : program.buffers.ids())
        oldRowNames.add(isSet(newIds[id]) ? kept[newIds[id]].name : program.buffers[id].name);
    program.buffers = std::move(kept);
    return oldRowNames;
}

} // namespace warpline::recorder
