#pragma once

#include <string>
#include <string_view>

/// Reads the command line that a PNG or an SVG of an experiment carries.
namespace warpline::ui {

/// The key of the PNG's text, and the id of the SVG's metadata.
constexpr const char* commandKey = "warpline-command";

/// Whether a file that begins so is a PNG or an SVG.
bool isFigure(std::string_view start);
/// Throws an Error where it carries none.
std::string commandInFigure(const std::string& path);

} // namespace warpline::ui
