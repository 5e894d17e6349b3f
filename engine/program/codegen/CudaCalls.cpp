#include "engine/program/codegen/CudaCalls.h"

#include "engine/base/Text.h"
#include "engine/program/codegen/KernelText.h"

namespace warpline {
namespace {

using namespace schedule;

/// C++'s own words, the C library's macros, and what an exported file defines.
constexpr std::string_view reservedWords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t "
    "class compl concept const consteval constexpr constinit const_cast continue co_await co_return co_yield "
    "decltype default delete do double dynamic_cast else enum explicit export extern false float for friend "
    "goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private "
    "protected public register reinterpret_cast requires return short signed sizeof static static_assert "
    "static_cast struct switch template this thread_local throw true try typedef typeid typename typeof "
    "union unsigned using virtual void volatile wchar_t while xor xor_eq "
    "errno linux unix stdin stdout stderr math_errhandling sched_priority std size_t setenv "
    "check oneAtATime printsTimers NvtxRange atByte mallocPageable hostRead hostWork fillArray contentsOf "
    "Verdict startTimer stopTimer queryStream readElapsed prefetchAsync captureGraph "
    "finishCall queryEvent hostFunction asUserData enablePeerAccess unregisterIfPinned reads writes touching "
    "busyTouching Graph allStreams beginCapture endCapture "
    "setUp reset run verify calls fill graph captured devices current threads thread range verdict expected "
    "next g k busy";

bool isReserved(const std::vector<const KernelDefinition*>& kernels, const std::string& name)
{
    const bool looksLikeMacro = name.size() > 2 && name[0] >= 'A' && name[0] <= 'Z' &&
                                (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'));
    const bool isKernel =
        std::ranges::any_of(kernels, [&](const auto* kernel) { return mentions(kernel->name, name); });
    return mentions(reservedWords, name) || isKernel || looksLikeMacro || name.starts_with('_') ||
           name.starts_with("cuda") || name.starts_with("nvtx") ||
           (name.ends_with("Registers") && !name.starts_with("my"));
}

template <class... Args>
std::string checked(fmt::format_string<Args...> call, Args&&... args)
{
    return "CHECK(" + fmt::format(call, std::forward<Args>(args)...) + ");";
}

std::string stringLiteral(std::string_view text)
{
    std::string literal = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\' || letter == '?')
            literal += '\\';
        literal += letter;
    }
    return literal + '"';
}

Bytes widthOf(const DeclaredBuffer& buffer)
{
    return buffer.data.holdsDoubles ? sizeof(double) : sizeof(float);
}

} // namespace

CudaCalls::CudaCalls(const Schedule& schedule, const Program& program,
                     const std::vector<const KernelDefinition*>& kernels)
    : ScheduleWriter(schedule, std::bind_front(isReserved, kernels), "std::min<long long>"),
      m_hasOwnRanges(hasCall<Annotate>())
{
    for (const CaptureStatements& capture : reusedCaptures(schedule, program)) {
        for (const Statement& statement : capture)
            m_reusedCaptures.emplace(&statement, capture);
    }
    const auto isGpuLoop = [](const Statement& each) {
        return std::holds_alternative<ForEachGpu>(each.form);
    };
    m_tracksCurrentGpu = hasSeveralGpus() && !std::ranges::all_of(schedule.body, isGpuLoop);
}

std::string CudaCalls::sizeText(Bytes bytes)
{
    return bytes % mib == 0 ? fmt::format("{}ULL << 20", bytes / mib) : std::to_string(bytes);
}

std::string CudaCalls::allocation(const DeclaredBuffer& buffer, const std::string& pointer,
                                  const std::string& bytes)
{
    switch (buffer.memory) {
    case MemoryKind::Device: return checked("cudaMalloc(&{}, {})", pointer, bytes);
    case MemoryKind::Managed: return checked("cudaMallocManaged(&{}, {})", pointer, bytes);
    case MemoryKind::Pinned: return checked("cudaMallocHost(&{}, {})", pointer, bytes);
    case MemoryKind::Mapped: return checked("cudaHostAlloc(&{}, {}, cudaHostAllocMapped)", pointer, bytes);
    case MemoryKind::Unknown:
    case MemoryKind::Pageable: break;
    }
    return fmt::format("mallocPageable(&{}, {});", pointer, bytes);
}

std::string CudaCalls::release(const DeclaredBuffer& buffer, const std::string& pointer)
{
    const bool isOnHost = isPageLocked(buffer.memory);
    return fmt::format("CHECK(cudaFree{0}({1}));\n{1} = nullptr;", isOnHost ? "Host" : "", pointer);
}

std::string CudaCalls::gpuSlot(const std::optional<Expr>& named)
{
    const std::optional<Expr>& gpu = named ? named : gpuIndex();
    return gpu ? text(*gpu) : "current";
}

std::string CudaCalls::device(const BufferRef& ref)
{
    if (!hasSeveralGpus())
        return std::to_string(m_schedule.gpus.front());
    return fmt::format("devices[{}]", gpuSlot(ref.gpu));
}

template <class Item>
std::string CudaCalls::element(const Ref<Item>& ref)
{
    const Declaration<Item>& array = m_schedule.declarationOf(ref);
    std::string name = identifier(array.item.name);
    if (isPerGpu(array.item))
        name += fmt::format("[{}]", gpuSlot(ref.gpu));
    return array.count > 1 ? fmt::format("{}[{}]", name, text(ref.index)) : name;
}

std::string CudaCalls::pointer(const Range& range)
{
    const std::string array = element(range.buffer);
    const Expr offset = printable(range.offset);
    if (const auto elements = offset.dividedExactly(widthOf(m_schedule.bufferOf(range.buffer))))
        return (Expr::named(array) + *elements).text(minimumFunction());
    return fmt::format("atByte({}, {})", array, offset.text(minimumFunction()));
}

std::string CudaCalls::bytes(const Range& range)
{
    const DeclaredBuffer& buffer = m_schedule.bufferOf(range.buffer);
    const Expr length = printable(range.bytes);
    if (length.number())
        return sizeText(*length.number());
    const std::optional<Expr> elements = length.dividedExactly(widthOf(buffer));
    const Expr width = Expr::named(buffer.data.holdsDoubles ? "sizeof(double)" : "sizeof(float)");
    return (elements ? *elements * width : length).text(minimumFunction());
}

std::string CudaCalls::stream(const StreamRef& ref)
{
    if (ref.declaration > 0)
        return element(ref);
    return m_schedule.streams.front().item.kind == StreamKind::LegacyDefault ? "0" : "cudaStreamPerThread";
}

std::string CudaCalls::streamArgument(const StreamRef& ref)
{
    return stream(ref) == "0" ? "" : ", " + stream(ref);
}

std::string CudaCalls::copy(const Copy& copy, const StreamRef& in)
{
    const auto side = [this](const Range& range) {
        return m_schedule.bufferOf(range.buffer).memory == MemoryKind::Device ? "Device" : "Host";
    };
    const std::string arguments =
        fmt::format("{}, {}, {}, cudaMemcpy{}To{}", pointer(copy.target), pointer(copy.source),
                    bytes(copy.source), side(copy.source), side(copy.target));
    if (!copy.async && streamArgument(in).empty())
        return checked("cudaMemcpy({})", arguments);
    const bool waits = !copy.async && !arguments.ends_with("DeviceToDevice");
    return checked("cudaMemcpyAsync({}{})", arguments, streamArgument(in)) +
           (waits ? "\nCHECK(cudaStreamSynchronize(cudaStreamPerThread));" : "");
}

std::string CudaCalls::launch(const Launch& launch, const StreamRef& in)
{
    std::vector<std::string> arguments;
    for (const Argument& argument : launch.arguments) {
        const auto* range = std::get_if<Range>(&argument);
        if (range == nullptr)
            arguments.push_back(text(std::get<Expr>(argument)));
        else if (launch.kernel->worksOnDoubles && !m_schedule.bufferOf(range->buffer).data.holdsDoubles)
            arguments.push_back(fmt::format("reinterpret_cast<double*>({})", pointer(*range)));
        else
            arguments.push_back(pointer(*range));
    }
    std::vector<std::string> ranges;
    for (const Touch& touch : realTouchesOf(m_schedule, launch))
        ranges.push_back(fmt::format("{}({}, {})", touch.writes ? "writes" : "reads", pointer(touch.range),
                                     bytes(touch.range)));
    if (!ranges.empty())
        arguments.push_back(fmt::format("touching({{{}}})", joined(ranges, ", ")));
    const bool isPlain = streamArgument(in).empty() && launch.shared.number() == 0;
    return fmt::format("{}<<<{}, {}{}>>>({});\nCHECK(cudaGetLastError());", exportedName(m_schedule, launch),
                       text(launch.grid), text(launch.block),
                       isPlain ? "" : ", " + text(launch.shared) + streamArgument(in),
                       joined(arguments, ", "));
}

std::string CudaCalls::rangeName(const Label& label)
{
    std::vector<std::string> names;
    std::ranges::transform(label.names, std::back_inserter(names), stringLiteral);
    std::string name = names.at(0);
    if (names.size() > 1)
        name = fmt::format("std::vector<const char*>{{{}}}[{}]", joined(names, ", "), text(label.pick));
    if (label.isNumbered) {
        const std::string& pattern = label.names.front();
        const std::size_t gap = pattern.find("{}");
        name = fmt::format("{} + std::to_string({}) + {}", stringLiteral(pattern.substr(0, gap)),
                           text(label.pick), stringLiteral(pattern.substr(gap + 2)));
    }
    if (!label.chunk)
        return label.isNumbered ? "(" + name + ").c_str()" : name;
    return fmt::format("({} + std::to_string({})).c_str()", name, text(*label.chunk));
}

SourceLines CudaCalls::writeStatement(const Statement& statement)
{
    SourceLines lines = ScheduleWriter::writeStatement(statement);
    const auto found = m_reusedCaptures.find(&statement);
    if (found == m_reusedCaptures.end())
        return lines;
    for (SourceLine& line : lines)
        line.text.insert(0, "    ");
    const CaptureStatements& capture = found->second;
    if (&statement == &capture.front()) {
        const GraphRef& graph = std::get<EndCapture>(std::get<Issue>(capture.back().form).action).graph;
        lines.insert(lines.begin(), {fmt::format("if ({}.needsCapture()) {{", element(graph))});
    }
    if (&statement == &capture.back())
        lines.push_back({"}"});
    return lines;
}

SourceLines CudaCalls::call(const Issue& call)
{
    const StreamRef& in = call.stream;
    const auto name = [&] { return stringLiteral(call.label.names.at(0)); };
    const auto size = [this](const BufferRef& ref) { return sizeText(m_schedule.bufferOf(ref).bytes); };
    return linesOf(std::visit(
        Overloaded{
            [&](const Copy& a) { return copy(a, in); },
            [&](const Memset& a) {
                return checked("cudaMemset{}({}, 0, {}{})",
                               a.async || !streamArgument(in).empty() ? "Async" : "", pointer(a.target),
                               bytes(a.target), streamArgument(in));
            },
            [&](const Launch& a) { return launch(a, in); },
            [&](const Prefetch& a) {
                return checked("prefetchAsync({}, {}, {}, {})", pointer(a.range), bytes(a.range), a.toDevice,
                               stream(in));
            },
            [&](const Record& a) {
                return checked("cudaEventRecord({}{})", element(a.event), streamArgument(in));
            },
            [&](const Wait& a) {
                return checked("cudaStreamWaitEvent({}, {})", stream(in), element(a.event));
            },
            [&](const Query&) { return fmt::format("queryStream({}, {});", name(), stream(in)); },
            [&](const SyncStream&) { return checked("cudaStreamSynchronize({})", stream(in)); },
            [&](const SyncEvent& a) { return checked("cudaEventSynchronize({})", element(a.event)); },
            [&](const SyncDevice&) { return checked("cudaDeviceSynchronize()"); },
            [&](const Allocate& a) {
                return allocation(m_schedule.bufferOf(a.buffer), element(a.buffer), size(a.buffer));
            },
            [&](const Free& a) { return release(m_schedule.bufferOf(a.buffer), element(a.buffer)); },
            [&](const HostRead& a) {
                return fmt::format("hostRead({}, {});", pointer(a.range), bytes(a.range));
            },
            [&](const HostWork& a) { return fmt::format("hostWork({});", text(a.time)); },
            [&](const Timer& a) { return fmt::format("{}Timer({});", a.stops ? "stop" : "start", name()); },
            [&](const Elapsed& a) {
                return fmt::format("readElapsed({}, {}, {});", name(), element(a.from), element(a.to));
            },
            [&](const PeerCopy& a) {
                return checked("cudaMemcpyPeerAsync({}, {}, {}, {}, {}{})", pointer(a.target),
                               device(a.target.buffer), pointer(a.source), device(a.source.buffer),
                               bytes(a.source), streamArgument(in));
            },
            [&](const PoolAllocate& a) {
                return checked("cudaMallocAsync(&{}, {}, {})", element(a.buffer), size(a.buffer), stream(in));
            },
            [&](const PoolFree& a) {
                return checked("cudaFreeAsync({}, {})", element(a.buffer), stream(in)) +
                       fmt::format("\n{} = nullptr;", element(a.buffer));
            },
            [&](const HostFunction& a) {
                return checked("cudaLaunchHostFunc({}, hostFunction, asUserData({}))", stream(in),
                               text(a.time));
            },
            [&](const Register& a) {
                return checked("cudaHostRegister({}, {}, cudaHostRegisterPortable)", element(a.buffer),
                               size(a.buffer));
            },
            [&](const Unregister& a) { return checked("cudaHostUnregister({})", element(a.buffer)); },
            [&](const QueryEvent& a) { return fmt::format("queryEvent({}, {});", name(), element(a.event)); },
            [&](const Annotate& a) {
                return a.ends ? std::string("nvtxRangePop();")
                              : fmt::format("nvtxRangePushA({});", rangeName(call.label));
            },
            [&](const GraphLaunch& a) {
                return checked("cudaGraphLaunch({}.executable(), {})", element(a.graph), stream(in));
            },
            [&](const BeginCapture&) { return checked("beginCapture({})", stream(in)); },
            [&](const EndCapture& a) { return checked("endCapture({}, {})", stream(in), element(a.graph)); },
        },
        call.action));
}

std::string CudaCalls::definition(const std::string& name, const std::string& value)
{
    return fmt::format("const long long {} = {};", name, value);
}

SourceLines CudaCalls::loop(const For& loop, SourceLines body, bool isOutermost)
{
    const std::string& index = identifier(loop.index.name());
    // A range around each of many tiny launches would slow them, and one among a script's own could cross
    // them.
    if (isOutermost && loop.body.size() > 1 && !m_hasOwnRanges)
        body.insert(body.begin(), {fmt::format("const NvtxRange range(\"{0}\", {0});", index)});
    return nested(
        fmt::format("for (long long {0} = {1}; {0} < {2}; {3}) {{", index, text(loop.begin), text(loop.end),
                    loop.step.number() == 1 ? "++" + index : fmt::format("{} += {}", index, text(loop.step))),
        std::move(body));
}

SourceLines CudaCalls::gpuLoop(const ForEachGpu& loop, SourceLines body)
{
    if (!hasSeveralGpus())
        return nested("{", std::move(body));
    const std::string& index = identifier(loop.index.name());
    body.insert(body.begin(), {fmt::format("CHECK(cudaSetDevice(devices[{}]));", index)});
    if (loop.ownThreads)
        body = nested("threads.emplace_back([=] {", std::move(body), "});");
    SourceLines lines =
        nested(fmt::format("for (long long {0} = 0; {0} < {1}; ++{0}) {{", index, text(Expr::named("gpus"))),
               std::move(body));
    if (loop.ownThreads) {
        lines.insert(lines.begin(), {"std::vector<std::thread> threads;"});
        append(lines, linesOf("for (std::thread& thread : threads)\n    thread.join();"));
        lines = nested("{", std::move(lines));
    }
    if (m_tracksCurrentGpu)
        lines.push_back({setGpu("0")});
    return lines;
}

std::string CudaCalls::setGpu(const std::string& index)
{
    return fmt::format("CHECK(cudaSetDevice(devices[current = {}]));", index);
}

} // namespace warpline
