#include "ui/capture/ShareList.h"

#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/timeline/Painters.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace warpline::ui {
namespace {

QColor colorOfTone(ListRow::Tone tone, const QColor& usual)
{
    if (tone == ListRow::Tone::Good)
        return theme().good;
    return tone == ListRow::Tone::Warning ? theme().warning : usual;
}

void paintListRow(QPainter& painter, QRectF line, const ListRow& row)
{
    const Theme& colors = theme();
    const QFont font = painter.font();
    if (!row.verb.empty())
        paintBadge(painter, line, qt(row.verb), colors.accent);
    if (row.share > 0) {
        const double width = std::max(line.width() * std::min(row.share, 1.0), 1.0);
        painter.fillRect(QRectF(line.left(), line.bottom() - 3, width, 2),
                         blended(colorOfTone(row.tone, colors.accent), colors.card, 0.6));
    }
    line.adjust(0, 0, 0, -2);
    paintWords(painter, line, qt(row.value), colorOfTone(row.tone, colors.text), Qt::AlignRight);
    painter.setFont(scaledFont(font, 0.88));
    if (!row.remark.empty())
        paintWords(painter, line, qt(row.remark), colorOfTone(row.tone, colors.muted), Qt::AlignRight);
    // The names of ranges and kernels often differ only in their ends.
    painter.setFont(font);
    paintLabel(painter, line, QFontMetricsF(font).elidedText(qt(row.name), Qt::ElideMiddle, line.width()),
               colors.text, Qt::TextSingleLine);
}

} // namespace

class ShareList::Model final : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    void set(std::size_t count, std::function<ListRow(std::size_t)> rowAt)
    {
        beginResetModel();
        m_count = static_cast<int>(count);
        m_rowAt = std::move(rowAt);
        endResetModel();
    }

    ListRow rowAt(const QModelIndex& index) const { return m_rowAt(index.row()); }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : m_count; }

    QVariant data(const QModelIndex& index, int role) const override
    {
        if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
            return {};
        const ListRow row = rowAt(index);
        if (role == Qt::ToolTipRole)
            return tip(row.help.empty() ? row.name : row.help);
        return qt(row.name + ' ' + row.remark + ' ' + row.value).simplified();
    }

private:
    int m_count = 0;
    std::function<ListRow(std::size_t)> m_rowAt;
};

class ShareList::Delegate final : public QStyledItemDelegate {
public:
    explicit Delegate(ShareList& list) : QStyledItemDelegate(&list), m_list(list) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override
    {
        return {1, option.fontMetrics.height() + 8};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const Theme& colors = theme();
        const ListRow row = m_list.m_model->rowAt(index);
        const bool isPointedAt = (option.state & (QStyle::State_MouseOver | QStyle::State_HasFocus)) != 0;
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        if (row.isCurrent)
            painter->fillRect(option.rect, blended(colors.accent, colors.card, 0.18));
        else if (isPointedAt && row.onClick)
            painter->fillRect(option.rect, blended(colors.text, colors.card, 0.06));
        QRectF line = QRectF(option.rect).adjusted(row.isIndented ? 18 : 3, 0, -3, 0);
        if (row.tone == ListRow::Tone::Heading) {
            painter->setFont(scaledFont(option.font, 0.88, true));
            line.adjust(0, 4, 0, 0);
            paintWords(*painter, line, qt(row.value), colors.muted, Qt::AlignRight);
            paintWords(*painter, line, qt(row.name), colors.muted, Qt::AlignLeft);
        } else {
            painter->setFont(scaledFont(option.font, 0.95));
            paintListRow(*painter, line, row);
        }
        painter->restore();
    }

private:
    ShareList& m_list;
};

ShareList::ShareList(const QString& accessibleName) : m_model(new Model(this))
{
    setAccessibleName(accessibleName);
    setModel(m_model);
    setItemDelegate(new Delegate(*this));
    setFrameShape(QFrame::NoFrame);
    setUniformItemSizes(true);
    setSelectionMode(QAbstractItemView::NoSelection);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    viewport()->setAttribute(Qt::WA_Hover);
    connect(this, &QListView::clicked, this, &ShareList::choose);
}

void ShareList::setRows(std::size_t count, std::function<ListRow(std::size_t)> rowAt)
{
    const int scrolled = verticalScrollBar()->value();
    const int current = currentIndex().row();
    m_model->set(count, std::move(rowAt));
    setCurrentIndex(m_model->index(current));
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

void ShareList::setRows(std::vector<ListRow> rows)
{
    const std::size_t count = rows.size();
    setRows(count, [all = std::move(rows)](std::size_t index) { return all[index]; });
}

void ShareList::choose(const QModelIndex& index)
{
    if (!index.isValid())
        return;
    // The row is a copy, since its function may replace the list's rows.
    if (const ListRow row = m_model->rowAt(index); row.onClick)
        row.onClick();
}

void ShareList::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter || event->key() == Qt::Key_Space)
        choose(currentIndex());
    else
        QListView::keyPressEvent(event);
}

} // namespace warpline::ui
