#include "engine/lessons/Fields.h"

#include "engine/base/ShellWords.h"
#include "engine/base/Text.h"

#include <algorithm>

namespace warpline::lessons {

Passage Field::passage() const
{
    std::string text = printable(trimmed(value));
    std::string_view separator = " ";
    for (const std::string& line : lines) {
        if (line.empty())
            separator = "\n\n";
        if (line.empty() || isComment(line))
            continue;
        if (!text.empty())
            text += separator;
        text += printable(trimmed(line));
        separator = " ";
    }
    if (text.empty())
        failAt(location, "Nothing follows \"{}:\".", key);
    return {text, location};
}

std::vector<std::string> Field::words() const
{
    return shellWords(printable(passage().text));
}

std::string Field::block() const
{
    const auto isText = [](const std::string& line) { return !line.empty() && !isComment(line); };
    const auto first = std::ranges::find_if(lines, isText);
    if (!trimmed(value).empty() || first == lines.end())
        fail(ErrorKind::File, "A {0} stands in indented lines under its \"{0} NAME:\".", key);
    const std::size_t indent = first->find_first_not_of(" \t");
    std::string text;
    // A comment leaves an empty line, so that a mistake's line in the block gives its line in the file.
    for (const std::string& line : lines) {
        if (isText(line))
            text += line.substr(std::min(indent, line.find_first_not_of(" \t")));
        text += '\n';
    }
    text.erase(text.find_last_not_of('\n') + 2);
    return text;
}

std::vector<Field> fieldsOf(std::string_view text)
{
    std::vector<Field> fields;
    int number = 0;
    for (const std::string_view line : split(text, '\n')) {
        const SourceLocation location{++number};
        const bool isIndented = line.starts_with(' ') || line.starts_with('\t');
        if (number == 1 || (fields.empty() && (line.empty() || isComment(line))))
            continue;
        if (!fields.empty() && (isIndented || line.empty() || isComment(line))) {
            fields.back().lines.emplace_back(line);
            continue;
        }
        const std::size_t colon = line.find(':');
        const std::vector<std::string_view> head = split(trimmed(line.substr(0, colon)), ' ');
        if (isIndented || colon == std::string_view::npos || head.size() > 2)
            failAt(location,
                   "Expected \"key: value\". A line that goes on from the one before must be indented.");
        fields.push_back({.key = lowerCase(head[0]),
                          .name = std::string(head.size() > 1 ? head[1] : ""),
                          .value = std::string(line.substr(colon + 1)),
                          .location = location});
    }
    return fields;
}

} // namespace warpline::lessons
