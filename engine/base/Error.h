#pragma once

#include <fmt/format.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace warpline {

enum class ErrorKind {
    Usage,       ///< The request is wrong on any machine.
    Limit,       ///< The request is beyond this device.
    OutOfMemory, ///< The GPU or the host cannot hold it.
    NoGpu,
    Cuda,        ///< A CUDA call failed, and the next run can work.
    ContextLost, ///< A CUDA call failed, and this process can no longer use the GPU.
    File,
    Worker,
    Cancelled,
    Internal,
};

/// A position in a text that a person wrote, counted from 1. Line 0 is no position.
struct SourceLocation {
    int line = 0;
    /// In characters. It is 0 for the whole line.
    int column = 0;
    /// Where there are several files, this says which, from 0.
    int file = 0;

    bool operator==(const SourceLocation&) const = default;
};

/// A failure with a message that is fit to show to the user. what() begins with the location, if it has one.
class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, std::string_view message, SourceLocation location = {});
    ErrorKind kind() const { return m_kind; }
    std::optional<SourceLocation> location() const
    {
        return m_location.line > 0 ? std::optional(m_location) : std::nullopt;
    }
    /// what(), without the location.
    std::string_view message() const { return what() + m_locationLength; }
    /// Whether other knobs could work.
    bool isAboutKnobs() const
    {
        return m_kind == ErrorKind::Usage || m_kind == ErrorKind::Limit || m_kind == ErrorKind::OutOfMemory;
    }

private:
    ErrorKind m_kind;
    SourceLocation m_location;
    std::size_t m_locationLength;
};

/// For the places where work ends: whatever was thrown, as something to show.
Error asError(const std::exception& thrown);

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args)
{
    throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

/// For a file, which the caller names. `what` is a clause: "it points at a run that it lacks".
[[noreturn]] void failDamaged(std::string_view what);

/// Gives the error that location, unless it has one already.
Error errorAt(SourceLocation location, const Error& error);

template <class... Args>
[[noreturn]] void failAt(SourceLocation location, fmt::format_string<Args...> format, Args&&... args)
{
    throw Error(ErrorKind::Usage, fmt::format(format, std::forward<Args>(args)...), location);
}

/// Gives any Error of the work that location.
template <class Work>
auto at(SourceLocation location, Work work) -> decltype(work())
{
    try {
        return work();
    } catch (const Error& error) {
        throw errorAt(location, error);
    }
}

/// For work on a file: any Error but a cancellation becomes a File error that begins with `sentence`.
template <class Work>
auto withContext(std::string_view sentence, Work work) -> decltype(work())
{
    try {
        return work();
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Cancelled)
            throw;
        fail(ErrorKind::File, "{}. {}", sentence, error.what());
    }
}

/// Tries out knobs. Returns nothing if they do not fit the workload or the device, and rethrows other Errors.
template <class Work>
auto attempt(Work work) -> std::optional<decltype(work())>
{
    try {
        return work();
    } catch (const Error& error) {
        if (!error.isAboutKnobs())
            throw;
        return std::nullopt;
    }
}

} // namespace warpline
