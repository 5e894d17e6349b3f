#pragma once

#include "engine/analysis/Result.h"

#include <filesystem>
#include <stop_token>

/// These replace the file in one step, and need little memory however long the trace is.
namespace warpline {

/// Chrome's trace format, with Kineto's categories. Perfetto opens it, and so does Warpline.
void exportChromeTrace(const Run& run, const std::filesystem::path& path, const std::stop_token& stop = {});

/// A row for each operation, host call and range.
void exportCsv(const Run& run, const std::filesystem::path& path, const std::stop_token& stop = {});

enum class TraceFormat : std::uint8_t { Chrome, Csv };

/// If a part is in focus, only that part is written.
void exportTrace(const Result& result, const std::filesystem::path& path, TraceFormat format,
                 const std::stop_token& stop = {});

} // namespace warpline
