#pragma once

#include "app/Options.h"
#include "engine/files/session/Session.h"
#include "engine/analysis/Result.h"

/// What -o can write, told by the file's extension.
namespace warpline::app {

bool hasSuffix(const std::string& path, std::string_view suffix);

bool isPicture(const std::string& path);

/// Throws an Error unless the file has one of these extensions and can be written.
void requireOutput(const std::string& path, const std::vector<std::string>& suffixes);
/// For any that saveResult() writes.
void requireOutput(const std::string& path);

/// A Result, with what its session says of it.
struct Titled {
    ResultPtr result;
    std::string name = {};
    std::vector<Pin> pins = {};
};

/// `baseline` may be null. Only a session and a picture hold it.
void saveResult(const std::string& path, const Titled& run, const ResultPtr& baseline,
                const PictureOptions& look);

} // namespace warpline::app
