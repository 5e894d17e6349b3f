#include "engine/base/ShellWords.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"

namespace warpline {
namespace {

/// Removes the text up to and including the closing quote from `rest`, and returns it unescaped. A backslash
/// escapes only the letters in `escapable`.
std::string takeQuoted(std::string_view& rest, char quote, std::string_view escapable)
{
    std::string text;
    for (; !rest.empty() && rest.front() != quote; rest.remove_prefix(1)) {
        const bool isEscape =
            rest.size() > 1 && rest.front() == '\\' && contains(escapable, rest.substr(1, 1));
        if (isEscape)
            rest.remove_prefix(1);
        if (isEscape && rest.front() == 'n')
            text += '\n';
        else if (isEscape && rest.front() == 't')
            text += '\t';
        else
            text += rest.front();
    }
    if (rest.empty())
        fail(ErrorKind::Usage, "The command has a {} that is never closed.", quote);
    rest.remove_prefix(1);
    return text;
}

} // namespace

std::string shellQuoted(std::string_view word)
{
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyz0123456789-_.,/:+@";
    if (!word.empty() && lowerCase(word).find_first_not_of(plain) == std::string::npos)
        return std::string(word);
    const bool hasEscapes = word.find_first_of("\n\t") != std::string_view::npos;
    std::string text = hasEscapes ? "$'" : "'";
    for (const char letter : word) {
        if (letter == '\n')
            text += "\\n";
        else if (letter == '\t')
            text += "\\t";
        else if (hasEscapes && (letter == '\'' || letter == '\\'))
            text += {'\\', letter};
        else if (letter == '\'')
            text += "'\\''";
        else
            text += letter;
    }
    return text + '\'';
}

std::vector<std::string> shellWords(std::string_view command)
{
    std::vector<std::string> words;
    bool isInWord = false;
    const auto add = [&](std::string_view text) {
        if (!isInWord)
            words.emplace_back();
        isInWord = true;
        words.back() += text;
    };
    while (!command.empty()) {
        const char letter = command.front();
        command.remove_prefix(1);
        if (letter == '$' && command.starts_with('\'')) {
            command.remove_prefix(1);
            add(takeQuoted(command, '\'', R"(nt'\)"));
        } else if (letter == '\'') {
            add(takeQuoted(command, letter, ""));
        } else if (letter == '"') {
            add(takeQuoted(command, letter, R"("\)"));
        } else if (letter == '\\' && !command.empty()) {
            if (command.front() != '\n')
                add(command.substr(0, 1));
            command.remove_prefix(1);
        } else if (letter == ' ' || letter == '\t' || letter == '\n') {
            isInWord = false;
        } else {
            add({&letter, 1});
        }
    }
    return words;
}

} // namespace warpline
