#include "engine/program/script/TermReader.h"

#include "engine/base/Text.h"
#include "engine/program/BusyKernel.h"

namespace warpline::script {
namespace {

using namespace schedule;

class LaunchReader {
public:
    LaunchReader(Tokens& tokens, TermReader& terms, const Context& context, const Schedule& schedule,
                 std::optional<Expr> loopIndex)
        : m_tokens(tokens), m_terms(terms), m_context(context), m_schedule(schedule),
          m_chunk(std::move(loopIndex))
    {
    }

    Issue read(const Token& token)
    {
        std::string name = token.text;
        if (m_tokens.accept("<")) {
            name += "<" + m_tokens.expect(Token::Kind::Number, "\"<<<\"").text + ">";
            m_tokens.expect(">");
        }
        const auto builtIn = std::ranges::find(m_context.kernels, name, &KernelDefinition::name);
        const bool isUserKernel = builtIn == m_context.kernels.end();
        Launch launch{isUserKernel ? &busyKernel() : *builtIn};

        m_tokens.expect("<<<");
        launch.grid = m_terms.grid();
        m_tokens.expect(",");
        launch.block = m_terms.number();
        launch.shared = m_tokens.accept(",") ? m_terms.number() : 0;
        const StreamRef stream = m_tokens.accept(",") ? m_terms.stream() : StreamRef{};
        m_tokens.expect(">>>");
        m_tokens.expect("(");
        if (!isUserKernel)
            readArguments(launch);
        if (!m_tokens.accept(")"))
            failUnknownKernel(token, name);
        const std::optional<Expr> time = readClauses(launch);
        if (isUserKernel && !time)
            failUnknownKernel(token, name);

        launch.grid = launch.grid.substituted([&](const std::string& word) {
            return word == "full" ? residentBlocksOf(launch) : Expr::named(word);
        });
        if (isUserKernel) {
            launch.name = name;
            launch.arguments = {*time, residentBlocksOf(launch)};
        } else {
            launch.statedTime = time.value_or(0);
        }
        return {launch, stream, {{name}, m_chunk}};
    }

private:
    void readArguments(Launch& launch)
    {
        std::vector<std::string> names;
        for (const Parameter& parameter : launch.kernel->parameters)
            names.emplace_back(parameter.name);
        const auto require = [&](bool found) {
            if (!found)
                failAt(m_tokens.peek().location, "{} takes ({}).", launch.kernel->name, joined(names, ", "));
        };
        for (const Parameter& parameter : launch.kernel->parameters) {
            require(!m_tokens.peek().is(")") && (launch.arguments.empty() || m_tokens.accept(",")));
            launch.arguments.push_back(isPointer(parameter.type) ? Argument(m_terms.range(&m_chunk))
                                                                 : m_terms.number());
        }
        require(m_tokens.peek().is(")"));
    }

    /// Returns the stated time, if any.
    std::optional<Expr> readClauses(Launch& launch)
    {
        std::optional<Expr> time;
        while (true) {
            if (m_tokens.accept("time"))
                time = m_terms.time();
            else if (m_tokens.accept("registers"))
                launch.registers = static_cast<int>(m_terms.constant("The registers", 1, 255));
            else if (!m_terms.touches(launch.touches, &m_chunk))
                return time;
        }
    }

    [[noreturn]] void failUnknownKernel(const Token& token, const std::string& name) const
    {
        std::vector<std::string> known;
        for (const KernelDefinition* kernel : m_context.kernels)
            known.emplace_back(kernel->name);
        failAt(token.location,
               "{0} is no built-in kernel.{1} A kernel of your own has no arguments and states its length, "
               "as in {0}<<<full, 256>>>() time 3ms.",
               name, didYouMean(name, known));
    }

    std::int64_t residentBlocksOf(const Launch& launch) const
    {
        const std::optional<std::int64_t> block = m_schedule.constantValue(launch.block);
        const std::optional<Bytes> shared = m_schedule.constantValue(launch.shared);
        if (!block || !shared)
            fail(ErrorKind::Usage, "With \"full\" or a stated length, the block and its shared memory must "
                                   "not depend on a loop.");
        return maxResidentBlocks(checkedResources(*launch.kernel, *block, *shared, launch.registers),
                                 m_context.device);
    }

    Tokens& m_tokens;
    TermReader& m_terms;
    const Context& m_context;
    const Schedule& m_schedule;
    /// The number that ends a bar's label, and picks its colour.
    std::optional<Expr> m_chunk;
};

} // namespace

Issue readLaunch(const Token& name, Tokens& tokens, TermReader& terms, const Context& context,
                 const Schedule& schedule, const std::optional<Expr>& loopIndex)
{
    return LaunchReader(tokens, terms, context, schedule, loopIndex).read(name);
}

} // namespace warpline::script
