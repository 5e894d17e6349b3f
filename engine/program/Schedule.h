#pragma once

#include "engine/program/BufferData.h"
#include "engine/program/Expr.h"
#include "engine/program/KernelDefinition.h"
#include "engine/program/Program.h"

#include <algorithm>
#include <optional>

namespace warpline {

template <class Item>
void append(std::vector<Item>& items, const std::vector<Item>& more)
{
    items.insert(items.end(), more.begin(), more.end());
}

/// A buffer as a workload declares it.
struct DeclaredBuffer {
    std::string name;
    MemoryKind memory = MemoryKind::Device;
    Bytes bytes = 0;
    BufferData data = {};
    /// Replaces `data.expected` in an array whose elements each expect something else.
    std::function<std::vector<float>(std::int64_t element)> expectedOfElement = {};
    /// The size in terms of the Schedule's constants, which is how a script writes it.
    std::optional<Expr> sizeFormula = {};

    bool isOnEachGpu() const { return memory == MemoryKind::Device; }
};

/// A Schedule is a program as a person would write it: declarations, statements and loops.
namespace schedule {

/// One element of a declared array of buffers, streams, events or graphs.
template <class Declared>
struct Ref {
    std::size_t declaration = 0;
    Expr index = 0;
    /// Picks one of the listed GPUs, where that is not the current one.
    std::optional<Expr> gpu = {};

    Ref operator[](Expr element) const { return {declaration, std::move(element)}; }
};

struct Event {
    std::string name;
};

struct Graph {
    std::string name;
};

using BufferRef = Ref<DeclaredBuffer>;
using StreamRef = Ref<Stream>;
using EventRef = Ref<Event>;
using GraphRef = Ref<Graph>;

// The calls of Calls.h, with expressions and names in place of numbers and ids.
struct Range {
    BufferRef buffer;
    Expr offset; ///< In bytes.
    Expr bytes;
    /// Names a part such as "i of chunks", which a script writes in place of the offset and the bytes.
    std::string part = {};
};
struct Touch {
    Range range;
    bool writes;
};
using Argument = std::variant<Range, Expr>;

struct Copy {
    Range target;
    Range source;
    bool async = true;
};
struct Memset {
    Range target;
    bool async = true;
};
struct Launch {
    const KernelDefinition* kernel;
    Expr grid;
    Expr block;
    std::vector<Argument> arguments;
    Expr statedTime = 0;
    Expr shared = 0;
    int registers = 0;
    std::vector<Touch> touches = {};
    /// Names a script's own kernel, which `kernel` stands in for.
    std::string name = {};
};
struct Prefetch {
    Range range;
    bool toDevice;
};
struct Record {
    EventRef event;
};
struct Wait {
    EventRef event;
};
struct SyncEvent {
    EventRef event;
};
struct Allocate {
    BufferRef buffer;
};
struct Free {
    BufferRef buffer;
};
struct HostRead {
    Range range;
};
struct HostWork {
    Expr time;
    std::vector<Touch> touches = {};
};
struct Elapsed {
    EventRef from;
    EventRef to;
};
struct PeerCopy {
    Range target;
    Range source;
    PeerLink link = PeerLink::Best;
};
struct PoolAllocate {
    BufferRef buffer;
};
struct PoolFree {
    BufferRef buffer;
};
struct HostFunction {
    Expr time;
    std::vector<Touch> touches = {};
};
struct Register {
    BufferRef buffer;
};
struct Unregister {
    BufferRef buffer;
};
struct QueryEvent {
    EventRef event;
};
struct GraphLaunch {
    GraphRef graph;
};
using program::Query, program::SyncStream, program::SyncDevice, program::Timer, program::Annotate;

// A Program has no such calls. Its graphs are captured before the timing.
struct BeginCapture {};
struct EndCapture {
    GraphRef graph;
};

using Action = std::variant<Copy, Memset, Launch, Prefetch, Record, Wait, Query, SyncStream, SyncEvent,
                            SyncDevice, Allocate, Free, HostRead, HostWork, Timer, Elapsed, PeerCopy,
                            PoolAllocate, PoolFree, HostFunction, Register, Unregister, QueryEvent, Annotate,
                            GraphLaunch, BeginCapture, EndCapture>;
static_assert(std::variant_size_v<Action> == std::variant_size_v<program::Action> + 2,
              "A new call needs its written form, which both printers then have to handle.");

/// A bar's text: one of `names`, followed by the chunk's number where there is one.
struct Label {
    std::vector<std::string> names = {};
    std::optional<Expr> chunk = {};
    Expr pick = 0;
    /// There is one name, and `pick` replaces the "{}" in it.
    bool isNumbered = false;
};

struct Statement;
using Block = std::vector<Statement>;

/// Issues a Call each time that it is reached.
struct Issue {
    schedule::Action action;
    /// It is the default stream unless given.
    StreamRef stream = {};
    Label label = {};
};

/// Binds a name until the end of its block.
struct Let {
    Expr name;
    Expr value;
    /// What a script writes in place of the value, where no Expr can say it.
    std::string scriptText = {};
};

struct For {
    Expr index;
    Expr begin;
    Expr end;
    Block body;
    Expr step = 1;
};

/// Runs the body once for each listed GPU, with that GPU's streams, events and device buffers.
struct ForEachGpu {
    Expr index;
    bool ownThreads;
    Block body;
};

/// Makes one of the listed GPUs the current one, until the next such statement or the end of a ForEachGpu.
struct SetGpu {
    Expr index;
};

struct Statement {
    std::variant<Issue, Let, For, ForEachGpu, SetGpu> form;
    SourceLocation location = {};
};

/// Visits the statements in the order in which they are written, each loop before its body.
template <class Statements, class Visit>
void forEachStatement(Statements& block, const Visit& visit)
{
    for (auto& statement : block) {
        visit(statement);
        if (auto* loop = std::get_if<For>(&statement.form))
            forEachStatement(loop->body, visit);
        else if (auto* gpus = std::get_if<ForEachGpu>(&statement.form))
            forEachStatement(gpus->body, visit);
    }
}

inline Table<StatementId, const Issue*> callsIn(std::span<const Statement> block)
{
    Table<StatementId, const Issue*> calls;
    forEachStatement(block, [&](const Statement& statement) {
        if (const auto* call = std::get_if<Issue>(&statement.form))
            calls.add(call);
    });
    return calls;
}

/// A buffer's Pattern in C++, for exported code.
struct Recipe {
    BufferRef buffer;
    /// It gives the expected result, rather than the contents at the start.
    bool isExpected;
    Expr period;
    /// The body of a function that returns value `i` of the array's element `k`. It may use the constants.
    std::string code;
};

template <class Declared>
struct Declaration {
    Declared item;
    std::int64_t count = 1;
    /// The count in terms of the Schedule's constants, which is how a script writes it.
    std::optional<Expr> countFormula = {};
};

} // namespace schedule

/// Declared things are made outside the timing. All but host buffers exist once per listed GPU.
struct Schedule {
    Bindings constants;
    std::vector<GpuOrdinal> gpus{0};
    std::vector<schedule::Declaration<DeclaredBuffer>> buffers;
    /// The first is the default stream.
    std::vector<schedule::Declaration<Stream>> streams{{{"default stream", StreamKind::LegacyDefault}}};
    std::vector<schedule::Declaration<schedule::Event>> events;
    std::vector<schedule::Declaration<schedule::Graph>> graphs;
    schedule::Block body;
    std::vector<schedule::Recipe> recipes;
    LaunchOptions options;
    /// No buffer has expected contents. The right result is that of the same calls, made one at a time.
    bool checksItself = false;
    /// It will only be printed as a script, whose numbers a person may then change. It is never unrolled.
    bool isForScript = false;

    const auto& declarationOf(const schedule::BufferRef& ref) const { return buffers[ref.declaration]; }
    const auto& declarationOf(const schedule::StreamRef& ref) const { return streams[ref.declaration]; }
    const auto& declarationOf(const schedule::EventRef& ref) const { return events[ref.declaration]; }
    const auto& declarationOf(const schedule::GraphRef& ref) const { return graphs[ref.declaration]; }
    const DeclaredBuffer& bufferOf(const schedule::BufferRef& ref) const { return declarationOf(ref).item; }

    /// Returns nothing where the value depends on a loop.
    std::optional<std::int64_t> constantValue(const Expr& value) const
    {
        const auto meaning = [this](const std::string& name) {
            const auto found = std::ranges::find(constants, name, &Bindings::value_type::first);
            return found == constants.end() ? Expr::named(name) : found->second;
        };
        return value.substituted(meaning).number();
    }

    Expr constant(const std::string& name, std::int64_t value)
    {
        constants.emplace_back(name, value);
        return Expr::named(name);
    }
    // A size or a count may use the constants that are defined so far.
    schedule::BufferRef declare(DeclaredBuffer buffer, const Expr& count = 1)
    {
        if (buffer.sizeFormula)
            buffer.bytes = buffer.sizeFormula->evaluate(constants);
        buffers.push_back({std::move(buffer), count.evaluate(constants), count});
        return {buffers.size() - 1};
    }
    schedule::StreamRef declare(Stream stream, const Expr& count = 1)
    {
        streams.push_back({std::move(stream), count.evaluate(constants), count});
        return {streams.size() - 1};
    }
    schedule::EventRef declare(schedule::Event event, std::int64_t count = 1)
    {
        events.push_back({std::move(event), count});
        return {events.size() - 1};
    }
};

/// The kernels have no costs yet, since only checked arguments are safe to give to a cost function.
/// Throws an Error where an index or a range lies outside what was declared, or a loop is too long.
Program unroll(const Schedule& schedule);

/// Gives each launch a row of the kernels with the cost that its arguments make.
void addCosts(Program& program, const KernelDefinitions& definitions);

/// The rows match the buffers of the Program that unroll() gives.
BufferDataTable bufferDataOf(const Schedule& schedule);

} // namespace warpline
