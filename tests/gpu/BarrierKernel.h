#pragma once

#include "kernels/Entries.h"

namespace warpline::test {

/// A watched kernel that uses 4 or 16 named barriers, and takes only a BlockLog.
kernels::Entry barrierEntry(int barriers);

} // namespace warpline::test
