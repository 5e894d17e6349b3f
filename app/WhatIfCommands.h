#pragma once

#include "app/Commands.h"
#include "app/Outputs.h"
#include "engine/analysis/whatif/Change.h"
#include "engine/reports/JsonReport.h"

/// What `report` and `export` do with --what-if. Each throws an Error with the reason for a refusal.
namespace warpline::app {

/// Throws an Error for a change that is misspelt.
std::vector<Change> changesIn(const Options& options);

void reportWhatIf(const Options& options, const std::vector<Change>& changes, const Result& result,
                  const Result* baseline, const json::FileFacts& file);

/// A picture and a session have the recorded run and the predicted one. Other formats have the predicted one.
void exportWhatIf(const Options& options, const std::vector<Change>& changes, const NamedResult& named);

} // namespace warpline::app
