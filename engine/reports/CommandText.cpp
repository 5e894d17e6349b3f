#include "engine/reports/CommandText.h"

#include "engine/base/Lines.h"
#include "engine/base/ShellWords.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/workloads/Workloads.h"

#include <algorithm>

namespace warpline {
namespace {

/// What follows "warpline run", or "./dev run run".
std::optional<std::string> argumentsIn(std::string_view pasted)
{
    const std::string plain = plainText(pasted);
    std::string_view text = trimmed(plain);
    text = trimmed(text.substr(std::min(text.find_first_not_of("`$> \n"), text.size())));
    text = text.substr(0, text.find_last_not_of("` \n") + 1);
    const std::string_view program = text.substr(0, text.find_first_of(" \t"));
    text = trimmed(text.substr(program.size()));
    if (program.ends_with("dev") && text.starts_with("run run"))
        text.remove_prefix(4);
    else if (!program.ends_with("warpline"))
        return std::nullopt;
    const bool isRun = text.starts_with("run") && (text.size() == 3 || text[3] == ' ' || text[3] == '\t');
    return isRun ? std::optional(std::string(text.substr(3))) : std::nullopt;
}

/// A word processor turns two hyphens into a dash.
std::optional<std::string> flagIn(std::string_view word)
{
    for (const std::string_view dashes : {"--", "\u2013", "\u2014", "-"}) {
        if (word.starts_with(dashes))
            return std::string(word.substr(dashes.size()));
    }
    return std::nullopt;
}

bool takesNoValue(const std::string& name)
{
    return name == "json" || name == "legend" || std::ranges::any_of(allKnobs(), [&](const Knob* knob) {
               return knob->name == name && knob->type == KnobType::Flag;
           });
}

} // namespace

std::string builtInNameOf(const DeviceProfile& profile)
{
    const auto names = builtInProfileNames();
    const auto found = std::ranges::find(names, profile, builtInProfile);
    return found == names.end() ? "" : std::string(*found);
}

std::string commandFor(const CommandText& command)
{
    const std::string flags = command.experiment.commandLine();
    return fmt::format("warpline run{}{}{}{}", flags.empty() ? "" : " ", flags,
                       command.device.empty() ? "" : " --device ", command.device);
}

std::string commandFor(const Run& run)
{
    return commandFor(
        {run.experiment(), run.trace.source == Source::Simulated ? builtInNameOf(run.device) : ""});
}

bool isCommand(std::string_view text)
{
    return argumentsIn(text).has_value();
}

CommandText parseCommand(std::string_view text)
{
    const std::optional<std::string> arguments = argumentsIn(text);
    if (!arguments)
        fail(ErrorKind::Usage, "This is no experiment, which would begin with \"warpline run\".");
    constexpr std::array passedOver{"json",  "o",     "output", "backend", "baseline", "picture",
                                    "theme", "lanes", "colour", "color",   "preset",   "figure-size",
                                    "scale", "title", "legend", "note"};
    const std::vector<std::string> words = shellWords(*arguments);
    KnobTexts knobs;
    std::string device;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::optional<std::string> flag = flagIn(words[i]);
        if (!flag)
            fail(ErrorKind::Usage, "\"{}\" is no flag. To use a script's file, open it.",
                 shortened(printable(words[i]), 60));
        const std::size_t equals = flag->find('=');
        const std::string name = flag->substr(0, equals);
        if (name == "balance")
            fail(ErrorKind::Usage, "--balance depends on the machine. Give the --work that it found.");
        if (equals == std::string::npos && !takesNoValue(name) && i + 1 == words.size())
            fail(ErrorKind::Usage, "--{} needs a value.", printable(name));
        const std::string value = equals != std::string::npos ? flag->substr(equals + 1)
                                  : takesNoValue(name)        ? "on"
                                                              : words[++i];
        if (name == "device")
            device = builtInNameOf(builtInProfile(lowerCase(value)));
        else if (std::ranges::find(passedOver, name) == passedOver.end())
            knobs.emplace_back(name, value);
    }
    return {makeExperiment(knobs), device};
}

} // namespace warpline
