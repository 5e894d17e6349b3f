#pragma once

#include "engine/base/Error.h"
#include "engine/lessons/Figures.h"

#include <map>

/// The arithmetic by which a lesson takes its figures from its runs.
namespace warpline::lessons {

/// The results by the lesson's names for its runs. With null results, a formula is only checked.
using Runs = std::map<std::string, ResultPtr, std::less<>>;

/// Some of a lesson's text, and where it begins.
struct Passage {
    std::string text;
    SourceLocation location;
};

struct Quantity {
    double number = noFigure;
    Unit unit = Unit::None;
};

/// "7.30 ms", or a dash where there is no figure.
std::string formatted(const Quantity& value);

/// These three throw an Error with the line of a mistake.
Quantity valueOf(const Passage& formula, const Runs& runs);
bool holds(const Passage& condition, const Runs& runs);
/// Replaces each {formula} by its value and unit, and "{{" by a brace.
std::string filledIn(const Passage& passage, const Runs& runs);

} // namespace warpline::lessons
