#include "engine/lessons/grading/CommandWords.h"

#include "engine/base/Text.h"
#include "engine/workloads/Workloads.h"

#include <algorithm>

namespace warpline::lessons {
namespace {

/// These begin a comment, a pipe, a redirection, an aside, or the end of Markdown's code.
constexpr std::string_view commandEnders = "#|;&<>()`*";
/// No line of a command is longer, apart from a script in quotes.
constexpr std::size_t maxLookAhead = 2000;

const Knob* findKnob(std::string_view name)
{
    static const std::vector<const Knob*> all = allKnobs();
    const auto found = std::ranges::find(all, name, &Knob::name);
    return found != all.end() ? *found : nullptr;
}

bool takesValue(std::string_view flag)
{
    const Knob* knob = findKnob(flag);
    return knob != nullptr ? knob->type != KnobType::Flag
                           : flag != "json" && flag != "legend" && flag != "balance";
}

bool isLetter(char letter)
{
    return std::isalpha(static_cast<unsigned char>(letter)) != 0;
}

std::string_view restOfLine(std::string_view text)
{
    text = text.substr(0, maxLookAhead);
    return text.substr(0, text.find('\n'));
}

std::size_t lengthOfName(std::string_view text)
{
    return std::ranges::find_if(text, [](char letter) { return !isLetter(letter) && letter != '-'; }) -
           text.begin();
}

/// Removes a flag's dashes and name from the text, and returns the name. A word processor turns two hyphens
/// into one dash, and U+FFFD is what remains of that in a file that is not UTF-8.
std::optional<std::string> takeFlag(std::string_view& text)
{
    std::string_view rest = text;
    const bool hasLostDash = rest.starts_with(replacementCharacter);
    const std::size_t dashes = hasLostDash ? replacementCharacter.size() : rest.find_first_not_of('-');
    if (dashes == 0 || dashes > 3)
        return std::nullopt;
    rest.remove_prefix(dashes);
    const bool isApart = dashes == 2 && (rest.starts_with(' ') || rest.starts_with('\n'));
    rest.remove_prefix(isApart ? 1 : 0);
    std::string name = lowerCase(rest.substr(0, lengthOfName(rest)));
    rest.remove_prefix(name.size());
    // A page breaks its lines at hyphens.
    if (name.ends_with('-') && rest.starts_with('\n')) {
        const std::size_t length = lengthOfName(rest.substr(1));
        name += lowerCase(rest.substr(1, length));
        rest.remove_prefix(1 + length);
    }
    if (name.empty() || ((hasLostDash || isApart) && findKnob(name) == nullptr && name != "device"))
        return std::nullopt;
    text = rest;
    return name;
}

bool beginsWithFlag(std::string_view text)
{
    return takeFlag(text).has_value();
}

/// Returns the length of the quotation that the text begins with, or 0 if that is never closed.
std::size_t lengthOfQuotation(std::string_view text, bool hasEscapes)
{
    for (std::size_t i = 1; i < text.size(); ++i) {
        if (text[i] == text.front())
            return i + 1;
        i += hasEscapes && text[i] == '\\' ? 1 : 0;
    }
    return 0;
}

bool isAtContinuation(std::string_view text)
{
    return text.starts_with("\\\n") || text.starts_with("^\n");
}

/// Removes one word as a shell would split it, and returns it as it was written. The punctuation of a
/// sentence around the command is left in the text.
std::string_view takeWord(std::string_view& text)
{
    std::size_t length = 0;
    while (length < text.size() && !contains(" \t\n", text.substr(length, 1)) &&
           !contains(commandEnders, text.substr(length, 1)) && !isAtContinuation(text.substr(length))) {
        const char letter = text[length];
        const char before = length > 0 ? text[length - 1] : '=';
        if (letter != '\'' && letter != '"') {
            length += letter == '\\' ? 2 : 1;
            continue;
        }
        // A quote after a value closes one that was opened before the command.
        if (before != '=' && before != '$' && before != '\'' && before != '"')
            break;
        length +=
            std::max<std::size_t>(lengthOfQuotation(text.substr(length), letter == '"' || before == '$'), 1);
    }
    std::string_view word = text.substr(0, length);
    word = word.substr(0, word.find_last_not_of(".,:!?") + 1);
    text.remove_prefix(word.size());
    return word;
}

/// Also takes a unit that stands apart, as in "64 MiB".
std::string takeValue(std::string_view& text)
{
    std::string value(takeWord(text));
    std::string_view rest = text;
    skipSpace(rest);
    const std::string unit(takeWord(rest));
    const bool isUnit = !unit.empty() && parseDecimal(value, 0) && !parseDecimal(unit, 0) &&
                        (parseBytes("1" + unit) || parseDuration("1" + unit));
    if (!isUnit)
        return value;
    text = rest;
    return value + unit;
}

/// The flags of one line, as far as they go.
struct Flags {
    std::string text;
    std::vector<std::string> names;
    bool hasBadValue = false;
};

Flags takeFlags(std::string_view& text)
{
    Flags flags;
    skipSpace(text);
    while (const std::optional<std::string> name = takeFlag(text)) {
        flags.names.push_back(*name);
        flags.text += (name->size() == 1 ? " -" : " --") + *name;
        skipSpace(text);
        const bool hasEquals = text.starts_with('=');
        text.remove_prefix(hasEquals ? 1 : 0);
        // A line may also break between a flag and its value.
        text.remove_prefix(takesValue(*name) && text.starts_with('\n') ? 1 : 0);
        skipSpace(text);
        const bool hasValue = hasEquals || takesValue(*name) || lowerCase(text.substr(0, 3)) == "off";
        const std::string value = hasValue && !beginsWithFlag(text) ? takeValue(text) : "";
        if (!value.empty())
            flags.text += (takesValue(*name) ? ' ' : '=') + value;
        if (const Knob* knob = findKnob(*name); knob != nullptr && !value.empty())
            flags.hasBadValue = flags.hasBadValue || !attempt([&] { return knob->parse(value); });
        skipSpace(text);
        for (std::string_view rest = text; *name == "baseline" && contains(takeWord(rest), "="); text = rest)
            skipSpace(rest);
    }
    return flags;
}

bool isEndOfCommand(std::string_view text)
{
    const std::string_view line = restOfLine(text);
    return line.empty() || contains(commandEnders, line.substr(0, 1)) || line.starts_with("2>") ||
           line.starts_with("//") || contains(".:!?\"'", line.substr(0, 1));
}

/// Whether the words that follow the flags on their line may have been meant as part of the command.
bool mayBeArguments(std::string_view text)
{
    if (isEndOfCommand(text))
        return false;
    const std::string_view line = restOfLine(text);
    std::string_view rest = line;
    const std::string word = lowerCase(takeWord(rest));
    const std::string_view sentence = line.substr(0, line.find_first_of(commandEnders));
    return contains(sentence, " --") || findKnob(word.substr(0, word.find('='))) != nullptr ||
           word.find_first_of("0123456789.=") != std::string::npos || contains(word, replacementCharacter);
}

/// Flags that a verb follows are the subject of a sentence, as in "--streams 1 was slow".
bool beginsWithVerb(std::string_view text)
{
    constexpr std::string_view verbs =
        " is was isn't wasn't would gives gave makes made does did doesn't didn't takes "
        "took seems seemed works worked helps helped has had also ";
    const std::string_view line = restOfLine(text);
    return contains(verbs, ' ' + lowerCase(line.substr(0, line.find(' '))) + ' ');
}

/// Takes the next line with text, if it goes on with the command. It may instead be a sentence about a flag.
std::optional<Flags> takeWrappedLine(std::string_view& text, const Flags& earlier)
{
    const std::size_t breaks = std::min(text.find_first_not_of('\n'), text.size());
    if (breaks == 0 || breaks > 2)
        return std::nullopt;
    std::string_view rest = text.substr(breaks);
    Flags flags = takeFlags(rest);
    if (flags.names.empty())
        return std::nullopt;
    const bool isRepeat = std::ranges::count(earlier.names, flags.names.front()) > 0;
    const bool isKnown = findKnob(flags.names.front()) != nullptr || flags.names.front() == "device";
    const bool isAlone = isEndOfCommand(rest) && !rest.starts_with(':');
    const bool isSentence = !isAlone && (breaks == 2 || flags.hasBadValue || beginsWithVerb(rest));
    // "-Thanks" signs an e-mail.
    if (isRepeat || !(isKnown || text.substr(breaks).starts_with("--")) || isSentence)
        return std::nullopt;
    text = rest;
    return flags;
}

} // namespace

void skipSpace(std::string_view& text)
{
    bool followsSpace = false;
    while (!text.empty()) {
        // Without a space before it, a backtick ends Markdown's code.
        if (isAtContinuation(text) || (followsSpace && text.starts_with("`\n")))
            text.remove_prefix(2);
        // Some forms join the lines, and leave the mark.
        else if (text.front() == ' ' || text.front() == '\t' ||
                 (followsSpace &&
                  (text.starts_with("\\ ") || text.starts_with("^ ") || text.starts_with("` -"))))
            text.remove_prefix(1);
        else
            return;
        followsSpace = true;
    }
}

bool beginsWithKnob(std::string_view text)
{
    skipSpace(text);
    return findKnob(takeFlag(text).value_or("")) != nullptr;
}

std::optional<std::string> takeArguments(std::string_view& text)
{
    std::string_view rest = text;
    Flags all = takeFlags(rest);
    while (const std::optional<Flags> more = takeWrappedLine(rest, all)) {
        all.text += more->text;
        all.names.insert(all.names.end(), more->names.begin(), more->names.end());
    }
    if (mayBeArguments(rest)) {
        all.text.append(" ").append(restOfLine(rest));
        rest.remove_prefix(restOfLine(rest).size());
    } else if (all.names.empty() && !restOfLine(rest).empty()) {
        return std::nullopt;
    }
    text = rest;
    return all.text;
}

} // namespace warpline::lessons
