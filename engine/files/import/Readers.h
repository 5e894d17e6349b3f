#pragma once

#include "engine/files/import/Database.h"
#include "engine/base/Input.h"

#include <algorithm>

/// One function for each format. Import.cpp tells which a file is.
namespace warpline::import {

Run readNsysExport(Database& database);
Run readNvprof(Database& database);
/// The JSON of PyTorch's profiler, and of Warpline's own export.
Run readKineto(Input& input);
/// The GPU trace of `nsys stats`, as CSV or as a table.
Run readGpuTrace(Input& input);

/// For a format whose files hold one process, which their GPU records do not name.
constexpr FileId onlyProcess = 0;

/// The table of one kind of CUPTI's records.
inline std::string activity(const char* kind)
{
    return std::string("CUPTI_ACTIVITY_KIND_") + kind;
}

/// Both of NVIDIA's databases name a launch's columns alike. They are the first nine of the row.
#define WARPLINE_LAUNCH_COLUMNS                                                                              \
    "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ", "registersPerThread", "staticSharedMemory",     \
        "dynamicSharedMemory"

inline ShapeId shapeIn(const Database::Rows& row, NameId kernel, Collector& collector)
{
    const auto shared = [&](int column) { return std::clamp<Bytes>(row.integer(column), 0, gib); };
    return collector.intern(kernel, {row.integer(0), row.integer(1), row.integer(2)},
                            {row.integer(3), row.integer(4), row.integer(5)}, row.integer(6, 0),
                            shared(7) + shared(8));
}

/// CUPTI writes 0 for both where it could not take the times.
inline Interval timeIn(const Database::Rows& row, int startColumn)
{
    const Interval time{row.integer(startColumn), row.integer(startColumn + 1)};
    return time == Interval{} ? Interval{absent, absent} : time;
}

/// CUPTI's "none" is 32 set bits, stored with either sign.
inline FileId idIn(const Database::Rows& row, int column)
{
    const FileId id = row.integer(column);
    return id < 0 || id == std::numeric_limits<std::uint32_t>::max() ? absent : id;
}

/// From a stream's flag and priority.
inline void describeStream(StreamFacts& facts, std::int64_t flag, std::int64_t priority)
{
    constexpr std::array kinds{StreamKind::Blocking, StreamKind::NonBlocking, StreamKind::LegacyDefault};
    if (flag >= 1 && flag <= std::ssize(kinds))
        facts.kind = kinds.at(flag - 1);
    facts.priority = static_cast<std::int32_t>(priority);
}

} // namespace warpline::import
