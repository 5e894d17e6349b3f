#include "engine/program/script/Tokens.h"

#include "engine/base/Text.h"
#include "engine/base/Units.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace warpline::script {
namespace {

/// It bounds the depth of an expression too.
constexpr std::size_t maxTokensInStatement = 600;
constexpr std::size_t longestName = 64;

/// Longest first. A word processor's dashes count as a minus.
constexpr std::array<std::string_view, 27> symbols{
    "<<<", ">>>", "..", "<=", ">=", "==", "(", ")", "[", "]",      "{",      "}",      ",", "=",
    "+",   "-",   "*",  "/",  "%",  "<",  ">", "@", ".", "\u2212", "\u2013", "\u2026", ";"};

bool isDigit(char letter)
{
    return letter >= '0' && letter <= '9';
}

bool isNameLetter(char letter)
{
    return isDigit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z');
}

template <class Test>
std::size_t endOfRun(std::string_view text, std::size_t from, Test test)
{
    return std::find_if_not(text.begin() + std::min(from, text.size()), text.end(), test) - text.begin();
}

/// A unit may stand after a space.
std::size_t numberLength(std::string_view text)
{
    std::size_t end = endOfRun(text, 0, isDigit);
    if (end + 1 < text.size() && text[end] == '.' && isDigit(text[end + 1]))
        end = endOfRun(text, end + 1, isDigit);
    const std::size_t unit = end + (text.substr(end).starts_with(' ') ? 1 : 0);
    const bool isMicro = text.substr(unit).starts_with("\u00b5") || text.substr(unit).starts_with("\u03bc");
    const std::size_t unitEnd = endOfRun(text, unit + (isMicro ? 2 : 0), isNameLetter);
    const std::string sample = "1000" + std::string(text.substr(unit, unitEnd - unit));
    const bool isUnit =
        unitEnd > unit && !isDigit(text[unit]) && (parseDuration(sample) || parseBytes(sample));
    return isUnit || unit == end ? unitEnd : end;
}

class Scanner {
public:
    Scanner(std::string_view text, SourceLocation start) : m_text(text), m_place(start) {}

    std::vector<Token> run() &&
    {
        while (m_offset < m_text.size())
            scan(m_text.substr(m_offset));
        add(Token::Kind::End, "", 0);
        return std::move(m_tokens);
    }

private:
    void scan(std::string_view rest)
    {
        if (rest.starts_with("//") || rest.starts_with('#'))
            return skip(std::min(rest.find('\n'), rest.size()));
        if (rest.front() == '\n' && m_openBrackets <= 0)
            return add(Token::Kind::Break, "", 1);
        if (rest.front() == ' ' || rest.front() == '\t' || rest.front() == '\n')
            return skip(1);
        if (isDigit(rest.front()))
            return add(Token::Kind::Number, rest.substr(0, numberLength(rest)), numberLength(rest));
        if (const std::size_t length = endOfRun(rest, 0, isNameLetter); length > longestName)
            failAt(m_place, "A name can have {} letters.", longestName);
        else if (length > 0)
            return add(Token::Kind::Name, rest.substr(0, length), length);
        if (rest.starts_with('"') || rest.starts_with("\u201c"))
            return scanText(rest);
        scanSymbol(rest);
    }

    void scanText(std::string_view rest)
    {
        const std::size_t quote = rest.front() == '"' ? 1 : 3;
        const std::size_t end = rest.substr(0, rest.find('\n')).find(quote == 1 ? "\"" : "\u201d", quote);
        if (end == std::string_view::npos)
            failAt(m_place, "This text has no closing quote.");
        add(Token::Kind::Text, shortened(printable(rest.substr(quote, end - quote)), longestName),
            end + quote);
    }

    void scanSymbol(std::string_view rest)
    {
        const auto* symbol =
            std::ranges::find_if(symbols, [&](std::string_view each) { return rest.starts_with(each); });
        if (symbol == symbols.end())
            failAt(m_place, "\"{}\" has no meaning here.",
                   printable(rest.substr(0, endOfRun(rest, 1, isContinuation))));
        m_openBrackets += static_cast<int>(*symbol == "(" || *symbol == "[") -
                          static_cast<int>(*symbol == ")" || *symbol == "]");
        const std::string_view meaning = *symbol == "\u2026"           ? ".."
                                         : symbol->starts_with('\xe2') ? "-"
                                                                       : *symbol;
        add(*symbol == ";" ? Token::Kind::Break : Token::Kind::Symbol, meaning, symbol->size());
    }

    void add(Token::Kind kind, std::string_view text, std::size_t length)
    {
        m_inStatement = kind == Token::Kind::Break ? 0 : m_inStatement + 1;
        if (m_inStatement > maxTokensInStatement)
            failAt(m_place, "This statement is too long, or a bracket before it is never closed.");
        m_tokens.push_back({kind, std::string(text), m_place, m_offset});
        skip(length);
    }

    void skip(std::size_t length)
    {
        for (const char byte : m_text.substr(m_offset, length))
            m_place = byte == '\n'
                          ? SourceLocation{m_place.line + 1, 1}
                          : SourceLocation{m_place.line, m_place.column + (isContinuation(byte) ? 0 : 1)};
        m_offset += length;
    }

    std::string_view m_text;
    SourceLocation m_place;
    std::size_t m_offset = 0;
    int m_openBrackets = 0;
    std::size_t m_inStatement = 0;
    std::vector<Token> m_tokens;
};

std::size_t editDistance(const std::string& from, const std::string& to)
{
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j)
            diagonal = std::exchange(
                row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == to[j - 1] ? 0 : 1)}));
    }
    return row.back();
}

} // namespace

Tokens::Tokens(std::string_view text, SourceLocation start) : m_tokens(Scanner(text, start).run()) {}

const Token& Tokens::peek(std::size_t ahead) const
{
    return m_tokens[std::min(m_next + ahead, m_tokens.size() - 1)];
}

const Token& Tokens::take()
{
    const Token& token = peek();
    ++m_next;
    return token;
}

bool Tokens::accept(std::string_view word)
{
    const bool found = peek().is(word);
    m_next += found ? 1 : 0;
    return found;
}

void Tokens::expect(std::string_view word)
{
    if (!accept(word))
        failExpecting(fmt::format("\"{}\"", word));
}

const Token& Tokens::expect(Token::Kind kind, std::string_view wanted)
{
    if (peek().kind != kind)
        failExpecting(wanted);
    return take();
}

void Tokens::failExpecting(std::string_view wanted) const
{
    const Token& found = peek();
    failAt(found.place, "Expected {}, and found {}.", wanted,
           found.text.empty() ? "the end of the line" : fmt::format("\"{}\"", found.text));
}

std::string didYouMean(std::string_view word, const std::vector<std::string>& names)
{
    const auto distance = [typed = lowerCase(word)](const std::string& name) {
        return editDistance(typed, lowerCase(name));
    };
    const auto closest = std::ranges::min_element(names, {}, distance);
    return closest != names.end() && distance(*closest) * 3 <= word.size()
               ? fmt::format(" Did you mean {}?", *closest)
               : "";
}

} // namespace warpline::script
