#pragma once

#include "engine/ptx/syntax/Syntax.h"

namespace warpline::ptx::syntax {

/// Reads PTX a token at a time. Whatever expects a token throws an Error where it finds another.
class Lexer {
public:
    explicit Lexer(std::string_view text);

    /// It is empty at the end of the text.
    std::string_view peek() const { return m_token; }
    bool atEnd() const { return m_token.empty(); }
    bool atDirective() const { return m_token.starts_with('.'); }
    bool atName() const;
    bool atNumber() const;

    std::string_view take();
    /// Takes the next token only if it is `token`.
    bool accept(std::string_view token);
    void expect(std::string_view token);
    std::string_view takeName();
    /// It may have a minus sign.
    Number takeNumber();
    /// A whole number from 0 to `max`.
    std::int64_t takeCount(std::int64_t max);
    /// Takes any "+4", "-4" or "+-4".
    std::uint64_t takeOffset();
    std::string takeString();
    /// Drops all up to and including `token`.
    void skipPast(std::string_view token);

    [[noreturn]] void failExpecting(std::string_view what) const;
    /// `problem` is a clause.
    [[noreturn]] void failBecause(std::string_view problem) const;

private:
    void advance();
    void skipSpace();
    std::size_t tokenLength() const;

    std::string_view m_text;
    std::string_view m_rest;
    std::string_view m_token;
};

} // namespace warpline::ptx::syntax
