#include "ui/Icons.h"

#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QAbstractButton>
#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

namespace warpline::ui {
namespace {

/// Returns an SVG path on a square of 16 units.
const char* pathOf(Icon icon)
{
    switch (icon) {
    case Icon::Folded: return "M6 4 L10 8 L6 12";
    case Icon::Unfolded: return "M4 6 L8 10 L12 6";
    case Icon::Play: return "M4.5 3 L12.5 8 L4.5 13 Z";
    case Icon::Pause: return "M5.5 3 V13 M10.5 3 V13";
    case Icon::StepBack: return "M3.5 3.5 V12.5 M12.5 3.5 L6 8 L12.5 12.5 Z";
    case Icon::StepOn: return "M12.5 3.5 V12.5 M3.5 3.5 L10 8 L3.5 12.5 Z";
    case Icon::Gear:
        return "M8 3.5 A4.5 4.5 0 1 0 8.01 3.5 M8 6.5 A1.5 1.5 0 1 0 8.01 6.5 M8 1.4 V3.5 M8 12.5 V14.6 "
               "M1.4 8 H3.5 M12.5 8 H14.6 M3.3 3.3 L4.8 4.8 M11.2 11.2 L12.7 12.7 M12.7 3.3 L11.2 4.8 "
               "M4.8 11.2 L3.3 12.7";
    case Icon::Knobs: return "M2 5 H14 M2 11 H14 M10.5 2.8 V7.2 M5.5 8.8 V13.2";
    case Icon::Code: return "M5 4.5 L1.5 8 L5 11.5 M11 4.5 L14.5 8 L11 11.5 M9 3 L7 13";
    case Icon::Trace: return "M2 4 H8 M5 8 H11 M8 12 H14";
    case Icon::Lesson: return "M8 4 Q5 2.3 2 3.2 V12.4 Q5 11.5 8 13.2 Q11 11.5 14 12.4 V3.2 Q11 2.3 8 4 V13";
    case Icon::Open: return "M2 3.5 H6.3 L7.8 5.3 H14 V12.5 H2 Z";
    case Icon::Export: return "M8 10 V2.3 M5 5 L8 2 L11 5 M2.8 9.5 V13.5 H13.2 V9.5";
    }
    return "";
}

class ThemedIcon final : public QIconEngine {
public:
    explicit ThemedIcon(Icon icon) : m_icon(icon) {}

    QIconEngine* clone() const override { return new ThemedIcon(m_icon); }

    void paint(QPainter* painter, const QRect& box, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        const QColor color = blended(theme().text, theme().card, mode == QIcon::Disabled ? 0.35 : 0.8);
        const QString drawing =
            QString("<svg viewBox='0 0 16 16'><path d='%1' stroke='%2' stroke-width='1.5' "
                    "fill='none' stroke-linecap='round' stroke-linejoin='round'/></svg>")
                .arg(pathOf(m_icon), color.name());
        QSvgRenderer(drawing.toUtf8())
            .render(painter, QRect(box.topLeft(), QSize(box.height(), box.height())));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        painter.end();
        return picture;
    }

private:
    Icon m_icon;
};

} // namespace

QIcon iconOf(Icon icon)
{
    return QIcon(new ThemedIcon(icon));
}

void setScalingIcon(QAbstractButton& button, Icon icon, double size)
{
    button.setIcon(iconOf(icon));
    followType(button, [&button, size] {
        const int side = qRound(size * (button.fontMetrics().height() + 1));
        button.setIconSize({button.text().isEmpty() ? side : side + side / 4, side});
    });
}

} // namespace warpline::ui
