#include "ui/timeline/SearchBox.h"

#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/timeline/TimelineView.h"

#include <QKeyEvent>
#include <QLabel>
#include <fmt/format.h>

namespace warpline::ui {

SearchBox::SearchBox(TimelineView& view) : m_view(view), m_count(mutedLabel())
{
    setAccessibleName("Search");
    setPlaceholderText("Search");
    setToolTip("Kernels, copies, calls and ranges by name (Ctrl+F). Enter goes to the next.");
    setAcceptDrops(false);
    setProperty("boxed", true);
    m_count->setParent(this);
    m_count->setAccessibleName("Matches");
    m_pause.setSingleShot(true);
    m_pause.setInterval(120);
    connect(&m_pause, &QTimer::timeout, this, &SearchBox::find);
    connect(this, &QLineEdit::textEdited, this, [this] {
        m_exactName.reset();
        m_pause.start();
    });
}

void SearchBox::begin()
{
    setFocus();
    selectAll();
}

void SearchBox::findExactly(const std::string& name)
{
    m_exactName = name;
    setText(qt(shortKernelName(name)));
    setCursorPosition(0);
    find();
}

void SearchBox::repeat()
{
    if (!text().isEmpty())
        find();
}

void SearchBox::forget()
{
    clear();
    m_pause.stop();
    m_exactName.reset();
    m_matches.clear();
    showCount({});
}

void SearchBox::find()
{
    m_pause.stop();
    if (m_view.scene().empty())
        return;
    emit aboutToHighlight();
    Matches matches = search(m_view.scene().back().shown->trace(), m_exactName.value_or(text().toStdString()),
                             m_exactName.has_value());
    const Shown& shown = *m_view.scene().back().shown;
    if (const auto& part = shown.result->part) {
        std::erase_if(matches.items, [&](ItemRef item) {
            return timeOf(shown.trace(), item).end < part->extent.start ||
                   timeOf(shown.trace(), item).start > part->extent.end;
        });
    }
    m_view.highlight(matches);
    m_matches = std::move(matches.items);
    m_place.reset();
    showCount(text().trimmed().isEmpty() ? ""
              : m_matches.empty()        ? "none"
                                         : qt(withCommas(std::ssize(m_matches))));
}

void SearchBox::step(int direction)
{
    if (m_pause.isActive())
        find();
    if (m_matches.empty())
        return;
    const std::size_t count = m_matches.size();
    m_place = m_place ? (*m_place + count + direction) % count : direction > 0 ? 0 : count - 1;
    m_view.select(Selection{m_view.scene().size() - 1, m_matches[*m_place]});
    showCount(qt(fmt::format("{}/{}", *m_place + 1, withCommas(std::ssize(m_matches)))));
}

void SearchBox::showCount(const QString& count)
{
    m_count->setText(count);
    m_count->adjustSize();
    m_count->move(width() - m_count->width() - 6, (height() - m_count->height()) / 2);
    setTextMargins(0, 0, m_count->width() + 2, 0);
}

void SearchBox::resizeEvent(QResizeEvent* event)
{
    QLineEdit::resizeEvent(event);
    showCount(m_count->text());
}

void SearchBox::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        return step(event->modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
    if (event->key() != Qt::Key_Escape)
        return QLineEdit::keyPressEvent(event);
    forget();
    find();
    m_view.setFocus();
}

} // namespace warpline::ui
