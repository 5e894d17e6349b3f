#include "ui/inside/Pictures.h"

#include "engine/gpu/Arithmetic.h"
#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"

#include <QPainter>
#include <fmt/format.h>

#include <tuple>

namespace warpline::ui {
namespace {

constexpr double gap = 10;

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

/// Says how many blocks one resource has room for, and frames it if it is the limit. It shrinks the area.
void paintResourceCaption(QPainter& painter, QRectF& area, const OccupancyAnswer& occupancy, Limiter limiter,
                          const std::string& figures)
{
    std::string title(titleOf(limiter, occupancy.isRounded));
    if (const std::optional<int> allowed = occupancy.allowedBy(limiter))
        title += ": room for " + counted(*allowed, "block");
    const QFont usual = painter.font();
    if (std::ranges::count(occupancy.limiters, limiter) > 0) {
        title += " (the limit)";
        painter.fillRect(area.adjusted(-4, -2, 4, 4), blended(theme().warning, theme().card, 0.22));
        painter.setFont(scaledFont(usual, 1, true));
    }
    const QFontMetricsF metrics(painter.font());
    const QRectF line(area.topLeft(), QSizeF(area.width(), metrics.height() + 3));
    paintLabel(painter, line, metrics.elidedText(qt(title), Qt::ElideRight, line.width()), theme().text);
    const double room = line.width() - metrics.horizontalAdvance(qt(title)) - 12;
    painter.setFont(usual);
    // The figures lose their last clause, and then give way.
    for (const QString& text : {qt(figures), qt(figures).section(';', 0, 0)}) {
        if (painter.fontMetrics().horizontalAdvance(text) <= room) {
            paintLabel(painter, line, text, theme().muted, Qt::AlignRight);
            break;
        }
    }
    area.setTop(line.bottom());
}

/// A bar of `capacity`, of which each block takes `each`.
void paintShares(QPainter& painter, const QRectF& bar, int blocks, std::int64_t each, std::int64_t capacity)
{
    constexpr int maxNumbered = 64;
    for (int block = 0; block < blocks && each > 0; ++block)
        paintCell(painter, partOf(bar, block * each, (block + 1) * each, capacity), seriesColor(block),
                  blocks <= maxNumbered ? QString::number(block) : QString());
}

std::string usedOf(const std::string& used, const std::string& whole, const std::string& lost = "0",
                   const char* why = "rounding")
{
    return fmt::format("{} of {} used{}", used, whole,
                       lost.starts_with('0') ? "" : fmt::format("; {} of them for {}", lost, why));
}

void paintBlockSlots(QPainter& painter, QRectF area, const LaunchQuestion& question,
                     const OccupancyAnswer& occupancy)
{
    const int capacity = question.architecture().blocksPerSm;
    paintResourceCaption(painter, area, occupancy, Limiter::Blocks,
                         usedOf(withCommas(occupancy.blocksPerSm), withCommas(capacity)));
    for (int slot = 0; slot < capacity; ++slot)
        paintCell(painter, partOf(area, slot, slot + 1, capacity), theme().grid);
    paintShares(painter, area, occupancy.blocksPerSm, 1, capacity);
}

void paintSlots(QPainter& painter, QRectF area, const LaunchQuestion& question,
                const OccupancyAnswer& occupancy)
{
    const int unit = question.rounds ? warpSize : 1;
    paintResourceCaption(
        painter, area, occupancy, Limiter::Warps,
        usedOf(withCommas(occupancy.threadsPerSm() / unit), withCommas(occupancy.threadSlots / unit)));
    if (!question.rounds) {
        paintCell(painter, area, theme().grid);
        return paintShares(painter, area, occupancy.blocksPerSm, occupancy.threadsPerBlock,
                           occupancy.threadSlots);
    }
    const int columns = occupancy.warpSlots > 128 ? 64 : 16;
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
                    const OccupancyAnswer& occupancy)
{
    const Architecture sm = question.architecture();
    // Compute capability 1.x allocates registers per block, and later ones per warp.
    const bool byBlock = sm.capability.major == 1 || !question.rounds;
    const int partitions = byBlock ? 1 : sm.registerPartitions();
    const int unitsPerBlock = byBlock ? 1 : occupancy.warpsPerBlock;
    const int units = occupancy.blocksPerSm * unitsPerBlock;
    const std::int64_t allocated = occupancy.registersPerBlock / unitsPerBlock;
    const std::int64_t requested =
        std::int64_t{question.block.registersPerThread} * occupancy.threadsPerBlock / unitsPerBlock;
    paintResourceCaption(painter, area, occupancy, Limiter::Registers,
                         usedOf(withCommas(allocated * units), withCommas(sm.registersPerSm),
                                withCommas((allocated - requested) * units)));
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

void paintShared(QPainter& painter, QRectF area, const LaunchQuestion& question,
                 const OccupancyAnswer& occupancy)
{
    const Bytes capacity = question.architecture().sharedPerSm;
    const Bytes allocated = occupancy.sharedPerBlock;
    const Bytes requested = question.block.shared;
    paintResourceCaption(
        painter, area, occupancy, Limiter::Shared,
        usedOf(formatBytes(allocated * occupancy.blocksPerSm), formatBytes(occupancy.carveOut),
               formatBytes((allocated - requested) * occupancy.blocksPerSm),
               question.architecture().reservedShared() > 0 ? "CUDA's own use and rounding" : "rounding"));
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
    const OccupancyAnswer occupancy = answer(question);
    std::vector<std::pair<QBrush, QString>> keys{{seriesColor(0), "a colour for each block"},
                                                 {theme().grid, "free"}};
    if (question.rounds)
        keys.emplace_back(wasted(), "wasted: rounded up or reserved");
    paintLegend(painter, area, keys);
    area.adjust(4, 2, -4, -6);

    struct Resource {
        decltype(&paintSlots) paint;
        double weight;
    };
    const MadeUpSm limits = question.madeUp.value_or(limitsOf(question.architecture()));
    const double gridWeight = question.rounds ? 2.4 : 1;
    std::vector<Resource> resources{{paintSlots, gridWeight}};
    if (limits.registers > 0)
        resources.push_back({paintRegisters, gridWeight});
    if (limits.shared > 0)
        resources.push_back({paintShared, 1});
    if (limits.blocks > 0)
        resources.push_back({paintBlockSlots, 1});
    const double caption = painter.fontMetrics().height() + 3;
    double weights = 0;
    for (const Resource& resource : resources)
        weights += resource.weight;
    const double room =
        std::max(area.height() + gap - static_cast<double>(resources.size()) * (caption + gap), 0.0);
    for (const Resource& resource : resources)
        resource.paint(painter, takeTop(area, caption + room * resource.weight / weights), question,
                       occupancy);
}

void paintBlockWarps(QPainter& painter, QRectF area, const BlockSides& sides)
{
    const std::int64_t threads = std::int64_t{sides[0]} * sides[1] * sides[2];
    if (threads > MadeUpSm::maxThreads)
        return;
    const auto lanes = static_cast<int>(roundUp(threads, warpSize));
    paintCaption(painter, area, "The block's threads, a colour for each warp",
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
    const int width = isRow ? warpSize : sides[0];
    const auto height = static_cast<int>(isRow ? divideRoundingUp(threads, width) : sides[1]);
    const QSizeF cell(area.width() / ((width + 1) * sides[2] - 1), area.height() / height);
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
    paintCaption(painter, area, "The GPU's thread slots over the whole grid",
                 qt(fmt::format("{:.2f} waves over {}; the last has {}", use->waves,
                                counted(question.sms, "SM"), counted(use->blocksInLastWave, "block"))));
    const std::array shares{std::tuple{use->working, " working", theme().accent},
                            std::tuple{use->idleLanes, " idle lanes", seriesColor(6)},
                            std::tuple{use->tail, " last wave not full", seriesColor(1)},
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
