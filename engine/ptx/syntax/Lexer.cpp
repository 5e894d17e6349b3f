#include "engine/ptx/syntax/Lexer.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace warpline::ptx::syntax {
namespace {

bool isDigit(char letter)
{
    return letter >= '0' && letter <= '9';
}

bool startsName(char letter)
{
    const bool isAlphabetic = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
    return isAlphabetic || letter == '_' || letter == '$' || letter == '%';
}

/// An opcode keeps its modifiers, but ".reg.b32" is two directives.
std::size_t wordLength(std::string_view text)
{
    const bool takesDots = text[0] != '.';
    std::size_t length = 1;
    while (length < text.size()) {
        const char letter = text[length];
        if ((startsName(letter) && letter != '%') || isDigit(letter) || (takesDots && letter == '.'))
            ++length;
        else if (text.substr(length).starts_with("::"))
            length += 2;
        else
            break;
    }
    return length;
}

std::size_t numberLength(std::string_view text)
{
    const std::size_t length = wordLength(text);
    const std::string_view word = text.substr(0, length);
    const bool awaitsExponent =
        word.find_first_not_of("0123456789.") == length - 1 && (word.ends_with('e') || word.ends_with('E'));
    if (awaitsExponent && length < text.size() && (text[length] == '-' || text[length] == '+'))
        return length + wordLength(text.substr(length));
    return length;
}

std::optional<Number> wholeNumber(std::string_view digits, int base,
                                  Number::Kind kind = Number::Kind::Integer)
{
    Number number{kind};
    const char* end = std::to_address(digits.end());
    const auto read = std::from_chars(std::to_address(digits.begin()), end, number.bits, base);
    if (read.ec != std::errc() || read.ptr != end)
        return std::nullopt;
    return number;
}

std::optional<Number> numberIn(std::string_view word)
{
    if (word.ends_with('U'))
        word.remove_suffix(1);
    const std::string prefix = lowerCase(word.substr(0, 2));
    if (prefix == "0x")
        return wholeNumber(word.substr(2), 16);
    if (prefix == "0b")
        return wholeNumber(word.substr(2), 2);
    if (prefix == "0f")
        return wholeNumber(word.substr(2), 16, Number::Kind::Single);
    if (prefix == "0d")
        return wholeNumber(word.substr(2), 16, Number::Kind::Double);
    if (word.find_first_of(".eE") == std::string_view::npos)
        return wholeNumber(word, word.starts_with('0') ? 8 : 10);

    double value = 0;
    const char* end = std::to_address(word.end());
    const auto read = std::from_chars(std::to_address(word.begin()), end, value);
    if (read.ec != std::errc() || read.ptr != end)
        return std::nullopt;
    return Number{Number::Kind::Double, std::bit_cast<std::uint64_t>(value)};
}

Number negated(Number number)
{
    switch (number.kind) {
    case Number::Kind::Integer: number.bits = 0 - number.bits; break;
    case Number::Kind::Single: number.bits ^= std::uint64_t{1} << 31; break;
    case Number::Kind::Double: number.bits ^= std::uint64_t{1} << 63; break;
    }
    return number;
}

} // namespace

Lexer::Lexer(std::string_view text) : m_text(text), m_rest(text)
{
    if (m_rest.starts_with("\ufeff"))
        m_rest.remove_prefix(3);
    advance();
}

bool Lexer::atName() const
{
    return !atEnd() && startsName(m_token[0]);
}

bool Lexer::atNumber() const
{
    return !atEnd() && (isDigit(m_token[0]) || m_token == "-");
}

void Lexer::skipSpace()
{
    while (!m_rest.empty()) {
        std::size_t length = 1;
        if (m_rest.starts_with("//")) {
            length = std::min(m_rest.find('\n'), m_rest.size());
        } else if (m_rest.starts_with("/*")) {
            length = m_rest.find("*/", 2);
            if (length == std::string_view::npos)
                failBecause("a comment never ends");
            length += 2;
        } else if (static_cast<unsigned char>(m_rest[0]) > ' ') {
            return;
        }
        m_rest.remove_prefix(length);
    }
}

std::size_t Lexer::tokenLength() const
{
    if (m_rest.empty())
        return 0;
    if (isDigit(m_rest[0]))
        return numberLength(m_rest);
    if (startsName(m_rest[0]) || m_rest[0] == '.')
        return wordLength(m_rest);
    if (m_rest[0] != '"')
        return 1;
    for (std::size_t i = 1; i < m_rest.size(); ++i) {
        if (m_rest[i] == '"')
            return i + 1;
        if (m_rest[i] == '\\')
            ++i;
    }
    failBecause("a string never ends");
}

void Lexer::advance()
{
    skipSpace();
    m_token = m_rest.substr(0, tokenLength());
    m_rest.remove_prefix(m_token.size());
}

std::string_view Lexer::take()
{
    if (atEnd())
        failBecause("it ends too early");
    const std::string_view token = m_token;
    advance();
    return token;
}

bool Lexer::accept(std::string_view token)
{
    if (m_token != token)
        return false;
    advance();
    return true;
}

void Lexer::expect(std::string_view token)
{
    if (!accept(token))
        failExpecting(fmt::format("\"{}\"", token));
}

std::string_view Lexer::takeName()
{
    if (!atName())
        failExpecting("a name");
    return take();
}

Number Lexer::takeNumber()
{
    const bool isNegative = accept("-");
    const std::optional<Number> number = numberIn(m_token);
    if (!number)
        failExpecting("a number");
    advance();
    return isNegative ? negated(*number) : *number;
}

std::int64_t Lexer::takeCount(std::int64_t max)
{
    const std::optional<Number> number = numberIn(m_token);
    if (!number || number->kind != Number::Kind::Integer || number->bits > static_cast<std::uint64_t>(max))
        failExpecting(fmt::format("a number from 0 to {}", withCommas(max)));
    advance();
    return static_cast<std::int64_t>(number->bits);
}

std::uint64_t Lexer::takeOffset()
{
    std::uint64_t offset = 0;
    while (accept("+") || m_token == "-")
        offset += takeNumber().bits;
    return offset;
}

std::string Lexer::takeString()
{
    if (!m_token.starts_with('"'))
        failExpecting("a string");
    std::string_view rest = m_token.substr(1, m_token.size() - 2);
    advance();
    std::string text;
    while (!rest.empty()) {
        if (rest[0] == '\\' && rest.size() > 1) {
            rest.remove_prefix(1);
            if (const auto octal = wholeNumber(rest.substr(0, 3), 8)) {
                text += static_cast<char>(octal->bits);
                rest.remove_prefix(std::min<std::size_t>(3, rest.size()));
                continue;
            }
        }
        text += rest[0];
        rest.remove_prefix(1);
    }
    return text;
}

void Lexer::skipPast(std::string_view token)
{
    while (!accept(token))
        take();
}

void Lexer::failExpecting(std::string_view what) const
{
    if (atEnd())
        failBecause(fmt::format("it ends where {} should be", what));
    failBecause(fmt::format("it has \"{}\" where {} should be", printable(shortened(m_token, 40)), what));
}

void Lexer::failBecause(std::string_view problem) const
{
    const std::string_view before = m_text.substr(0, m_text.size() - m_rest.size());
    fail(ErrorKind::File, "The PTX cannot be read at its line {}: {}.", std::ranges::count(before, '\n') + 1,
         problem);
}

} // namespace warpline::ptx::syntax
