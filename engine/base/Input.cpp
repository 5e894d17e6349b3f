#include "engine/base/Input.h"

#include "engine/base/Files.h"
#include "engine/base/System.h"

#include <rapidjson/encodedstream.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

namespace warpline {
namespace {

constexpr std::size_t blockSize = 64 * kib;

[[noreturn]] void failWithSystemError()
{
    fail(ErrorKind::File, "{}.", std::strerror(errno));
}

/// An Input as RapidJSON reads it, which fixes the names.
// NOLINTBEGIN(readability-identifier-naming)
struct ByteStream {
    using Ch = char;

    Input input;
    bool hasEnded = false;

    char Take()
    {
        const std::string_view bytes = input.peek();
        hasEnded = bytes.empty();
        input.skip(hasEnded ? 0 : 1);
        return hasEnded ? '\0' : bytes.front();
    }
};

struct BufferStream {
    using Ch = char;

    char* next;

    void Put(char byte) { *next++ = byte; }
};
// NOLINTEND(readability-identifier-naming)

template <class Encoding>
Input transcoded(Input input)
{
    const auto bytes = std::make_shared<ByteStream>(ByteStream{std::move(input)});
    const auto text = std::make_shared<rapidjson::EncodedInputStream<Encoding, ByteStream>>(*bytes);
    return Input([bytes, text](std::span<char> buffer) {
        BufferStream out{buffer.data()};
        while (!bytes->hasEnded && out.next + 4 <= buffer.data() + buffer.size()) {
            if (!rapidjson::Transcoder<Encoding, rapidjson::UTF8<>>::Transcode(*text, out) &&
                !bytes->hasEnded)
                fail(ErrorKind::File, "It is a binary file, or damaged UTF-16 text.");
        }
        return static_cast<std::size_t>(out.next - buffer.data());
    });
}

} // namespace

Input Input::ofFile(const std::filesystem::path& path, const std::stop_token& stop,
                    const ProgressCallback& progress)
{
    const std::shared_ptr<std::FILE> file = OwnedFile(openToRead(path));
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

void Input::refill(std::size_t minBytes)
{
    std::memmove(m_buffer.data(), m_buffer.data() + m_begin, m_end - m_begin);
    m_end -= m_begin;
    m_begin = 0;
    while (m_supply && m_end < minBytes) {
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
        // The byte after a CR tells whether it is part of a CRLF.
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
            const std::size_t breakLength = bytes.substr(length).starts_with("\r\n") ? 2 : 1;
            skip(std::min(length + breakLength, bytes.size()));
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
    // RapidJSON tells the encoding from exactly four bytes.
    std::string start(input.peek(4).substr(0, 4));
    start.resize(4, ' ');
    rapidjson::MemoryStream startStream(start.data(), start.size());
    const rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> probe(startStream);
    switch (probe.GetType()) {
    case rapidjson::kUTF16LE: return transcoded<rapidjson::UTF16LE<char16_t>>(std::move(input));
    case rapidjson::kUTF16BE: return transcoded<rapidjson::UTF16BE<char16_t>>(std::move(input));
    case rapidjson::kUTF8: input.skip(probe.HasBOM() ? 3 : 0); return input;
    default: return input;
    }
}

} // namespace warpline
