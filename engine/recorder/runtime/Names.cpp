#include "engine/recorder/runtime/Names.h"

#include "engine/base/Text.h"

#include <algorithm>
#include <span>

namespace warpline::recorder {
namespace {

using Tokens = std::span<const std::string_view>;

bool isWordCharacter(char character)
{
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' ||
           !isPrintableAscii(character);
}

bool isName(std::string_view token)
{
    return isWordCharacter(token.front()) && std::isdigit(static_cast<unsigned char>(token.front())) == 0;
}

/// Splits C++ into words and punctuation.
std::vector<std::string_view> tokensOf(std::string_view text)
{
    std::vector<std::string_view> tokens;
    while (!(text = trimmed(text)).empty()) {
        const auto isInWord = [](char character) {
            return isWordCharacter(character) && std::isspace(static_cast<unsigned char>(character)) == 0;
        };
        std::size_t length = std::ranges::find_if_not(text, isInWord) - text.begin();
        if (length == 0)
            length = text.starts_with("->") || text.starts_with("::") ? 2 : 1;
        tokens.push_back(text.substr(0, length));
        text.remove_prefix(length);
    }
    return tokens;
}

/// Takes tokens that begin with an opening bracket, and returns those after its partner.
Tokens afterBrackets(Tokens tokens, std::string_view close)
{
    int depth = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        depth += tokens[i] == tokens.front() ? 1 : 0;
        if (tokens[i] == close && --depth == 0)
            return tokens.subspan(i + 1);
    }
    return {};
}

bool beginsWith(Tokens tokens, std::string_view token)
{
    return !tokens.empty() && tokens.front() == token;
}

/// Takes the tokens after a function's name, and returns those from the start of one argument.
Tokens fromArgument(Tokens tokens, int argument)
{
    if (beginsWith(tokens, "<"))
        tokens = afterBrackets(tokens, ">");
    if (!beginsWith(tokens, "("))
        return {};
    tokens = tokens.subspan(1);
    while (argument > 0 && !tokens.empty()) {
        argument -= tokens.front() == "," ? 1 : 0;
        tokens = tokens.front() == "(" ? afterBrackets(tokens, ")") : tokens.subspan(1);
    }
    return tokens;
}

/// Skips casts, signs and functions that only hand a pointer on.
Tokens fromVariable(Tokens tokens)
{
    while (!tokens.empty()) {
        const Tokens rest = tokens.subspan(1);
        if (tokens.front() == "(") {
            const Tokens after = afterBrackets(tokens, ")");
            const bool isCast = !after.empty() && tokens[tokens.size() - after.size() - 2] == "*";
            tokens = isCast ? after : rest;
        } else if (tokens.front().ends_with("_cast") && beginsWith(rest, "<")) {
            tokens = afterBrackets(rest, ">");
        } else if (tokens.front() == "," || tokens.front() == ")") {
            return {};
        } else if (isName(tokens.front()) && !beginsWith(rest, "(") && !beginsWith(rest, "::")) {
            break;
        } else {
            tokens = rest;
        }
    }
    return tokens;
}

/// Reads `plan[i].input.data()` as "plan.input".
std::string variableAt(Tokens tokens)
{
    std::string name;
    while (!tokens.empty() && isName(tokens.front()) && !beginsWith(tokens.subspan(1), "(")) {
        if (tokens.front() != "this")
            name += (name.empty() ? "" : ".") + std::string(tokens.front());
        tokens = tokens.subspan(1);
        while (beginsWith(tokens, "["))
            tokens = afterBrackets(tokens, "]");
        if (!beginsWith(tokens, ".") && !beginsWith(tokens, "->"))
            break;
        tokens = tokens.subspan(1);
    }
    return name;
}

/// CUDA's headers turn some functions into others.
bool isWrittenFor(std::string_view written, std::string_view called)
{
    return written == called || (called == "cudaHostAlloc" && written == "cudaMallocHost");
}

} // namespace

std::string kernelNameOf(std::string_view declaration)
{
    constexpr std::size_t maxLength = 60;
    std::string name(declaration.starts_with("void ") ? declaration.substr(5) : declaration);
    for (int depth = 0; name.ends_with(')') || (depth > 0 && !name.empty()); name.pop_back()) {
        depth += name.back() == ')' ? 1 : 0;
        depth -= name.back() == '(' ? 1 : 0;
    }
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    for (std::size_t at = name.find(anonymous); at != std::string::npos; at = name.find(anonymous))
        name.erase(at, anonymous.size());
    if (name.size() <= maxLength)
        return name;

    // Of a library's long name, its outermost namespace and its last word say the most.
    const std::string plain = name.substr(0, name.find('<'));
    const std::string outermost = contains(plain, "::") ? plain.substr(0, plain.find("::") + 2) : "";
    return outermost + plain.substr(plain.rfind(':') + 1) + (plain == name ? "" : "<…>");
}

std::string variableInCall(std::string_view text, std::string_view function, int argument, std::size_t nth)
{
    const std::size_t firstLine = tokensOf(text.substr(0, std::min(text.find('\n'), text.find("//")))).size();
    const std::vector<std::string_view> tokens = tokensOf(text);
    std::vector<Tokens> calls;
    for (std::size_t i = 0; i < firstLine; ++i) {
        if (isWrittenFor(tokens[i], function))
            calls.push_back(Tokens(tokens).subspan(i + 1));
    }
    if (!calls.empty())
        return variableAt(fromVariable(fromArgument(calls[nth % calls.size()], argument)));
    for (std::size_t i = 0; i + 1 < firstLine && function.starts_with("cudaMalloc"); ++i) {
        if (tokens[i].ends_with("_vector") && tokens[i + 1] == "<") {
            const Tokens declared = afterBrackets(Tokens(tokens).subspan(i + 1), ">");
            return !declared.empty() && isName(declared.front()) ? std::string(declared.front()) : "";
        }
    }
    return {};
}

} // namespace warpline::recorder
