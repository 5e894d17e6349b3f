#pragma once

#include "app/Commands.h"
#include "engine/analysis/Result.h"
#include "engine/files/session/Session.h"

/// Writes the file of -o. Its extension chooses the format.
namespace warpline::app {

bool hasSuffix(const std::string& path, std::string_view suffix);

bool isPicture(const std::string& path);

/// Throws an Error unless the file has one of these extensions and can be written.
/// The default is every kind that saveResult() writes.
void requireOutput(const std::string& path,
                   const std::vector<std::string>& suffixes = {".png", ".svg", ".pdf", ".warpline", ".json",
                                                               ".csv", ".cu", ".wls"});

/// A Result with the name and the notes that it has in its session.
struct NamedResult {
    ResultPtr result;
    std::string name = {};
    std::vector<Pin> pins = {};
};

/// `baseline` may be null. Only a session and a picture hold it.
void saveResult(const std::string& path, const NamedResult& run, const ResultPtr& baseline,
                const PictureOptions& look);

} // namespace warpline::app
