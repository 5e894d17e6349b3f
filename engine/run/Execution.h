#pragma once

#include "engine/run/KernelCounts.h"

namespace warpline {

/// One of a person's files, as it was when it was compiled.
struct SourceFile {
    std::string path;
    std::string text;
};

/// One error or warning of the compiler.
struct Diagnostic {
    SourceLocation location;
    bool isError = true;
    std::string message;
};

/// Why a person's program stopped. Sessions store the numbers, so add only at the end.
enum class Ending : std::uint8_t {
    Exited,
    CompileError,
    /// It uses something that only a real GPU can run.
    Unsupported,
    Crashed,
    /// A barrier can never be met.
    Deadlock,
    TimeLimit,
    OutOfMemory,
    /// It printed more than any reader could want.
    OutputLimit,
};

/// A failed assert, a trap or a misaligned access, after which the GPU runs nothing more.
struct KernelFailure {
    std::string kernel;
    SourceLocation location;
    /// Whole sentences that say what happened.
    std::string message;
};

/// What compiling and running a person's program gave, besides its Program and Trace.
struct Execution {
    /// SourceLocation::file is an index into these. They are the compiled files, then the person's headers.
    std::vector<SourceFile> files;
    std::vector<Diagnostic> diagnostics;

    Ending ending = Ending::Exited;
    /// If a signal ended the program, this is 128 plus its number.
    int exitStatus = 0;
    /// For any ending but Exited, whole sentences that say what happened and what would work.
    std::string endingMessage;
    SourceLocation endingLocation;
    /// Standard output and error, as they were written.
    std::string output;

    std::vector<KernelCounts> kernels;
    std::vector<OutOfBounds> outOfBounds;
    /// Some blocks did not run, so the program's results and its races are unchecked.
    bool isSampled = false;
    std::optional<KernelFailure> kernelFailure = {};
};

/// Keeps only what a list of runs shows.
inline Execution briefOf(const Execution& execution)
{
    return {.ending = execution.ending, .exitStatus = execution.exitStatus, .isSampled = execution.isSampled};
}

} // namespace warpline
