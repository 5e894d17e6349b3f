#include "engine/base/Text.h"
#include "engine/program/BusyKernel.h"
#include "engine/program/script/Lets.h"
#include "engine/program/script/ScheduleWriter.h"
#include "engine/program/script/Script.h"
#include "engine/program/script/Tokens.h"

namespace warpline::script {
namespace {

using namespace schedule;

/// Joins "pinned a = 4" and "pinned b = 4" into "pinned a = 4, b = 4", where that stays short.
SourceLines joinedDeclarations(const SourceLines& lines)
{
    constexpr std::size_t maxLength = 76;
    SourceLines result;
    for (const SourceLine& line : lines) {
        const std::string keyword = line.text.substr(0, line.text.find(' ') + 1);
        const bool isDeclaration = !isSet(line.statement) && keyword.size() > 1 && !line.text.ends_with('{');
        if (isDeclaration && !result.empty() && result.back().text.starts_with(keyword) &&
            result.back().text.size() + line.text.size() <= maxLength)
            result.back().text += ", " + line.text.substr(keyword.size());
        else
            result.push_back(line);
    }
    return result;
}

SourceLines loopLines(const std::string& head, const SourceLines& body)
{
    SourceLines lines{{head + " {"}};
    for (const SourceLine& line : joinedDeclarations(body))
        lines.push_back({"  " + line.text, line.statement});
    lines.push_back({"}"});
    return lines;
}

class ScriptWriter final : public ScheduleWriter {
public:
    explicit ScriptWriter(const Schedule& schedule)
        : ScheduleWriter(
              schedule, [](const std::string& name) { return name == "full"; }, "min")
    {
        if (schedule.isForScript)
            rename("stream", "s");
    }

    std::string run(std::string_view heading)
    {
        const SourceLines body = write(m_schedule.body);
        const SourceLines declared = declarations();
        SourceLines lines{{fmt::format("// {}", heading)}};
        if (hasSeveralGpus())
            lines.push_back({fmt::format("devices {}", m_schedule.gpus.size())});
        append(lines, constants());
        append(lines, declared);
        lines.emplace_back();
        append(lines, body);
        return textOf(lines);
    }

private:
    /// The two that people change most come first.
    SourceLines constants()
    {
        SourceLines lines;
        SourceLines others;
        for (const auto& [name, value] : usedConstants()) {
            std::string written = std::to_string(value);
            if (name.ends_with("Time"))
                written = writeValue(LetUnit::Time, value);
            else if (name == "size")
                written = writeValue(LetUnit::Size, value);
            if (name == "chunks" || name == "streams")
                lines.push_back({definition(identifier(name), written)});
            else if (name != "gpus")
                others.push_back({definition(identifier(name), written)});
        }
        append(lines, others);
        return joinedDeclarations(lines);
    }

    template <class Item>
    bool isArray(const Declaration<Item>& each)
    {
        return printable(each.countFormula.value_or(each.count)).number() != 1;
    }

    template <class Item>
    std::string declared(const Declaration<Item>& each)
    {
        const std::string& name = identifier(each.item.name);
        return isArray(each) ? fmt::format("{}[{}]", name, text(each.countFormula.value_or(each.count)))
                             : name;
    }

    SourceLines bufferDeclarations()
    {
        std::vector<Declaration<DeclaredBuffer>> buffers = m_schedule.buffers;
        // A cold start times the allocations, so there their order shows.
        if (m_schedule.isForScript && !m_schedule.options.cold)
            std::ranges::stable_sort(buffers, {}, [](const auto& each) { return each.item.isOnEachGpu(); });
        SourceLines lines;
        for (const Declaration<DeclaredBuffer>& each : buffers) {
            const DeclaredBuffer& buffer = each.item;
            const std::string size =
                buffer.sizeFormula ? text(*buffer.sizeFormula) : exactBytes(buffer.bytes);
            lines.push_back({fmt::format("{} {} = {}", nameOf(buffer.memory), declared(each), size)});
        }
        return lines;
    }

    SourceLines declarations()
    {
        SourceLines lines = bufferDeclarations();
        for (const Declaration<Stream>& each : std::span(m_schedule.streams).subspan(1)) {
            lines.push_back({fmt::format(
                "stream {}{}{}", declared(each),
                each.item.kind == StreamKind::NonBlocking ? " nonblocking" : "",
                each.item.priority != 0 ? fmt::format(" priority {}", each.item.priority) : "")});
        }
        for (const Declaration<Event>& each : m_schedule.events)
            lines.push_back({"event " + declared(each)});
        for (const Declaration<Graph>& each : m_schedule.graphs)
            lines.push_back({"graph " + declared(each)});
        return joinedDeclarations(lines);
    }

    template <class Item>
    std::string term(const Ref<Item>& ref)
    {
        if (std::is_same_v<Item, Stream> && ref.declaration == 0)
            return "0";
        const Declaration<Item>& array = m_schedule.declarationOf(ref);
        return fmt::format("{}{}{}", identifier(array.item.name),
                           isArray(array) ? "[" + text(ref.index) + "]" : "",
                           ref.gpu ? "@(" + text(*ref.gpu) + ")" : "");
    }

    std::string term(const Expr& value) { return text(value); }
    std::string time(const Expr& value)
    {
        return value.number() ? exactDuration(*value.number()) : text(value);
    }

    std::string term(const Range& range)
    {
        if (!range.part.empty()) {
            markUsed(range.part);
            return fmt::format("{}[{}]", term(range.buffer), range.part);
        }
        const bool isWhole = range.offset.number() == 0 &&
                             m_schedule.constantValue(range.bytes) == m_schedule.bufferOf(range.buffer).bytes;
        return isWhole ? term(range.buffer)
                       : fmt::format("{}[{}, {}]", term(range.buffer), text(range.offset), text(range.bytes));
    }

    std::string touchClauses(const std::vector<Touch>& touches)
    {
        std::string clauses;
        for (const Touch& touch : touches)
            clauses += fmt::format(" {} {}", touch.writes ? "writes" : "reads", term(touch.range));
        return clauses;
    }

    /// Returns the name that the parser gives the call's bar, or "" where that is not worked out here.
    std::string defaultLabelOf(const Action& action)
    {
        if (const auto* copy = std::get_if<Copy>(&action)) {
            const bool isUpload = m_schedule.bufferOf(copy->source.buffer).memory != MemoryKind::Device;
            return identifier(m_schedule.bufferOf((isUpload ? copy->source : copy->target).buffer).name);
        }
        if (const auto* prefetch = std::get_if<Prefetch>(&action))
            return identifier(m_schedule.bufferOf(prefetch->range.buffer).name);
        if (const auto* launch = std::get_if<Launch>(&action))
            return launch->name.empty() ? std::string(launch->kernel->name) : launch->name;
        return "";
    }

    std::string labelClause(const Issue& call)
    {
        const Label& label = call.label;
        if (label.names.empty())
            return "";
        const std::string chunk = label.chunk ? text(*label.chunk) : "";
        const bool hasOneName = label.names.size() == 1 && !label.isNumbered;
        const std::string defaultName = defaultLabelOf(call.action);
        if (hasOneName && !defaultName.empty() && label.names.front() == defaultName && chunk == m_loopIndex)
            return "";
        std::string names = '"' + joined(label.names, "\", \"") + '"';
        if (label.names.size() > 1)
            names = "(" + names + ")";
        if (!hasOneName)
            names += "[" + text(label.pick) + "]";
        return " as " + names + (chunk.empty() ? "" : " " + chunk);
    }

    std::string launchText(const Launch& launch, const StreamRef& stream)
    {
        std::vector<std::string> arguments;
        std::string timeClause;
        if (launch.kernel == &busyKernel()) {
            timeClause = " time " + time(std::get<Expr>(launch.arguments.front()));
        } else {
            for (const Argument& argument : launch.arguments)
                arguments.push_back(std::visit([this](const auto& value) { return term(value); }, argument));
            if (launch.statedTime.number() != 0)
                timeClause = " time " + time(launch.statedTime);
        }
        const bool isPlain = stream.declaration == 0 && launch.shared.number() == 0;
        return fmt::format("{}<<<{}, {}{}>>>({}){}{}{}",
                           launch.name.empty() ? launch.kernel->name : launch.name, text(launch.grid),
                           text(launch.block),
                           isPlain ? "" : fmt::format(", {}, {}", text(launch.shared), term(stream)),
                           joined(arguments, ", "), timeClause,
                           launch.registers > 0 ? fmt::format(" registers {}", launch.registers) : "",
                           touchClauses(launch.touches));
    }

    std::string allocator(std::string_view function, const BufferRef& buffer)
    {
        const bool isOnHost = isPageLocked(m_schedule.bufferOf(buffer).memory);
        return fmt::format("{}{}({})", function, isOnHost ? "Host" : "", term(buffer));
    }

    SourceLines call(const Issue& call) override
    {
        const auto in = [&] { return call.stream.declaration == 0 ? "" : ", " + term(call.stream); };
        const std::string line = std::visit(
            Overloaded{
                [&](const Copy& a) {
                    return fmt::format("cudaMemcpy{}({}, {}{})", a.async ? "Async" : "", term(a.target),
                                       term(a.source), in());
                },
                [&](const Memset& a) {
                    return fmt::format("cudaMemset{}({}{})", a.async ? "Async" : "", term(a.target), in());
                },
                [&](const Launch& a) { return launchText(a, call.stream); },
                [&](const Prefetch& a) {
                    return fmt::format("cudaMemPrefetchAsync({}, {}{})", term(a.range),
                                       a.toDevice ? "device" : "host", in());
                },
                [&](const Record& a) { return fmt::format("cudaEventRecord({}{})", term(a.event), in()); },
                [&](const Wait& a) {
                    return fmt::format("cudaStreamWaitEvent({}, {})", term(call.stream), term(a.event));
                },
                [&](const Query&) { return fmt::format("cudaStreamQuery({})", term(call.stream)); },
                [&](const SyncStream&) {
                    return fmt::format("cudaStreamSynchronize({})", term(call.stream));
                },
                [&](const SyncEvent& a) { return fmt::format("cudaEventSynchronize({})", term(a.event)); },
                [&](const SyncDevice&) { return std::string("cudaDeviceSynchronize()"); },
                [&](const Allocate& a) { return allocator("cudaMalloc", a.buffer); },
                [&](const Free& a) { return allocator("cudaFree", a.buffer); },
                [&](const HostRead& a) { return fmt::format("hostRead({})", term(a.range)); },
                [&](const HostWork& a) {
                    return fmt::format("hostWork({}){}", time(a.time), touchClauses(a.touches));
                },
                [&](const Timer& a) { return fmt::format("{}Timer(timer)", a.stops ? "stop" : "start"); },
                [&](const Elapsed& a) {
                    return fmt::format("cudaEventElapsedTime({}, {})", term(a.from), term(a.to));
                },
                [&](const PeerCopy& a) {
                    return fmt::format("cudaMemcpyPeerAsync({}, {}{})", term(a.target), term(a.source), in());
                },
                [&](const PoolAllocate& a) {
                    return fmt::format("cudaMallocAsync({}{})", term(a.buffer), in());
                },
                [&](const PoolFree& a) { return fmt::format("cudaFreeAsync({}{})", term(a.buffer), in()); },
                [&](const HostFunction& a) {
                    return fmt::format("cudaLaunchHostFunc({}) time {}{}", term(call.stream), time(a.time),
                                       touchClauses(a.touches));
                },
                [&](const Register& a) { return fmt::format("cudaHostRegister({})", term(a.buffer)); },
                [&](const Unregister& a) { return fmt::format("cudaHostUnregister({})", term(a.buffer)); },
                [&](const QueryEvent& a) { return fmt::format("cudaEventQuery({})", term(a.event)); },
                [&](const Annotate& a) {
                    return std::string(a.ends ? "nvtxRangePop()" : "nvtxRangePush(\"range\")");
                },
                [&](const GraphLaunch& a) {
                    return fmt::format("cudaGraphLaunch({}{})", term(a.graph), in());
                },
                [&](const BeginCapture&) {
                    return fmt::format("cudaStreamBeginCapture({})", term(call.stream));
                },
                [&](const EndCapture& a) {
                    return fmt::format("cudaStreamEndCapture({}, {})", term(call.stream), term(a.graph));
                },
            },
            call.action);
        return {{line + labelClause(call)}};
    }

    std::string definition(const std::string& name, const std::string& value) override
    {
        return fmt::format("let {} = {}", name, value);
    }

    std::string valueOf(const Let& let) override
    {
        if (let.scriptText.empty())
            return text(let.value);
        for (Tokens tokens(let.scriptText); tokens.peek().kind != Token::Kind::End;)
            markUsed(tokens.take().text);
        return let.scriptText;
    }

    SourceLines writeStatement(const Statement& statement) override
    {
        const std::optional<std::string> outerIndex = m_loopIndex;
        if (const auto* counted = std::get_if<For>(&statement.form))
            m_loopIndex = identifier(counted->index.name());
        else if (std::holds_alternative<ForEachGpu>(statement.form) && outerIndex != "")
            m_loopIndex.reset();
        SourceLines lines = ScheduleWriter::writeStatement(statement);
        m_loopIndex = outerIndex;
        return lines;
    }

    SourceLines loop(const For& loop, SourceLines body, bool /*isOutermost*/) override
    {
        const std::string step = loop.step.number() == 1 ? "" : " step " + text(loop.step);
        return loopLines(fmt::format("for {} in {}..{}{}", identifier(loop.index.name()), text(loop.begin),
                                     text(loop.end), step),
                         body);
    }

    SourceLines gpuLoop(const ForEachGpu& loop, SourceLines body) override
    {
        return loopLines(fmt::format("for {} in devices{}", identifier(loop.index.name()),
                                     loop.ownThreads ? " threads" : ""),
                         body);
    }

    std::string setGpu(const std::string& index) override { return fmt::format("cudaSetDevice({})", index); }

    /// The number that the parser gives a bar here: the innermost loop's index, or "" outside the loops. It
    /// is unknown in a loop over devices within another loop.
    std::optional<std::string> m_loopIndex = "";
};

} // namespace

std::string write(const Schedule& schedule, std::string_view heading)
{
    return ScriptWriter(schedule).run(heading);
}

std::string asWritten(const std::string& name)
{
    const std::size_t space = name.rfind(' ');
    return space != std::string::npos && parseInteger(name.substr(space))
               ? fmt::format("{}[{}]", name.substr(0, space), name.substr(space + 1))
               : name;
}

} // namespace warpline::script
