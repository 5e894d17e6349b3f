#pragma once

#include "engine/run/Run.h"

/// An experiment as one line, which a shell can run and a window can take.
namespace warpline {

struct CommandText {
    Experiment experiment;
    /// A built-in profile's name. Empty for whichever device the reader has.
    std::string device = {};
};

/// Empty unless it is one of the built-in profiles, unchanged.
std::string builtInNameOf(const DeviceProfile& profile);

/// "warpline run --work 2000 --device h200"
std::string commandFor(const CommandText& command);
std::string commandFor(const Run& run);

bool isCommand(std::string_view text);
/// Reads a command as pasted from a terminal, a chat or a slide. It takes the knobs and a built-in device,
/// ignores the flags about output and back ends, and opens no file. Throws an Error for anything else.
CommandText parseCommand(std::string_view text);

} // namespace warpline
