#pragma once

#include "engine/lessons/Lesson.h"

// Questions that ask for a number.
namespace warpline::lessons {

/// Reads "FORMULA [in UNIT] within TOLERANCE[%]". Throws an Error that says how to write it.
NumberAnswer parseNumberAnswer(const Passage& passage, const Runs& names);

/// The right answer, in the question's unit. It is NaN where the runs lack the figure.
double rightNumber(const NumberAnswer& answer, const Runs& runs);

/// Reads what a student typed, into the question's unit: "7.3", "7,3", "1,200", "7300 us", "4x".
std::optional<double> parseGuess(const NumberAnswer& answer, std::string_view text);

bool isCloseEnough(const NumberAnswer& answer, double guess, double right);

/// "7.30 ms"
std::string formatNumber(const NumberAnswer& answer, double number);
/// "within 10%", "within 0.5 ms" or "exactly"
std::string describeTolerance(const NumberAnswer& answer);

} // namespace warpline::lessons
