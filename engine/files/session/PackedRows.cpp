#include "engine/files/session/PackedRows.h"

#include "engine/base/System.h"
#include "engine/reports/RunJson.h"
#include "engine/run/Validity.h"

#include <utility>

namespace warpline {
namespace {

using Word = std::uint64_t;
constexpr std::size_t maxFields = 16;
constexpr std::size_t longestWord = 10;
constexpr Word more = 0x80;

void putWord(Word word, std::string& bytes)
{
    for (; word >= more; word >>= 7U)
        bytes += static_cast<char>(word | more);
    bytes += static_cast<char>(word);
}

Word takeWord(Input& input)
{
    const std::string_view bytes = input.peek(longestWord).substr(0, longestWord);
    Word word = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        const Word byte = static_cast<unsigned char>(bytes[i]);
        word |= (byte & (more - 1)) << (7 * i);
        if (byte < more) {
            input.skip(i + 1);
            return word;
        }
    }
    fail(ErrorKind::File, "It is damaged: a run's rows stop early.");
}

template <class Rows>
void pack(const Rows& rows, GzipWriter& output, const std::stop_token& stop)
{
    std::string bytes;
    putWord(rows.size(), bytes);
    std::array<Word, maxFields> before{};
    for (auto row : rows) {
        Word* last = before.data();
        const auto put = [&](auto field) {
            const Word change = static_cast<Word>(field) - std::exchange(*last++, static_cast<Word>(field));
            // The sign goes into the lowest bit, so that small changes either way are short.
            putWord(change << 1U ^ (0 - (change >> 63U)), bytes);
        };
        std::apply([&](auto... field) { (put(field), ...); }, stored::fieldsOf(row));
        if (std::ssize(bytes) > mib) {
            throwIfStopped(stop);
            output.write(bytes);
            bytes.clear();
        }
    }
    output.write(bytes);
}

template <class Row>
std::vector<Row> unpack(Input& input)
{
    const Word count = takeWord(input);
    if (count > limits::rows)
        fail(ErrorKind::File, "It has a run with more than {} rows, which is the limit.",
             withCommas(limits::rows));
    if (const auto needed = static_cast<Bytes>(count * sizeof(Row));
        needed > gib && needed > availableHostMemory().value_or(needed))
        fail(ErrorKind::File, "It has a run that needs {} of memory, which is more than is free.",
             formatBytes(needed));

    std::vector<Row> rows;
    constexpr Word trustedCount = 1 << 21;
    rows.reserve(std::min(count, trustedCount));
    std::array<Word, maxFields> before{};
    while (rows.size() < count) {
        Word* last = before.data();
        const auto take = [&]<class Field>(Field& field) {
            const Word word = takeWord(input);
            field = static_cast<Field>(*last++ += word >> 1U ^ (0 - (word & 1U)));
        };
        std::apply([&](auto&... field) { (take(field), ...); }, stored::fieldsOf(rows.emplace_back()));
    }
    return rows;
}

} // namespace

void packRows(const Trace& trace, GzipWriter& output, const std::stop_token& stop)
{
    pack(trace.operations, output, stop);
    pack(trace.hostCalls, output, stop);
    pack(trace.ranges, output, stop);
}

void unpackRows(Input& input, Trace& trace)
{
    trace.operations = Table<OpId, Operation>(unpack<Operation>(input));
    trace.hostCalls = Table<HostCallId, HostCall>(unpack<HostCall>(input));
    trace.ranges = unpack<HostRange>(input);
}

} // namespace warpline
