#include "ui/inside/Pictures.h"

#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"

#include <QPainter>
#include <fmt/format.h>

#include <tuple>

namespace warpline::ui {
namespace {

constexpr double gap = 5;

QBrush wasted()
{
    return {theme().text, Qt::Dense4Pattern};
}

QRectF takeTop(QRectF& area, double height)
{
    const QRectF top(area.topLeft(), QSizeF(area.width(), height));
    area.setTop(top.bottom() + gap);
    return top;
}

/// Returns the part of the bar between `from` and `to`, where its full width stands for `whole`.
QRectF partOf(const QRectF& bar, std::int64_t from, std::int64_t to, std::int64_t whole)
{
    return {bar.left() + bar.width() * ratio(from, whole), bar.top(), bar.width() * ratio(to - from, whole),
            bar.height()};
}

void paintSlots(QPainter& painter, QRectF area, const LaunchQuestion& question, const Occupancy& occupancy)
{
    constexpr int columns = 16;
    paintCaption(painter, area, "Warp slots",
                 QString("%1 of %2").arg(occupancy.warpsPerSm()).arg(occupancy.warpSlots));
    const QSizeF size(area.width() / columns,
                      area.height() / static_cast<double>(divideRoundingUp(occupancy.warpSlots, columns)));
    const int lastWarpThreads = (question.block.threads - 1) % warpSize + 1;
    for (int slot = 0; slot < occupancy.warpSlots; ++slot) {
        const int row = slot / columns;
        const QRectF cell(area.topLeft() + QPointF(slot % columns * size.width(), row * size.height()), size);
        const int block = slot / occupancy.warpsPerBlock;
        const bool isUsed = slot < occupancy.warpsPerSm();
        paintCell(painter, cell, isUsed ? seriesColor(block) : theme().grid,
                  isUsed && lastWarpThreads == warpSize ? QString::number(block) : "");
        if (isUsed && lastWarpThreads < warpSize && (slot + 1) % occupancy.warpsPerBlock == 0)
            paintCell(painter, partOf(cell, lastWarpThreads, warpSize, warpSize), wasted());
    }
}

void paintRegisters(QPainter& painter, QRectF area, const LaunchQuestion& question,
                    const Occupancy& occupancy)
{
    const Architecture& sm = question.architecture();
    // Compute capability 1.x allocates registers per block, and later ones per warp.
    const bool byBlock = sm.capability.major == 1;
    const int partitions = byBlock ? 1 : sm.registerPartitions();
    const int unitsPerBlock = byBlock ? 1 : occupancy.warpsPerBlock;
    const int units = occupancy.blocksPerSm * unitsPerBlock;
    const std::int64_t allocated = occupancy.registersPerBlock / unitsPerBlock;
    const std::int64_t requested =
        std::int64_t{question.block.registersPerThread} * warpSize * occupancy.warpsPerBlock / unitsPerBlock;
    paintCaption(painter, area, "Registers",
                 qt(fmt::format("{} of {}; {} lost", withCommas(allocated * units),
                                withCommas(sm.registersPerSm), withCommas((allocated - requested) * units))));
    std::vector<QRectF> bars;
    for (int i = 0; i < partitions; ++i) {
        const double top = area.top() + area.height() * i / partitions;
        bars.emplace_back(area.left(), top, area.width(), area.height() / partitions);
        paintCell(painter, bars.back(), theme().grid);
    }
    const std::int64_t capacity = sm.registersPerSm / partitions;
    for (int unit = 0; unit < units && allocated > 0; ++unit) {
        const QRectF& bar = bars[unit % partitions];
        const std::int64_t from = unit / partitions * allocated;
        paintCell(painter, partOf(bar, from, from + allocated, capacity), seriesColor(unit / unitsPerBlock));
        if (allocated > requested)
            paintCell(painter, partOf(bar, from + requested, from + allocated, capacity), wasted());
    }
}

void paintShared(QPainter& painter, QRectF area, const LaunchQuestion& question, const Occupancy& occupancy)
{
    const Bytes capacity = question.architecture().sharedPerSm;
    const Bytes allocated = occupancy.sharedPerBlock;
    const Bytes requested = question.block.shared;
    paintCaption(painter, area, "Shared memory",
                 qt(fmt::format("{} of {}; {} lost", formatBytes(allocated * occupancy.blocksPerSm),
                                formatBytes(occupancy.carveOut),
                                formatBytes((allocated - requested) * occupancy.blocksPerSm))));
    paintCell(painter, area, theme().grid);
    if (occupancy.carveOut < capacity)
        paintCell(painter, partOf(area, occupancy.carveOut, capacity, capacity), theme().border,
                  "given to L1");
    for (int block = 0; block < occupancy.blocksPerSm && allocated > 0; ++block) {
        const Bytes from = block * allocated;
        paintCell(painter, partOf(area, from, from + allocated, capacity), seriesColor(block));
        if (allocated > requested)
            paintCell(painter, partOf(area, from + requested, from + allocated, capacity), wasted());
    }
}

} // namespace

void paintSm(QPainter& painter, QRectF area, const LaunchQuestion& question)
{
    const Occupancy occupancy = answer(question);
    paintLegend(painter, area,
                {{seriesColor(0), "a block"}, {wasted(), "rounding or reserved"}, {theme().grid, "free"}});
    const double height = area.height() - 2 * gap;
    paintSlots(painter, takeTop(area, height * 0.43), question, occupancy);
    paintRegisters(painter, takeTop(area, height * 0.36), question, occupancy);
    paintShared(painter, area, question, occupancy);
}

void paintBlockWarps(QPainter& painter, QRectF area, const BlockSides& sides)
{
    constexpr int maxThreads = 1024;
    const std::int64_t threads = std::int64_t{sides[0]} * sides[1] * sides[2];
    if (threads > maxThreads)
        return;
    const auto lanes = static_cast<int>(roundUp(threads, warpSize));
    paintCaption(painter, area, "The block's warps",
                 qt(counted(lanes / warpSize, "warp") + ", " + counted(lanes - threads, "idle lane")));

    // The last warp stands alone at the bottom, with its idle lanes.
    const double laneWidth = area.width() / warpSize;
    QRectF last(area.left(), area.bottom() - laneWidth - painter.fontMetrics().height() - 3, area.width(), 0);
    area.setBottom(last.top() - 2);
    last.setHeight(laneWidth + painter.fontMetrics().height() + 3);
    paintCaption(painter, last, {}, "the last warp's 32 lanes");
    for (int lane = 0; lane < warpSize; ++lane)
        paintCell(painter, partOf(last, lane, lane + 1, warpSize),
                  lanes - warpSize + lane < threads ? QBrush(seriesColor(lanes / warpSize - 1)) : wasted());

    // A block of one row wraps. The z slices of any other stand side by side.
    const bool isRow = sides[1] * sides[2] == 1;
    const int wrapWidth = threads > 256 ? 2 * warpSize : warpSize;
    const int width = isRow ? wrapWidth : sides[0];
    const auto height = static_cast<int>(isRow ? divideRoundingUp(threads, width) : sides[1]);
    const QSizeF cell(std::min(area.width() / ((width + 1) * sides[2] - 1), 16.0),
                      std::min(area.height() / height, 16.0));
    for (int thread = 0; thread < threads; ++thread) {
        const int column = thread % width + thread / (width * height) * (width + 1);
        const int row = thread / width % height;
        paintCell(painter, {area.topLeft() + QPointF(column * cell.width(), row * cell.height()), cell},
                  seriesColor(thread / warpSize));
    }
}

void paintGridUse(QPainter& painter, QRectF area, const LaunchQuestion& question)
{
    const std::optional<GridUse> use = gridUseOf(question);
    if (!use)
        return;
    paintCaption(painter, area, "The whole grid: what the GPU's lanes do",
                 qt(fmt::format("{:.2f} waves over {}; the last has {}", use->waves,
                                counted(question.sms, "SM"), counted(use->blocksInLastWave, "block"))));
    const std::array shares{std::tuple{use->working, " working", theme().accent},
                            std::tuple{use->idleLanes, " idle lanes", seriesColor(6)},
                            std::tuple{use->tail, " the tail", seriesColor(1)},
                            std::tuple{use->emptySlots, " empty warp slots", seriesColor(4)},
                            std::tuple{use->unusedSms, " idle SMs", theme().border}};
    std::vector<std::pair<QBrush, QString>> keys;
    for (const auto& [share, name, color] : shares)
        keys.emplace_back(color, qt(formatPercent(share) + name));
    paintLegend(painter, area, keys);
    double x = area.left();
    for (const auto& [share, name, color] : shares) {
        const double width = area.width() * share;
        if (width > 0)
            paintCell(painter, {x, area.top(), width, area.height()}, color);
        x += width;
    }
}

} // namespace warpline::ui
