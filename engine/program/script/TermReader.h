#pragma once

#include "engine/program/script/Script.h"
#include "engine/program/script/Tokens.h"

#include <functional>

namespace warpline::script {

/// Keeps the names in scope, and reads whatever uses them: numbers, ranges, streams, events and graphs.
class TermReader {
public:
    enum class Kind : std::uint8_t { Number, Buffer, Stream, Event, Graph, Part };

    /// "i of chunks align 256"
    struct Part {
        Expr index;
        Expr count;
        /// Each part starts at a multiple of this, if the buffer has that many bytes for every part.
        Bytes alignment = 1;
    };

    TermReader(Tokens& tokens, const Context& context, const Schedule& schedule);

    /// `declaration` is its index among the Schedule's declarations of that kind.
    void define(const Token& name, Kind kind, std::size_t declaration = 0, bool isArray = false);
    void define(const Token& name, const Part& part);
    std::size_t scope() const { return m_names.size(); }
    void leave(std::size_t scope) { m_names.resize(scope); }

    Expr number();
    /// Reads a number that may use the name `full`, which the caller then replaces.
    Expr grid();
    /// A bare number is refused, since few would mean nanoseconds.
    Expr time();
    std::int64_t constant(std::string_view what, std::int64_t min, std::int64_t max);

    /// Reads the rest of a part, whose index has been read and which goes on with "of".
    Part partAfter(const Expr& index);

    schedule::BufferRef buffer();
    /// Sets `chunk` where the range is written as [PART of PARTS].
    schedule::Range range(std::optional<Expr>* chunk = nullptr);
    /// Adds one "reads" or "writes" clause to `list`. Returns false where none follows.
    bool touches(std::vector<schedule::Touch>& list, std::optional<Expr>* chunk);
    schedule::StreamRef stream();
    schedule::EventRef event();
    schedule::GraphRef graph();

private:
    struct Name {
        std::string text;
        Kind kind = Kind::Number;
        std::size_t declaration = 0;
        bool isArray = false;
        Part part = {};
    };

    const Name& lookUp(Kind kind);
    bool isNameOfPart(const Token& token) const;
    schedule::Range rangeOf(const schedule::BufferRef& whole, const Part& part) const;
    template <class Ref>
    Ref element(Kind kind);
    Expr product();
    Expr factor();
    Expr literal();
    Expr function(const Token& name);

    Tokens& m_tokens;
    const Context& m_context;
    const Schedule& m_schedule;
    std::vector<Name> m_names;
    bool m_mayBeTime = false;
};

/// Reads a call's arguments with their brackets. An Error among them also shows `form`, the call as a script
/// writes it.
void readBracketedArguments(Tokens& tokens, std::string_view form, const std::function<void()>& read);

/// Reads one CUDA call or launch, with the clauses after it. `loopIndex` is the innermost loop's index.
schedule::Issue readCall(Tokens& tokens, TermReader& terms, const Context& context, const Schedule& schedule,
                         const std::optional<Expr>& loopIndex);

/// Reads the rest of a launch whose kernel's name has been read.
schedule::Issue readLaunch(const Token& name, Tokens& tokens, TermReader& terms, const Context& context,
                           const Schedule& schedule, const std::optional<Expr>& loopIndex);

} // namespace warpline::script
