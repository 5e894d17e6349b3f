#pragma once

#include "engine/analysis/Result.h"

#include <limits>

// The figures of a run that a lesson's formulas can name. docs/writing-lessons.md lists them.
namespace warpline::lessons {

enum class Unit : std::uint8_t { None, Time, Size, Rate, Share, Truth };

/// It stands where a run has no such figure, and makes any comparison false.
constexpr double noFigure = std::numeric_limits<double>::quiet_NaN();

/// RUN.NAME
struct Figure {
    std::string_view name;
    Unit unit;
    double (*of)(const Result& result);
};

/// RUN.NAME("ARGUMENT")
struct FigureFunction {
    std::string_view name;
    Unit unit;
    double (*of)(const Result& result, const std::string& argument);
    /// Throws an Error for an argument that fits no run. It may be null.
    void (*check)(const std::string& argument) = nullptr;
};

std::span<const Figure> figures();
std::span<const FigureFunction> figureFunctions();

/// Throws an Error unless some workload has such a knob.
void requireKnobName(const std::string& name);

} // namespace warpline::lessons
