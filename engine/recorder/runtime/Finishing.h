#pragma once

#include "engine/recorder/runtime/Journal.h"
#include "engine/recorder/runtime/KernelTotals.h"

namespace warpline::recorder {

/// Takes the Program out of the Journal, and gives it source lines, names and labels. Pieces of one pageable
/// array become one buffer, and buffers that no call uses are dropped. The ending's location is the line of
/// `lastSite`, if that is set.
Recording finishRecording(Journal& journal, const KernelTotals& totals, StatementId lastSite);

} // namespace warpline::recorder
