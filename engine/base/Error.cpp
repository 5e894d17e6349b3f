#include "engine/base/Error.h"

namespace warpline {
namespace {

std::string prefixFor(SourceLocation location)
{
    if (location.line <= 0)
        return "";
    if (location.column <= 0)
        return fmt::format("Line {}: ", location.line);
    return fmt::format("Line {}, column {}: ", location.line, location.column);
}

} // namespace

Error::Error(ErrorKind kind, std::string_view message, SourceLocation location)
    : std::runtime_error(prefixFor(location).append(message)), m_kind(kind), m_location(location),
      m_locationLength(prefixFor(location).size())
{
}

Error asError(const std::exception& thrown)
{
    if (const auto* error = dynamic_cast<const Error*>(&thrown))
        return *error;
    if (dynamic_cast<const std::bad_alloc*>(&thrown) != nullptr)
        return {ErrorKind::OutOfMemory, "The host ran out of memory."};
    return {ErrorKind::Internal, std::string("A fault in Warpline: ") + thrown.what()};
}

void failDamaged(std::string_view what)
{
    fail(ErrorKind::File, "It is damaged: {}.", what);
}

Error errorAt(SourceLocation location, const Error& error)
{
    return {error.kind(), error.message(), error.location().value_or(location)};
}

} // namespace warpline
