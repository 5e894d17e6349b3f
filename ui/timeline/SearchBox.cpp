#include "ui/timeline/SearchBox.h"

#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/timeline/TimelineView.h"

#include <QKeyEvent>
#include <fmt/format.h>

namespace warpline::ui {

SearchBox::SearchBox(TimelineView& view) : m_view(view), m_count(named(mutedLabel(), "Matches"))
{
    setAccessibleName("Search");
    setPlaceholderText("Search");
    setToolTip("Find kernels, copies, calls and ranges by name (Ctrl+F). Enter goes to the next match.");
    setAcceptDrops(false);
    setProperty("boxed", true);
    m_count->setParent(this);
    m_debounce.setSingleShot(true);
    m_debounce.setInterval(120);
    connect(&m_debounce, &QTimer::timeout, this, &SearchBox::find);
    connect(this, &QLineEdit::textEdited, this, [this] {
        m_exactName.reset();
        m_debounce.start();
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
    m_debounce.stop();
    m_exactName.reset();
    m_matches.clear();
    showCount({});
}

void SearchBox::find()
{
    m_debounce.stop();
    if (m_view.scene().empty())
        return;
    emit aboutToHighlight();
    const Shown& shown = *m_view.scene().back().shown;
    Matches matches =
        search(shown.trace(), m_exactName.value_or(text().toStdString()), m_exactName.has_value());
    if (const auto& part = shown.result->part) {
        std::erase_if(matches.items, [&](ItemRef item) {
            const Interval time = timeOf(shown.trace(), item);
            return time.end < part->extent.start || time.start > part->extent.end;
        });
    }
    m_view.highlight(matches);
    m_matches = std::move(matches.items);
    m_currentMatch.reset();
    const QString count = m_matches.empty() ? "none" : qt(withCommas(std::ssize(m_matches)));
    showCount(text().trimmed().isEmpty() ? "" : count);
}

void SearchBox::step(int direction)
{
    if (m_debounce.isActive())
        find();
    if (m_matches.empty())
        return;
    const std::size_t count = m_matches.size();
    const std::size_t firstMatch = direction > 0 ? 0 : count - 1;
    m_currentMatch = m_currentMatch ? (*m_currentMatch + count + direction) % count : firstMatch;
    m_view.select(Selection{m_view.scene().size() - 1, m_matches[*m_currentMatch]});
    showCount(qt(fmt::format("{}/{}", *m_currentMatch + 1, withCommas(std::ssize(m_matches)))));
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
