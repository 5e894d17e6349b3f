#pragma once

#include "app/Commands.h"

#include <CLI/CLI.hpp>

/// The flags that several commands share.
namespace warpline::app {

template <class Value>
CLI::Option* addOption(CLI::App& command, const char* flag, const char* valueName, Value& value,
                       const char* help)
{
    return command.add_option(flag, value, help)->type_name(valueName);
}

void addChoice(CLI::App& command, const char* flag, std::string& value, const char* help,
               const std::vector<std::string>& choices);

void addJson(CLI::App& command, bool& json);
void addRemote(CLI::App& command, RemoteOptions& remote);
void addScript(CLI::App& command, std::optional<std::string>& file);
/// A script or a CUDA program, with what compiling and running it takes.
void addSource(CLI::App& command, Options& options);
/// What to run and where: a source or the knobs, and the device.
void addTarget(CLI::App& command, Options& options);
/// These apply to any figure.
void addFigureStyle(CLI::App& command, PictureOptions& look);
/// The style, and what a figure of a run shows.
void addPictureFlags(CLI::App& command, PictureOptions& look);

/// Keeps every output from replacing a file that the command reads. The help's name for a value tells
/// whether it is such a file.
void protectInputsOf(const CLI::App& command);
/// Takes "-- ARGS" out of `arguments`. Returns nothing where there is no "--".
std::optional<std::vector<std::string>> takeProgramArguments(std::vector<std::string>& arguments);

} // namespace warpline::app
