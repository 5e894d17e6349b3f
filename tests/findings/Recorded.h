#pragma once

#include "engine/program/Program.h"

namespace warpline::test {

/// Builds a Program call by call, as the recorder does. Each call is on a line of its own.
struct Recorded {
    Recorded()
    {
        program.options.isRecorded = true;
        program.labels.add("");
        program.kernels.add({.name = "work", .key = "", .parameters = {}, .registers = 16});
        stream(StreamKind::LegacyDefault);
    }

    StreamId stream(StreamKind kind = StreamKind::Blocking)
    {
        return program.streams.add({"s" + std::to_string(program.streams.size()), kind});
    }
    EventId event() { return program.events.add(0); }
    BufferId buffer(MemoryKind memory, Bytes bytes)
    {
        return program.buffers.add({"b" + std::to_string(program.buffers.size()), memory, bytes});
    }

    CallId add(program::Action action, StreamId in = {}, HostThread thread = 0)
    {
        const StatementId line = program.locations.add({static_cast<int>(program.calls.size()) + 1});
        return program.calls.add(
            {.action = std::move(action), .stream = in, .thread = thread, .statement = line});
    }

    CallId launch(StreamId in, std::vector<program::Touch> touches = {}, Nanoseconds time = 20 * microsecond)
    {
        return add(
            program::Launch{
                .grid = 4, .block = 128, .arguments = {}, .statedTime = time, .touches = std::move(touches)},
            in);
    }

    Program program;
};

} // namespace warpline::test
