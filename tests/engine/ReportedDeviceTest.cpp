#include "engine/gpu/ReportedDevice.h"
#include "engine/analysis/Summary.h"
#include "engine/base/Files.h"
#include "engine/gpu/Figures.h"
#include "tests/engine/Captures.h"
#include "tests/engine/Expect.h"

namespace warpline::test {
namespace {

DeviceProfile reportedAs(const std::string& name, ComputeCapability capability, int sms, int copyEngines = 2)
{
    return profileOf({.name = name, .capability = capability, .sms = sms, .copyEngines = copyEngines},
                     "Reported by the driver");
}

/// The figures of an RTX 4060 Ti, as a public Nsight Systems trace has them, in deviceQuery's form.
constexpr std::string_view rtx4060TiQuery = R"(Device 0: "NVIDIA GeForce RTX 4060 Ti"
  CUDA Capability Major/Minor version number:    8.9
  Total amount of global memory:                 8188 MBytes (8585216000 bytes)
  (034) Multiprocessors, (128) CUDA Cores/MP:    4352 CUDA Cores
  GPU Max Clock rate:                            2565 MHz (2.57 GHz)
  Memory Clock rate:                             9001 Mhz
  Memory Bus Width:                              128-bit
  Concurrent copy and kernel execution:          Yes with 1 copy engine(s)
)";

TEST(OneCopyEngine, TheRunOfARealRtx4060TiIsPredictedFromItsDeviceQuery)
{
    // That trace has these calls, takes this long from its first copy to its last, and overlaps nothing.
    constexpr Nanoseconds realSpan = 101'263'425;
    const std::string script = R"(pinned a = 400000000, b = 400000000, c = 400000000
device x = 400000000, y = 400000000, z = 400000000
stream s[4]
for i in 0..4 {
  cudaMemcpyAsync(x[i of 4], a[i of 4], s[i])
  cudaMemcpyAsync(y[i of 4], b[i of 4], s[i])
  add<<<97657, 256, 0, s[i]>>>() time 134us registers 16
  cudaMemcpyAsync(c[i of 4], z[i of 4], s[i])
})";
    const DeviceProfile device = parseDeviceQuery(rtx4060TiQuery).front();
    for (const Experiment& experiment :
         {makeExperiment({{"script", script}}),
          experimentOf("size=400000000 chunks=4 streams=4 layout=depth-first")}) {
        const Summary summary = summarize(simulate(experiment, device)->trace);
        EXPECT_EQ(summary.copies, 12);
        EXPECT_NEAR(ratio(summary.span, realSpan), 1, 0.15);
        EXPECT_EQ(summary.copyKernelOverlap, 0);
    }
}

TEST(OneCopyEngine, ItsTraceShowsCopiesWaitingBehindTheQueuesHead)
{
    const std::filesystem::path file = publicTrace("nsys-sqlite/2026.1-rtx4060ti-4streams-a.sqlite");
    if (!std::filesystem::exists(file))
        GTEST_SKIP() << "The traces are not beside this checkout.";
    const ResultPtr result = analyzeRun(opened(file));
    EXPECT_TRUE(result->run->trace.devices.at(0).copiesInIssueOrder);
    EXPECT_GT(result->analysis.criticalPath.shareOf(CauseKind::QueueHead), 0.4);
}

TEST(OneCopyEngine, ATraceWithMoreEnginesIsNotInIssueOrder)
{
    EXPECT_FALSE(capture("depth-pinned.sqlite.gz")->run->trace.devices.at(0).copiesInIssueOrder);
}

TEST(OneCopyEngine, TheReportedCountDecidesAndNotTheBorrowedProfile)
{
    EXPECT_TRUE(reportedAs("NVIDIA GeForce RTX 4090", {8, 9}, 128, 1).copiesInIssueOrder);
    EXPECT_FALSE(reportedAs("NVIDIA GeForce RTX 4060 Laptop GPU", {8, 9}, 24, 2).copiesInIssueOrder);
    EXPECT_TRUE(reportedAs("Tesla M2090", {2, 0}, 16, 2).copiesInIssueOrder);
}

TEST(OneCopyEngine, AProfileFileKeepsToIssueOrderUnlessItMeasuredOtherwise)
{
    DeviceProfile profile = builtInProfile("t4");
    profile.copyEngines = 1;
    EXPECT_TRUE(parseProfile(serializeProfile(profile)).copiesInIssueOrder);
    figureOf(&DeviceProfile::copiesInIssueOrder).set(profile, 0, {Basis::Measured, "A calibration"});
    EXPECT_FALSE(parseProfile(serializeProfile(profile)).copiesInIssueOrder);
}

TEST(ReportedDevice, BorrowsFromItsModelOrTheNearestInGenerationAndSize)
{
    struct Case {
        std::string name;
        ComputeCapability capability;
        int sms;
        std::string_view lender;
    };
    const std::vector<Case> cases{
        {"Tesla V100-SXM2-16GB", {7, 0}, 80, "v100"},
        {"NVIDIA GeForce RTX 3060", {8, 6}, 28, "rtx3060"},
        {"NVIDIA GeForce RTX 3060 Laptop GPU", {8, 6}, 30, "rtx4060-laptop"},
        {"NVIDIA GeForce RTX 4060 Ti", {8, 9}, 34, "rtx4060-laptop"},
        {"NVIDIA GeForce RTX 4070", {8, 9}, 46, "l4"},
        {"NVIDIA L40S", {8, 9}, 142, "rtx4090"},
        {"NVIDIA GH200 480GB", {9, 0}, 132, "gh200"},
        {"NVIDIA H20", {9, 0}, 78, "h200"},
        {"NVIDIA GeForce RTX 5080", {12, 0}, 84, "rtx5090"},
    };
    for (const Case& each : cases) {
        const DeviceProfile profile = reportedAs(each.name, each.capability, each.sms);
        EXPECT_EQ(profile.provenance.at("upload_gbps").source,
                  "Borrowed from the built-in " + builtInProfile(each.lender).name + " until calibrated");
        EXPECT_FALSE(isMeasured(profile, &DeviceProfile::uploadRate)) << each.name;
    }
}

TEST(ReportedDevice, BorrowsNoPeerPathThatItLacks)
{
    EXPECT_EQ(reportedAs("NVIDIA A100-SXM4-40GB", {8, 0}, 108).nvlinkRate, builtInProfile("a100").nvlinkRate);
    EXPECT_GT(reportedAs("NVIDIA H100 80GB HBM3", {9, 0}, 132).nvlinkRate, 0);
    EXPECT_EQ(reportedAs("NVIDIA A100 80GB PCIe", {8, 0}, 108).nvlinkRate, 0);
    EXPECT_EQ(reportedAs("NVIDIA TITAN V", {7, 0}, 80).nvlinkRate, 0);
    EXPECT_FALSE(reportedAs("NVIDIA GeForce RTX 4070", {8, 9}, 46).peerAccess);
}

TEST(ReportedDevice, DeviceQueryTellsOfPeersAndOfWindows)
{
    const std::string one(rtx4060TiQuery);
    const std::vector<DeviceProfile> three = parseDeviceQuery(
        one + one + one + "> Peer access from A (GPU0) -> B (GPU1) : Yes\n" +
        "> Peer access from A (GPU0) -> C (GPU2) : No\n" + "> Peer access from C (GPU2) -> A (GPU0) : No\n" +
        "> Peer access from D (GPU7) -> A (GPU0) : Yes\n");
    EXPECT_TRUE(three.at(0).peerAccess);
    EXPECT_FALSE(three.at(2).peerAccess);
    EXPECT_TRUE(isMeasured(three.at(2), &DeviceProfile::peerAccess));

    EXPECT_TRUE(parseDeviceQuery(one).front().concurrentManagedAccess);
    const std::string windows =
        "  CUDA Device Driver Mode (TCC or WDDM): WDDM (Windows Display Driver Model)\n";
    EXPECT_FALSE(parseDeviceQuery(one + windows).front().concurrentManagedAccess);
}

} // namespace
} // namespace warpline::test
