#include "engine/program/script/Lets.h"

#include "engine/base/Ids.h"
#include "engine/base/Text.h"
#include "engine/base/Units.h"
#include "engine/program/script/Tokens.h"

#include <algorithm>
#include <array>

namespace warpline::script {
namespace {

/// Takes the words up to the next comma outside brackets, or to the end of the statement.
std::vector<Token> takeExpression(Tokens& tokens)
{
    std::vector<Token> words;
    int depth = 0;
    while (!tokens.peek().endsStatement() && (depth > 0 || !tokens.peek().is(","))) {
        const Token& word = words.emplace_back(tokens.take());
        if (word.is("(") || word.is("["))
            ++depth;
        if (word.is(")") || word.is("]"))
            --depth;
    }
    return words;
}

/// Whether it is "i of n", which is no number. Within brackets, "of" belongs to a range.
bool definesPart(const std::vector<Token>& words)
{
    const auto found =
        std::ranges::find_if(words, [](const Token& word) { return word.is("of") || word.is("["); });
    return found != words.end() && found != words.begin() && found->is("of");
}

LetUnit unitOfWord(const Token& word, const std::vector<TopLevelLet>& earlier)
{
    if (word.is("sizeof") || word.is("bytesUp") || word.is("bytesDown"))
        return LetUnit::Size;
    if (word.kind == Token::Kind::Number && !parseInteger(word.text))
        return parseBytes(word.text) ? LetUnit::Size : LetUnit::Time;
    const auto named = std::ranges::find(earlier, word.text, &TopLevelLet::name);
    return named != earlier.end() ? named->unit : LetUnit::Count;
}

/// The first word with a unit decides, unless a division by the same unit cancels it.
LetUnit unitOfExpression(const std::vector<Token>& words, const std::vector<TopLevelLet>& earlier)
{
    LetUnit unit = LetUnit::Count;
    bool isDivisor = false;
    for (const Token& word : words) {
        const LetUnit own = unitOfWord(word, earlier);
        if (isDivisor && own == unit)
            unit = LetUnit::Count;
        else if (!isDivisor && unit == LetUnit::Count)
            unit = own;
        isDivisor = word.is("/");
    }
    return unit;
}

std::optional<std::int64_t> parseLetValue(LetUnit unit, std::string_view text)
{
    std::optional<std::int64_t> value = parseInteger(text);
    if (unit == LetUnit::Time)
        value = parseDuration(text);
    else if (!value && (unit == LetUnit::Size || lowerCase(trimmed(text)).ends_with('b')))
        value = parseBytes(text);
    // The parsers saturate.
    if (value && std::abs(*value) == std::numeric_limits<std::int64_t>::max())
        return std::nullopt;
    return value;
}

/// Reads "name = value" and adds it to `lets`, if it is whole.
void takeLet(Tokens& tokens, std::string_view text, std::vector<TopLevelLet>& lets)
{
    if (tokens.peek().kind != Token::Kind::Name || !tokens.peek(1).is("="))
        return;
    const Token& name = tokens.take();
    tokens.take();
    const std::vector<Token> words = takeExpression(tokens);
    if (words.empty() || definesPart(words) || std::ranges::count(lets, name.text, &TopLevelLet::name) > 0)
        return;
    TopLevelLet let{.name = name.text,
                    .unit = unitOfExpression(words, lets),
                    .line = name.location.line,
                    .begin = words.front().offset,
                    .end = std::min(words.back().offset + words.back().text.size(), text.size())};
    const std::string_view written = text.substr(let.begin, let.end - let.begin);
    let.value = parseLetValue(let.unit, written);
    if (!let.value)
        let.formula = printable(written);
    lets.push_back(std::move(let));
}

} // namespace

std::vector<TopLevelLet> topLevelLets(std::string_view text)
{
    // The parser refuses a script with more names than this.
    constexpr std::size_t maxLets = 200;
    std::vector<TopLevelLet> lets;
    std::optional<Tokens> tokens = attempt([&] { return Tokens(text); });
    int loopDepth = 0;
    bool beginsStatement = true;
    while (tokens && tokens->peek().kind != Token::Kind::End && lets.size() < maxLets) {
        const Token& word = tokens->take();
        if (beginsStatement && loopDepth == 0 && (word.is("let") || word.is("const"))) {
            do
                takeLet(*tokens, text, lets);
            while (tokens->accept(","));
        }
        if (word.is("{"))
            ++loopDepth;
        if (word.is("}"))
            --loopDepth;
        beginsStatement = word.kind == Token::Kind::Break;
    }
    return lets;
}

std::string withValue(std::string_view text, const TopLevelLet& let, std::int64_t value)
{
    std::string changed(text);
    if (!let.formula.empty()) {
        const std::size_t endOfLine = std::min(changed.find('\n', let.end), changed.size());
        changed.insert(endOfLine, fmt::format(" // {} was {}", let.name, let.formula));
    }
    return changed.replace(let.begin, let.end - let.begin, writeValue(let.unit, value));
}

std::string writeValue(LetUnit unit, std::int64_t value)
{
    if (unit == LetUnit::Count)
        return std::to_string(value);
    if (unit == LetUnit::Time)
        return exactDuration(value);
    const std::string size = exactBytes(value);
    return size.ends_with('B') ? size : size + 'B';
}

std::int64_t readValue(const TopLevelLet& let, std::string_view text)
{
    constexpr std::array forms{"a whole number", "a size such as 16MiB", "a time such as 1.5ms"};
    const std::optional<std::int64_t> value = parseLetValue(let.unit, text);
    if (!value)
        fail(ErrorKind::Usage, "The script's {} must be {}, not \"{}\".", let.name,
             forms.at(indexOf(let.unit)), shortened(printable(trimmed(text)), 80));
    return *value;
}

} // namespace warpline::script
