#include "engine/reports/CommandText.h"

#include "engine/base/Lines.h"
#include "engine/base/ShellWords.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/KnobFlags.h"

namespace warpline {
namespace {

/// What follows "warpline run" or "./dev run run". A prompt and backticks around the command are dropped.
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

/// The flags that say where a run goes, or what becomes of its result.
void addIgnoredFlags(CLI::App& parser)
{
    parser.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    parser.add_flag("--json,--legend,--critical-path,--unfold");
    parser.add_option(
        "-o,--output,--backend,--predict-with,--remote,--launcher,--remote-program,--remote-idle,"
        "--picture,--theme,--lanes,--colour,--color,--preset,--figure-size,--scale,--title,--note,"
        "--footer,--filter-ranges,--time-budget,--time-limit");
    parser.add_option("--baseline")->expected(1, -1)->allow_extra_args();
}

/// "chunks" for "--chunks=4". A word processor turns two hyphens into a dash or into one hyphen.
std::optional<std::string> flagNameIn(const std::string& word)
{
    for (const std::string_view dashes : {"--", "\u2013", "\u2014", "-"}) {
        if (word.starts_with(dashes))
            return word.substr(dashes.size(), word.find('=') - dashes.size());
    }
    return std::nullopt;
}

/// Gives each known flag its proper hyphens. CLI11 takes the words in reverse order.
std::vector<std::string> wordsFor(const CLI::App& parser, const std::string& arguments)
{
    std::vector<std::string> words = shellWords(arguments);
    std::vector<std::string> reversed;
    for (; !words.empty(); words.pop_back()) {
        std::string& word = words.back();
        const std::string name = flagNameIn(word).value_or("");
        const std::string flag = (name.size() == 1 ? "-" : "--") + name;
        if (parser.get_option_no_throw(flag) != nullptr) {
            word.replace(0, word.find('='), flag);
            // After "--title=", CLI11 would take the next flag for the value.
            if (word == "--" + name + '=' && (reversed.empty() || flagNameIn(reversed.back())))
                reversed.emplace_back();
        }
        reversed.push_back(word);
    }
    return reversed;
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
    std::string text(trimmed("warpline run " + command.experiment.commandLine()));
    return command.device.empty() ? text : text + " --device " + command.device;
}

std::string commandFor(const Run& run)
{
    const bool isSimulated = run.trace.source == Source::Simulated;
    return commandFor({run.experiment(), isSimulated ? builtInNameOf(run.device) : ""});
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
    KnobTexts knobs;
    std::optional<std::string> device;
    CLI::App parser;
    parser.set_help_flag();
    parser.allow_extras();
    addKnobFlags(parser, knobs);
    addDeviceFlag(parser, device);
    addIgnoredFlags(parser);
    const CLI::Option* balance = parser.add_flag("--balance");
    try {
        parser.parse(wordsFor(parser, *arguments));
    } catch (const CLI::ArgumentMismatch&) {
        fail(ErrorKind::Usage, "{} needs a value.", printable(shellWords(*arguments).back()));
    } catch (const CLI::ParseError& error) {
        fail(ErrorKind::Usage, "{}.", printable(error.what()));
    }
    if (balance->count() > 0)
        fail(ErrorKind::Usage, "--balance depends on the machine. Give the --work that it found.");
    for (const std::string& word : parser.remaining()) {
        if (word == "--" || word.empty())
            continue;
        // For a flag, this throws the better message.
        if (const std::optional<std::string> name = flagNameIn(word))
            knobNamed(makeExperiment(), printable(*name));
        fail(ErrorKind::Usage, "\"{}\" is no flag. To use a script's file, open it.",
             shortened(printable(word), 60));
    }
    return {makeExperiment(knobs), device ? builtInNameOf(builtInProfile(lowerCase(*device))) : ""};
}

} // namespace warpline
