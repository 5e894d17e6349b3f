#include "ui/inside/Pictures.h"

#include "ui/Theme.h"

namespace warpline::ui {
namespace {

/// Varies one field of the block over x = first, first + step, ... last, where x counts in `unit`.
template <class T>
CurveData curveOver(const LaunchQuestion& question, T BlockResources::*field, const QString& label, int first,
                    int last, int step = 1, T unit = 1)
{
    Series series{{}, Series::Style::Steps, theme().accent};
    BlockResources block = question.block;
    for (int x = first; x <= last; x += step) {
        block.*field = x * unit;
        series.points << QPointF(x, computeOccupancy(question.architecture(), block, question.setup).share());
    }
    const double current = std::min<double>(ratio(question.block.*field, unit), last);
    return {label, {}, {series}, QPointF(current, answer(question).share())};
}

} // namespace

CurveData curveOverBlockSize(const LaunchQuestion& question)
{
    CurveData data = curveOver(question, &BlockResources::threads, "threads per block", warpSize,
                               question.architecture().threadsPerBlock(), warpSize);
    data.xTicks = {{32, "32"}, {256, "256"}, {512, "512"}, {768, "768"}, {1024, "1024"}};
    return data;
}

CurveData curveOverRegisters(const LaunchQuestion& question)
{
    CurveData data = curveOver(question, &BlockResources::registersPerThread, "registers per thread", 1,
                               question.architecture().registersPerThread);
    data.xTicks = {{0, "0"}, {32, "32"}, {64, "64"}, {128, "128"}, {192, "192"}, {255, "255"}};
    return data;
}

CurveData curveOverShared(const LaunchQuestion& question)
{
    const auto maxKib = static_cast<int>(question.architecture().sharedPerBlock / kib);
    return curveOver(question, &BlockResources::shared, "shared KiB per block", 0, maxKib, 1, kib);
}

} // namespace warpline::ui
