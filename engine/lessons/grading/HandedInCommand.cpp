#include "engine/lessons/grading/HandedInCommand.h"

#include "engine/base/Text.h"
#include "engine/lessons/grading/CommandWords.h"

#include <algorithm>
#include <array>

namespace warpline::lessons {
namespace {

void replaceAll(std::string& text, std::string_view from, std::string_view to)
{
    std::string changed;
    std::size_t done = 0;
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
        changed.append(text, done, at - done).append(to);
        done = at + from.size();
    }
    text = changed.append(text, done);
}

/// A text without an e-mail's marks of quoting or a word processor's punctuation. Its lines are the same.
struct Unquoted {
    std::string text;
    std::vector<bool> isLineQuoted;
};

Unquoted unquoted(std::string_view text)
{
    Unquoted result;
    for (const std::string_view line : split(text, '\n')) {
        // PowerShell and Bash prompt with > for the rest of a command, and cmd with "More?".
        std::string_view rest = line.substr(std::min(line.find_first_not_of("> \t"), line.size()));
        rest.remove_prefix(rest.starts_with("More? ") ? 6 : 0);
        result.isLineQuoted.push_back(trimmed(line).starts_with('>'));
        result.text.append(rest).append("\n");
    }
    for (const std::string_view dash : {"\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2015", "\u2212"})
        replaceAll(result.text, dash, "-");
    for (const std::string_view quote : {"\u2018", "\u2019", "\u201a"})
        replaceAll(result.text, quote, "'");
    for (const std::string_view quote : {"\u201c", "\u201d", "\u201e", "\u00ab", "\u00bb"})
        replaceAll(result.text, quote, "\"");
    return result;
}

bool isWordLetter(char letter)
{
    return std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

/// Removes the word, and the space before it, if the text goes on with that.
bool skipWord(std::string_view& text, std::string_view word)
{
    std::string_view rest = text;
    skipSpace(rest);
    if (lowerCase(rest.substr(0, word.size())) != word ||
        (rest.size() > word.size() && isWordLetter(rest[word.size()])))
        return false;
    text = rest.substr(word.size());
    return true;
}

/// If the text begins with the program's name and "run", this returns what follows.
std::optional<std::string_view> afterProgram(std::string_view text)
{
    if (!skipWord(text, "warpline") && !skipWord(text, "dev"))
        return std::nullopt;
    skipWord(text, ".exe");
    // A path with spaces is in quotes.
    text.remove_prefix(text.starts_with("\" ") || text.starts_with("' ") ? 1 : 0);
    if (!text.starts_with(' ') && !text.starts_with('\t'))
        return std::nullopt;
    if (!skipWord(text, "run"))
        return beginsWithKnob(text) ? std::optional(text) : std::nullopt;
    // "./dev run" starts the program, whose own command follows.
    skipWord(text, "run");
    return text;
}

/// `before` is what precedes the program's name on its line.
Prominence prominenceAfter(std::string_view before)
{
    if (before.starts_with('#') || contains(before, "//") || lowerCase(before).starts_with("rem "))
        return Prominence::Quoted;
    // The last word is the program's folder, or Markdown's marks.
    const std::size_t space = before.find_last_of(" \t");
    const std::string_view lead = trimmed(before.substr(0, space == std::string_view::npos ? 0 : space));
    if (const std::string words = lowerCase(lead);
        words.ends_with("answer:") || words.ends_with("answer is") || words.ends_with("answer is:") ||
        words.ends_with("solution:") || words.ends_with("solution is"))
        return Prominence::CalledAnswer;
    const bool hasPrompt = lead.find_first_of("$%>#:=&") != std::string_view::npos;
    const bool hasWords =
        std::ranges::any_of(lead, [](char letter) { return letter >= 'a' && letter <= 'z'; });
    return hasPrompt || !hasWords ? Prominence::OnItsOwn : Prominence::InProse;
}

} // namespace

std::vector<HandedInCommand> findCommands(std::string_view text)
{
    constexpr std::size_t maxLeadBytes = 400;
    const Unquoted plain = unquoted(text);
    const std::string_view all = plain.text;
    std::vector<HandedInCommand> commands;
    int line = 1;
    std::size_t lineStart = 0;
    for (std::size_t at = 0, lastEnd = 0; at < all.size(); ++at) {
        if (all[at] == '\n') {
            ++line;
            lineStart = at + 1;
        }
        if (at < lastEnd || all[at] == ' ' || all[at] == '\t' || (at > 0 && isWordLetter(all[at - 1])))
            continue;
        std::optional<std::string_view> rest =
            isWordLetter(all[at]) ? afterProgram(all.substr(at)) : std::nullopt;
        Prominence prominence = Prominence::OnlyFlags;
        if (rest && plain.isLineQuoted[line - 1])
            prominence = Prominence::Quoted;
        else if (rest)
            prominence = prominenceAfter(all.substr(lineStart, std::min(at - lineStart, maxLeadBytes)));
        else if (at == lineStart && beginsWithKnob(all.substr(at)))
            rest = all.substr(at);
        if (const std::optional<std::string> arguments = rest ? takeArguments(*rest) : std::nullopt) {
            commands.push_back({"warpline run" + *arguments, line, prominence});
            lastEnd = all.size() - rest->size();
        }
    }
    return commands;
}

std::string textOfHtml(std::string_view html)
{
    constexpr std::array lineTags{"br", "/p", "/div", "/li", "/pre", "/tr", "/h1", "/h2", "/h3", "/title"};
    std::string text;
    while (!html.empty()) {
        const std::size_t open = std::min(html.find('<'), html.size());
        const std::size_t close = std::min(html.find('>', open), html.size() - 1);
        text += html.substr(0, open);
        const std::string tag = lowerCase(html.substr(open, close + 1 - open));
        if (std::ranges::any_of(lineTags,
                                [&](const char* name) { return tag.starts_with(std::string("<") + name); }))
            text += '\n';
        html.remove_prefix(close + 1);
    }
    constexpr std::array<std::pair<std::string_view, std::string_view>, 16> entities{{{"&nbsp;", " "},
                                                                                      {"&#160;", " "},
                                                                                      {"&ndash;", "-"},
                                                                                      {"&mdash;", "-"},
                                                                                      {"&lsquo;", "'"},
                                                                                      {"&rsquo;", "'"},
                                                                                      {"&#39;", "'"},
                                                                                      {"&#039;", "'"},
                                                                                      {"&#x27;", "'"},
                                                                                      {"&ldquo;", "\""},
                                                                                      {"&rdquo;", "\""},
                                                                                      {"&quot;", "\""},
                                                                                      {"&micro;", "u"},
                                                                                      {"&lt;", "<"},
                                                                                      {"&gt;", ">"},
                                                                                      {"&amp;", "&"}}};
    for (const auto& [entity, letter] : entities)
        replaceAll(text, entity, letter);
    return text;
}

} // namespace warpline::lessons
