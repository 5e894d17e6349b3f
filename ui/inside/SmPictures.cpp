#include "ui/inside/SmPictures.h"

#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"

#include <QPainter>
#include <fmt/format.h>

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

/// The part of a bar from `from` to `to`, of `whole`.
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
    const int inLast = (question.block.threads - 1) % warpSize + 1;
    for (int slot = 0; slot < occupancy.warpSlots; ++slot) {
        const int row = slot / columns;
        const QRectF cell(area.topLeft() + QPointF(slot % columns * size.width(), row * size.height()), size);
        const int block = slot / occupancy.warpsPerBlock;
        const bool taken = slot < occupancy.warpsPerSm();
        paintCell(painter, cell, taken ? seriesColor(block) : theme().grid,
                  taken && inLast == warpSize ? QString::number(block) : "");
        if (taken && inLast < warpSize && (slot + 1) % occupancy.warpsPerBlock == 0)
            paintCell(painter, partOf(cell, inLast, warpSize, warpSize), wasted());
    }
}

void paintRegisters(QPainter& painter, QRectF area, const LaunchQuestion& question,
                    const Occupancy& occupancy)
{
    const Architecture& sm = question.architecture();
    // The first generation gives registers to whole blocks.
    const bool byBlock = sm.capability.major == 1;
    const int parts = byBlock ? 1 : sm.registerPartitions();
    const int perBlock = byBlock ? 1 : occupancy.warpsPerBlock;
    const std::int64_t taken = occupancy.registersPerBlock / perBlock;
    const std::int64_t asked =
        std::int64_t{question.block.registersPerThread} * warpSize * occupancy.warpsPerBlock / perBlock;
    const int units = occupancy.blocksPerSm * perBlock;
    paintCaption(painter, area, "Registers",
                 qt(fmt::format("{} of {}; {} lost", withCommas(taken * units), withCommas(sm.registersPerSm),
                                withCommas((taken - asked) * units))));
    const auto barOf = [&](int part) {
        return QRectF(area.left(), area.top() + area.height() * part / parts, area.width(),
                      area.height() / parts);
    };
    for (int part = 0; part < parts; ++part)
        paintCell(painter, barOf(part), theme().grid);
    for (int unit = 0; unit < units && taken > 0; ++unit) {
        const std::int64_t from = unit / parts * taken;
        paintCell(painter, partOf(barOf(unit % parts), from, from + taken, sm.registersPerSm / parts),
                  seriesColor(unit / perBlock));
        if (taken > asked)
            paintCell(painter,
                      partOf(barOf(unit % parts), from + asked, from + taken, sm.registersPerSm / parts),
                      wasted());
    }
}

void paintShared(QPainter& painter, QRectF area, const LaunchQuestion& question, const Occupancy& occupancy)
{
    const Bytes whole = question.architecture().sharedPerSm;
    const Bytes taken = occupancy.sharedPerBlock;
    paintCaption(painter, area, "Shared memory",
                 qt(fmt::format("{} of {}; {} lost", formatBytes(taken * occupancy.blocksPerSm),
                                formatBytes(occupancy.carveOut),
                                formatBytes((taken - question.block.shared) * occupancy.blocksPerSm))));
    paintCell(painter, area, theme().grid);
    if (occupancy.carveOut < whole)
        paintCell(painter, partOf(area, occupancy.carveOut, whole, whole), theme().border, "given to L1");
    for (int block = 0; block < occupancy.blocksPerSm && taken > 0; ++block) {
        paintCell(painter, partOf(area, block * taken, (block + 1) * taken, whole), seriesColor(block));
        if (taken > question.block.shared)
            paintCell(painter,
                      partOf(area, block * taken + question.block.shared, (block + 1) * taken, whole),
                      wasted());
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

void paintWarpCut(QPainter& painter, QRectF area, const BlockSides& sides)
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
    const int width = isRow ? (threads > 256 ? 2 : 1) * warpSize : sides[0];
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
    const std::array<std::pair<double, const char*>, 5> shares{{{use->working, "working"},
                                                                {use->idleLanes, "idle lanes"},
                                                                {use->tail, "the tail"},
                                                                {use->emptySlots, "empty warp slots"},
                                                                {use->unusedSms, "idle SMs"}}};
    const std::array colors{theme().accent, seriesColor(6), seriesColor(1), seriesColor(4), theme().border};
    std::vector<std::pair<QBrush, QString>> keys;
    for (std::size_t i = 0; i < shares.size(); ++i)
        keys.emplace_back(colors.at(i), qt(formatPercent(shares.at(i).first) + " " + shares.at(i).second));
    paintLegend(painter, area, keys);
    double x = area.left();
    for (std::size_t i = 0; i < shares.size(); ++i) {
        const double width = area.width() * shares.at(i).first;
        if (width > 0)
            paintCell(painter, {x, area.top(), width, area.height()}, colors.at(i));
        x += width;
    }
}

} // namespace warpline::ui
