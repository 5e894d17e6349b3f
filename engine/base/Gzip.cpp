#include "engine/base/Gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>

namespace warpline {
namespace {

/// zlib's way to ask for a gzip header and check sum.
constexpr int gzipWindow = MAX_WBITS + 16;
/// Small files may expand as they like.
constexpr Bytes harmlessOutput = 32 * mib;

class Inflater {
public:
    Inflater(Input packed, std::int64_t expansion) : m_packed(std::move(packed)), m_expansion(expansion)
    {
        if (inflateInit2(&m_stream, gzipWindow) != Z_OK)
            throw std::bad_alloc();
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&m_stream); }

    std::size_t read(std::span<char> buffer)
    {
        m_stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
        m_stream.avail_out = static_cast<uInt>(buffer.size());
        while (m_stream.avail_out == buffer.size() && !m_ended)
            step();
        const std::size_t count = buffer.size() - m_stream.avail_out;
        m_unpacked += static_cast<Bytes>(count);
        if (m_unpacked > maxUnpackedBytes)
            fail(ErrorKind::File, "It unpacks to more than {}, which is the limit.",
                 formatBytes(maxUnpackedBytes));
        if (m_unpacked > harmlessOutput && m_unpacked / m_expansion > m_consumed)
            fail(ErrorKind::File,
                 "It unpacks to more than {} times its size, which is the limit. No real trace does.",
                 m_expansion);
        return count;
    }

private:
    void step()
    {
        const std::string_view bytes = m_packed.peek();
        m_stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
        m_stream.avail_in = static_cast<uInt>(bytes.size());
        const int status = inflate(&m_stream, Z_NO_FLUSH);
        m_packed.skip(bytes.size() - m_stream.avail_in);
        m_consumed += static_cast<Bytes>(bytes.size() - m_stream.avail_in);
        if (status == Z_BUF_ERROR)
            fail(ErrorKind::File, "It is truncated: its compressed data stops before the end.");
        if (status != Z_OK && status != Z_STREAM_END)
            fail(ErrorKind::File, "Its compressed data is damaged ({}).",
                 m_stream.msg != nullptr ? m_stream.msg : "zlib");
        // Several members in a row make one file.
        if (status == Z_STREAM_END)
            m_ended = !isGzip(m_packed.peek(2)) || inflateReset(&m_stream) != Z_OK;
    }

    Input m_packed;
    std::int64_t m_expansion;
    z_stream m_stream{};
    Bytes m_consumed = 0;
    Bytes m_unpacked = 0;
    bool m_ended = false;
};

} // namespace

bool isGzip(std::string_view start)
{
    return start.starts_with("\x1F\x8B");
}

Input gunzipped(Input packed, std::int64_t expansion)
{
    return Input([inflater = std::make_shared<Inflater>(std::move(packed), expansion)](
                     std::span<char> buffer) { return inflater->read(buffer); });
}

GzipWriter::GzipWriter(Sink sink) : m_sink(std::move(sink)), m_stream(std::make_unique<z_stream>())
{
    if (deflateInit2(m_stream.get(), Z_BEST_SPEED, Z_DEFLATED, gzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
}

GzipWriter::~GzipWriter()
{
    deflateEnd(m_stream.get());
}

void GzipWriter::write(std::string_view bytes)
{
    for (constexpr std::size_t piece = gib; !bytes.empty();
         bytes.remove_prefix(std::min(bytes.size(), piece)))
        pump(bytes.substr(0, piece), Z_NO_FLUSH);
}

void GzipWriter::finish()
{
    pump({}, Z_FINISH);
}

void GzipWriter::pump(std::string_view bytes, int flush)
{
    m_stream->next_in = reinterpret_cast<const Bytef*>(bytes.data());
    m_stream->avail_in = static_cast<uInt>(bytes.size());
    std::array<char, 32 * kib> block{};
    do {
        m_stream->next_out = reinterpret_cast<Bytef*>(block.data());
        m_stream->avail_out = block.size();
        deflate(m_stream.get(), flush);
        m_sink({block.data(), block.size() - m_stream->avail_out});
    } while (m_stream->avail_out == 0);
}

std::string gzipped(const std::function<void(const GzipWriter::Sink&)>& produce)
{
    std::string bytes;
    GzipWriter writer([&](std::string_view more) { bytes += more; });
    produce([&](std::string_view more) { writer.write(more); });
    writer.finish();
    return bytes;
}

} // namespace warpline
