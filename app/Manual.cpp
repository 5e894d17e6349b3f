#include "app/Manual.h"

#include "engine/base/Text.h"
#include "engine/base/Version.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/lessons/Lesson.h"
#include "engine/workloads/Workloads.h"

#include <algorithm>
#include <map>
#include <set>

namespace warpline::app {
namespace {

constexpr const char* manEnd = R"(.SH ENVIRONMENT
.TP
.B WARPLINE_SSH
Words to use in place of "ssh" for \-\-remote.
.TP
.B WARPLINE_NVCC
The nvcc that compiles your programs, in place of the one on the PATH.
.SH FILES
.TP
.I ~/.cache/warpline/builds
Compiled files of recent programs. The folder may be deleted.
.TP
.I ~/.local/share/warpline
Settings, calibrations, and what install\-nvcc fetched.
.SH EXIT STATUS
0 when done, 1 on a failure, a wrong result or a failure of your own program, and 2 on wrong usage.
.SH SEE ALSO
The manual, in share/doc/warpline beside the installed program.
)";

constexpr const char* completionFrame =
    R"sh(# Completion for warpline. "warpline manual bash" writes this file.
_warpline() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} words=
    case "${{COMP_WORDS[*]:1:$((COMP_CWORD - 1))}} " in
{}    esac
    case $before in
{}    esac
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _warpline warpline
)sh";

std::string roff(std::string_view text)
{
    std::string escaped = "\\&";
    for (const char letter : text) {
        switch (letter) {
        case '\\': escaped += "\\e"; break;
        case '-': escaped += "\\-"; break;
        case '\n': escaped += "\n\\&"; break;
        default: escaped += letter;
        }
    }
    return escaped;
}

/// The command and all below it, each with the words that name it: "", "lessons ", "lessons check ".
std::vector<std::pair<std::string, const CLI::App*>> commandTree(const CLI::App& command,
                                                                 const std::string& words = "")
{
    std::vector commands{std::pair(words, &command)};
    for (const CLI::App* inner : command.get_subcommands({}))
        std::ranges::copy(commandTree(*inner, words + inner->get_name() + ' '), std::back_inserter(commands));
    return commands;
}

std::vector<const CLI::Option*> optionsOf(const CLI::App& command)
{
    return command.get_options([&](const CLI::Option* option) { return option != command.get_help_ptr(); });
}

/// "-o" and "--output". A positional argument has none.
std::vector<std::string> flagsOf(const CLI::Option& option)
{
    std::vector<std::string> flags;
    for (const std::string& letter : option.get_snames())
        flags.push_back('-' + letter);
    for (const std::string& word : option.get_lnames())
        flags.push_back("--" + word);
    return flags;
}

/// "FILE", or "a|b" for a choice. Empty for a flag with no value.
std::string valueNameOf(const CLI::Option& option)
{
    return option.get_items_expected_max() > 0 ? option.get_type_name() : "";
}

void addValuesOf(const CLI::Option& option, std::set<std::string>& values)
{
    const std::string valueName = valueNameOf(option);
    if (contains(valueName, "|"))
        std::ranges::for_each(split(valueName, '|'), [&](std::string_view name) { values.emplace(name); });
    if (valueName == "PROFILE")
        std::ranges::for_each(builtInProfileNames(), [&](std::string_view name) { values.emplace(name); });
    for (const Knob* knob : allKnobs()) {
        if (option.check_lname(std::string(knob->name)))
            std::ranges::for_each(knob->choices, [&](const Choice& choice) { values.emplace(choice.name); });
    }
}

/// The subcommands or lessons that can follow the command.
std::vector<std::string> wordsAfter(const CLI::App& command)
{
    std::vector<std::string> words;
    for (const CLI::App* inner : command.get_subcommands({}))
        words.push_back(inner->get_name());
    if (command.get_option_no_throw("lesson") != nullptr)
        std::ranges::transform(lessons::builtInLessons(), std::back_inserter(words), &lessons::Lesson::id);
    return words;
}

} // namespace

std::string manPage(const CLI::App& app)
{
    std::string page = fmt::format(
        ".TH WARPLINE 1 \"\" \"Warpline {}\"\n.SH NAME\nwarpline \\- show what a GPU's engines do\n.SH "
        "SYNOPSIS\n.B warpline\n[FILE]\n.br\n.B warpline\n[run] FILE.cu [MORE...] [\\-I DIR] [\\-D "
        "NAME[=VALUE]] [\\-\\- ARGS]\n.br\n.B warpline\nCOMMAND [FLAGS]\n.SH DESCRIPTION\n",
        version());
    std::set<std::string> described;
    for (const auto& [words, command] : commandTree(app)) {
        if (!words.empty())
            page += fmt::format(".SS warpline {}\n", trimmed(words));
        page += roff(command->get_description()) + ".\n";
        std::vector<std::string> repeated;
        for (const CLI::Option* option : optionsOf(*command)) {
            const std::vector<std::string> flags = flagsOf(*option);
            const std::string head(trimmed(joined(flags, ", ") + " " + valueNameOf(*option)));
            if (flags.empty() || described.insert(head + option->get_description()).second)
                page += fmt::format(".TP\n\\fB{}\\fR\n{}.\n", roff(head), roff(option->get_description()));
            else
                repeated.push_back(flags.back());
        }
        if (!repeated.empty())
            page += fmt::format(".PP\nAs above: {}.\n", roff(joined(repeated, ", ")));
    }
    return page + manEnd;
}

std::string completionScript(const CLI::App& app)
{
    std::string commandCases;
    std::map<std::string, std::set<std::string>> valuesByFlag;
    for (const auto& [words, command] : commandTree(app)) {
        std::string flags = "--help";
        for (const CLI::Option* option : optionsOf(*command)) {
            for (const std::string& flag : flagsOf(*option)) {
                flags += ' ' + flag;
                if (!valueNameOf(*option).empty())
                    addValuesOf(*option, valuesByFlag[flag]);
            }
        }
        // The longest name must be tried first.
        commandCases.insert(0,
                            fmt::format("    \"{}\"*) [[ $word == -* ]] && words=\"{}\" || {{ ((COMP_CWORD "
                                        "== {})) && words=\"{}\"; }} ;;\n",
                                        words, flags, std::ranges::count(words, ' ') + 1,
                                        joined(wordsAfter(*command), " ")));
    }
    std::string flagCases;
    for (const auto& [flag, values] : valuesByFlag)
        flagCases +=
            fmt::format("    {}) words=\"{}\" ;;\n", flag, joined({values.begin(), values.end()}, " "));
    return fmt::format(completionFrame, commandCases, flagCases);
}

} // namespace warpline::app
