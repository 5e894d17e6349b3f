#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpline::recorder {

/// The embedded files under this path are the layer. They go side by side into one folder.
constexpr std::string_view layerFolder = "resources/recorder/";
/// The one file to compile, with `nvcc -c` and layerFlags(). It includes the others.
constexpr std::string_view layerSource = "Layer.cpp";

/// engine/ptx runs the instructions of this architecture and of older ones.
constexpr int newestPtxArchitecture = 80;

std::vector<std::string> layerFlags();
/// What nvcc needs to compile the host code of a person's file.
std::vector<std::string> programFlags();
/// What the linker itself needs, so each goes after -Xlinker. Symbols may stay undefined: the runtime refuses
/// them by name.
std::vector<std::string> linkerFlags();

} // namespace warpline::recorder
