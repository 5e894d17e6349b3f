#include "engine/program/script/TermReader.h"

#include "engine/program/script/UnknownCalls.h"

namespace warpline::script {
namespace {

using namespace schedule;

class CallReader {
public:
    CallReader(Tokens& tokens, TermReader& terms, const Context& context, const Schedule& schedule,
               std::optional<Expr> loopIndex)
        : m_tokens(tokens), m_terms(terms), m_context(context), m_schedule(schedule),
          m_chunk(std::move(loopIndex))
    {
    }

    Issue read()
    {
        const Token& name = m_tokens.expect(Token::Kind::Name, "a declaration, a loop or a call");
        const bool isLaunch = m_tokens.peek().is("<<<") || m_tokens.peek().is("<");
        Issue call =
            isLaunch ? readLaunch(name, m_tokens, m_terms, m_context, m_schedule, m_chunk) : function(name);
        if (m_tokens.accept("as"))
            call.label = label();
        return call;
    }

    struct Function {
        /// The call as a script writes it.
        std::string_view form;
        Issue (*read)(CallReader& reader);

        std::string_view name() const { return form.substr(0, form.find('(')); }
    };
    static std::span<const Function> functions();

private:
    Issue function(const Token& name)
    {
        const auto found = std::ranges::find(functions(), name.text, &Function::name);
        if (found == functions().end())
            failAt(name.location, "{}", explainUnknownCall(name.text));
        Issue call{SyncDevice{}};
        at(name.location,
           [&] { readBracketedArguments(m_tokens, found->form, [&] { call = found->read(*this); }); });
        if (auto* work = std::get_if<HostWork>(&call.action)) {
            while (m_terms.touches(work->touches, &m_chunk)) {
            }
            call.label.chunk = m_chunk;
        } else if (auto* hostFunction = std::get_if<HostFunction>(&call.action)) {
            readClauses(*hostFunction);
        }
        return call;
    }

    const DeclaredBuffer& bufferOf(const BufferRef& ref) const { return m_schedule.bufferOf(ref); }
    Range range() { return m_terms.range(&m_chunk); }
    StreamRef optionalStream() { return m_tokens.accept(",") ? m_terms.stream() : StreamRef{}; }
    Label chunkLabel(const std::string& name) const { return {{name}, m_chunk}; }

    Issue copy(bool async)
    {
        const Range target = range();
        m_tokens.expect(",");
        const Range source = range();
        const bool hasSize = m_tokens.peek(1).kind == Token::Kind::Number && !m_tokens.peek(1).is("0");
        if (m_tokens.peek().is(",") && (!async || hasSize)) {
            failAt(m_tokens.peek().location, "The ranges give a copy's size and direction.");
        }
        const auto isOnDevice = [this](const Range& end) {
            return bufferOf(end.buffer).memory == MemoryKind::Device;
        };
        if ((target.buffer.gpu || source.buffer.gpu) && isOnDevice(target) && isOnDevice(source))
            return peerCopy(target, source);
        const bool isUpload = !isOnDevice(source);
        return {Copy{target, source, async}, optionalStream(),
                chunkLabel(bufferOf((isUpload ? source : target).buffer).name)};
    }

    Issue peerCopy()
    {
        const Range target = range();
        m_tokens.expect(",");
        if (m_tokens.peek().kind == Token::Kind::Number)
            failAt(m_tokens.peek().location, "The ranges give a peer copy's devices and size.");
        const Range source = range();
        for (const Range& end : {target, source})
            requireMemory(end.buffer, MemoryKind::Device);
        return peerCopy(target, source);
    }

    Issue peerCopy(const Range& target, const Range& source)
    {
        return {PeerCopy{target, source}, optionalStream(), chunkLabel(bufferOf(source.buffer).name)};
    }

    Issue memset(bool async)
    {
        const Range target = range();
        return {Memset{target, async}, async ? optionalStream() : StreamRef{},
                chunkLabel("zero " + bufferOf(target.buffer).name)};
    }

    Issue prefetch()
    {
        const Range pages = range();
        m_tokens.expect(",");
        const bool toDevice = m_tokens.accept("device");
        if (!toDevice && !m_tokens.accept("host"))
            m_tokens.failExpecting("\"device\" or \"host\"");
        return {Prefetch{pages, toDevice}, optionalStream(), chunkLabel(bufferOf(pages.buffer).name)};
    }

    Issue wait()
    {
        const StreamRef stream = m_terms.stream();
        m_tokens.expect(",");
        return {Wait{m_terms.event()}, stream};
    }

    Issue elapsed()
    {
        const EventRef from = m_terms.event();
        m_tokens.expect(",");
        const EventRef to = m_terms.event();
        const std::string name =
            m_schedule.declarationOf(from).item.name + " to " + m_schedule.declarationOf(to).item.name;
        return {Elapsed{from, to}, {}, {{name}}};
    }

    Issue query()
    {
        const StreamRef stream = m_terms.stream();
        return {Query{}, stream, {{m_schedule.declarationOf(stream).item.name}}};
    }

    Issue timer(bool stops)
    {
        return {Timer{stops}, {}, {{m_tokens.expect(Token::Kind::Name, "a timer's name").text}}};
    }

    BufferRef allocated(bool onHost)
    {
        BufferRef ref = m_terms.buffer();
        const MemoryKind memory = bufferOf(ref).memory;
        if (memory == MemoryKind::Pageable || onHost != isPageLocked(memory))
            fail(ErrorKind::Usage, "This call takes {} memory, and {} is not.",
                 onHost ? "pinned or mapped" : "device or managed", bufferOf(ref).name);
        return ref;
    }

    void requireMemory(const BufferRef& ref, MemoryKind memory) const
    {
        if (bufferOf(ref).memory != memory)
            fail(ErrorKind::Usage, "This call takes {} memory, and {} is {}.", nameOf(memory),
                 bufferOf(ref).name, nameOf(bufferOf(ref).memory));
    }

    BufferRef buffer(MemoryKind memory)
    {
        BufferRef ref = m_terms.buffer();
        requireMemory(ref, memory);
        return ref;
    }

    Issue queryEvent()
    {
        const EventRef event = m_terms.event();
        return {QueryEvent{event}, {}, {{m_schedule.declarationOf(event).item.name}}};
    }

    Issue endCapture()
    {
        const StreamRef stream = m_terms.stream();
        m_tokens.expect(",");
        return {EndCapture{m_terms.graph()}, stream};
    }

    Issue launchHostFunction()
    {
        // The space parts the words from the chunk's number.
        return {HostFunction{0}, m_terms.stream(), chunkLabel(m_chunk ? "host function " : "host function")};
    }

    Issue pushRange()
    {
        return {Annotate{}, {}, {{m_tokens.expect(Token::Kind::Text, "the range's name in quotes").text}}};
    }

    void readClauses(HostFunction& function)
    {
        while (true) {
            if (m_tokens.accept("time"))
                function.time = m_terms.time();
            else if (!m_terms.touches(function.touches, &m_chunk))
                return;
        }
    }

    Label label()
    {
        Label label;
        const bool isList = m_tokens.accept("(");
        do
            label.names.push_back(m_tokens.expect(Token::Kind::Text, "a label in quotes").text);
        while (isList && m_tokens.accept(","));
        if (isList)
            m_tokens.expect(")");
        label.isNumbered =
            !isList && label.names.front().find("{}") != std::string::npos && m_tokens.peek().is("[");
        if (isList || label.isNumbered) {
            m_tokens.expect("[");
            label.pick = m_terms.number();
            m_tokens.expect("]");
        }
        if (!m_tokens.peek().endsStatement())
            label.chunk = m_terms.number();
        return label;
    }

    Tokens& m_tokens;
    TermReader& m_terms;
    const Context& m_context;
    const Schedule& m_schedule;
    /// The number that ends a bar's label, and picks its colour.
    std::optional<Expr> m_chunk;
};

std::span<const CallReader::Function> CallReader::functions()
{
    using R = CallReader;
    static constexpr std::array all{
        Function{"cudaMemcpyAsync(target, source, stream)", [](R& r) { return r.copy(true); }},
        Function{"cudaMemcpy(target, source)", [](R& r) { return r.copy(false); }},
        Function{"cudaMemsetAsync(range, stream)", [](R& r) { return r.memset(true); }},
        Function{"cudaMemset(range)", [](R& r) { return r.memset(false); }},
        Function{"cudaMemPrefetchAsync(range, device or host, stream)", [](R& r) { return r.prefetch(); }},
        Function{"cudaEventRecord(event, stream)",
                 [](R& r) {
                     return Issue{Record{r.m_terms.event()}, r.optionalStream()};
                 }},
        Function{"cudaStreamWaitEvent(stream, event)", [](R& r) { return r.wait(); }},
        Function{"cudaStreamQuery(stream)", [](R& r) { return r.query(); }},
        Function{"cudaStreamSynchronize(stream)",
                 [](R& r) {
                     return Issue{SyncStream{}, r.m_terms.stream()};
                 }},
        Function{"cudaEventSynchronize(event)", [](R& r) { return Issue{SyncEvent{r.m_terms.event()}}; }},
        Function{"cudaDeviceSynchronize()", [](R&) { return Issue{SyncDevice{}}; }},
        Function{"cudaEventElapsedTime(startEvent, endEvent)", [](R& r) { return r.elapsed(); }},
        Function{"cudaMalloc(buffer)", [](R& r) { return Issue{Allocate{r.allocated(false)}}; }},
        Function{"cudaMallocHost(buffer)", [](R& r) { return Issue{Allocate{r.allocated(true)}}; }},
        Function{"cudaFree(buffer)", [](R& r) { return Issue{Free{r.allocated(false)}}; }},
        Function{"cudaFreeHost(buffer)", [](R& r) { return Issue{Free{r.allocated(true)}}; }},
        Function{"cudaMallocAsync(buffer, stream)",
                 [](R& r) {
                     return Issue{PoolAllocate{r.buffer(MemoryKind::Device)}, r.optionalStream()};
                 }},
        Function{"cudaFreeAsync(buffer, stream)",
                 [](R& r) {
                     return Issue{PoolFree{r.buffer(MemoryKind::Device)}, r.optionalStream()};
                 }},
        Function{"cudaHostRegister(buffer)",
                 [](R& r) { return Issue{Register{r.buffer(MemoryKind::Pageable)}}; }},
        Function{"cudaHostUnregister(buffer)",
                 [](R& r) { return Issue{Unregister{r.buffer(MemoryKind::Pageable)}}; }},
        Function{"cudaMemcpyPeerAsync(target@1, source@0, stream)", [](R& r) { return r.peerCopy(); }},
        Function{"cudaLaunchHostFunc(stream) time 1ms", [](R& r) { return r.launchHostFunction(); }},
        Function{"cudaEventQuery(event)", [](R& r) { return r.queryEvent(); }},
        Function{"cudaStreamBeginCapture(stream)",
                 [](R& r) {
                     return Issue{BeginCapture{}, r.m_terms.stream()};
                 }},
        Function{"cudaStreamEndCapture(stream, graph)", [](R& r) { return r.endCapture(); }},
        Function{"cudaGraphLaunch(graph, stream)",
                 [](R& r) {
                     return Issue{GraphLaunch{r.m_terms.graph()}, r.optionalStream()};
                 }},
        Function{"nvtxRangePush(\"name\")", [](R& r) { return r.pushRange(); }},
        Function{"nvtxRangePop()", [](R&) { return Issue{Annotate{.ends = true}}; }},
        Function{"hostWork(5ms)",
                 [](R& r) {
                     return Issue{HostWork{r.m_terms.time()}, {}, {{"host"}}};
                 }},
        Function{"hostRead(range)", [](R& r) { return Issue{HostRead{r.range()}}; }},
        Function{"startTimer(name)", [](R& r) { return r.timer(false); }},
        Function{"stopTimer(name)", [](R& r) { return r.timer(true); }},
    };
    return all;
}

} // namespace

void readBracketedArguments(Tokens& tokens, std::string_view form, const std::function<void()>& read)
{
    try {
        tokens.expect("(");
        read();
        tokens.expect(")");
    } catch (const Error& error) {
        const std::string_view message = error.message();
        const bool endsSentence = message.ends_with('.') || message.ends_with('?');
        throw Error(error.kind(),
                    fmt::format("{}{} In a script, the call is {}.", message, endsSentence ? "" : ".", form),
                    error.location().value_or(SourceLocation{}));
    }
}

Issue readCall(Tokens& tokens, TermReader& terms, const Context& context, const Schedule& schedule,
               const std::optional<Expr>& loopIndex)
{
    return CallReader(tokens, terms, context, schedule, loopIndex).read();
}

std::vector<std::string> functionNames()
{
    std::vector<std::string> names{"cudaSetDevice"};
    for (const CallReader::Function& function : CallReader::functions())
        names.emplace_back(function.name());
    return names;
}

} // namespace warpline::script
