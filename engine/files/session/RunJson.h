#pragma once

#include "engine/run/Run.h"

#include <nlohmann/json_fwd.hpp>

/// The short parts of a Run, as the worker's messages and session files both hold them.
namespace warpline::stored {

std::string toHex(std::string_view bytes);
/// Throws an Error for other text.
std::string fromHex(const std::string& text);

nlohmann::json encodeKnobs(const Experiment& experiment);
Experiment decodeKnobs(const nlohmann::json& object);
nlohmann::json encodeProfile(const DeviceProfile& profile);
DeviceProfile decodeProfile(const nlohmann::json& object);
nlohmann::json encodeSource(const SourceProgram& source);
/// Throws an Error for one with no file or an impossible time.
SourceProgram decodeSource(const nlohmann::json& object);

/// Leaves out what packRows() writes. Of an Execution it keeps the ending, the exit status and `isSampled`.
nlohmann::json encodeOutline(const Run& run);
/// The caller adds the rows, and then calls completed().
Run decodeOutline(const nlohmann::json& object);
/// Throws an Error for anything impossible in the Run, and adds what follows from its rows.
Run completed(Run run);

} // namespace warpline::stored
