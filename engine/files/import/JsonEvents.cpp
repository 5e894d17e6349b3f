#include "engine/files/import/JsonEvents.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>

namespace warpline::import {
namespace {

constexpr int maxJsonDepth = 200;
constexpr Bytes maxJsonValueBytes = 16 * mib;

// RapidJSON fixes the names of both classes' functions.
// NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static)

class JsonStream {
public:
    using Ch = char;

    explicit JsonStream(Input& input) : m_input(input), m_block(input.peek()) {}

    char Peek() const { return m_next < m_block.size() ? m_block[m_next] : '\0'; }
    char Take()
    {
        const char taken = Peek();
        if (m_next < m_block.size() && ++m_next == m_block.size())
            nextBlock();
        return taken;
    }
    std::size_t Tell() const { return m_blockOffset + m_next; }
    // Only parsing in place writes.
    char* PutBegin() { return nullptr; }
    void Put(char /*letter*/) {}
    std::size_t PutEnd(char* /*begin*/) { return 0; }

    void markValueEnd() { m_lastValueEnd = Tell(); }
    bool atEnd() const { return m_block.empty(); }
    std::int64_t line() const
    {
        return m_blockLine + std::count(m_block.begin(), m_block.begin() + m_next, '\n');
    }

private:
    void nextBlock()
    {
        m_blockLine = line();
        m_blockOffset += m_next;
        m_next = 0;
        m_input.skip(m_block.size());
        m_block = m_input.peek();
        if (m_blockOffset - m_lastValueEnd > maxJsonValueBytes)
            fail(ErrorKind::File, "It has a value or a gap longer than {}, which is the limit.",
                 formatBytes(maxJsonValueBytes));
    }

    Input& m_input;
    std::string_view m_block;
    std::size_t m_next = 0;
    std::size_t m_blockOffset = 0;
    std::size_t m_lastValueEnd = 0;
    std::int64_t m_blockLine = 1;
};

class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
public:
    Handler(JsonStream& stream, JsonListener& listener) : m_stream(stream), m_listener(listener) {}

    bool Default()
    {
        m_key.clear();
        m_stream.markValueEnd();
        return true;
    }
    bool Key(const char* text, rapidjson::SizeType length, bool /*copy*/)
    {
        m_key.assign(text, length);
        return true;
    }
    bool String(const char* text, rapidjson::SizeType length, bool /*copy*/)
    {
        m_listener.value(m_depth, m_key, {text, length});
        return Default();
    }
    bool StartObject() { return begin(false); }
    bool StartArray() { return begin(true); }
    bool EndObject(rapidjson::SizeType /*count*/) { return end(); }
    bool EndArray(rapidjson::SizeType /*count*/) { return end(); }

private:
    bool begin(bool isArray)
    {
        if (m_depth == maxJsonDepth)
            fail(ErrorKind::File, "Its JSON is nested more than {} deep, which is the limit.", maxJsonDepth);
        m_listener.begin(m_depth++, m_key, isArray);
        return Default();
    }
    bool end()
    {
        m_listener.end(--m_depth);
        return Default();
    }

    JsonStream& m_stream;
    JsonListener& m_listener;
    std::string m_key;
    int m_depth = 0;
};

// NOLINTEND(readability-identifier-naming, readability-convert-member-functions-to-static)

} // namespace

void readJson(Input& input, JsonListener& listener)
{
    JsonStream stream(input);
    Handler handler(stream, listener);
    constexpr unsigned flags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag |
                               rapidjson::kParseTrailingCommasFlag;
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, handler);
    if (!result.IsError())
        return;
    if (stream.atEnd())
        fail(ErrorKind::File, "It is truncated: its JSON stops before the end, on line {}.", stream.line());
    fail(ErrorKind::File, "Its JSON is damaged on line {}, at byte {}: {}", stream.line(), result.Offset(),
         rapidjson::GetParseError_En(result.Code()));
}

} // namespace warpline::import
