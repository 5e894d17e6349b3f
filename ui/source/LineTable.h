#pragma once

#include "engine/run/Execution.h"

#include <QTableWidget>

namespace warpline::ui {

/// A kernel's counts, with a row for each of its lines, in their order. Columns that it has no use for are
/// hidden, and the figures of costly lines stand out.
class LineTable : public QTableWidget {
public:
    LineTable();

    /// It sends no signals, and leaves no row selected.
    void showKernel(const Execution& execution, const KernelCounts& kernel);
};

} // namespace warpline::ui
