#pragma once

#include <fmt/format.h>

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

/// A failure with a message that is fit to show to the user.
class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), m_kind(kind) {}
    ErrorKind kind() const { return m_kind; }
    /// Whether other knobs could work.
    bool isAboutKnobs() const
    {
        return m_kind == ErrorKind::Usage || m_kind == ErrorKind::Limit || m_kind == ErrorKind::OutOfMemory;
    }

private:
    ErrorKind m_kind;
};

/// For the places where work ends: whatever was thrown, as something to show.
inline Error asError(const std::exception& thrown)
{
    if (const auto* error = dynamic_cast<const Error*>(&thrown))
        return *error;
    if (dynamic_cast<const std::bad_alloc*>(&thrown) != nullptr)
        return {ErrorKind::OutOfMemory, "The host ran out of memory."};
    return {ErrorKind::Internal, std::string("A fault in Warpline: ") + thrown.what()};
}

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args)
{
    throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

} // namespace warpline
