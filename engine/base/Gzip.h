#pragma once

#include "engine/base/Input.h"

#include <memory>

struct z_stream_s; // NOLINT(readability-identifier-naming): zlib names it.

namespace warpline {

constexpr Bytes maxUnpackedBytes = 64 * gib;
/// Real traces unpack to some 25 times their size, and a run of equal bytes to 1,000 times.
constexpr std::int64_t maxExpansion = 200;

bool isGzip(std::string_view start);

/// Throws an Error, as it is read, for damage, a cut, and output past `maxUnpackedBytes` or past `expansion`
/// times the input.
Input gunzipped(Input packed, std::int64_t expansion = maxExpansion);

class GzipWriter {
public:
    using Sink = std::function<void(std::string_view)>;

    explicit GzipWriter(Sink sink);
    GzipWriter(const GzipWriter&) = delete;
    GzipWriter& operator=(const GzipWriter&) = delete;
    ~GzipWriter();

    void write(std::string_view bytes);
    void finish();

private:
    void pump(std::string_view bytes, int flush);

    Sink m_sink;
    std::unique_ptr<z_stream_s> m_stream;
};

/// Compresses all that `produce` gives to its sink.
std::string gzipped(const std::function<void(const GzipWriter::Sink&)>& produce);

} // namespace warpline
