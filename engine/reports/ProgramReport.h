#pragma once

#include "engine/analysis/ProgramFindings.h"
#include "engine/analysis/Result.h"
#include "engine/run/Execution.h"

// The words and the table that the window and the text report share for a person's own program.
namespace warpline {

/// "add.cu:7:12: error: expected a ';'"
std::string describe(const Diagnostic& diagnostic, const Execution& execution);

struct KernelTable {
    std::vector<std::string> headings;
    struct Row {
        /// It points into the run's Execution.
        const KernelCounts* kernel = nullptr;
        /// There is one for each heading.
        std::vector<std::string> cells;
    };
    /// The kernel with the most time comes first.
    std::vector<Row> rows;
};

/// It has no rows for a run without an Execution.
KernelTable kernelTableOf(const Result& result);
/// Says what the table's figures are, and which of them are estimates.
std::string kernelTableNote(const Run& run);

namespace text {

/// The compiler's messages, the program's output and a good ending. It is empty for a run without an
/// Execution.
std::string programReport(const Run& run);
/// The table of kernels and their costly lines.
std::string kernelReport(const Result& result);

} // namespace text
} // namespace warpline
