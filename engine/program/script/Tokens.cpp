#include "engine/program/script/Tokens.h"

#include "engine/base/Text.h"
#include "engine/base/Units.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace warpline::script {
namespace {

/// This bounds the depth of an expression too.
constexpr std::size_t maxTokensInStatement = 600;
constexpr std::size_t maxNameLength = 64;

/// A symbol comes before any other that it begins with. No statement takes "&", but as a symbol it lets the
/// reader of a call such as cudaMalloc(&d, n) say what to write.
constexpr std::array<std::string_view, 25> symbols{"<<<", ">>>", "..", "<=", ">=", "==", "(", ")", "[",
                                                   "]",   "{",   "}",  ",",  "=",  "+",  "-", "*", "/",
                                                   "%",   "<",   ">",  "@",  ".",  ";",  "&"};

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

/// The length of the number that the text begins with. That includes its unit, which may follow a space.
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
    explicit Scanner(std::string_view text) : m_text(text) {}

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
        const std::size_t nameLength = endOfRun(rest, 0, isNameLetter);
        if (nameLength > maxNameLength)
            failAt(m_location, "A name can have at most {} characters.", maxNameLength);
        if (nameLength > 0)
            return add(Token::Kind::Name, rest.substr(0, nameLength), nameLength);
        if (rest.starts_with('"') || rest.starts_with("\u201c"))
            return scanText(rest);
        scanSymbol(rest);
    }

    void scanText(std::string_view rest)
    {
        const std::string_view closingQuote = rest.front() == '"' ? "\"" : "\u201d";
        const std::size_t quote = closingQuote.size();
        const std::size_t end = rest.substr(0, rest.find('\n')).find(closingQuote, quote);
        if (end == std::string_view::npos)
            failAt(m_location, "This text has no closing quote.");
        add(Token::Kind::Text, shortened(printable(rest.substr(quote, end - quote)), maxNameLength),
            end + quote);
    }

    void scanSymbol(std::string_view rest)
    {
        const auto* symbol =
            std::ranges::find_if(symbols, [&](std::string_view each) { return rest.starts_with(each); });
        if (symbol == symbols.end())
            return scanOtherCharacter(rest);
        if (*symbol == "(" || *symbol == "[")
            ++m_openBrackets;
        if (*symbol == ")" || *symbol == "]")
            --m_openBrackets;
        add(*symbol == ";" ? Token::Kind::Break : Token::Kind::Symbol, *symbol, symbol->size());
    }

    /// Accepts a word processor's minus, dash and ellipsis, and refuses the rest.
    void scanOtherCharacter(std::string_view rest)
    {
        std::string_view after = rest;
        const auto code = static_cast<std::uint32_t>(takeCodePoint(after));
        const std::string_view character = rest.substr(0, rest.size() - after.size());
        if (character == "\u2212" || character == "\u2013")
            return add(Token::Kind::Symbol, "-", character.size());
        if (character == "\u2026")
            return add(Token::Kind::Symbol, "..", character.size());
        if (printable(character) == replacementCharacter)
            failAt(m_location,
                   "The text is not UTF-8 here, or has a control character. Type this character again, "
                   "and save the file as UTF-8.");
        failAt(m_location, "\"{}\" has no meaning here.{}", printable(character),
               code < 0x80 ? "" : fmt::format(" It is U+{:04X}.", code));
    }

    void add(Token::Kind kind, std::string_view text, std::size_t length)
    {
        m_statementTokens = kind == Token::Kind::Break ? 0 : m_statementTokens + 1;
        if (m_statementTokens > maxTokensInStatement)
            failAt(m_location, "This statement is too long, or a bracket before it is never closed.");
        m_tokens.push_back({kind, std::string(text), m_location, m_offset});
        skip(length);
    }

    void skip(std::size_t length)
    {
        for (const char byte : m_text.substr(m_offset, length)) {
            if (byte == '\n')
                m_location = {m_location.line + 1, 1};
            else if (!isContinuation(byte))
                ++m_location.column;
        }
        m_offset += length;
    }

    std::string_view m_text;
    SourceLocation m_location{1, 1};
    std::size_t m_offset = 0;
    int m_openBrackets = 0;
    std::size_t m_statementTokens = 0;
    std::vector<Token> m_tokens;
};

std::size_t editDistance(const std::string& from, const std::string& to)
{
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t byReplacing = diagonal + (letter == to[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({row[j] + 1, row[j - 1] + 1, byReplacing});
        }
    }
    return row.back();
}

} // namespace

Tokens::Tokens(std::string_view text) : m_tokens(Scanner(text).run()) {}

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
    failAt(found.location, "Expected {}, and found {}.", wanted,
           found.text.empty() ? "the end of the line" : fmt::format("\"{}\"", found.text));
}

std::string didYouMean(std::string_view word, const std::vector<std::string>& names, std::size_t maxEdits)
{
    const auto distance = [typed = lowerCase(word)](const std::string& name) {
        return editDistance(typed, lowerCase(name));
    };
    const auto closest = std::ranges::min_element(names, {}, distance);
    if (closest == names.end() || distance(*closest) > std::min(word.size() / 3, maxEdits))
        return "";
    return fmt::format(" Did you mean {}?", *closest);
}

} // namespace warpline::script
