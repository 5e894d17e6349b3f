#include "engine/base/Gzip.h"

#include <boost/iostreams/concepts.hpp>
#include <boost/iostreams/device/back_inserter.hpp>
#include <boost/iostreams/filter/gzip.hpp>

namespace warpline {
namespace {

namespace io = boost::iostreams;

constexpr Bytes maxUnpackedBytes = 64 * gib;
/// Output up to this size may have any ratio to its input.
constexpr Bytes harmlessOutput = 32 * mib;
constexpr Bytes gzipBufferSize = 16 * kib;

/// An Input as Boost.Iostreams reads it.
struct PackedSource : io::source {
    Input input;
    Bytes consumed = 0;
    bool hasEnded = false;

    std::streamsize read(char* buffer, std::streamsize size)
    {
        const auto count = static_cast<std::streamsize>(input.peek().copy(buffer, size));
        input.skip(count);
        consumed += count;
        hasEnded = count == 0;
        return hasEnded ? -1 : count;
    }
};

struct Unpacker {
    PackedSource source;
    std::int64_t expansion;
    io::gzip_decompressor filter{io::gzip::default_window_bits, gzipBufferSize};
    Bytes unpacked = 0;
    bool hasEnded = false;

    /// Fills the whole buffer if it can, so that a member's checksum is tested along with its last bytes.
    std::size_t operator()(std::span<char> buffer)
    {
        std::size_t count = 0;
        while (count < buffer.size() && !hasEnded) {
            const Bytes more = readSome(buffer.subspan(count));
            hasEnded = more == 0;
            count += more;
            unpacked += more;
        }
        if (unpacked > maxUnpackedBytes)
            fail(ErrorKind::File, "It unpacks to more than {}, which is the limit.",
                 formatBytes(maxUnpackedBytes));
        if (unpacked > harmlessOutput && unpacked / expansion > source.consumed)
            fail(ErrorKind::File,
                 "It unpacks to more than {} times its size, which is the limit. No real trace does.",
                 expansion);
        return count;
    }

    Bytes readSome(std::span<char> buffer)
    try {
        return std::max<Bytes>(filter.read(source, buffer.data(), std::ssize(buffer)), 0);
    } catch (const io::gzip_error& error) {
        if (source.hasEnded)
            fail(ErrorKind::File, "It is truncated: its compressed data stops before the end.");
        // Like gzip itself, this ignores padding after the last member.
        if (error.error() == io::gzip::bad_header && unpacked > 0)
            return 0;
        fail(ErrorKind::File, "Its compressed data is damaged ({}).",
             error.error() == io::gzip::bad_crc ? "incorrect data check" : "invalid data");
    }
};

} // namespace

bool isGzip(std::string_view start)
{
    return start.starts_with("\x1F\x8B");
}

Input gunzipped(Input packed, std::int64_t expansion)
{
    return Input(Unpacker{{{}, std::move(packed)}, expansion});
}

std::string gzipped(const std::function<void(const GzipSink&)>& produce)
{
    std::string packed;
    auto sink = io::back_inserter(packed);
    io::gzip_compressor filter(io::gzip::best_speed, gzipBufferSize);
    produce([&](std::span<const char> bytes) { filter.write(sink, bytes.data(), std::ssize(bytes)); });
    filter.close(sink, std::ios::out);
    return packed;
}

} // namespace warpline
