#pragma once

#include "app/Commands.h"
#include "app/Outputs.h"
#include "engine/analysis/Correlation.h"
#include "engine/analysis/Result.h"
#include "engine/analysis/whatif/WhatIf.h"
#include "engine/sweeps/NamedSweep.h"

/// The commands that need Qt. In a build without it they say so.
namespace warpline::app {

ExitStatus openWindow(const std::optional<std::string>& file, const std::optional<RemoteHost>& remote);
ExitStatus openWindow(const SourceProgram& source, const std::optional<RemoteHost>& remote);
/// Returns a text such as "Qt 6.4.2", or none in a build without Qt.
std::string windowToolkit();

/// Whether the window's ssh has started this process to ask for a password, a code or a yes.
bool answersForSsh();
/// Prints the answer, and keeps nothing.
ExitStatus askForSsh(const std::string& prompt);

/// Throws an Error where this build cannot draw.
void requirePictures();
/// Needs no display. The runs stand from the top down, under `baseline`, which may be null.
void savePicture(const std::string& path, const PictureOptions& look, const std::vector<NamedResult>& runs,
                 const ResultPtr& baseline);
/// The prediction stands under the recorded run.
void savePicture(const std::string& path, const PictureOptions& look, const NamedResult& recorded,
                 const WhatIf& whatIf);
void savePicture(const std::string& path, const PictureOptions& look, const Correlation& correlation);
/// `base` is what the sweep was made from.
void savePicture(const std::string& path, const PictureOptions& look, const Request& base,
                 const SweepData& sweep);

} // namespace warpline::app
