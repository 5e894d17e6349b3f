#include "ui/Widgets.h"

#include "ui/Theme.h"

#include <QApplication>
#include <QPushButton>
#include <QSpinBox>
#include <QToolButton>
#include <qcustomplot.h>

namespace warpline::ui {

void makeCard(QFrame& frame)
{
    frame.setProperty("card", true);
}

QLabel* plainLabel(const QString& text)
{
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    return label;
}

QLabel* mutedLabel(const QString& text)
{
    QLabel* label = plainLabel(text);
    label->setProperty("muted", true);
    scaleType(*label, 0.92);
    return label;
}

QToolButton* makeToolButton(const QString& text, const QString& help)
{
    auto* button = new QToolButton;
    button->setText(text);
    button->setAccessibleName(text);
    button->setToolTip(help);
    return button;
}

QPushButton* makeButton(const QString& text, const QString& help)
{
    auto* button = new QPushButton(text);
    button->setAccessibleName(text);
    button->setToolTip(help);
    return button;
}

QSpinBox* makeNumberBox(int least, int most)
{
    auto* box = new QSpinBox;
    box->setRange(least, most);
    box->setKeyboardTracking(false);
    return box;
}

QFont scaledFont(QFont font, double factor, bool bold)
{
    if (font.pointSizeF() > 0)
        font.setPointSizeF(font.pointSizeF() * factor);
    else
        font.setPixelSize(qRound(font.pixelSize() * factor));
    font.setBold(bold);
    return font;
}

void scaleType(QWidget& widget, double factor, bool bold)
{
    QFont font = scaledFont(QApplication::font(), factor, bold);
    font.setFamilies(widget.font().families());
    widget.setFont(font);
    widget.setProperty("typeScale", factor);
}

void rescaleAllType()
{
    for (QWidget* widget : QApplication::allWidgets()) {
        if (const QVariant factor = widget->property("typeScale"); factor.isValid())
            scaleType(*widget, factor.toDouble(), widget->font().bold());
    }
}

void followType(QWidget& widget, std::function<void()> measure)
{
    class Follower final : public QObject {
    public:
        Follower(QWidget& parent, std::function<void()> action)
            : QObject(&parent), m_action(std::move(action))
        {
        }

    protected:
        bool eventFilter(QObject* /*watched*/, QEvent* event) override
        {
            if (event->type() == QEvent::FontChange)
                m_action();
            return false;
        }

    private:
        std::function<void()> m_action;
    };
    measure();
    widget.installEventFilter(new Follower(widget, std::move(measure)));
}

void stylePlot(QCustomPlot& plot)
{
    plot.setMinimumSize(1, 1); // QCustomPlot cannot paint an empty buffer.
    const Theme& colors = theme();
    const QFont font = scaledFont(QApplication::font(), 0.9);
    plot.setBackground(colors.card);
    for (QCPAxis* axis : {plot.xAxis, plot.yAxis}) {
        axis->setBasePen(Qt::NoPen);
        axis->setTickPen(Qt::NoPen);
        axis->setSubTicks(false);
        axis->setTickLabelFont(font);
        axis->setTickLabelColor(colors.muted);
        axis->setLabelFont(font);
        axis->setLabelColor(colors.muted);
        axis->setLabelPadding(1);
        axis->grid()->setPen(QPen(colors.grid, lineWidth(1)));
        axis->grid()->setZeroLinePen(QPen(colors.border));
    }
    plot.legend->setFont(font);
    plot.legend->setTextColor(colors.text);
    plot.legend->setBrush(colors.card);
    plot.legend->setBorderPen(QPen(colors.border));
}

} // namespace warpline::ui
