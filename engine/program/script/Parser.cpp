#include "engine/program/script/TermReader.h"

namespace warpline::script {
namespace {

using namespace schedule;
using Kind = TermReader::Kind;

constexpr std::array memories{MemoryKind::Device, MemoryKind::Pageable, MemoryKind::Pinned,
                              MemoryKind::Mapped, MemoryKind::Managed};

constexpr std::int64_t maxStreams = 128;
constexpr std::int64_t maxBuffers = 300'000;
constexpr std::int64_t maxEvents = 8192;
constexpr std::int64_t maxGraphs = 128;
constexpr std::int64_t maxGpus = 8;

/// Reads declarations and loops, and leaves calls to readCall().
class Parser {
public:
    Parser(std::string_view text, const Context& context, Schedule& schedule)
        : m_tokens(text), m_context(context), m_schedule(schedule), m_terms(m_tokens, context, schedule)
    {
    }

    void run()
    {
        skipBreaks();
        useDevices(m_tokens.accept("devices") ? m_terms.constant("The number of devices", 1, maxGpus) : 1);
        m_schedule.body = statements();
        if (m_tokens.peek().kind != Token::Kind::End)
            failAt(m_tokens.peek().location, "This \"}}\" closes no loop.");
        requireThreadsThroughout();
    }

private:
    void skipBreaks()
    {
        while (m_tokens.peek().kind == Token::Kind::Break)
            m_tokens.take();
    }

    /// The threads start together and never wait for one another, so no call can stand before or after them.
    void requireThreadsThroughout() const
    {
        const auto hasThreads = [](const Statement& statement) {
            const auto* loop = std::get_if<ForEachGpu>(&statement.form);
            return loop != nullptr && loop->ownThreads;
        };
        bool usesThreads = false;
        forEachStatement(m_schedule.body, [&](const Statement& statement) {
            usesThreads = usesThreads || hasThreads(statement);
        });
        if (const auto other = std::ranges::find_if_not(m_schedule.body, hasThreads);
            usesThreads && other != m_schedule.body.end())
            failAt(other->location,
                   "A script with threads has all its calls in loops over \"devices threads\", "
                   "and this stands outside them.");
    }

    /// Where --gpus lists too few, this adds the GPUs that follow its last.
    void useDevices(std::int64_t count)
    {
        while (std::ssize(m_schedule.gpus) < count)
            m_schedule.gpus.push_back(m_schedule.gpus.back() + 1);
        m_schedule.gpus.resize(count);
        m_schedule.constant("gpus", count);
        m_terms.define({Token::Kind::Name, "gpus"}, Kind::Number);
    }

    Block statements()
    {
        Block block;
        for (skipBreaks(); !m_tokens.peek().endsStatement(); skipBreaks()) {
            at(m_tokens.peek().location, [&] { statement(block); });
            if (!m_tokens.peek().endsStatement())
                m_tokens.failExpecting("the end of the line");
        }
        return block;
    }

    void statement(Block& block)
    {
        const SourceLocation location = m_tokens.peek().location;
        const std::optional<Expr> loopIndex = m_loopIndices.empty() ? std::nullopt : m_loopIndices.back();
        if (m_tokens.peek().is("devices"))
            failAt(location, "\"devices\" must be the script's first statement.");
        if (m_tokens.accept("let") || m_tokens.accept("const"))
            lets(block, location);
        else if (m_tokens.accept("for"))
            block.push_back({loop(), location});
        else if (m_tokens.accept("cudaSetDevice"))
            block.push_back({setDevice(), location});
        else if (!declaration())
            block.push_back({readCall(m_tokens, m_terms, m_context, m_schedule, loopIndex), location});
    }

    const Token& newName() { return m_tokens.expect(Token::Kind::Name, "a name"); }

    void lets(Block& block, SourceLocation location)
    {
        do
            let(block, location);
        while (m_tokens.accept(","));
    }

    void let(Block& block, SourceLocation location)
    {
        const Token& name = newName();
        m_tokens.expect("=");
        const Expr value = m_terms.number();
        if (m_tokens.peek().is("of"))
            return m_terms.define(name, m_terms.partAfter(value));
        m_terms.define(name, Kind::Number);
        if (m_loopIndices.empty())
            m_schedule.constant(name.text, m_schedule.constantValue(value).value());
        else
            block.push_back({Let{Expr::named(name.text), value}, location});
    }

    SetGpu setDevice()
    {
        requireNoDeviceLoop();
        SetGpu set{0};
        readBracketedArguments(m_tokens, "cudaSetDevice(number)", [&] { set.index = m_terms.number(); });
        return set;
    }

    void requireNoDeviceLoop() const
    {
        if (std::ranges::any_of(m_loopIndices, [](const auto& loopIndex) { return !loopIndex; }))
            fail(ErrorKind::Usage, "The loop over devices around this chooses the device already.");
    }

    decltype(Statement::form) loop()
    {
        if (m_tokens.peek().is("("))
            m_tokens.failExpecting("a loop such as \"for i in 0..4 {\"");
        const Token& name = newName();
        const Expr index = Expr::named(name.text);
        m_tokens.expect("in");
        if (m_tokens.accept("devices")) {
            requireNoDeviceLoop();
            const bool ownThreads = m_tokens.accept("threads");
            return ForEachGpu{index, ownThreads, body(name, std::nullopt)};
        }
        For counted{index, m_terms.number()};
        m_tokens.expect("..");
        counted.end = m_terms.number();
        counted.step = m_tokens.accept("step") ? m_terms.number() : 1;
        counted.body = body(name, index);
        return counted;
    }

    Block body(const Token& index, std::optional<Expr> loopIndex)
    {
        if (m_loopIndices.size() == maxLoopDepth)
            fail(ErrorKind::Usage, "Loops can nest {} deep at most.", maxLoopDepth);
        const std::size_t scope = m_terms.scope();
        m_terms.define(index, Kind::Number);
        m_loopIndices.push_back(std::move(loopIndex));
        skipBreaks();
        const SourceLocation opening = m_tokens.peek().location;
        m_tokens.expect("{");
        Block block = statements();
        if (!m_tokens.accept("}"))
            failAt(opening, "This \"{{\" is never closed.");
        m_loopIndices.pop_back();
        m_terms.leave(scope);
        return block;
    }

    bool declaration()
    {
        const Token& word = m_tokens.peek();
        const auto* memory =
            std::ranges::find_if(memories, [&](MemoryKind each) { return word.is(nameOf(each)); });
        // A kernel may be named graph.
        const bool isGraph = word.is("graph") && m_tokens.peek(1).kind == Token::Kind::Name;
        if (memory == memories.end() && !word.is("stream") && !word.is("event") && !isGraph)
            return false;
        if (!m_loopIndices.empty())
            failAt(word.location,
                   "Declare this outside the loops, because it is created before the timing. To have one for "
                   "each iteration, declare an array such as s[4].");
        m_tokens.take();
        do {
            if (word.is("stream"))
                declare(m_schedule.streams, Kind::Stream, maxStreams + 1,
                        [this](std::string name) { return stream(std::move(name)); });
            else if (word.is("event"))
                declare(m_schedule.events, Kind::Event, maxEvents,
                        [](std::string name) { return Event{std::move(name)}; });
            else if (isGraph)
                declare(m_schedule.graphs, Kind::Graph, maxGraphs,
                        [](std::string name) { return Graph{std::move(name)}; });
            else
                declare(m_schedule.buffers, Kind::Buffer, maxBuffers,
                        [&](std::string name) { return buffer(std::move(name), *memory); });
        } while (m_tokens.accept(","));
        return true;
    }

    template <class Item, class Read>
    void declare(std::vector<Declaration<Item>>& declared, Kind kind, std::int64_t remaining, Read read)
    {
        const Token& name = newName();
        for (const Declaration<Item>& each : declared)
            remaining -= each.count;
        if (remaining == 0)
            failAt(name.location, "{} is one too many: the script has reached its limit for this kind.",
                   name.text);
        const bool isArray = m_tokens.accept("[");
        const std::int64_t count = isArray ? m_terms.constant("The array's length", 1, remaining) : 1;
        if (isArray)
            m_tokens.expect("]");
        declared.push_back({read(name.text), count});
        m_terms.define(name, kind, declared.size() - 1, isArray);
    }

    Stream stream(std::string name)
    {
        Stream made{std::move(name)};
        while (true) {
            if (m_tokens.accept("nonblocking"))
                made.kind = StreamKind::NonBlocking;
            else if (m_tokens.accept("priority"))
                made.priority = static_cast<int>(m_terms.constant("A stream's priority", -5, 0));
            else
                return made;
        }
    }

    DeclaredBuffer buffer(std::string name, MemoryKind memory)
    {
        if (!m_tokens.accept("="))
            m_tokens.failExpecting(fmt::format("a size, as in {} = 16MiB", name));
        return {std::move(name), memory, m_terms.constant("A buffer's bytes", 1, 1024 * gib)};
    }

    Tokens m_tokens;
    const Context& m_context;
    Schedule& m_schedule;
    TermReader m_terms;
    /// Holds the index of each open loop, or nothing for a loop over devices.
    std::vector<std::optional<Expr>> m_loopIndices;
};

} // namespace

void parse(std::string_view text, const Context& context, Schedule& schedule)
{
    Parser(text, context, schedule).run();
}

std::vector<std::string> keywords()
{
    std::vector<std::string> words{"let",     "const",   "for",       "in",    "step",     "of",
                                   "devices", "threads", "stream",    "event", "priority", "nonblocking",
                                   "full",    "time",    "registers", "reads", "writes",   "as",
                                   "host",    "graph",   "align"};
    for (const MemoryKind memory : memories)
        words.emplace_back(nameOf(memory));
    return words;
}

} // namespace warpline::script
