#include "engine/program/codegen/CudaSource.h"

#include "engine/base/Resources.h"
#include "engine/base/Text.h"
#include "engine/program/codegen/CudaCalls.h"
#include "engine/program/codegen/KernelText.h"

#include <fmt/ranges.h>

namespace warpline {
namespace {

using namespace schedule;
using Code = std::function<std::string(const std::string& element)>;

SourceLines resource(std::string_view name)
{
    return linesOf(trimmed(embeddedFile(fmt::format("resources/export/{}.cu", name)).value()));
}

/// Adds everything around the timed calls: declarations, set-up and the check.
class ProgramWriter final : public CudaCalls {
public:
    ProgramWriter(const Schedule& schedule, const Program& program,
                  const std::vector<const KernelDefinition*>& kernels)
        : CudaCalls(schedule, program, kernels), m_program(program)
    {
        const Table<BufferId, Lifetime> lifetimes = lifetimesOf(program);
        Table<BufferId, Use> uses(program.buffers.size());
        for (const Call& call : program.calls) {
            for (const program::Touch& touch : touchesOf(program, call)) {
                uses[touch.range.buffer].isNeededFirst = true;
                uses[touch.range.buffer].isWritten |= touch.writes;
            }
            if (const auto* pinned = std::get_if<program::Register>(&call.action))
                uses[pinned->buffer].isRegistered = true;
        }
        std::size_t next = 0;
        for (const Declaration<DeclaredBuffer>& declared : schedule.buffers) {
            Use& use = m_uses.emplace_back();
            const std::int64_t gpus = isPerGpu(declared.item) ? std::ssize(schedule.gpus) : 1;
            for (std::int64_t i = 0; i < gpus * declared.count; ++i) {
                const auto id = idAt<BufferId>(next++);
                use.isTransient |= lifetimes[id] != Lifetime::Kept;
                use.isNeededFirst |= lifetimes[id] == Lifetime::Freed ||
                                     (lifetimes[id] == Lifetime::Kept && uses[id].isNeededFirst);
                use.isWritten |= uses[id].isWritten;
                use.isRegistered |= uses[id].isRegistered;
                if (lifetimes[id] != Lifetime::Kept && uses[id].isNeededFirst)
                    m_isRepeatable = false;
            }
        }
    }

    CudaSource run(const std::string& title, const std::optional<LinkedKernel>& linked)
    {
        const SourceLines timed = timedCalls();
        const SourceLines filling = fill();
        const SourceLines making = setUp();
        const SourceLines resetting = reset();
        const SourceLines checking = m_schedule.checksItself ? verifyAgainstItself() : verifyAgainstRecipes();

        CudaSource source;
        const auto add = [&](const SourceLines& part) {
            append(source.lines, part);
            source.lines.emplace_back();
        };
        add(heading(title));
        for (const std::string_view name : helperResources())
            add(resource(name));
        const std::string kernels = linked ? linked->declaration : kernelText(m_schedule);
        add(linesOf(kernels));
        if (mentions(kernels, "TouchedRanges"))
            add(resource("Touching"));
        add(linesOf("namespace experiment {"));
        add(declarations());
        source.firstTimedLine = source.lines.size();
        add(timed);
        add(nested("void fill()\n{", filling));
        add(nested("// Before the timing.\nvoid setUp()\n{", making));
        add(nested("// Before each repeat.\nvoid reset()\n{", resetting));
        add(linked ? linesOf(linked->definitions) : nested("Verdict verify()\n{", checking));
        add(linesOf("} // namespace experiment"));
        append(source.lines, resource(linked ? "KernelMain" : "Main"));
        return source;
    }

private:
    /// How the Program uses a declared array's elements, taken together.
    struct Use {
        /// The timed calls allocate or free it.
        bool isTransient = false;
        bool isNeededFirst = false;
        bool isWritten = false;
        bool isRegistered = false;
    };

    bool isGraph() const { return m_program.options.graph && !m_program.graphSpans().empty(); }

    bool hasOwnGraphs() const { return !m_schedule.graphs.empty(); }

    /// Names the files in resources/export whose functions the program calls.
    std::vector<std::string_view> helperResources() const
    {
        std::vector<std::string_view> names{"Helpers"};
        if (hasCall<Timer>() || hasCall<Query>() || hasCall<QueryEvent>() || hasCall<Elapsed>())
            names.emplace_back("Timers");
        if (hasCall<Prefetch>())
            names.emplace_back("Prefetch");
        if (hasCall<HostFunction>())
            names.emplace_back("HostFunction");
        if (hasCall<Register>())
            names.emplace_back("Unregister");
        if (!peerAccess().empty())
            names.emplace_back("PeerAccess");
        if (isGraph() || hasOwnGraphs())
            names.emplace_back("Graph");
        if (isGraph())
            names.emplace_back("CaptureAll");
        if (hasOwnGraphs())
            names.emplace_back("Capture");
        return names;
    }

    SourceLines heading(const std::string& title) const
    {
        const bool isRelocatable = std::ranges::any_of(callsIn(m_schedule.body), [](const Issue* call) {
            const auto* launch = std::get_if<Launch>(&call->action);
            return launch != nullptr && launch->kernel->isRelocatable;
        });
        // The full stop keeps a title's last backslash from joining two lines.
        SourceLines lines =
            linesOf(fmt::format("// {}.\n// Written by Warpline. Save it as example.cu, and then:\n"
                                "//   nvcc -O2 -std=c++17 -arch=native{} example.cu -o example && ./example",
                                title, isRelocatable ? " -rdc=true" : ""));
        if (m_schedule.options.cold)
            lines.push_back({"// It times warm repeats, and not the cold start."});
        if (hasCall<BeginCapture>() && !reusesCaptures())
            lines.push_back(
                {"// Its times include capturing the graphs, which Warpline does before the timing."});
        return lines;
    }

    SourceLines timedCalls()
    {
        const std::span body(m_schedule.body);
        // A graph's calls are followed only by waits for the device.
        const auto isWait = [](const Statement& statement) {
            return std::ranges::any_of(callsIn({&statement, 1}), [](const Issue* call) {
                return std::holds_alternative<SyncDevice>(call->action);
            });
        };
        const std::size_t captured = isGraph() ? std::ranges::find_if(body, isWait) - body.begin() : 0;
        SourceLines rest = write(body.subspan(captured));
        if (hasSeveralGpus())
            rest.push_back(
                {fmt::format("CHECK(cudaSetDevice(devices[{}0]));", tracksCurrentGpu() ? "current = " : "")});
        if (!isGraph())
            return nested("// The timed calls.\nvoid run()\n{", std::move(rest));
        SourceLines lines = nested("// The timed calls, which setUp() captures once.\nvoid calls()\n{",
                                   write(body.first(captured)));
        lines.emplace_back();
        SourceLines launching =
            linesOf("if (oneAtATime)\n    calls();\nelse\n    CHECK(cudaGraphLaunch(graph, captured[0]));");
        append(launching, rest);
        append(lines, nested("void run()\n{", std::move(launching)));
        return lines;
    }

    template <class Item>
    std::string variable(std::string_view type, const Declaration<Item>& declared)
    {
        return fmt::format("{} {}{}{};", type, identifier(declared.item.name),
                           isPerGpu(declared.item) ? fmt::format("[{}]", m_schedule.gpus.size()) : "",
                           declared.count > 1 ? fmt::format("[{}]", declared.count) : "");
    }

    SourceLines declarations()
    {
        SourceLines lines;
        for (const auto& [name, value] : usedConstants())
            lines.push_back({fmt::format("constexpr long long {} = {};{}", identifier(name), value,
                                         name.ends_with("Time") ? " // ns" : "")});
        if (hasSeveralGpus())
            lines.push_back(
                {fmt::format("constexpr int devices[] = {{{}}};", fmt::join(m_schedule.gpus, ", "))});
        if (tracksCurrentGpu())
            lines.push_back({"long long current = 0;"});
        for (const Declaration<DeclaredBuffer>& each : m_schedule.buffers)
            lines.push_back({variable(each.item.data.holdsDoubles ? "double*" : "float*", each)});
        for (const Declaration<Stream>& each : std::span(m_schedule.streams).subspan(1))
            lines.push_back({variable("cudaStream_t", each)});
        for (const Declaration<Event>& each : m_schedule.events)
            lines.push_back({variable("cudaEvent_t", each)});
        for (const Declaration<Graph>& each : m_schedule.graphs)
            lines.push_back({variable("Graph", each)});
        if (isGraph())
            append(lines, linesOf("std::vector<cudaStream_t> captured;\ncudaGraphExec_t graph;"));
        return lines;
    }

    SourceLines onEachGpu(SourceLines body) const
    {
        if (!hasSeveralGpus())
            return body;
        body.insert(body.begin(), {"CHECK(cudaSetDevice(devices[g]));"});
        // It counts down, so that it ends on the first GPU.
        return nested(fmt::format("for (int g = {}; g >= 0; --g) {{", m_schedule.gpus.size() - 1),
                      std::move(body));
    }

    /// Repeats the code for each element, whose index is `k`.
    template <class Item>
    SourceLines forEach(const Declaration<Item>& declared, const Code& code)
    {
        const bool perGpu = isPerGpu(declared.item);
        SourceLines lines = linesOf(code(fmt::format("{}{}{}", identifier(declared.item.name),
                                                     perGpu ? "[g]" : "", declared.count > 1 ? "[k]" : "")));
        if (declared.count > 1)
            lines = nested(fmt::format("for (int k = 0; k < {}; ++k) {{", declared.count), std::move(lines));
        return perGpu ? onEachGpu(std::move(lines)) : lines;
    }

    /// Calls `function` with the array, its size, and the Recipe as a lambda.
    SourceLines withRecipe(std::string_view function, const Recipe& recipe)
    {
        for (const auto& constant : m_schedule.constants) {
            if (mentions(recipe.code, constant.first) && !m_schedule.checksItself)
                markUsed(constant.first);
        }
        const Declaration<DeclaredBuffer>& declared = m_schedule.buffers[recipe.buffer.declaration];
        return forEach(declared, [&](const std::string& array) {
            const std::string head = fmt::format("{}({}, {}, {}, [&](long long{}) {{", function, array,
                                                 sizeText(declared.item.bytes), text(recipe.period),
                                                 mentions(recipe.code, "i") ? " i" : "");
            const std::string index =
                declared.count == 1 && mentions(recipe.code, "k") ? "const int k = 0;\n" : "";
            return std::string(trimmed(textOf(nested(head, linesOf(index + recipe.code), "});"))));
        });
    }

    SourceLines fill()
    {
        SourceLines lines;
        for (const Recipe& recipe : m_schedule.recipes) {
            if (m_uses[recipe.buffer.declaration].isTransient)
                continue;
            const Recipe poison{recipe.buffer, false, 1, "return NAN; // Until it is written"};
            append(lines, withRecipe("fillArray", recipe.isExpected ? poison : recipe));
        }
        append(lines, onEachGpu({{"CHECK(cudaDeviceSynchronize());"}}));
        return lines;
    }

    SourceLines allocations(const Declaration<DeclaredBuffer>& declared)
    {
        return forEach(declared, [&](const std::string& array) {
            return allocation(declared.item, array, sizeText(declared.item.bytes));
        });
    }

    static std::string creation(const Stream& stream, const std::string& name)
    {
        if (stream.kind == StreamKind::Blocking && stream.priority == 0)
            return fmt::format("CHECK(cudaStreamCreate(&{}));", name);
        return fmt::format("CHECK(cudaStreamCreateWithPriority(&{}, cudaStream{}, {}));", name,
                           stream.kind == StreamKind::Blocking ? "Default" : "NonBlocking", stream.priority);
    }

    /// A kernel must opt in to more than 48 KiB of dynamic shared memory.
    SourceLines optIns() const
    {
        const Table<StatementId, const Issue*> written = callsIn(m_schedule.body);
        std::map<std::string, Bytes> maxShared;
        for (const Call& call : m_program.calls) {
            if (const auto* launch = std::get_if<program::Launch>(&call.action);
                launch != nullptr && launch->shared > sharedWithoutOptIn) {
                Bytes& bytes =
                    maxShared[exportedName(m_schedule, std::get<Launch>(written[call.statement]->action))];
                bytes = std::max(bytes, launch->shared);
            }
        }
        SourceLines lines;
        constexpr auto optIn =
            "CHECK(cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {}));";
        for (const auto& [name, bytes] : maxShared)
            append(lines, onEachGpu({{fmt::format(optIn, name, bytes)}}));
        return lines;
    }

    SourceLines peerAccess() const
    {
        std::set<std::pair<GpuOrdinal, GpuOrdinal>> pairs;
        for (const Call& call : m_program.calls) {
            const auto* copy = std::get_if<program::PeerCopy>(&call.action);
            if (copy == nullptr || copy->link == PeerLink::Host)
                continue;
            const GpuOrdinal source = m_program.buffers[copy->source.buffer].gpu;
            const GpuOrdinal target = m_program.buffers[copy->target.buffer].gpu;
            if (source != target) {
                pairs.emplace(source, target);
                pairs.emplace(target, source);
            }
        }
        SourceLines lines;
        for (const auto& [gpu, peer] : pairs)
            lines.push_back({fmt::format("enablePeerAccess({}, {});", gpu, peer)});
        return lines;
    }

    SourceLines setUp()
    {
        SourceLines lines;
        if (const int connections = m_schedule.options.connections;
            connections != LaunchOptions().connections)
            lines.push_back(
                {fmt::format("setenv(\"CUDA_DEVICE_MAX_CONNECTIONS\", \"{}\", 1);", connections)});
        if (m_schedule.gpus.front() != 0)
            lines.push_back({fmt::format("CHECK(cudaSetDevice({}));", m_schedule.gpus.front())});
        append(lines, peerAccess());
        for (std::size_t i = 0; i < m_uses.size(); ++i) {
            if (!m_uses[i].isTransient)
                append(lines, allocations(m_schedule.buffers[i]));
        }
        for (const Declaration<Stream>& each : std::span(m_schedule.streams).subspan(1)) {
            append(lines, forEach(each, [&](const std::string& name) {
                       std::string code = creation(each.item, name);
                       if (isGraph() || hasOwnGraphs())
                           code += fmt::format("\n{}.push_back({});", isGraph() ? "captured" : "allStreams",
                                               name);
                       return code;
                   }));
        }
        const bool isTimed = std::ranges::any_of(m_program.calls, [](const Call& call) {
            return std::holds_alternative<program::Elapsed>(call.action);
        });
        const auto createEvent = [&](const std::string& name) {
            if (isTimed)
                return fmt::format("CHECK(cudaEventCreate(&{}));", name);
            return fmt::format("CHECK(cudaEventCreateWithFlags(&{}, cudaEventDisableTiming));", name);
        };
        for (const Declaration<Event>& each : m_schedule.events)
            append(lines, forEach(each, createEvent));
        append(lines, optIns());
        lines.push_back({"fill();"});
        if (isGraph())
            lines.push_back({"graph = captureGraph(captured, calls);"});
        return lines;
    }

    SourceLines reset()
    {
        SourceLines lines;
        for (std::size_t i = 0; i < m_uses.size(); ++i) {
            const Declaration<DeclaredBuffer>& declared = m_schedule.buffers[i];
            if (m_uses[i].isTransient) {
                append(lines, forEach(declared, [&](const std::string& array) {
                           return release(declared.item, array);
                       }));
                if (m_uses[i].isNeededFirst)
                    append(lines, allocations(declared));
            } else if (declared.item.memory == MemoryKind::Managed) {
                append(lines, forEach(declared, [&](const std::string& array) {
                           return fmt::format("hostRead({}, {});", array, sizeText(declared.item.bytes));
                       }));
            } else if (m_uses[i].isRegistered) {
                append(lines, forEach(declared, [](const std::string& array) {
                           return fmt::format("unregisterIfPinned({});", array);
                       }));
            }
        }
        for (const Declaration<Graph>& each : m_schedule.graphs) {
            append(lines, forEach(each, [this](const std::string& graph) {
                       return graph + (reusesCaptures() ? ".rewind();" : ".clear();");
                   }));
        }
        return lines;
    }

    SourceLines verifyAgainstRecipes()
    {
        SourceLines lines = linesOf("fill();\nreset();\nrun();\nVerdict verdict;");
        for (const Recipe& recipe : m_schedule.recipes) {
            if (recipe.isExpected)
                append(lines, withRecipe("verdict.compare", recipe));
        }
        lines.push_back({"return verdict;"});
        return lines;
    }

    SourceLines verifyAgainstItself()
    {
        SourceLines keeping;
        SourceLines comparing;
        for (std::size_t i = 0; i < m_uses.size() && m_isRepeatable; ++i) {
            const Declaration<DeclaredBuffer>& declared = m_schedule.buffers[i];
            if (!m_uses[i].isWritten || m_uses[i].isTransient)
                continue;
            const std::string bytes = sizeText(declared.item.bytes);
            append(keeping, forEach(declared, [&](const std::string& array) {
                       return fmt::format("expected[{0}] = contentsOf({0}, {1});", array, bytes);
                   }));
            append(comparing, forEach(declared, [&](const std::string& array) {
                       return fmt::format("verdict.compare({0}, {1}, expected[{0}].size(), [next = "
                                          "expected[{0}].data()](long long k) {{ return next[k]; }});",
                                          array, bytes);
                   }));
        }
        SourceLines lines = linesOf("// The right result is that of the same calls, made one at a "
                                    "time.\nstd::map<const float*, std::vector<float>> expected;\n"
                                    "fill();\nreset();\noneAtATime = true;\nrun();\noneAtATime = false;");
        append(lines, keeping);
        append(lines, linesOf("fill();\nreset();\nprintsTimers = true;\nrun();\nVerdict verdict;"));
        append(lines, comparing);
        lines.push_back({"return verdict;"});
        return lines;
    }

    const Program& m_program;
    std::vector<Use> m_uses;
    /// It is false where the calls touch memory that they allocate or free, whose first contents are
    /// arbitrary.
    bool m_isRepeatable = true;
};

} // namespace

CudaSource writeCudaSource(const Schedule& schedule, const Program& program, const std::string& title,
                           const std::vector<const KernelDefinition*>& builtInKernels,
                           const std::optional<LinkedKernel>& linked)
{
    return ProgramWriter(schedule, program, builtInKernels).run(title, linked);
}

} // namespace warpline
