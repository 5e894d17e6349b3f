#include "engine/workloads/Layouts.h"

#include "engine/workloads/CommonKnobs.h"

namespace warpline {
namespace {

using namespace schedule;

Statement forChunks(const Stages& stages, const Expr& begin, const Expr& end, const Expr& slot,
                    std::initializer_list<Block> parts)
{
    Block body{{Let{stages.slot, slot}}};
    append(body, stages.locate);
    for (const Block& part : parts)
        append(body, part);
    return {For{stages.chunk, begin, end, std::move(body)}};
}

Block forAllChunks(const Stages& stages, const Expr& slot, std::initializer_list<Block> parts)
{
    return {forChunks(stages, stages.firstChunk, stages.endChunk, slot, parts)};
}

/// Makes `to` wait for what `from` has been given so far.
Block join(const StreamRef& from, const EventRef& event, const StreamRef& to)
{
    return {{Issue{Record{event}, from}}, {Issue{Wait{event}, to}}};
}

/// Declares a stream for each slot. A script is a line shorter if the slot gets no name.
StreamRef streamOfSlot(const Stages& stages, const Expr& slot, Schedule& schedule)
{
    return schedule.declare(Stream{"stream"},
                            stages.createdStreams)[schedule.isForScript ? slot : stages.slot];
}

Block serial(const Stages& s, Schedule& /*schedule*/)
{
    return forAllChunks(s, 0,
                        {s.upload({}, false), s.compute({}, true), s.download({}, false), s.afterChunk});
}

Block depthFirst(const Stages& s, Schedule& schedule)
{
    const Expr slot = (s.chunk - s.firstChunk) % s.streams;
    const StreamRef stream = streamOfSlot(s, slot, schedule);
    return forAllChunks(
        s, slot, {s.upload(stream, true), s.compute(stream, true), s.download(stream, true), s.afterChunk});
}

Block breadthFirst(const Stages& s, Schedule& schedule)
{
    const Expr round = Expr::named("round");
    const StreamRef stream = streamOfSlot(s, s.chunk - round, schedule);
    const auto pass = [&](std::initializer_list<Block> parts) {
        return forChunks(s, round, minimum(round + s.streams, s.endChunk), s.chunk - round, parts);
    };
    Block passes{pass({s.upload(stream, true)}), pass({s.compute(stream, true)}),
                 pass({s.download(stream, true), s.afterChunk})};
    return {{For{round, s.firstChunk, s.endChunk, std::move(passes), s.streams}}};
}

Block split(const Stages& s, Schedule& schedule)
{
    const StreamRef up = schedule.declare(Stream{"upload stream"});
    const StreamRef rest = schedule.declare(Stream{"work stream"});
    const EventRef uploaded = schedule.declare(Event{"uploaded"});
    return forAllChunks(s, s.chunk - s.firstChunk,
                        {s.upload(up, true), join(up, uploaded, rest), s.compute(rest, true),
                         s.download(rest, true), s.afterChunk});
}

Block perEngine(const Stages& s, Schedule& schedule)
{
    const StreamRef up = schedule.declare(Stream{"upload stream"});
    const StreamRef compute = schedule.declare(Stream{"kernel stream"});
    const StreamRef down = schedule.declare(Stream{"download stream"});
    const EventRef uploaded = schedule.declare(Event{"uploaded"});
    const EventRef computed = schedule.declare(Event{"computed"});
    return forAllChunks(s, s.chunk - s.firstChunk,
                        {s.upload(up, true), join(up, uploaded, compute), s.compute(compute, true),
                         join(compute, computed, down), s.download(down, true), s.afterChunk});
}

constexpr std::array layouts{
    Layout{{"serial", "Serial", "Chunk after chunk in the default stream, with blocking copies"},
           BufferReuse::OneSet,
           serial},
    Layout{{"depth-first", "Depth-first", "Each chunk's upload, kernel and download, then the next chunk's"},
           BufferReuse::SetPerStream,
           depthFirst},
    Layout{
        {"breadth-first", "Breadth-first",
         "One chunk for each stream at a time: all their uploads, then their kernels, then their downloads"},
        BufferReuse::SetPerStream,
        breadthFirst},
    Layout{{"split", "Split", "Uploads in one stream, kernels and downloads in another"},
           BufferReuse::SetPerChunk,
           split},
    Layout{{"per-engine", "Per engine", "A stream for each engine, joined by events"},
           BufferReuse::SetPerChunk,
           perEngine},
};
constexpr auto layoutChoices = knobs::choicesOf(layouts);

} // namespace

constinit const Knob knobs::layout = choiceKnob(
    {"layout", "Layout", "The order in which the calls are issued, and the stream that each goes to",
     KnobGroup::Streams},
    layoutChoices, "depth-first");

Expr Layout::slotCount(const Stages& stages) const
{
    if (reuse == BufferReuse::OneSet)
        return 1;
    return reuse == BufferReuse::SetPerStream ? stages.createdStreams : stages.maxChunks;
}

const Layout& layoutOf(const Experiment& experiment)
{
    return knobs::rowNamed(layouts, experiment.choice(knobs::layout));
}

} // namespace warpline
