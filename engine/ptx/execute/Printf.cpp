#include "engine/ptx/execute/Printf.h"

#include "engine/base/Text.h"
#include "engine/base/Units.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace warpline::ptx {
namespace {

constexpr std::int64_t maxFieldWidth = 4096;

class PrintfFormatter {
public:
    PrintfFormatter(std::string_view format, std::span<const std::byte> arguments,
                    const std::function<std::string(std::uint64_t)>& stringAt, std::string& text)
        : m_rest(format), m_arguments(arguments), m_stringAt(stringAt), m_text(text)
    {
    }

    int run()
    {
        while (!m_rest.empty()) {
            m_text += take(m_rest.find('%'));
            if (!m_rest.empty())
                convert();
        }
        return m_used;
    }

private:
    std::string_view take(std::size_t length)
    {
        const std::string_view taken = m_rest.substr(0, length);
        m_rest.remove_prefix(taken.size());
        return taken;
    }

    std::string_view takeAny(std::string_view letters) { return take(m_rest.find_first_not_of(letters)); }

    /// An argument that is missing reads as 0.
    template <class Value>
    Value nextArgument()
    {
        Value value{};
        m_offset = roundUp(m_offset, sizeof(Value)) + Bytes{sizeof(Value)};
        if (m_offset <= std::ssize(m_arguments))
            std::memcpy(static_cast<void*>(&value), &m_arguments[m_offset - sizeof(Value)], sizeof(Value));
        ++m_used;
        return value;
    }

    std::optional<std::int64_t> takeFieldWidth()
    {
        std::optional<std::int64_t> width = parseInteger(takeAny("0123456789"));
        if (!width && m_rest.starts_with('*')) {
            take(1);
            width = nextArgument<std::int32_t>();
        }
        if (!width)
            return std::nullopt;
        return std::clamp(*width, -maxFieldWidth, maxFieldWidth);
    }

    template <class Value>
    void print(const std::string& conversion, Value value)
    {
        const int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
        std::string printed(std::max(length, 0), ' ');
        if (std::snprintf(printed.data(), printed.size() + 1, conversion.c_str(), value) > 0)
            m_text += printed;
    }

    /// The host's printf gets only a conversion that is put together here, with a value of its type.
    void convert()
    {
        const std::string_view whole = m_rest;
        std::string start(take(1));
        start += takeAny("-+ #0");
        if (const std::optional<std::int64_t> width = takeFieldWidth())
            start += std::to_string(*width);
        if (m_rest.starts_with('.')) {
            take(1);
            if (const std::int64_t precision = takeFieldWidth().value_or(0); precision >= 0)
                start += "." + std::to_string(precision);
        }
        const std::string_view size = takeAny("hlLzjt");
        const std::string letter(take(1));
        const auto isOneOf = [&](std::string_view letters) {
            return !letter.empty() && contains(letters, letter);
        };
        if (letter == "%")
            m_text += '%';
        else if (isOneOf("diouxX") && size.find_first_not_of('h') != std::string_view::npos)
            print(start + "ll" + letter, nextArgument<long long>());
        else if (isOneOf("diouxX"))
            print(start + std::string(size.substr(0, 2)) + letter, nextArgument<int>());
        else if (isOneOf("eEfFgGaA"))
            print(start + letter, nextArgument<double>());
        else if (letter == "c")
            print(start + letter, nextArgument<int>());
        else if (letter == "s")
            print(start + letter, m_stringAt(nextArgument<std::uint64_t>()).c_str());
        else if (letter == "p")
            print(start + letter, nextArgument<const void*>());
        else
            m_text += whole.substr(0, whole.size() - m_rest.size());
    }

    std::string_view m_rest;
    std::span<const std::byte> m_arguments;
    const std::function<std::string(std::uint64_t)>& m_stringAt;
    std::string& m_text;
    Bytes m_offset = 0;
    int m_used = 0;
};

} // namespace

int formatPrintf(std::string_view format, std::span<const std::byte> arguments,
                 const std::function<std::string(std::uint64_t)>& stringAt, std::string& text)
{
    return PrintfFormatter(format, arguments, stringAt, text).run();
}

} // namespace warpline::ptx
