#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace warpline::ptx {

/// Formats as a kernel's printf does. `arguments` holds each value at a multiple of its size, and `stringAt`
/// reads the text at a device address. Adds to `text`, and returns how many arguments it used.
int formatPrintf(std::string_view format, std::span<const std::byte> arguments,
                 const std::function<std::string(std::uint64_t)>& stringAt, std::string& text);

} // namespace warpline::ptx
