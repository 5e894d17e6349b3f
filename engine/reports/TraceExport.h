#pragma once

#include "engine/analysis/Result.h"

#include <filesystem>
#include <stop_token>

/// These replace the file in one step, and need little memory however long the trace is.
namespace warpline {

/// What one operation waited for, in words, since the operation behind that may lie outside the export.
struct ExportedWait {
    std::string_view cause;
    /// The file lacks the record that would prove the cause.
    bool isProbable = false;
    std::string explanation;
};
/// It takes the ids of the trace that is written. An empty function leaves the causes out.
using ExportedWaits = std::function<ExportedWait(OpId)>;

/// Chrome's trace format, with Kineto's categories. Perfetto opens it, and so does Warpline.
void exportChromeTrace(const Run& run, const std::filesystem::path& path, const std::stop_token& stop = {},
                       const ExportedWaits& waits = {});

/// A row for each operation, host call and range.
void exportCsv(const Run& run, const std::filesystem::path& path, const std::stop_token& stop = {},
               const ExportedWaits& waits = {});

enum class TraceFormat : std::uint8_t { Chrome, Csv };

/// Writes the run with the causes of its waits. If a part is in focus, only that part is written.
void exportTrace(const Result& result, const std::filesystem::path& path, TraceFormat format,
                 const std::stop_token& stop = {});

} // namespace warpline
