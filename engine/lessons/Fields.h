#pragma once

#include "engine/lessons/Formula.h"

namespace warpline::lessons {

/// "key name: value" in a lesson's file, with the lines under it.
struct Field {
    std::string key;
    std::string name;
    /// What follows the colon.
    std::string value;
    /// They are indented, blank or comments.
    std::vector<std::string> lines;
    SourceLocation location;

    /// Joins the lines, with a blank line between paragraphs. Throws an Error where there is no text.
    Passage passage() const;
    /// Splits the text as a shell would.
    std::vector<std::string> words() const;
    /// Returns the lines under the key without their indentation, as a script or a program needs them.
    std::string block() const;
};

inline bool isComment(std::string_view line)
{
    return line.starts_with('#');
}

/// Reads plain text from its second line on.
std::vector<Field> fieldsOf(std::string_view text);

} // namespace warpline::lessons
