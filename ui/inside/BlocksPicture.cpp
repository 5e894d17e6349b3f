#include "ui/inside/BlocksPicture.h"

#include "engine/reports/Headline.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/figure/Exporting.h"

#include <QKeyEvent>
#include <QPainter>
#include <fmt/format.h>

namespace warpline::ui {

BlocksPicture::BlocksPicture() : Canvas("Blocks on SMs")
{
    setFocusPolicy(Qt::StrongFocus);
}

QString BlocksPicture::showRun(const Run& run)
{
    m_blocks = blocksOf(run);
    QString text = "It launches no kernel.";
    if (run.trace.source != Source::Simulated)
        text = "A real GPU records its blocks in one more launch. That is left out after a cold start, a run "
               "without bars or a wrong result.";
    if (m_blocks) {
        constexpr std::int64_t maxColorChanges = 40;
        text = qt(describeBlocks(*m_blocks, run));
        m_maxResidentBlocks =
            std::max(computeOccupancy(run.device.architecture(), m_blocks->resources).blocksPerSm, 1);
        m_wavesPerColor =
            std::max<std::int64_t>(divideRoundingUp(m_blocks->blocks / waveSize(), maxColorChanges), 1);
        m_blocks->length = std::max<Nanoseconds>(m_blocks->length, 1);
        std::ranges::stable_sort(m_blocks->records, {}, &BlockRecord::start);
        m_hasChildGrids =
            std::ranges::any_of(m_blocks->records, [](const BlockRecord& each) { return each.parent > 0; });
    }
    chooseSm(m_chosenSm);
    return text;
}

void BlocksPicture::chooseSm(int sm)
{
    m_chosenSm = m_blocks ? std::clamp(sm, 0, m_blocks->sms - 1) : 0;
    update();
}

std::int64_t BlocksPicture::waveSize() const
{
    return std::int64_t{m_maxResidentBlocks} * std::max(m_blocks->sms, 1);
}

std::int64_t BlocksPicture::waveOf(const BlockRecord& record) const
{
    return (&record - m_blocks->records.data()) * m_blocks->every / waveSize();
}

bool BlocksPicture::isInPartialWave(const BlockRecord& record) const
{
    return waveOf(record) >= m_blocks->blocks / waveSize();
}

QColor BlocksPicture::colorOf(const BlockRecord& record) const
{
    // The eighth series colour is too close to a parent's.
    if (m_hasChildGrids)
        return record.parent == 0 ? theme().text : seriesColor((record.parent - 1) % 7);
    if (isInPartialWave(record))
        return seriesColor(1);
    return seriesColor(waveOf(record) / m_wavesPerColor % 2 == 0 ? 0 : 2);
}

std::vector<std::pair<QBrush, QString>> BlocksPicture::legend() const
{
    if (m_hasChildGrids)
        return {{theme().text, "a parent"},
                {seriesColor(0), "children, a colour for each grid"},
                {theme().grid, "idle"}};
    const std::int64_t fullWaves = m_blocks->blocks / waveSize();
    const std::string waves = m_wavesPerColor == 1 ? "full wave" : counted(m_wavesPerColor, "full wave");
    std::vector<std::pair<QBrush, QString>> keys;
    if (fullWaves > 0)
        keys.emplace_back(seriesColor(0), qt(m_wavesPerColor == 1 ? "a " + waves : waves));
    if (fullWaves > 1)
        keys.emplace_back(seriesColor(2), "the next");
    if (const std::int64_t rest = m_blocks->blocks % waveSize(); rest > 0)
        keys.emplace_back(seriesColor(1), qt(fmt::format("a partial wave, with {} of {}", withCommas(rest),
                                                         counted(waveSize(), "block"))));
    keys.emplace_back(theme().grid, "idle (a paler colour is a partly filled SM)");
    return keys;
}

/// Each wave's number stands over the middle of its blocks, where there is room for it.
void BlocksPicture::paintWaveNumbers(QPainter& painter, const QRectF& strip, const BlockTrace& blocks) const
{
    std::map<std::int64_t, std::pair<double, int>> middles;
    for (const BlockRecord& record : blocks.records) {
        auto& [sum, count] = middles[waveOf(record)];
        sum += ratio(record.start + record.end, 2 * blocks.length);
        ++count;
    }
    double takenUpTo = -std::numeric_limits<double>::infinity();
    for (const auto& [wave, middle] : middles) {
        const QString text = wave == 0 ? "wave 1" : qt(withCommas(wave + 1));
        const double width = painter.fontMetrics().horizontalAdvance(text);
        const double left =
            std::max(strip.left() + strip.width() * middle.first / middle.second - width / 2, strip.left());
        if (left < takenUpTo || left + width > strip.right() ||
            (wave % m_wavesPerColor != 0 && m_wavesPerColor > 1))
            continue;
        paintLabel(painter, {left, strip.top(), width + 2, strip.height()}, text, theme().muted);
        takenUpTo = left + width + strip.height() / 2;
    }
}

void BlocksPicture::paintAllSms(QPainter& painter, const QRectF& area, const BlockTrace& blocks) const
{
    // A sample's cells are wide enough to hold several of its blocks.
    const auto perSm = static_cast<int>(std::ssize(blocks.records) / blocks.sms);
    const int columns =
        std::max(1, blocks.every > 1 ? std::min(qRound(area.width()), perSm / 6) : qRound(area.width()));
    std::vector<double> resident(static_cast<std::size_t>(columns) * blocks.sms);
    // Each cell takes the colour of the middle one of its blocks, so that a wave's edge falls where half of
    // it has begun.
    std::vector<std::int64_t> indexSums(resident.size());
    std::vector<int> counts(resident.size());
    for (const BlockRecord& record : blocks.records) {
        const double from = ratio(record.start, blocks.length) * columns;
        const double to = ratio(record.end, blocks.length) * columns;
        for (int column = std::min(qFloor(from), columns - 1);
             column < columns && (column < to || column == qFloor(from)); ++column) {
            const std::size_t cell = static_cast<std::size_t>(record.sm) * columns + column;
            resident[cell] += std::min<double>(to, column + 1) - std::max<double>(from, column);
            // A family's colours go by grid, so there the latest block decides alone.
            if (m_hasChildGrids)
                indexSums[cell] = counts[cell] = 0;
            indexSums[cell] += &record - blocks.records.data();
            ++counts[cell];
        }
    }
    QImage image(columns, blocks.sms, QImage::Format_RGB32);
    image.fill(theme().grid);
    for (std::size_t cell = 0; cell < resident.size(); ++cell) {
        if (counts[cell] == 0)
            continue;
        const double share =
            std::min(1.0, resident[cell] * static_cast<double>(blocks.every) / m_maxResidentBlocks);
        const double faintest = m_hasChildGrids ? 0.65 : 0.3;
        image.setPixelColor(static_cast<int>(cell % columns), static_cast<int>(cell / columns),
                            blended(colorOf(blocks.records[indexSums[cell] / counts[cell]]), theme().card,
                                    faintest + (1 - faintest) * share));
    }
    painter.drawImage(area, image);
    if (isExporting())
        return;
    const double y = area.top() + area.height() * (m_chosenSm + 0.5) / blocks.sms;
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().text);
    painter.drawPolygon(
        QPolygonF({{area.left() - 1, y}, {area.left() - 7, y - 4}, {area.left() - 7, y + 4}}));
}

void BlocksPicture::paintOneSm(QPainter& painter, const QRectF& area, const BlockTrace& blocks) const
{
    std::vector<Nanoseconds> rowEnds;
    std::vector<std::pair<const BlockRecord*, int>> placed;
    for (const BlockRecord& record : blocks.records) {
        if (record.sm != m_chosenSm)
            continue;
        auto freeRow = std::ranges::find_if(rowEnds, [&](Nanoseconds end) { return end <= record.start; });
        if (freeRow == rowEnds.end())
            freeRow = rowEnds.emplace(rowEnds.end());
        *freeRow = record.end;
        placed.emplace_back(&record, static_cast<int>(freeRow - rowEnds.begin()));
    }
    const double height = area.height() / std::max(m_maxResidentBlocks, static_cast<int>(rowEnds.size()));
    painter.fillRect(area, theme().grid);
    for (const auto& [record, row] : placed) {
        const double left = area.left() + area.width() * ratio(record->start, blocks.length);
        const double width = area.width() * ratio(record->end - record->start, blocks.length);
        paintCell(painter, {left, area.top() + row * height, width, height}, colorOf(*record));
    }
}

void BlocksPicture::draw(QPainter& painter, const QRectF& whole)
{
    if (!m_blocks)
        return;
    const BlockTrace& blocks = *m_blocks;
    QRectF area = whole.adjusted(8, 0, 0, 0);
    paintLegend(painter, area, legend());

    const double line = painter.fontMetrics().height() + 3;
    const QRectF axis(area.left(), area.bottom() - line, area.width(), line);
    paintLabel(painter, axis, "0", theme().muted);
    paintLabel(painter, axis, qt(formatDuration(blocks.length / 2)), theme().muted, Qt::AlignHCenter);
    paintLabel(painter, axis, qt(formatDuration(blocks.length)), theme().muted, Qt::AlignRight);
    area.setBottom(axis.top());

    // A small picture, such as the lab's preview, has room for the SMs alone.
    if (area.height() < 8 * line || area.width() < 24 * line) {
        m_allSmsArea = area;
        return paintAllSms(painter, area, blocks);
    }
    m_allSmsArea = area.adjusted(0, 0, 0, -area.height() * 0.36);
    area.setTop(m_allSmsArea.bottom() + 3);
    paintCaption(painter, m_allSmsArea, QString("All %1 SMs over time, one to a row").arg(blocks.sms),
                 isExporting() ? "" : "click a row to see that SM below");
    if (!m_hasChildGrids) {
        paintWaveNumbers(painter, {m_allSmsArea.topLeft(), QSizeF(m_allSmsArea.width(), line)}, blocks);
        m_allSmsArea.setTop(m_allSmsArea.top() + line);
    }
    paintAllSms(painter, m_allSmsArea, blocks);
    paintCaption(painter, area,
                 QString("SM %1, which has room for %2")
                     .arg(m_chosenSm)
                     .arg(qt(counted(m_maxResidentBlocks, "block"))),
                 blocks.every > 1 ? qt("a sample: one block in " + withCommas(blocks.every))
                                  : "each bar is a block");
    paintOneSm(painter, area, blocks);
}

void BlocksPicture::mousePressEvent(QMouseEvent* event)
{
    if (m_blocks && m_allSmsArea.contains(event->position()))
        chooseSm(
            qFloor((event->position().y() - m_allSmsArea.top()) / m_allSmsArea.height() * m_blocks->sms));
}

void BlocksPicture::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down)
        chooseSm(m_chosenSm + (event->key() == Qt::Key_Up ? -1 : 1));
    else
        QWidget::keyPressEvent(event);
}

} // namespace warpline::ui
