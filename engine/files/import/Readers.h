#pragma once

#include "engine/base/Input.h"
#include "engine/files/import/Database.h"

/// One function for each format. Import.cpp tells which a file is.
namespace warpline::import {

Run readNsysExport(Database& database);
Run readNvprof(Database& database);
/// The Chrome traces of PyTorch's profiler, TensorFlow, rocprof and Warpline's own export.
Run readKineto(Input& input);
/// The GPU trace of `nsys stats`, as CSV or as a table. It hands nvprof's on to readNvprofTable().
Run readGpuTrace(Input& input);
/// What `nvprof --print-gpu-trace` prints, with or without --csv. The header, on that line, has been read.
Run readNvprofTable(Input& input, std::string_view header, std::int64_t lineNumber);
bool isNvprofHeader(std::string_view line);

constexpr Bytes maxTableLineBytes = 16 * mib;

/// The process id in formats whose files hold only one process.
constexpr FileId onlyProcess = 0;

} // namespace warpline::import
