#pragma once

#include "engine/run/Run.h"

#include <nlohmann/json_fwd.hpp>

#include <tuple>

/// A Run as the worker's messages and session files both hold it. docs/formats.md fixes the order of the
/// fields, so add only at the end, and only with a new version.
namespace warpline::stored {

inline auto fieldsOf(Operation& o)
{
    return std::tie(o.start, o.end, o.waited, o.bytes, o.name, o.chunk, o.stream, o.hostCall, o.call, o.shape,
                    o.blocker, o.cause, o.kind, o.memory, o.gpu);
}

inline auto fieldsOf(HostCall& c)
{
    return std::tie(c.start, c.end, c.name, c.stream, c.event, c.role, c.thread);
}

inline auto fieldsOf(HostRange& r)
{
    return std::tie(r.start, r.end, r.name, r.thread, r.kind, r.domain);
}

nlohmann::json encodeKnobs(const Experiment& experiment);
Experiment decodeKnobs(const nlohmann::json& object);
nlohmann::json encodeProfile(const DeviceProfile& profile);
DeviceProfile decodeProfile(const nlohmann::json& object);

/// Which of the long tables the JSON holds. The caller carries the others.
enum class Rows : std::uint8_t { OfTrace, OfBlocks };

/// The Program stays behind: the knobs and the profile make it again.
nlohmann::json encodeRun(const Run& run, Rows rows);

/// Reads what encodeRun wrote. The caller may add rows before it calls complete().
Run decodeRun(const nlohmann::json& object);

/// Checks the Run, and makes what follows from it. Throws an Error for anything impossible.
RunPtr complete(Run run);

} // namespace warpline::stored
