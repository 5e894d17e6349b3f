// The rules for pools, peer copies and the other calls that go beyond plain streams.

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/program/PeerRoute.h"
#include "engine/program/Races.h"
#include "engine/program/script/Script.h"
#include "engine/reports/Headline.h"
#include "tests/engine/Scripts.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Gives each call as its function, label and stream.
std::vector<std::string> callsAsText(const Program& program)
{
    std::vector<std::string> calls;
    for (const Call& call : program.calls)
        calls.push_back(fmt::format("{} {} in {}", program.functionOf(call), program.labelOf(call),
                                    indexOf(call.stream)));
    return calls;
}

TEST(ScriptCalls, TheExamplesUseEveryKindOfCallBeyondPlainStreamsAndHaveNoRace)
{
    std::set<std::string_view> functions;
    for (const std::string& text : exampleScripts()) {
        const Program program = programOfScript(text);
        EXPECT_EQ(findRaces(program).size(), 0) << text;
        for (const Call& call : program.calls)
            functions.insert(program.functionOf(call));
    }
    EXPECT_THAT(functions, testing::IsSupersetOf({"cudaMemcpyPeerAsync", "cudaMallocAsync", "cudaFreeAsync",
                                                  "cudaLaunchHostFunc", "cudaHostRegister",
                                                  "cudaHostUnregister", "cudaEventQuery", "cudaGraphLaunch",
                                                  "nvtxRangePush", "nvtxRangePop"}));
}

TEST(ScriptCalls, EachIsReadWithItsArguments)
{
    using namespace program;
    const Program read = programOfScript("devices 2; device d = 64, t = 64; pageable p = 64; stream s\n"
                                         "cudaMemcpyPeerAsync(d@1[8, 16], d[0, 16], s)\n"
                                         "cudaMallocAsync(t, s); cudaFree(t); cudaFreeAsync(d)\n"
                                         "cudaLaunchHostFunc(s) writes p[4, 8] time 2ms\n"
                                         "nvtxRangePush(\"a b\"); nvtxRangePop()");
    const std::vector<Call> calls(read.calls.begin(), read.calls.end());
    const auto& copy = std::get<PeerCopy>(calls[0].action);
    EXPECT_EQ(read.buffers[copy.target.buffer].gpu, 1);
    EXPECT_EQ(read.buffers[copy.source.buffer].gpu, 0);
    EXPECT_EQ(copy.target.offset, 8);
    EXPECT_EQ(read.buffers[std::get<PoolAllocate>(calls[1].action).buffer].name, "t");
    EXPECT_FALSE(std::get<PoolFree>(calls[2].action).async);
    EXPECT_TRUE(std::get<PoolFree>(calls[3].action).async);
    const auto& function = std::get<HostFunction>(calls[4].action);
    EXPECT_EQ(function.time, 2 * millisecond);
    EXPECT_TRUE(function.touches.at(0).writes);
    EXPECT_EQ(read.labelOf(calls[5]), "a b");
    EXPECT_TRUE(std::get<Annotate>(calls[6].action).ends);
}

TEST(ScriptCalls, EachIsWrittenAsItWasRead)
{
    for (const std::string& text : exampleScripts()) {
        Schedule schedule;
        script::parse(text, {builtInProfile("h100"), builtInKernels()}, schedule);
        const std::string written = script::write(schedule, "Again");
        EXPECT_EQ(callsAsText(programOfScript(written)), callsAsText(programOfScript(text))) << written;
    }
}

TEST(ScriptCalls, EachSurvivesASession)
{
    const TemporaryFolder folder;
    for (const std::string& text : exampleScripts()) {
        const RunPtr run = simulate(scriptWith(text), builtInProfile("h100"));
        saveSession({{{.run = run}}}, folder.file("s.warpline"));
        const RunPtr opened = openFile(folder.file("s.warpline")).session.runs.at(0).run.load();
        EXPECT_EQ(callsAsText(opened->program), callsAsText(run->program)) << text;
        EXPECT_TRUE(std::ranges::equal(opened->trace.operations, run->trace.operations)) << text;
        EXPECT_EQ(opened->readings, run->readings) << text;
    }
}

TEST(ScriptCalls, GraphIsStillFreeAsAName)
{
    EXPECT_THAT(callsAsText(programOfScript("graph<<<1, 1>>>() time 1ms")),
                testing::Contains("cudaLaunchKernel graph in 0"));
    for (const char* text : {"device graph = 64; cudaMemset(graph)", "stream graph; cudaStreamQuery(graph)",
                             "let graph = 2; for i in 0..graph { hostWork(1us) }"})
        EXPECT_EQ(errorOfScript(text), "");
}

TEST(ScriptCalls, MisuseIsExplainedAtItsPlace)
{
    expectRefusals(
        "devices 2; device d = 64, t = 64; pageable p = 64; pinned h = 64; stream s; event e",
        {{"cudaMemcpyPeerAsync(d@1[0, 8], d, s)", "The target has 8 bytes, and the source 64."},
         {"cudaMemcpyPeerAsync(d@1, h, s)", "takes device memory, and h is pinned"},
         {"cudaMemcpyPeerAsync(d@0, d, s)", "overlap"},
         {"cudaMemcpyPeerAsync(d, 1, d, 0, 64, s)", "The ranges give a peer copy's devices and size"},
         {"cudaMemcpyPeerAsync(d@2, d, s)", "There is no device 2"},
         {"cudaMemcpy(d, h@1)", "all share h"},
         {"cudaMemset(d@1)", "runs on GPU 0, and d is on GPU 1"},
         {"cudaMemcpyAsync(d@1, h, s)", "Only cudaMemcpyPeerAsync reaches"},
         {"cudaMemcpy(h, d@1)", "Only cudaMemcpyPeerAsync reaches"},
         {"K<<<1, 1>>>() time 1ms reads d@1", "Only cudaMemcpyPeerAsync reaches"},
         {"addPlain<<<1, 1>>>(d, d@1, d, 1, 0)", "Only cudaMemcpyPeerAsync reaches"},
         {"cudaMallocAsync(d@1, s)", "Call cudaSetDevice first"},
         {"cudaMemset(t); cudaMallocAsync(t, s)", "column 1: t has been freed, or is allocated only later"},
         {"cudaMallocAsync(t); cudaFreeAsync(t); cudaMemset(t)", "column 39: t has been freed"},
         {"cudaFreeAsync(d); cudaMemcpyPeerAsync(d@1, d)", "column 19: d has been freed"},
         {"cudaFreeAsync(t); cudaFree(t)", "column 19: t has been freed"},
         {"cudaMallocAsync(t); cudaMallocAsync(t)", "column 21: t is allocated already"},
         {"cudaMalloc(t); cudaMallocAsync(t)", "t is allocated already"},
         {"cudaMallocAsync(h)", "takes device memory"},
         {"cudaHostRegister(p); cudaHostRegister(p)", "column 22: p is registered already"},
         {"cudaHostUnregister(p)", "p is not registered"},
         {"cudaHostRegister(h)", "takes pageable memory"},
         {"cudaLaunchHostFunc(s) time 1ms reads d", "The host cannot reach d"},
         {"cudaLaunchHostFunc(s) time 11s", "One piece of host work can take"},
         {"cudaLaunchHostFunc(s) time -1ms", "cannot be negative"},
         {"nvtxRangePop()", "No range is open"},
         {"nvtxRangePush(\"a\"); nvtxRangePush(\"b\"); nvtxRangePop()", "column 1: This range never ends"},
         {"for g in devices threads { for i in g..1 { nvtxRangePush(\"a\") }; for i in 0..g { nvtxRangePop() "
          "} }",
          "No range is open"},
         {"for g in devices threads { cudaHostRegister(p); cudaHostUnregister(p) }",
          "Two host threads use p"},
         {"for g in devices threads { cudaEventQuery(e@0) }", "Two host threads use this stream or event"}});
}

TEST(ScriptCalls, CudasOwnArgumentsGetTheScriptsFormOfTheCall)
{
    expectRefusals(
        "device d = 64; pageable p = 64; stream s; event e; graph g",
        {{"cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal)",
          "the call is cudaStreamBeginCapture(stream)."},
         {"cudaHostRegister(p, sizeof(p), 0)", "the call is cudaHostRegister(buffer)."},
         {"cudaLaunchHostFunc(s, fn, 0)", "the call is cudaLaunchHostFunc(stream) time 1ms."},
         {"cudaStreamEndCapture(s, &g)", "the call is cudaStreamEndCapture(stream, graph)."},
         {"cudaMallocAsync(&d, 16MiB, s)", "column 17: Expected a buffer, and found \"&\". In a script, the "
                                           "call is cudaMallocAsync(buffer, stream)."},
         {"cudaMalloc((void**)&d, 64)", "the call is cudaMalloc(buffer)."},
         {"cudaMemcpy(d, p, 64, cudaMemcpyHostToDevice)", "the call is cudaMemcpy(target, source)."},
         {"cudaStreamWaitEvent(e, s)", "the call is cudaStreamWaitEvent(stream, event)."}});
    for (const std::string& name : script::functionNames())
        EXPECT_THAT(errorOfScript(name + "(&x)"), HasSubstr("In a script, the call is " + name + "("));
}

TEST(ScriptCalls, APeerCopysRouteFollowsTheGpusAndTheKnob)
{
    const auto routeWith = [](const KnobTexts& knobs, std::string_view device) {
        const DeviceProfile& profile = builtInProfile(device);
        const Program built =
            buildProgram(scriptWith("devices 2; device d = 64; cudaMemcpyPeerAsync(d@1, d)", knobs), profile);
        return describe(
            peerRouteOf(built, std::get<program::PeerCopy>(built.calls[CallId{}].action), profile));
    };
    EXPECT_EQ(routeWith({}, "v100"), "over NVLink");
    EXPECT_EQ(routeWith({{"peer-link", "pcie"}}, "v100"), "over PCIe");
    EXPECT_EQ(routeWith({{"peer-link", "host"}}, "v100"), "through the host");
    EXPECT_EQ(routeWith({}, "gh200"), "through the host");
    EXPECT_EQ(routeWith({{"gpus", "0,0"}}, "v100"), "within one GPU");
}

TEST(ScriptCalls, TooMuchMemoryGetsAdviceThatAScriptCanFollow)
{
    EXPECT_THAT([] { simulate(scriptWith("device d = 6GiB; cudaMemset(d)"), builtInProfile("gtx780")); },
                failsWith("has 3 GiB. Make the buffers smaller."));
}

TEST(ScriptCalls, ManagedMemoryCountsOnEachGpuThatUsesIt)
{
    const auto memoryOf = [](const std::string& calls) {
        return describeMemory(
            *simulate(scriptWith("devices 2; managed m = 1GiB\n" + calls), builtInProfile("h100")));
    };
    EXPECT_EQ(
        memoryOf("for g in devices { cudaMemPrefetchAsync(m, device); K<<<1, 1>>>() time 1ms reads m }"),
        "1 GiB of device memory on each GPU");
    EXPECT_EQ(memoryOf("for g in devices { K<<<1, 1>>>() time 1ms writes m[g of 2] }"),
              "512 MiB of device memory on each GPU");
    EXPECT_EQ(memoryOf("cudaMemPrefetchAsync(m, device)"), "1 GiB of device memory on the fullest GPU");
}

TEST(ScriptCalls, WhatCudaAllowsIsAccepted)
{
    for (const char* line : {"cudaFreeAsync(d, s)", "cudaMalloc(d); cudaFreeAsync(d, s); cudaMallocAsync(d)",
                             "for i in 0..2 { cudaHostRegister(p); cudaHostUnregister(p) }",
                             "cudaHostRegister(p)", "cudaEventQuery(e)", "cudaMemset(d@0)",
                             "cudaMemcpy(d@1, d)", "cudaSetDevice(1); cudaMemcpyPeerAsync(d@1, d@0, s)"})
        EXPECT_EQ(errorOfScript(
                      fmt::format("devices 2; device d = 64; pageable p = 64; stream s; event e\n{}", line)),
                  "");
}

TEST(ScriptCalls, AHostFunctionsLabelStandsApartFromItsNumber)
{
    EXPECT_THAT(workInOrder(scriptWith("cudaLaunchHostFunc(0); for i in 0..1 { cudaLaunchHostFunc(0) }")),
                ElementsAre("host function", "host function 0"));
}

TEST(ManagedAccess, WithoutConcurrentAccessAnyWaitThatLeavesTheGpusIdleWillDo)
{
    constexpr std::string_view start = "managed m = 64; device d = 64; pinned h = 64; stream s, u; event e; "
                                       "K<<<1, 1, 0, s>>>() time 1ms writes m";
    for (const char* line :
         {"cudaStreamSynchronize(s); hostRead(m)", "cudaStreamSynchronize(0); hostRead(m)",
          "cudaEventRecord(e, s); cudaEventSynchronize(e); hostRead(m)", "cudaMemcpy(h, d); hostRead(m)",
          "cudaEventRecord(e, s); cudaStreamWaitEvent(u, e); cudaStreamSynchronize(u); hostRead(m)",
          "cudaLaunchHostFunc(s) reads m; L<<<1, 1, 0, s>>>() time 1ms"})
        EXPECT_NO_THROW(programOfScript(fmt::format("{}\n{}", start, line), "orin")) << line;
    expectRefusals(start,
                   {{"cudaStreamSynchronize(u); hostRead(m)", "Line 2, column 27: On "},
                    {"L<<<1, 1, 0, u>>>() time 1ms; cudaStreamSynchronize(s); hostRead(m)", "and L may"},
                    {"cudaFree(d); hostRead(m)", "and K may"},
                    {"cudaLaunchHostFunc(u) reads m", "and K may"},
                    {"cudaLaunchHostFunc(s) reads m; L<<<1, 1, 0, u>>>() time 1ms", "and L may"}},
                   "orin");
}

TEST(ManagedAccess, WithoutConcurrentAccessEveryGpuMustBeIdle)
{
    expectRefusals("devices 2; managed m = 64",
                   {{"K<<<1, 1>>>() time 5ms writes m[0, 32]; cudaSetDevice(1); cudaDeviceSynchronize(); "
                     "hostRead(m[1 of 2])",
                     "and K on GPU 0 may"},
                    {"for g in devices threads { K<<<1, 1>>>() time 1ms; cudaDeviceSynchronize(); "
                     "for i in g..1 { hostRead(m) } }",
                     "and K on GPU 1 may"}},
                   "gtx780");
}

TEST(UnknownCalls, ARealCallIsUnsupportedAndNoMisspelling)
{
    for (const auto& [name, advice] : Refusals{{"cudaMemcpy2DAsync", "cudaMemcpyAsync(target, source, s)"},
                                               {"cudaMemcpy3DPeerAsync", "cudaMemcpyPeerAsync"},
                                               {"cudaMemcpyPeer", "cudaMemcpyPeerAsync"},
                                               {"cudaMemset2D", "cudaMemsetAsync"},
                                               {"cudaMalloc3D", "device d"},
                                               {"cudaStreamCreate", "stream s"},
                                               {"cudaStreamAddCallback", "cudaLaunchHostFunc"},
                                               {"cudaGraphInstantiate", "Leave it out"},
                                               {"cudaMemAdvise", "cudaMemPrefetchAsync"},
                                               {"cudaGetDevice", "gpus counts them"},
                                               {"cudaThreadSynchronize", "cudaDeviceSynchronize"},
                                               {"cudaMemcpyAsync_ptsz", "Write cudaMemcpyAsync."},
                                               {"cudaFreeArray", ""},
                                               {"cudaStreamGetFlags", ""},
                                               {"cuEventRecord", "Write cudaEventRecord."},
                                               {"cuMemAlloc", "runtime API"},
                                               {"nvtxRangePushA", "nvtxRangePush("},
                                               {"ncclAllReduce", "cudaMemcpyPeerAsync"},
                                               {"cublasSgemm", "a kernel of your own"}})
        EXPECT_THAT(errorOfScript(fmt::format("{}(a, b)", name)),
                    testing::AllOf(HasSubstr(fmt::format("{} is not supported in scripts.", name)),
                                   HasSubstr(advice), Not(HasSubstr("Did you mean"))));
}

TEST(UnknownCalls, AMisspellingGetsTheCallThatWasMeant)
{
    for (const auto& [typed, meant] : Refusals{{"cudaMemcpyAsnyc", "cudaMemcpyAsync"},
                                               {"cudaMemcpyPeerAsnc", "cudaMemcpyPeerAsync"},
                                               {"cudaDeviceSyncronise", "cudaDeviceSynchronize"},
                                               {"cudaStreamSync", "cudaStreamSynchronize"},
                                               {"cudaGraphLanch", "cudaGraphLaunch"},
                                               {"cudMalloc", "cudaMalloc"},
                                               {"CudaFree", "cudaFree"},
                                               {"nvtxRangPop", "nvtxRangePop"},
                                               {"strem", "stream"}})
        EXPECT_THAT(errorOfScript(fmt::format("{}(a)", typed)),
                    HasSubstr(fmt::format("Did you mean {}?", meant)));
}

} // namespace
} // namespace warpline::test
