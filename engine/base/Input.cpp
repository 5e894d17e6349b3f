#include "engine/base/Input.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <utility>

namespace warpline {
namespace {

constexpr std::size_t blockSize = 64 * kib;

[[noreturn]] void failWithSystemError()
{
    fail(ErrorKind::File, "{}.", std::strerror(errno));
}

char* encodeUtf8(char32_t character, char* out)
{
    if (character < 0x80) {
        *out++ = static_cast<char>(character);
        return out;
    }
    const unsigned more = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    *out++ = static_cast<char>((0xFF80U >> more) | (character >> (6 * more)));
    for (unsigned i = more; i-- > 0;)
        *out++ = static_cast<char>(0x80U | ((character >> (6 * i)) & 0x3FU));
    return out;
}

Input fromUtf16(Input input, bool bigEndian)
{
    return Input([inner = std::make_shared<Input>(std::move(input)), bigEndian](std::span<char> buffer) {
        char* out = buffer.data();
        while (buffer.data() + buffer.size() - out >= 4 && inner->peek(4).size() >= 2) {
            const std::string_view bytes = inner->peek(4);
            const auto unitAt = [&](std::size_t at) {
                const char32_t first = static_cast<unsigned char>(bytes[at]);
                const char32_t next = static_cast<unsigned char>(bytes[at + 1]);
                return bigEndian ? first << 8U | next : next << 8U | first;
            };
            const bool isPair = bytes.size() >= 4 && unitAt(0) >> 10U == 0x36 && unitAt(2) >> 10U == 0x37;
            out = encodeUtf8(
                isPair ? 0x10000 + ((unitAt(0) & 0x3FFU) << 10U | (unitAt(2) & 0x3FFU)) : unitAt(0), out);
            inner->skip(isPair ? 4 : 2);
        }
        return static_cast<std::size_t>(out - buffer.data());
    });
}

} // namespace

Input Input::ofFile(const std::filesystem::path& path, const std::stop_token& stop,
                    const ProgressCallback& progress)
{
    const std::shared_ptr<std::FILE> file = OwnedFile(std::fopen(path.c_str(), "rb"));
    if (!file)
        failWithSystemError();
    std::error_code unknown;
    const auto size = static_cast<Bytes>(std::filesystem::file_size(path, unknown));
    return Input([=, done = Bytes{0}, reported = Bytes{0}](std::span<char> buffer) mutable {
        throwIfStopped(stop);
        const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get());
        if (std::ferror(file.get()) != 0)
            failWithSystemError();
        done += static_cast<Bytes>(count);
        if (size > 0 && done - reported > std::max(size / 200, mib / 4)) {
            reported = done;
            progress({ratio(done, size), "Reading"});
        }
        return count;
    });
}

Input Input::ofBytes(std::string_view bytes)
{
    return Input([bytes](std::span<char> buffer) mutable {
        const std::size_t count = bytes.copy(buffer.data(), buffer.size());
        bytes.remove_prefix(count);
        return count;
    });
}

void Input::refill(std::size_t least)
{
    std::memmove(m_buffer.data(), m_buffer.data() + m_begin, m_end - m_begin);
    m_end -= std::exchange(m_begin, 0);
    while (m_supply && m_end < least) {
        if (m_buffer.size() < m_end + blockSize)
            m_buffer.resize(2 * (m_end + blockSize));
        const std::size_t count = m_supply({m_buffer.data() + m_end, blockSize});
        m_end += count;
        if (count == 0)
            m_supply = nullptr;
    }
}

std::optional<std::string_view> Input::readLine(Bytes limit)
{
    const auto isBreak = [](char letter) { return letter == '\n' || letter == '\r'; };
    for (std::size_t searched = 0;;) {
        // One byte more than the break itself tells CRLF from CR.
        const std::string_view bytes = peek(searched + 2);
        const bool atEnd = bytes.size() < searched + 2;
        const std::size_t length =
            std::find_if(bytes.begin() + searched, bytes.end(), isBreak) - bytes.begin();
        if (static_cast<Bytes>(length) > limit)
            fail(ErrorKind::File, "It has a line longer than {}, which is the limit.", formatBytes(limit));
        if (bytes.empty())
            return std::nullopt;
        if (length + 1 < bytes.size() || atEnd) {
            m_endedLastLine = length < bytes.size();
            skip(length + (bytes.substr(length).starts_with("\r\n") ? 2 : m_endedLastLine ? 1 : 0));
            return bytes.substr(0, length);
        }
        searched = length;
    }
}

void Input::saveAs(const std::filesystem::path& path)
{
    AtomicFile file(path);
    for (std::string_view bytes = peek(); !bytes.empty(); bytes = peek()) {
        file.write(bytes);
        skip(bytes.size());
    }
    file.commit();
}

Input asUtf8(Input input)
{
    const std::string_view start = input.peek(3);
    if (const bool bigEndian = start.starts_with("\xFE\xFF"); bigEndian || start.starts_with("\xFF\xFE")) {
        input.skip(2);
        return fromUtf16(std::move(input), bigEndian);
    }
    input.skip(start.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    return input;
}

} // namespace warpline
