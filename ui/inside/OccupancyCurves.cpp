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
    LaunchQuestion changed = question;
    for (int x = first; x <= last; x += step) {
        changed.block.*field = x * unit;
        series.points << QPointF(x, answer(changed).share());
    }
    const double current = std::min<double>(ratio(question.block.*field, unit), last);
    return {label, {}, {series}, QPointF(current, answer(question).share())};
}

} // namespace

CurveData curveOverBlockSize(const LaunchQuestion& question)
{
    CurveData data = curveOver(question, &BlockResources::threads, "threads per block", warpSize,
                               question.maxThreadsPerBlock(), warpSize);
    const int step = std::max(question.maxThreadsPerBlock() / 4, 1);
    for (int threads = step; threads <= question.maxThreadsPerBlock(); threads += step)
        data.xTicks[threads] = QString::number(threads);
    return data;
}

CurveData curveOverRegisters(const LaunchQuestion& question)
{
    CurveData data = curveOver(question, &BlockResources::registersPerThread, "registers per thread", 1,
                               std::min(question.architecture().registersPerThread, 255));
    data.xTicks = {{0, "0"}, {32, "32"}, {64, "64"}, {128, "128"}, {192, "192"}, {255, "255"}};
    return data;
}

CurveData curveOverShared(const LaunchQuestion& question)
{
    constexpr int maxPoints = 512;
    const bool isLimited = !question.madeUp || question.madeUp->shared > 0;
    const auto maxKib = static_cast<int>(
        divideRoundingUp(isLimited ? question.architecture().sharedPerBlock : sharedWithoutOptIn, kib));
    return curveOver(question, &BlockResources::shared, "shared KiB per block", 0, maxKib,
                     maxKib / maxPoints + 1, kib);
}

} // namespace warpline::ui
