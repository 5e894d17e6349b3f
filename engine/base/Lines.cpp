#include "engine/base/Lines.h"

#include <algorithm>

namespace warpline {

std::string plainText(std::string_view text)
{
    std::string plain;
    Input input = asUtf8(Input::ofBytes(text));
    while (const std::optional<std::string_view> line = input.readLine(maxPastedTextBytes)) {
        for (const std::string_view piece : split(*line, '\t'))
            plain += printable(piece) + '\t';
        plain.erase(plain.find_last_not_of(" \t") + 1);
        plain += '\n';
    }
    for (std::size_t at = plain.find("\u00a0"); at != std::string::npos; at = plain.find("\u00a0", at))
        plain.replace(at, 2, " ");
    return plain.erase(plain.find_last_not_of(" \t\n") + 1);
}

std::vector<std::string> tidyLines(std::string_view text)
{
    std::vector<std::string> lines;
    Input input = asUtf8(Input::ofBytes(text));
    while (std::optional<std::string_view> line = input.readLine(maxPastedTextBytes)) {
        std::string plain;
        for (std::size_t code = line->find("\x1b["); code != std::string_view::npos;
             code = line->find("\x1b[")) {
            plain += line->substr(0, code);
            line->remove_prefix(std::min(line->find_first_not_of("0123456789;", code + 2), line->size() - 1) +
                                1);
        }
        plain = printable(plain.append(*line));
        for (std::size_t at = plain.find("\u00a0"); at != std::string::npos; at = plain.find("\u00a0", at))
            plain[at] = plain[at + 1] = ' ';
        plain.erase(
            std::unique(plain.begin(), plain.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
            plain.end());
        lines.emplace_back(trimmed(plain));
    }
    return lines;
}

} // namespace warpline
