#pragma once

#include "engine/base/Input.h"
#include "engine/files/import/Database.h"

/// One function for each format. Import.cpp tells which a file is.
namespace warpline::import {

Run readNsysExport(Database& database);
Run readNvprof(Database& database);
/// The JSON of PyTorch's profiler, and of Warpline's own export.
Run readKineto(Input& input);
/// The GPU trace of `nsys stats`, as CSV or as a table.
Run readGpuTrace(Input& input);

/// The process id in formats whose files hold only one process.
constexpr FileId onlyProcess = 0;

} // namespace warpline::import
