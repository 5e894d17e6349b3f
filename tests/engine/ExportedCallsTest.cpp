// The CUDA C++ that is written for graphs, peer copies and registered memory.

#include "engine/program/codegen/CudaSource.h"
#include "tests/engine/Scripts.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string exportOfScript(const std::string& text, const KnobTexts& knobs = {})
{
    return textOf(cudaSourceOf(scriptWith(text, knobs), builtInProfile("h100")).lines);
}

TEST(ExportedCalls, PeerAccessIsOnUnlessTheLinkIsTheHost)
{
    const std::string text = "devices 2; device d = 64; cudaMemcpyPeerAsync(d@1, d)";
    for (const auto& [choice, link] : {std::pair{"auto", PeerLink::Best}, std::pair{"pcie", PeerLink::Pcie},
                                       std::pair{"host", PeerLink::Host}}) {
        const KnobTexts knobs{{"peer-link", choice}, {"gpus", "2,5"}};
        const Program built = buildProgram(scriptWith(text, knobs), builtInProfile("h100"));
        EXPECT_EQ(std::get<program::PeerCopy>(built.calls[CallId{}].action).link, link);
        const std::string code = exportOfScript(text, knobs);
        EXPECT_THAT(code,
                    HasSubstr("cudaMemcpyPeerAsync(d[1], devices[1], d[current], devices[current], 64)"));
        EXPECT_EQ(contains(code, "enablePeerAccess(5, 2);"), link != PeerLink::Host) << choice;
    }
}

TEST(ExportedCalls, ACaptureIsMadeOnceUnlessItDoesMoreThanCapture)
{
    const auto exported = [](std::string_view inside, std::string_view after) {
        return exportOfScript(fmt::format("device d = 64; stream s; graph work\ncudaStreamBeginCapture(s); "
                                          "cudaMemsetAsync(d, s); {}\ncudaStreamEndCapture(s, work); "
                                          "cudaGraphLaunch(work, s); {}",
                                          inside, after));
    };
    EXPECT_THAT(exported("", ""), HasSubstr(R"(
    if (work.needsCapture()) {
        CHECK(beginCapture(s));
        CHECK(cudaMemsetAsync(d, 0, 64, s));
        CHECK(endCapture(s, work));
    }
    CHECK(cudaGraphLaunch(work.executable(), s));
)"));
    for (const std::string& code : {exported("hostWork(1us)", ""), exported("", "cudaFreeAsync(d, s)")}) {
        EXPECT_THAT(code, Not(HasSubstr("work.needsCapture()")));
        EXPECT_THAT(code, HasSubstr("work.clear();"));
        EXPECT_THAT(code, HasSubstr("// Its times include capturing the graphs"));
    }
}

TEST(ExportedCalls, GraphsKeepTheirKernelsPriorities)
{
    for (const std::string& code :
         {exportOfScript(forkingGraph),
          exportOfScript("stream s; K<<<1, 1, 0, s>>>() time 1ms", {{"graph", "on"}})})
        EXPECT_THAT(code, HasSubstr("cudaGraphInstantiateFlagUseNodePriority"));
}

TEST(ExportedCalls, EachRepeatBeginsWithPageableMemory)
{
    EXPECT_THAT(exportOfScript("pageable p = 64; cudaHostRegister(p)"),
                HasSubstr("void reset()\n{\n    unregisterIfPinned(p);\n}"));
}

TEST(ExportedCalls, AKernelOfStatedLengthTouchesOnlyMemoryOutsideTheDevice)
{
    const std::string start =
        "device d = 64; mapped near = 64; managed m = 64; K<<<1, 1>>>() time 1ms writes d";
    EXPECT_THAT(exportOfScript(start), Not(HasSubstr("busyTouching")));
    EXPECT_THAT(exportOfScript(start + " reads near[8, 16] writes m"),
                HasSubstr("touching({reads(near + 2, 16), writes(m, 64)}));"));
}

} // namespace
} // namespace warpline::test
