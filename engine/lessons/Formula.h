#pragma once

#include "engine/analysis/Result.h"
#include "engine/base/Error.h"

#include <map>

/// The arithmetic by which a lesson takes its figures from its runs. docs/teaching.md lists the figures.
namespace warpline::lessons {

/// The results by the lesson's names for its runs. With null results, a formula is only checked.
using Runs = std::map<std::string, ResultPtr, std::less<>>;

/// Some of a lesson's text, and where it begins.
struct Passage {
    std::string text;
    SourceLocation location;
};

/// Both throw an Error with the line of a mistake.
bool holds(const Passage& condition, const Runs& runs);
/// Replaces each {formula} by its value and unit.
std::string filledIn(const Passage& passage, const Runs& runs);

} // namespace warpline::lessons
