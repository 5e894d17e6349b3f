#include "ui/inside/OccupancyCurves.h"

#include "ui/Theme.h"

namespace warpline::ui {
namespace {

template <class Set>
CurveData curveOver(const LaunchQuestion& question, const QString& label, int first, int last, int step,
                    double now, Set set)
{
    Series series{{}, Series::Style::Steps, theme().accent};
    BlockResources block = question.block;
    for (int x = first; x <= last; x += step) {
        set(block, x);
        series.points << QPointF(x, computeOccupancy(question.architecture(), block, question.setup).share());
    }
    return {label, {}, {series}, QPointF(std::min<double>(now, last), answer(question).share())};
}

} // namespace

CurveData curveOverBlockSize(const LaunchQuestion& question)
{
    CurveData data =
        curveOver(question, "threads per block", warpSize, question.architecture().threadsPerBlock(),
                  warpSize, question.block.threads, [](BlockResources& block, int x) { block.threads = x; });
    data.xTicks = {{32, "32"}, {256, "256"}, {512, "512"}, {768, "768"}, {1024, "1024"}};
    return data;
}

CurveData curveOverRegisters(const LaunchQuestion& question)
{
    CurveData data =
        curveOver(question, "registers per thread", 1, question.architecture().registersPerThread, 1,
                  question.block.registersPerThread,
                  [](BlockResources& block, int x) { block.registersPerThread = x; });
    data.xTicks = {{0, "0"}, {32, "32"}, {64, "64"}, {128, "128"}, {192, "192"}, {255, "255"}};
    return data;
}

CurveData curveOverShared(const LaunchQuestion& question)
{
    return curveOver(
        question, "shared KiB per block", 0, static_cast<int>(question.architecture().sharedPerBlock / kib),
        1, ratio(question.block.shared, kib), [](BlockResources& block, int x) { block.shared = x * kib; });
}

} // namespace warpline::ui
