#include "ui/inside/BlocksPicture.h"

#include "engine/reports/Headline.h"
#include "ui/Text.h"
#include "ui/Theme.h"

#include <QKeyEvent>
#include <QPainter>

namespace warpline::ui {

BlocksPicture::BlocksPicture() : Canvas("Blocks on SMs")
{
    setFocusPolicy(Qt::StrongFocus);
}

QString BlocksPicture::showRun(const Run& run)
{
    m_blocks = blocksOf(run);
    QString text = run.hasKnobs() ? "This run has no instrumented launch. A cold start, a run without bars "
                                    "and a wrong result get none."
                                  : "A profiler's trace does not say where blocks ran.";
    if (run.sourceProgram() != nullptr)
        text = "This run does not say where blocks ran. A kernel on a simulated device does.";
    if (m_blocks) {
        text = qt(describeBlocks(*m_blocks, run));
        m_maxResidentBlocks =
            std::max(computeOccupancy(run.device.architecture(), m_blocks->resources).blocksPerSm, 1);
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

QColor BlocksPicture::colorOf(const BlockRecord& record) const
{
    if (!m_hasChildGrids)
        return theme().accent;
    // The eighth series colour is too close to a parent's.
    return record.parent == 0 ? theme().text : seriesColor((record.parent - 1) % 7);
}

void BlocksPicture::paintAllSms(QPainter& painter, const QRectF& area, const BlockTrace& blocks) const
{
    // A sample's cells are wide enough to hold several of its blocks.
    const auto perSm = static_cast<int>(std::ssize(blocks.records) / blocks.sms);
    const int columns =
        std::max(1, blocks.every > 1 ? std::min(qRound(area.width()), perSm / 6) : qRound(area.width()));
    std::vector<double> resident(static_cast<std::size_t>(columns) * blocks.sms);
    std::vector<const BlockRecord*> latest(resident.size());
    for (const BlockRecord& record : blocks.records) {
        const double from = ratio(record.start, blocks.length) * columns;
        const double to = ratio(record.end, blocks.length) * columns;
        for (int column = std::min(qFloor(from), columns - 1);
             column < columns && (column < to || column == qFloor(from)); ++column) {
            const std::size_t cell = static_cast<std::size_t>(record.sm) * columns + column;
            resident[cell] += std::min<double>(to, column + 1) - std::max<double>(from, column);
            latest[cell] = &record;
        }
    }
    QImage image(columns, blocks.sms, QImage::Format_RGB32);
    image.fill(theme().grid);
    for (std::size_t cell = 0; cell < resident.size(); ++cell) {
        if (latest[cell] == nullptr)
            continue;
        const double share =
            std::min(1.0, resident[cell] * static_cast<double>(blocks.every) / m_maxResidentBlocks);
        const double faintest = m_hasChildGrids ? 0.65 : 0.15;
        image.setPixelColor(static_cast<int>(cell % columns), static_cast<int>(cell / columns),
                            blended(colorOf(*latest[cell]), theme().card, faintest + (1 - faintest) * share));
    }
    painter.drawImage(area, image);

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
    const QColor partlyFull = blended(theme().accent, theme().card, 0.4);
    std::vector<std::pair<QBrush, QString>> keys{{theme().accent, "full"}, {partlyFull, "partly full"}};
    if (m_hasChildGrids)
        keys = {{theme().text, "a parent"}, {seriesColor(0), "children, a colour for each grid"}};
    keys.emplace_back(theme().grid, "idle");
    paintLegend(painter, area, keys);

    const double line = painter.fontMetrics().height() + 3;
    const QRectF axis(area.left(), area.bottom() - line, area.width(), line);
    paintLabel(painter, axis, "0", theme().muted);
    paintLabel(painter, axis, qt(formatDuration(blocks.length / 2)), theme().muted, Qt::AlignHCenter);
    paintLabel(painter, axis, qt(formatDuration(blocks.length)), theme().muted, Qt::AlignRight);
    area.setBottom(axis.top());

    m_allSmsArea = area.adjusted(0, 0, 0, -area.height() * 0.36);
    area.setTop(m_allSmsArea.bottom() + 3);
    paintCaption(painter, m_allSmsArea, QString("All %1 SMs, one to a row").arg(blocks.sms),
                 painter.device() == this ? "click a row" : "");
    paintAllSms(painter, m_allSmsArea, blocks);
    paintCaption(painter, area,
                 QString("SM %1, with %2").arg(m_chosenSm).arg(qt(counted(m_maxResidentBlocks, "place"))),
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
