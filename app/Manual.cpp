#include "app/Manual.h"

#include "engine/base/Text.h"
#include "engine/base/Version.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/lessons/Lesson.h"
#include "engine/workloads/Workloads.h"

#include <algorithm>
#include <set>

namespace warpline::app {
namespace {

constexpr const char* manEnd = R"(.SH ENVIRONMENT
.TP
.B WARPLINE_SSH
Words to use in place of "ssh" for \-\-remote.
.SH EXIT STATUS
0 when done, 1 on a failure or a wrong result, and 2 on wrong usage.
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
    for (const char letter : text)
        escaped += letter == '\\'   ? "\\e"
                   : letter == '-'  ? "\\-"
                   : letter == '\n' ? "\n\\&"
                                    : std::string(1, letter);
    return escaped;
}

std::set<std::string> valuesOf(const FlagFacts& flag)
{
    std::set<std::string> values;
    const auto addAll = [&](const auto& names) {
        for (const std::string_view name : names)
            values.emplace(name);
    };
    if (contains(flag.value, "|"))
        addAll(split(flag.value, '|'));
    if (flag.value == "PROFILE")
        addAll(builtInProfileNames());
    for (const Knob* knob : allKnobs()) {
        for (const Choice& choice :
             flag.names.back() == fmt::format("--{}", knob->name) ? knob->choices : std::span<const Choice>())
            values.emplace(choice.name);
    }
    return values;
}

} // namespace

std::string manPage(const std::vector<CommandFacts>& commands)
{
    std::string page = fmt::format(
        ".TH WARPLINE 1 \"\" \"Warpline {}\"\n.SH NAME\nwarpline \\- show what a GPU's engines do\n.SH "
        "SYNOPSIS\n.B warpline\n[FILE]\n.br\n.B warpline\nCOMMAND [FLAGS]\n.SH DESCRIPTION\n",
        version());
    std::set<std::string> described;
    for (const CommandFacts& command : commands) {
        if (!command.name.empty())
            page += fmt::format(".SS warpline {}\n", command.name);
        page += roff(command.help) + ".\n";
        std::vector<std::string> repeated;
        for (const FlagFacts& flag : command.flags) {
            const std::string head = std::string(trimmed(joined(flag.names, ", ") + " " + flag.value));
            if (flag.names.empty() || described.insert(head + flag.help).second)
                page += fmt::format(".TP\n\\fB{}\\fR\n{}.\n", roff(head), roff(flag.help));
            else
                repeated.push_back(flag.names.back());
        }
        if (!repeated.empty())
            page += fmt::format(".PP\nAs above: {}.\n", roff(joined(repeated, ", ")));
    }
    return page + manEnd;
}

std::string completionScript(const std::vector<CommandFacts>& commands)
{
    std::string byCommand;
    std::map<std::string, std::set<std::string>> byFlag;
    for (const CommandFacts& command : commands) {
        std::vector<std::string> flags{"--help"};
        std::vector<std::string> next;
        for (const FlagFacts& flag : command.flags) {
            flags.insert(flags.end(), flag.names.begin(), flag.names.end());
            for (const std::string& name : flag.value.empty() ? std::vector<std::string>() : flag.names)
                byFlag[name].merge(valuesOf(flag));
            for (const lessons::LessonPtr& lesson :
                 flag.value == "LESSON" ? lessons::builtInLessons() : std::vector<lessons::LessonPtr>())
                next.push_back(lesson->id);
        }
        const std::string prefix = command.name.empty() ? "" : command.name + " ";
        for (const CommandFacts& other : commands) {
            if (other.name.starts_with(prefix) && other.name.size() > prefix.size() &&
                !contains(other.name.substr(prefix.size()), " "))
                next.push_back(other.name.substr(prefix.size()));
        }
        // The longest name must be tried first.
        byCommand.insert(0, fmt::format("    \"{}\"*) [[ $word == -* ]] && words=\"{}\" || {{ ((COMP_CWORD "
                                        "== {})) && words=\"{}\"; }} ;;\n",
                                        prefix, joined(flags, " "), std::ranges::count(prefix, ' ') + 1,
                                        joined(next, " ")));
    }
    std::string cases;
    for (const auto& [name, values] : byFlag)
        cases += fmt::format("    {}) words=\"{}\" ;;\n", name, joined({values.begin(), values.end()}, " "));
    return fmt::format(completionFrame, byCommand, cases);
}

} // namespace warpline::app
