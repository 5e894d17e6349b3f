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
    /// Fills some of the buffer, and returns how much. It returns 0 at the end.
    using Supply = std::function<std::size_t(std::span<char> buffer)>;

    explicit Input(Supply supply) : m_supply(std::move(supply)) {}

    /// Reading reports its progress, and throws once a stop is requested.
    static Input ofFile(const std::filesystem::path& path, const std::stop_token& stop,
                        const ProgressCallback& progress);
    /// The bytes must outlive the Input.
    static Input ofBytes(std::string_view bytes);

    /// The buffered bytes: at least `minBytes`, unless the input ends first. They last until the next peek.
    std::string_view peek(std::size_t minBytes = 1)
    {
        if (m_end - m_begin < minBytes)
            refill(minBytes);
        return {m_buffer.data() + m_begin, m_end - m_begin};
    }
    void skip(std::size_t count) { m_begin += count; }

    /// All that is left. It lasts as long as this object.
    std::string_view peekAll() { return peek(std::string::npos); }

    /// The next line without its LF, CRLF or CR, or nothing at the end. Throws an Error if it is over
    /// `limit`.
    std::optional<std::string_view> readLine(Bytes limit);
    /// False once the input has ended in the middle of a line.
    bool endedLastLine() const { return m_endedLastLine; }

    /// Writes all that is left to a file.
    void saveAs(const std::filesystem::path& path);

private:
    void refill(std::size_t minBytes);

    Supply m_supply;
    std::string m_buffer;
    std::size_t m_begin = 0;
    std::size_t m_end = 0;
    bool m_endedLastLine = true;
};

/// The one place where bytes become text: UTF-8 or UTF-16 comes out as UTF-8 with no byte order mark.
/// Bytes that are not valid UTF-8 pass through, and printable() replaces them.
Input asUtf8(Input input);

} // namespace warpline
