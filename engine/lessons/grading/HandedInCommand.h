#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Finds "warpline run ..." in whatever a student wrote around it: prompts, prose, Markdown or an e-mail.
namespace warpline::lessons {

/// How plainly a command is meant as the answer, from the least to the most.
enum class Prominence : std::uint8_t {
    OnlyFlags, ///< A line of flags with no program before them.
    Quoted,    ///< In a comment, or in the quoted part of an e-mail.
    InProse,
    OnItsOwn, ///< On a line of its own, or after a prompt or a label.
    CalledAnswer,
};

struct HandedInCommand {
    /// It is tidied for parseCommand(), which may still refuse it.
    std::string text;
    /// It counts from 1.
    int line = 0;
    Prominence prominence = Prominence::OnItsOwn;
};

/// The text must be as plainText() gives it.
std::vector<HandedInCommand> findCommands(std::string_view text);

/// The text of a page that a course site made of what was typed into its form.
std::string textOfHtml(std::string_view html);

} // namespace warpline::lessons
