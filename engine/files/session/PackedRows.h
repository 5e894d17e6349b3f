#pragma once

#include "engine/base/Input.h"
#include "engine/files/session/StoredRun.h"
#include "engine/run/Run.h"

/// The long tables of a Run as bytes, for sessions and the worker. docs/formats.md describes them. Reading
/// checks no value, and throws an Error only where the input ends early or memory would not hold it.
namespace warpline::stored {

/// A simulation's rows are so regular that they can compress as tightly as gzip is able.
constexpr std::int64_t maxRowExpansion = 2000;

using ByteSink = std::function<void(std::string_view)>;

/// Writes the trace's rows, then the block records, then the Program, and then the Execution if the run
/// has one. unpackRows() expects an Execution where the outline in `run` has one.
void packRows(const Run& run, const ByteSink& sink, const std::stop_token& stop = {});
void unpackRows(Input& input, Run& run, int format = sessionVersion);
/// Reads the first part alone, which is all that format 1 has.
void unpackTraceRows(Input& input, Trace& trace);

void packProgram(const Program& program, const ByteSink& sink);
Program unpackProgram(Input& input);

void packExecution(const Execution& execution, const ByteSink& sink);
Execution unpackExecution(Input& input);

} // namespace warpline::stored
