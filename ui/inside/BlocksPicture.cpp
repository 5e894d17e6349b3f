#include "ui/inside/BlocksPicture.h"

#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QKeyEvent>
#include <QPainter>

namespace warpline::ui {

BlocksPicture::BlocksPicture() : Canvas("Blocks on SMs")
{
    setFocusPolicy(Qt::StrongFocus);
}

void BlocksPicture::setBlocks(std::optional<BlockTrace> blocks, int places)
{
    m_blocks = std::move(blocks);
    m_places = std::max(places, 1);
    if (m_blocks) {
        m_blocks->length = std::max<Nanoseconds>(m_blocks->length, 1);
        std::ranges::stable_sort(m_blocks->records, {}, &BlockRecord::start);
        m_isFamily =
            std::ranges::any_of(m_blocks->records, [](const BlockRecord& each) { return each.parent > 0; });
    }
    chooseSm(m_sm);
}

void BlocksPicture::chooseSm(int sm)
{
    m_sm = m_blocks ? std::clamp(sm, 0, m_blocks->sms - 1) : 0;
    update();
}

QColor BlocksPicture::colorOf(const BlockRecord& record) const
{
    // The last of the colours is too close to a parent's.
    return !m_isFamily          ? theme().accent
           : record.parent == 0 ? theme().text
                                : seriesColor((record.parent - 1) % 7);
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
        const double share = std::min(1.0, resident[cell] * static_cast<double>(blocks.every) / m_places);
        const double least = m_isFamily ? 0.65 : 0.15;
        image.setPixelColor(static_cast<int>(cell % columns), static_cast<int>(cell / columns),
                            blended(colorOf(*latest[cell]), theme().card, least + (1 - least) * share));
    }
    painter.drawImage(area, image);

    const double y = area.top() + area.height() * (m_sm + 0.5) / blocks.sms;
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().text);
    painter.drawPolygon(
        QPolygonF({{area.left() - 1, y}, {area.left() - 7, y - 4}, {area.left() - 7, y + 4}}));
}

void BlocksPicture::paintOneSm(QPainter& painter, const QRectF& area, const BlockTrace& blocks) const
{
    std::vector<Nanoseconds> ends;
    std::vector<std::pair<const BlockRecord*, std::ptrdiff_t>> placed;
    for (const BlockRecord& record : blocks.records) {
        if (record.sm != m_sm)
            continue;
        auto free = std::ranges::find_if(ends, [&](Nanoseconds end) { return end <= record.start; });
        free = free != ends.end() ? free : ends.emplace(ends.end());
        *free = record.end;
        placed.emplace_back(&record, free - ends.begin());
    }
    const double height =
        area.height() / static_cast<double>(std::max<std::ptrdiff_t>(m_places, std::ssize(ends)));
    painter.fillRect(area, theme().grid);
    for (const auto& [record, row] : placed) {
        paintCell(painter,
                  {area.left() + area.width() * ratio(record->start, blocks.length),
                   area.top() + static_cast<double>(row) * height,
                   area.width() * ratio(record->end - record->start, blocks.length), height},
                  colorOf(*record));
    }
}

void BlocksPicture::draw(QPainter& painter, const QRectF& whole)
{
    if (!m_blocks)
        return;
    const BlockTrace& blocks = *m_blocks;
    QRectF area = whole.adjusted(8, 0, 0, 0);
    if (m_isFamily)
        paintLegend(painter, area,
                    {{theme().text, "a parent"},
                     {seriesColor(0), "children, a colour for each grid"},
                     {theme().grid, "idle"}});
    else
        paintLegend(painter, area,
                    {{theme().accent, "full"},
                     {blended(theme().accent, theme().card, 0.4), "partly full"},
                     {theme().grid, "idle"}});

    const double line = painter.fontMetrics().height() + 3;
    const QRectF axis(area.left(), area.bottom() - line, area.width(), line);
    painter.setPen(theme().muted);
    painter.drawText(axis, Qt::AlignLeft | Qt::AlignVCenter, "0");
    painter.drawText(axis, Qt::AlignCenter, qt(formatDuration(blocks.length / 2)));
    painter.drawText(axis, Qt::AlignRight | Qt::AlignVCenter, qt(formatDuration(blocks.length)));
    area.setBottom(axis.top());

    m_rows = area.adjusted(0, 0, 0, -area.height() * 0.36);
    area.setTop(m_rows.bottom() + 3);
    paintCaption(painter, m_rows, QString("All %1 SMs, one to a row").arg(blocks.sms),
                 painter.device() == this ? "click a row" : "");
    paintAllSms(painter, m_rows, blocks);
    paintCaption(painter, area, QString("SM %1, with %2").arg(m_sm).arg(qt(counted(m_places, "place"))),
                 blocks.every > 1 ? qt("a sample: one block in " + withCommas(blocks.every))
                                  : "each bar is a block");
    paintOneSm(painter, area, blocks);
}

void BlocksPicture::mousePressEvent(QMouseEvent* event)
{
    if (m_blocks && m_rows.contains(event->position()))
        chooseSm(qFloor((event->position().y() - m_rows.top()) / m_rows.height() * m_blocks->sms));
}

void BlocksPicture::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down)
        chooseSm(m_sm + (event->key() == Qt::Key_Up ? -1 : 1));
    else
        QWidget::keyPressEvent(event);
}

} // namespace warpline::ui
