#pragma once

#include "engine/base/Progress.h"
#include "engine/base/Units.h"

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace warpline {

/// Bytes that are read once from front to back, so that a file of any size takes little memory. Its Errors
/// give a cause and leave naming the file to the caller.
class Input {
public:
    /// Fills some of the buffer, and returns how much. 0 is the end.
    using Supply = std::function<std::size_t(std::span<char> buffer)>;

    explicit Input(Supply supply) : m_supply(std::move(supply)) {}

    /// Reports how far it has come, and throws once it is stopped.
    static Input ofFile(const std::filesystem::path& path, const std::stop_token& stop,
                        const ProgressCallback& progress);
    /// The bytes must outlive it.
    static Input ofBytes(std::string_view bytes);

    /// What is at hand: `least` bytes or more, unless the input ends first. It lasts until the next peek.
    std::string_view peek(std::size_t least = 1)
    {
        if (m_end - m_begin < least)
            refill(least);
        return {m_buffer.data() + m_begin, m_end - m_begin};
    }
    void skip(std::size_t count) { m_begin += count; }

    /// Without its LF, CRLF or CR. Empty at the end. Throws an Error for a line past `limit`.
    std::optional<std::string_view> readLine(Bytes limit);
    /// False once the input has ended in the middle of a line.
    bool endedLastLine() const { return m_endedLastLine; }

    /// Writes all that is left to a file.
    void saveAs(const std::filesystem::path& path);

private:
    void refill(std::size_t least);

    Supply m_supply;
    std::string m_buffer;
    std::size_t m_begin = 0;
    std::size_t m_end = 0;
    bool m_endedLastLine = true;
};

/// As UTF-8 with no byte order mark, where it began with one for UTF-8 or UTF-16.
Input asUtf8(Input input);

} // namespace warpline
