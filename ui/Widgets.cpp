#include "ui/Widgets.h"

#include "ui/Text.h"
#include "ui/Theme.h"

#include <QApplication>
#include <QPushButton>
#include <QRegularExpression>
#include <QSpinBox>
#include <QTabBar>
#include <QToolButton>
#include <QToolTip>
#include <qcustomplot.h>

namespace warpline::ui {

namespace {

template <class Button>
Button* newButton(const QString& text, const QString& help, const std::function<void()>& onClick)
{
    auto* button = new Button;
    button->setText(text);
    button->setAccessibleName(text);
    button->setToolTip(help);
    if (onClick)
        QObject::connect(button, &Button::clicked, button, onClick);
    return button;
}

/// Qt's own spin boxes drop a key that does not fit and take the next ones, which turns 12.5 into 125.
template <class SpinBox>
class StrictSpinBox final : public SpinBox {
public:
    StrictSpinBox() { this->setKeyboardTracking(false); }

    QValidator::State validate(QString& text, int& position) const override
    {
        text.replace(QRegularExpression("[.,]"), this->locale().decimalPoint());
        return std::max(SpinBox::validate(text, position), QValidator::Intermediate);
    }

    /// Qt calls this for a finished text that is not valid, and then goes back to the last value.
    void fixup(QString& text) const override
    {
        const QString message = QString("\"%1\" is not a number that this box takes.").arg(text);
        QToolTip::showText(this->mapToGlobal(this->rect().bottomLeft()), tip(message.toStdString()));
    }
};

QBoxLayout* filledBox(QBoxLayout* box, std::initializer_list<BoxItem> items, int spacing)
{
    box->setSpacing(spacing);
    for (const auto& [content, stretch] : items) {
        if (std::holds_alternative<QLayout*>(content))
            box->addLayout(std::get<QLayout*>(content), stretch);
        else if (QWidget* widget = std::get<QWidget*>(content))
            box->addWidget(widget, stretch);
        else
            box->addStretch(stretch);
    }
    return box;
}

} // namespace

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

QLabel* headingLabel(const QString& text)
{
    QLabel* label = plainLabel(text);
    scaleType(*label, 1, true);
    return label;
}

QLabel* wrapping(QLabel* label, const QString& accessibleName)
{
    label->setWordWrap(true);
    label->setAccessibleName(accessibleName);
    return label;
}

QToolButton* makeToolButton(const QString& text, const QString& help, const std::function<void()>& onClick)
{
    return newButton<QToolButton>(text, help, onClick);
}

QPushButton* makeButton(const QString& text, const QString& help, const std::function<void()>& onClick)
{
    return newButton<QPushButton>(text, help, onClick);
}

QTabBar* makeTabBar(const QString& accessibleName)
{
    auto* tabs = new QTabBar;
    tabs->setAccessibleName(accessibleName);
    tabs->setDrawBase(false);
    tabs->setExpanding(false);
    return tabs;
}

QSpinBox* makeNumberBox(int min, int max)
{
    auto* box = new StrictSpinBox<QSpinBox>;
    box->setRange(min, max);
    return box;
}

QDoubleSpinBox* makeDecimalBox(double min, double max, int decimals)
{
    auto* box = new StrictSpinBox<QDoubleSpinBox>;
    box->setDecimals(decimals);
    box->setRange(min, max);
    return box;
}

QBoxLayout* hbox(std::initializer_list<BoxItem> items, int spacing)
{
    return filledBox(new QHBoxLayout, items, spacing);
}

QBoxLayout* vbox(std::initializer_list<BoxItem> items, int spacing)
{
    return filledBox(new QVBoxLayout, items, spacing);
}

void setContents(QWidget& widget, const QMargins& margins, QLayout* layout)
{
    layout->setContentsMargins(margins);
    widget.setLayout(layout);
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
