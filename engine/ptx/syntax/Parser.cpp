#include "engine/base/Error.h"
#include "engine/ptx/syntax/Declarations.h"

#include <algorithm>
#include <array>
#include <limits>

namespace warpline::ptx::syntax {
namespace {

constexpr Bytes maxTextBytes = 256 * mib;
constexpr int maxNesting = 64;
constexpr std::int64_t maxInt = std::numeric_limits<int>::max();
constexpr std::int64_t maxBlockSide = 1 << 16;

class FunctionReader {
public:
    FunctionReader(Lexer& lexer, File& file) : m_lexer(lexer), m_file(file) {}

    Function read()
    {
        m_function.isEntry = m_lexer.take() == ".entry";
        m_function.results = readParameters();
        m_function.name = m_lexer.takeName();
        m_function.parameters = readParameters();
        while (m_lexer.atDirective())
            readTuning();
        if (!m_lexer.accept(";")) {
            m_lexer.expect("{");
            m_function.hasBody = true;
            readScope(0, 0);
        }
        return std::move(m_function);
    }

private:
    int declare(Declaration declaration, int scope)
    {
        const int index = static_cast<int>(m_function.declarations.size());
        m_function.names[{scope, declaration.name}] = index;
        m_function.declarations.push_back(std::move(declaration));
        return index;
    }

    std::vector<int> readParameters()
    {
        std::vector<int> parameters;
        if (!m_lexer.accept("(") || m_lexer.accept(")"))
            return parameters;
        do
            parameters.push_back(declare(readParameter(m_lexer), 0));
        while (m_lexer.accept(","));
        m_lexer.expect(")");
        return parameters;
    }

    /// Reads a directive such as ".maxntid 128, 1, 1".
    void readTuning()
    {
        const std::string_view directive = m_lexer.take();
        if (directive == ".pragma")
            return m_lexer.skipPast(";");
        std::int64_t product = 1;
        while (m_lexer.atNumber()) {
            product = std::min(product * m_lexer.takeCount(maxBlockSide), maxInt);
            m_lexer.accept(",");
        }
        if (directive == ".maxntid" || directive == ".reqntid")
            m_function.maxThreads = static_cast<int>(product);
    }

    void readScope(int scope, int depth)
    {
        if (depth > maxNesting)
            m_lexer.failBecause("its braces are nested too deeply");
        while (!m_lexer.accept("}")) {
            if (m_lexer.accept("{")) {
                m_function.outerScopes.push_back(scope);
                readScope(static_cast<int>(m_function.outerScopes.size()) - 1, depth + 1);
            } else if (m_lexer.accept(".loc")) {
                readPosition();
            } else if (m_lexer.accept(".pragma")) {
                m_lexer.skipPast(";");
            } else if (m_lexer.atDirective()) {
                readVariables(scope);
            } else if (!m_lexer.accept(";")) {
                readStatement(scope);
            }
        }
    }

    void readVariables(int scope)
    {
        for (Declaration& declaration : readDeclarations(m_lexer)) {
            if (declaration.space == Space::Global || declaration.space == Space::Constant)
                m_file.variables.push_back(std::move(declaration));
            else
                declare(std::move(declaration), scope);
        }
    }

    using FileLineColumn = std::array<int, 3>;

    FileLineColumn readFileLineColumn()
    {
        FileLineColumn place{};
        for (int& number : place)
            number = static_cast<int>(m_lexer.takeCount(maxInt));
        return place;
    }

    void readPosition()
    {
        const FileLineColumn place = readFileLineColumn();
        Position position{place[0], place[1]};
        while (m_lexer.accept(",")) {
            if (m_lexer.accept("inlined_at")) {
                position.inlinedAt = positionAt(readFileLineColumn());
            } else {
                m_lexer.expect("function_name");
                m_lexer.take();
                m_lexer.takeOffset();
            }
        }
        m_function.positions.push_back(position);
        m_latestAt[place] = static_cast<int>(m_function.positions.size()) - 1;
        // Line 0 marks code that the compiler made up, which stays with the line before it.
        if (position.line > 0)
            m_position = m_latestAt[place];
    }

    int positionAt(const FileLineColumn& place)
    {
        const auto [entry, isNew] = m_latestAt.emplace(place, m_function.positions.size());
        if (isNew)
            m_function.positions.push_back({place[0], place[1]});
        return entry->second;
    }

    void readLabel(const ScopedName& label)
    {
        if (m_lexer.accept(".callprototype") || m_lexer.accept(".calltargets")) {
            m_function.callsIndirectly = true;
            m_lexer.skipPast(";");
        } else if (m_lexer.accept(".branchtargets")) {
            do
                m_function.branchTargets[label].push_back(m_lexer.takeName());
            while (m_lexer.accept(","));
            m_lexer.expect(";");
        } else {
            m_function.labels[label] = static_cast<int>(m_function.statements.size());
        }
    }

    void readStatement(int scope)
    {
        Statement statement{.scope = scope, .position = m_position};
        if (m_lexer.accept("@")) {
            statement.guard = Term{.isNegated = m_lexer.accept("!")};
            statement.guard->name = m_lexer.takeName();
        }
        statement.opcode = m_lexer.takeName();
        if (!statement.guard && m_lexer.accept(":"))
            return readLabel({scope, statement.opcode});
        statement.terms = readTerms(";", 0);

        const std::string_view opcode = statement.opcode;
        if (opcode.starts_with("bar") && !opcode.starts_with("bar.warp"))
            m_function.usesBarrier = true;
        const bool takesName = statement.terms.size() == 2 && statement.terms[1].kind == Term::Kind::Name;
        if (opcode.starts_with("mov") && takesName && !statement.terms[1].name.starts_with('%'))
            m_file.addressed.insert(statement.terms[1].name);
        m_function.statements.push_back(std::move(statement));
    }

    std::vector<Term> readTerms(std::string_view end, int depth)
    {
        if (depth > maxNesting)
            m_lexer.failBecause("an operand is nested too deeply");
        std::vector<Term> terms;
        if (m_lexer.accept(end))
            return terms;
        do {
            Term term = readTerm(depth);
            if (m_lexer.accept("|"))
                term = Term{.kind = Term::Kind::List, .items = {term, readTerm(depth)}};
            terms.push_back(std::move(term));
        } while (m_lexer.accept(","));
        m_lexer.expect(end);
        return terms;
    }

    Term readTerm(int depth)
    {
        if (m_lexer.accept("{"))
            return {.kind = Term::Kind::List, .items = readTerms("}", depth + 1)};
        if (m_lexer.accept("("))
            return {.kind = Term::Kind::List, .items = readTerms(")", depth + 1)};
        if (m_lexer.accept("[")) {
            // Only a texture's or a surface's address has more than one part.
            const std::vector<Term> parts = readTerms("]", depth + 1);
            if (parts.empty())
                m_lexer.failBecause("an address is empty");
            return {.kind = Term::Kind::Address, .name = parts[0].name, .number = parts[0].number};
        }
        Term term{.isNegated = m_lexer.accept("!")};
        if (m_lexer.atNumber()) {
            term.kind = Term::Kind::Number;
            term.number = m_lexer.takeNumber();
        } else {
            term.name = m_lexer.takeName();
            if (!term.name.starts_with('%'))
                m_function.mentions.insert(term.name);
            if (term.name == reservedSharedRegister)
                m_function.usesReservedShared = true;
        }
        term.number.bits += m_lexer.takeOffset();
        return term;
    }

    Lexer& m_lexer;
    File& m_file;
    Function m_function;
    std::map<FileLineColumn, int> m_latestAt;
    int m_position = -1;
};

void readSourcePath(Lexer& lexer, File& file)
{
    const auto number = static_cast<int>(lexer.takeCount(maxInt));
    file.sources[number] = lexer.takeString();
    while (lexer.accept(","))
        lexer.takeNumber();
}

void readDefinition(Lexer& lexer, File& file)
{
    const bool isExtern = lexer.accept(".extern");
    for (const std::string_view linkage : {".visible", ".weak", ".common"})
        lexer.accept(linkage);
    if (lexer.peek() == ".entry" || lexer.peek() == ".func")
        return file.functions.push_back(FunctionReader(lexer, file).read());
    if (!atDeclaration(lexer))
        lexer.failExpecting("a function or a variable");
    for (Declaration& variable : readDeclarations(lexer)) {
        variable.isExtern = isExtern;
        for (const Relocation& relocation : variable.relocations)
            file.addressed.insert(relocation.name);
        file.variables.push_back(std::move(variable));
    }
}

} // namespace

File parse(std::string_view text)
{
    if (std::ssize(text) > maxTextBytes)
        fail(ErrorKind::File, "The PTX is longer than the limit of {}.", formatBytes(maxTextBytes));
    Lexer lexer(text);
    lexer.expect(".version");
    lexer.takeNumber();
    File file;
    while (!lexer.atEnd()) {
        if (lexer.accept(".target")) {
            do
                lexer.takeName();
            while (lexer.accept(","));
        } else if (lexer.accept(".address_size")) {
            lexer.expect("64");
        } else if (lexer.accept(".file")) {
            readSourcePath(lexer, file);
        } else if (lexer.accept(".section")) {
            lexer.skipPast("}");
        } else if (lexer.accept(".pragma") || lexer.accept(".alias")) {
            lexer.skipPast(";");
        } else {
            readDefinition(lexer, file);
        }
    }
    return file;
}

} // namespace warpline::ptx::syntax
