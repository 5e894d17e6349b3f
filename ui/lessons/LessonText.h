#pragma once

#include "ui/state/Classroom.h"

// The rich text of a lesson's page. It holds the theme's colours, so make it again when the theme changes.
namespace warpline::ui {

/// Escapes a lesson's text, and sets what stands between backticks as code.
QString inlineMarkup(std::string_view text);

/// The question that the page explains, with how the student did. It is empty on other pages.
QString answeredQuestionText(const Classroom& classroom);
QString pageText(const Classroom& classroom);
/// The answer to this page's question, once the student has responded.
QString revealedAnswerText(const Classroom& classroom);
/// The goals of this page's challenge, each with its verdict if there is one.
QString standingText(const Classroom& classroom);
QString hintsText(const Classroom& classroom);
/// Where the figures come from, and what did not go as the lesson expects.
QString footnoteText(const Classroom& classroom);

} // namespace warpline::ui
