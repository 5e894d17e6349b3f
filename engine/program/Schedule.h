#pragma once

#include "engine/base/Ids.h"
#include "engine/base/SourceLocation.h"
#include "engine/program/Calls.h"
#include "engine/program/Expr.h"

#include <optional>

namespace warpline {

/// A Schedule is a program as a person would write it: declarations, statements and loops.
namespace schedule {

/// One element of a declared array of buffers, streams or events.
template <class Declared>
struct Ref {
    std::size_t declaration = 0;
    Expr index = 0;
    /// Which of the listed GPUs has it, where that is not the current one.
    std::optional<Expr> gpu = {};

    Ref operator[](Expr element) const { return {declaration, std::move(element)}; }
};

struct Event {
    std::string name;
};

using BufferRef = Ref<Buffer>;
using StreamRef = Ref<Stream>;
using EventRef = Ref<Event>;

struct Terms {
    using Number = Expr;
    using Buffer = BufferRef;
    using Event = EventRef;
};
using Range = Actions<Terms>::Range;
using Argument = Actions<Terms>::Argument;
using Touch = Actions<Terms>::Touch;
using Copy = Actions<Terms>::Copy;
using Memset = Actions<Terms>::Memset;
using Launch = Actions<Terms>::Launch;
using Prefetch = Actions<Terms>::Prefetch;
using Record = Actions<Terms>::Record;
using Wait = Actions<Terms>::Wait;
using Query = Actions<Terms>::Query;
using SyncStream = Actions<Terms>::SyncStream;
using SyncEvent = Actions<Terms>::SyncEvent;
using SyncDevice = Actions<Terms>::SyncDevice;
using Allocate = Actions<Terms>::Allocate;
using Free = Actions<Terms>::Free;
using HostRead = Actions<Terms>::HostRead;
using HostWork = Actions<Terms>::HostWork;
using Timer = Actions<Terms>::Timer;
using Elapsed = Actions<Terms>::Elapsed;
using Action = Actions<Terms>::Action;

/// A bar's text: one of `names`, followed by the chunk's number where there is one.
struct Label {
    std::vector<std::string> names = {};
    std::optional<Expr> chunk = {};
    Expr pick = 0;
};

struct Statement;
using Block = std::vector<Statement>;

/// Issues a Call each time that it is reached.
struct Issue {
    schedule::Action action;
    /// The default stream unless given.
    StreamRef stream = {};
    Label label = {};
};

/// Holds until the end of its block.
struct Let {
    Expr name;
    Expr value;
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
    SourceLocation place = {};
};

/// In the order in which they are written, each loop before its body.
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

/// A buffer's Pattern in C++, for exported code.
struct Recipe {
    BufferRef buffer;
    /// Rather than its contents at the start.
    bool isExpected;
    Expr period;
    /// The body of a function that returns value `i` of the array's element `k`. It may use the constants.
    std::string code;
};

inline void append(Block& block, const Block& more)
{
    block.insert(block.end(), more.begin(), more.end());
}

template <class Declared>
struct Declaration {
    Declared item;
    std::int64_t count = 1;
};

} // namespace schedule

/// Declared things are made outside the timing. Streams, events and device buffers exist once per listed GPU.
struct Schedule {
    Bindings constants;
    std::vector<GpuOrdinal> gpus{0};
    std::vector<schedule::Declaration<Buffer>> buffers;
    /// The first is the default stream.
    std::vector<schedule::Declaration<Stream>> streams{{{"default stream", StreamKind::LegacyDefault}}};
    std::vector<schedule::Declaration<schedule::Event>> events;
    schedule::Block body;
    std::vector<schedule::Recipe> recipes;
    LaunchOptions options;

    Expr constant(const std::string& name, std::int64_t value)
    {
        constants.emplace_back(name, value);
        return Expr::named(name);
    }
    schedule::BufferRef declare(Buffer buffer, std::int64_t count = 1)
    {
        buffers.push_back({std::move(buffer), count});
        return {buffers.size() - 1};
    }
    schedule::StreamRef declare(Stream stream, std::int64_t count = 1)
    {
        streams.push_back({std::move(stream), count});
        return {streams.size() - 1};
    }
    schedule::EventRef declare(schedule::Event event, std::int64_t count = 1)
    {
        events.push_back({std::move(event), count});
        return {events.size() - 1};
    }
};

} // namespace warpline
