#pragma once

#include "engine/run/Execution.h"
#include "resources/recorder/Interface.h"

namespace warpline::recorder {

using layer::Handle;
using layer::Space;
using layer::Status;

/// Ends a CUDA call, which returns the status to the program.
struct CallFailed : std::exception {
    explicit CallFailed(Status result) : status(result) {}
    Status status;
};

inline void require(bool isMet, Status otherwise = Status::InvalidValue)
{
    if (!isMet)
        throw CallFailed(otherwise);
}

/// Ends the whole program. Without a location, it has that of the call that is being made.
struct ProgramStopped : std::runtime_error {
    ProgramStopped(Ending how, const std::string& message, SourceLocation where = {})
        : std::runtime_error(message), ending(how), location(where)
    {
    }
    Ending ending;
    SourceLocation location;
};

/// Stops a program that needs a real GPU. The reason is one or more whole sentences.
[[noreturn]] inline void refuseProgram(std::string_view reason, SourceLocation location = {})
{
    throw ProgramStopped(
        Ending::Unsupported,
        fmt::format("{} Run the program on a real or remote GPU, or open a trace of it from Nsight Systems.",
                    reason),
        location);
}

} // namespace warpline::recorder
