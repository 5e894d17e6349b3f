#pragma once

#include "engine/base/Error.h"
#include "engine/base/Files.h"

#include <vector>

namespace warpline::recorder::child {

/// A message is a row of fields, each with its length and a colon before it. A field may hold any bytes, as
/// paths and arguments do.
class MessageWriter {
public:
    void put(std::string_view field)
    {
        m_bytes += std::to_string(field.size()) + ':';
        m_bytes += field;
    }
    void put(std::int64_t number) { put(std::to_string(number)); }
    void put(const std::vector<std::string>& list)
    {
        put(std::ssize(list));
        for (const std::string& element : list)
            put(element);
    }

    const std::string& bytes() const { return m_bytes; }

private:
    std::string m_bytes;
};

/// Each call throws an Error where the file is missing or damaged.
class MessageReader {
public:
    explicit MessageReader(const std::filesystem::path& path) : m_bytes(readFile(path, gib)) {}
    static MessageReader ofBytes(std::string bytes)
    {
        MessageReader reader;
        reader.m_bytes = std::move(bytes);
        return reader;
    }

    std::string_view takeText()
    {
        const std::string_view rest = std::string_view(m_bytes).substr(m_position);
        const std::size_t colon = rest.substr(0, 20).find(':');
        if (colon == std::string_view::npos)
            failDamaged("a field has no length");
        const std::int64_t length = parseInteger(rest.substr(0, colon)).value_or(-1);
        if (length < 0 || static_cast<std::size_t>(length) >= rest.size() - colon)
            failDamaged("a field stops early");
        m_position += colon + 1 + length;
        return rest.substr(colon + 1, length);
    }

    std::int64_t takeNumber() { return parseInteger(takeText()).value_or(0); }
    int takeInt() { return static_cast<int>(takeNumber()); }

    std::vector<std::string> takeList()
    {
        std::vector<std::string> list;
        for (std::int64_t left = takeNumber(); left > 0; --left)
            list.emplace_back(takeText());
        return list;
    }

private:
    MessageReader() = default;

    std::string m_bytes;
    std::size_t m_position = 0;
};

} // namespace warpline::recorder::child
