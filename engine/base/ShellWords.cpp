#include "engine/base/ShellWords.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"

#include <algorithm>
#include <cctype>
#include <optional>

namespace warpline {
namespace {

/// Takes up to the closing quote off `rest`.
std::string takeQuoted(std::string_view& rest, char quote, bool hasEscapes)
{
    std::string text;
    for (; !rest.empty() && rest.front() != quote; rest.remove_prefix(1)) {
        const char next = rest.size() > 1 && rest.front() == '\\' ? rest[1] : '\0';
        if (hasEscapes && (next == 'n' || next == 't'))
            text += next == 'n' ? '\n' : '\t';
        else if ((hasEscapes || quote == '"') && (next == quote || next == '\\'))
            text += next;
        else {
            text += rest.front();
            continue;
        }
        rest.remove_prefix(1);
    }
    if (rest.empty())
        fail(ErrorKind::Usage, "The command has a {} that is never closed.", quote);
    rest.remove_prefix(1);
    return text;
}

} // namespace

std::string shellQuoted(std::string_view word)
{
    const auto isPlain = [](unsigned char letter) {
        return (letter < 128 && std::isalnum(letter) != 0) ||
               contains("-_.,/:+@", std::string(1, static_cast<char>(letter)));
    };
    if (!word.empty() && std::ranges::all_of(word, isPlain))
        return std::string(word);
    const bool hasEscapes = word.find_first_of("\n\t") != std::string_view::npos;
    std::string text = hasEscapes ? "$'" : "'";
    for (const char letter : word) {
        if (letter == '\n' || letter == '\t')
            text += letter == '\n' ? "\\n" : "\\t";
        else if (hasEscapes && (letter == '\'' || letter == '\\'))
            text += {'\\', letter};
        else
            text += letter == '\'' ? "'\\''" : std::string(1, letter);
    }
    return text + '\'';
}

std::vector<std::string> shellWords(std::string_view command)
{
    std::vector<std::string> words;
    bool isInWord = false;
    const auto add = [&](std::string_view text) {
        (std::exchange(isInWord, true) ? words.back() : words.emplace_back()) += text;
    };
    while (!command.empty()) {
        const bool hasEscapes = command.starts_with("$'");
        const char letter = command[hasEscapes ? 1 : 0];
        command.remove_prefix(hasEscapes ? 2 : 1);
        if (letter == '\'' || letter == '"') {
            add(takeQuoted(command, letter, hasEscapes));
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
