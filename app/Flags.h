#pragma once

#include "app/Backends.h"
#include "app/Commands.h"

#include <CLI/CLI.hpp>

// The flags that several commands share.
namespace warpline::app {

void addKnobs(CLI::App& command, KnobTexts& texts);
void addChoice(CLI::App& command, const std::string& flag, std::string& value, const std::string& help,
               const std::vector<std::string>& choices);
void addJson(CLI::App& command, bool& json);
void addRemote(CLI::App& command, RemoteOptions& remote);
void addScript(CLI::App& command, std::optional<std::string>& file);
void addTarget(CLI::App& command, Target& target);
void addLook(CLI::App& command, PictureOptions& look);

} // namespace warpline::app
