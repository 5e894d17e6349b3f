#include "engine/analysis/steps/Operators.h"
#include "engine/analysis/steps/RangeNames.h"
#include "engine/analysis/steps/RangeTotals.h"
#include "tests/engine/Expect.h"
#include "tests/traces/Samples.h"

namespace warpline::test {
namespace {

const RangeTotal& totalNamed(const std::vector<RangeTotal>& totals, const std::string& name)
{
    return totals.at(std::ranges::find(totals, name, &RangeTotal::name) - totals.begin());
}

TEST(Ranges, WorkFromBeforeTheCaptureBelongsToNoRange)
{
    MadeUpCapture capture;
    capture.add({"earlier", -1, 0, 500});
    capture.range("step", 10, 10);
    capture.add({"first", 11, 500, 10});
    capture.add({"lost its call", -1, 510, 10});
    capture.add({"last", 15, 520, 10});
    capture.add({"later", -1, 530, 10});
    const ResultPtr whole = capture.analyzed();
    const Summary part = focused(*whole, focusOnRange(whole->run->trace, "step", 1))->analysis.summary;
    EXPECT_EQ(std::tuple(part.kernels, part.span), std::tuple(3, 30 * microsecond));
}

TEST(Ranges, PagesThatMovedForEarlierWorkBelongToNoLaterRange)
{
    MadeUpCapture capture;
    capture.add({"earlier", 0, 5, 500});
    capture.slice("gpu_memcpy", "Memcpy unified HtoD", 100, 10, 7, R"("device":0)");
    capture.range("step", 10, 10);
    capture.add({"own", 11, 505, 100});
    capture.slice("gpu_memcpy", "Memcpy unified HtoD", 550, 20, 7, R"("device":0)");
    const ResultPtr whole = capture.analyzed();
    EXPECT_EQ(focused(*whole, focusOnRange(whole->run->trace, "step", 1))->analysis.summary.copyTime,
              20 * microsecond);
}

TEST(Ranges, RangesAndOperatorsHaveTheGpuTimeThatTheyIssued)
{
    MadeUpCapture capture;
    for (const std::int64_t start : {0, 100}) {
        capture.range(fmt::format("step {}", start), start, 90);
        capture.range("load", start, 50, 3);
        capture.slice("cpu_op", "aten::linear", start + 10, 20, 1);
        capture.slice("cpu_op", "aten::addmm", start + 10, 10, 1);
        capture.add({"gemm", start + 12, 1000 + start, 40});
        capture.add({"bias", start + 25, 1040 + start, 5});
        capture.slice("cpu_op", "autograd::engine::evaluate_function: MmBackward0", start + 40, 20, 2);
        capture.add({.name = "grad", .issued = start + 45, .start = 1045 + start, .length = 30, .thread = 2});
    }
    const ResultPtr result = capture.analyzed();
    const RangeTotals& totals = *result->rangeTotals;
    const RangeTotal& steps = totalNamed(totals.ranges, "step N");
    EXPECT_EQ(std::tuple(steps.count, steps.hostTime, steps.gpuTime, steps.operations),
              std::tuple(2, 180'000, 150'000, 6));
    EXPECT_EQ(totalNamed(totals.ranges, "load").gpuTime, 0) << "Another thread issued that work.";
    const RangeTotal& linear = totalNamed(totals.operators, "aten::linear");
    EXPECT_EQ(std::tuple(linear.gpuTime, linear.selfGpuTime), std::tuple(90'000, 10'000));
    EXPECT_EQ(totals.operators.front().name, "aten::addmm");

    const Trace& trace = result->run->trace;
    EXPECT_EQ(describeOperator(trace, operationOf(trace, "gemm")), "aten::addmm, in aten::linear");
    EXPECT_EQ(describeOperator(trace, operationOf(trace, "bias")), "aten::linear");
}

TEST(Ranges, OnlyNumbersThatCountAreLeftOutOfAName)
{
    EXPECT_EQ(withoutNumbers("Step 10 to 20"), "Step N to N");
    EXPECT_EQ(withoutNumbers("conv2d_12"), "conv2d_N");
    EXPECT_EQ(plainRangeName("aten::mul, seq = 4, op_id = 7"), "aten::mul");
}

TEST_F(SharedTraces, NumberedRangesAreGrouped)
{
    const ResultPtr result = analyzed("nsys-sqlite/2025.3-t4-cupy-nvtx.sqlite");
    EXPECT_EQ(totalNamed(result->rangeTotals->ranges, "IO N").count, 44);
    const Summary loop = focused(*result, focusOnRange(result->run->trace, "Loop", 1))->analysis.summary;
    EXPECT_EQ(totalNamed(result->rangeTotals->ranges, "Loop").gpuTime, loop.kernelTime + loop.copyTime);
}

} // namespace
} // namespace warpline::test
