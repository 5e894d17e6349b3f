#pragma once

#include <string>
#include <vector>

/// The man page and the shell's completion, both made from the commands' own descriptions.
namespace warpline::app {

struct FlagFacts {
    /// "-o" and "--output". None for a positional argument.
    std::vector<std::string> names;
    /// "FILE", or "a|b" for a choice. Empty for a flag with no value.
    std::string value;
    std::string help;
};

struct CommandFacts {
    /// "lessons check". Empty for the program itself, which comes first.
    std::string name;
    std::string help;
    std::vector<FlagFacts> flags;
};

std::string manPage(const std::vector<CommandFacts>& commands);
/// For Bash, and for zsh through bashcompinit.
std::string completionScript(const std::vector<CommandFacts>& commands);

} // namespace warpline::app
