#include "engine/files/import/JsonEvents.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <utility>

namespace warpline::import {
namespace {

// RapidJSON fixes the names of both classes' functions.
// NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static)

class Characters {
public:
    using Ch = char;

    explicit Characters(Input& input) : m_input(input), m_block(input.peek()) {}

    char Peek() const { return m_at < m_block.size() ? m_block[m_at] : '\0'; }
    char Take()
    {
        const char taken = Peek();
        if (m_at < m_block.size() && ++m_at == m_block.size())
            advance();
        return taken;
    }
    std::size_t Tell() const { return m_before + m_at; }
    // Only parsing in place writes.
    char* PutBegin() { return nullptr; }
    void Put(char /*letter*/) {}
    std::size_t PutEnd(char* /*begin*/) { return 0; }

    void notePart() { m_lastPart = Tell(); }
    bool atEnd() const { return m_block.empty(); }
    std::int64_t line() const { return m_lines + std::count(m_block.begin(), m_block.begin() + m_at, '\n'); }

private:
    void advance()
    {
        m_lines = line();
        m_before += std::exchange(m_at, 0);
        m_input.skip(m_block.size());
        m_block = m_input.peek();
        if (m_before - m_lastPart > longestJsonValue)
            fail(ErrorKind::File, "It has a value or a gap longer than {}, which is the limit.",
                 formatBytes(longestJsonValue));
    }

    Input& m_input;
    std::string_view m_block;
    std::size_t m_at = 0;
    std::size_t m_before = 0;
    std::size_t m_lastPart = 0;
    std::int64_t m_lines = 1;
};

class Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
public:
    Handler(Characters& characters, JsonListener& listener) : m_characters(characters), m_listener(listener)
    {
    }

    bool Default()
    {
        m_key.clear();
        m_characters.notePart();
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

    Characters& m_characters;
    JsonListener& m_listener;
    std::string m_key;
    int m_depth = 0;
};

// NOLINTEND(readability-identifier-naming, readability-convert-member-functions-to-static)

} // namespace

void readJson(Input& input, JsonListener& listener)
{
    Characters characters(input);
    Handler handler(characters, listener);
    constexpr unsigned flags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag |
                               rapidjson::kParseTrailingCommasFlag;
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(characters, handler);
    if (!result.IsError())
        return;
    if (characters.atEnd())
        fail(ErrorKind::File, "It is truncated: its JSON stops before the end, on line {}.",
             characters.line());
    fail(ErrorKind::File, "Its JSON is damaged on line {}, at byte {}: {}", characters.line(),
         result.Offset(), rapidjson::GetParseError_En(result.Code()));
}

} // namespace warpline::import
