#include "ui/lessons/CardButton.h"

#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QKeyEvent>
#include <QPainter>
#include <QTextDocumentFragment>

namespace warpline::ui {
namespace {

constexpr int cardPadding = 7;

} // namespace

CardButton::CardButton(const QString& accessibleName) : m_text(wrapping(new QLabel))
{
    setAccessibleName(accessibleName);
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    setFocusPolicy(Qt::StrongFocus);
    m_text->setTextFormat(Qt::RichText);
    m_text->setAttribute(Qt::WA_TransparentForMouseEvents);
    setContents(*this, {}, vbox({{m_text}}));
    leaveRoomForBadge();
}

void CardButton::setCard(const QString& badge, const QString& richText, Mark mark)
{
    m_badge = badge;
    m_mark = mark;
    m_text->setText(richText);
    setAccessibleDescription(QTextDocumentFragment::fromHtml(richText).toPlainText());
    update();
}

QSize CardButton::sizeHint() const
{
    return layout()->totalSizeHint();
}

int CardButton::badgeSize() const
{
    return fontMetrics().height() + 4;
}

void CardButton::leaveRoomForBadge()
{
    layout()->setContentsMargins(badgeSize() + 2 * cardPadding + 3, cardPadding, cardPadding, cardPadding);
}

void CardButton::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::FontChange && layout() != nullptr)
        leaveRoomForBadge();
    QAbstractButton::changeEvent(event);
}

void CardButton::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        click();
    else
        QAbstractButton::keyPressEvent(event);
}

void CardButton::paintEvent(QPaintEvent* /*event*/)
{
    const std::array colors{theme().accent, theme().good, theme().bad};
    const QColor color = colors.at(static_cast<std::size_t>(m_mark));
    const bool isLit = underMouse() || m_mark != Mark::None;
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(isLit || hasFocus() ? color : theme().border, hasFocus() ? 2 : 1));
    painter.setBrush(blended(color, theme().card, isLit ? 0.1 : 0));
    painter.drawRoundedRect(QRectF(rect()).adjusted(1, 1, -1, -1), 7, 7);

    const QRectF badge(cardPadding, (height() - badgeSize()) / 2.0, badgeSize(), badgeSize());
    painter.setPen(Qt::NoPen);
    painter.setBrush(blended(color, theme().card, 0.16));
    painter.drawEllipse(badge);
    painter.setPen(color);
    painter.setFont(scaledFont(font(), 0.85, true));
    painter.drawText(badge, Qt::AlignCenter, m_badge);
}

} // namespace warpline::ui
