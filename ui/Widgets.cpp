#include "ui/Widgets.h"

#include "ui/Icons.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/help/Glossary.h"

#include <QApplication>
#include <QHeaderView>
#include <QMenu>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollArea>
#include <QSpinBox>
#include <QTabBar>
#include <QTableView>
#include <QTextBrowser>
#include <QToolButton>
#include <QToolTip>
#include <qcustomplot.h>

namespace warpline::ui {
namespace {

template <class Button>
Button* newButton(const QString& text, const QString& help, const std::function<void()>& onClick)
{
    Button* button = named(new Button, text);
    button->setText(text);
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

/// Calls an action on each event of one type.
class Follower final : public QObject {
public:
    Follower(QWidget& parent, QEvent::Type type, std::function<void()> action)
        : QObject(&parent), m_type(type), m_action(std::move(action))
    {
    }

private:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override
    {
        if (event->type() == m_type)
            m_action();
        return false;
    }

    QEvent::Type m_type;
    std::function<void()> m_action;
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

void showDefinition(const QUrl& link)
{
    // An empty text hides the tooltip.
    QToolTip::showText(QCursor::pos(), definitionBehind(link));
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

QLabel* sectionLabel(const QString& text)
{
    QLabel* label = mutedLabel(text.toUpper());
    scaleType(*label, 0.82, true);
    return label;
}

QLabel* richLabel(const QString& accessibleName)
{
    QLabel* label = wrapping(new QLabel, accessibleName);
    label->setTextFormat(Qt::RichText);
    QObject::connect(label, &QLabel::linkActivated, label, [](const QString& link) { followHelpLink(link); });
    QObject::connect(label, &QLabel::linkHovered, label, [](const QString& link) { showDefinition(link); });
    return label;
}

void enableHelpLinks(QTextBrowser& browser)
{
    browser.setOpenLinks(false);
    QObject::connect(&browser, &QTextBrowser::anchorClicked, &browser, followHelpLink);
    QObject::connect(&browser, &QTextBrowser::highlighted, &browser, showDefinition);
}

QLabel* wrapping(QLabel* label, const QString& accessibleName)
{
    label->setWordWrap(true);
    return named(label, accessibleName);
}

QToolButton* makeToolButton(const QString& text, const QString& help, const std::function<void()>& onClick)
{
    return newButton<QToolButton>(text, help, onClick);
}

QPushButton* makeButton(const QString& text, const QString& help, const std::function<void()>& onClick)
{
    return newButton<QPushButton>(text, help, onClick);
}

QPushButton* makePrimaryButton(const QString& text, const QString& help, const std::function<void()>& onClick)
{
    QPushButton* button = makeButton(text, help, onClick);
    button->setProperty("primary", true);
    return button;
}

QPushButton* makeMenuButton(const QString& text, const QString& help, QMenu& menu)
{
    QPushButton* button = makeButton(text, help);
    button->setProperty("menu", true);
    button->setMenu(&menu);
    // Qt's own handler would run an event loop until the menu closes.
    QObject::disconnect(button, &QPushButton::pressed, button, nullptr);
    QObject::connect(button, &QPushButton::clicked, &menu, [button, &menu] {
        // A menu that would pass the window's right edge ends where its button does.
        const int width = menu.sizeHint().width();
        const bool fits = button->mapTo(button->window(), QPoint(width, 0)).x() <= button->window()->width();
        menu.popup(button->mapToGlobal(QPoint(fits ? 0 : button->width() - width, button->height() + 2)));
    });
    return button;
}

QToolButton* makeFold(const QString& text, QWidget& content)
{
    QToolButton* fold = makeToolButton(text, {});
    fold->setProperty("fold", true);
    fold->setCheckable(true);
    fold->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    fold->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    const auto follow = [fold, &content](bool isOpen) {
        fold->setIcon(iconOf(isOpen ? Icon::Unfolded : Icon::Folded));
        content.setHidden(!isOpen);
    };
    setScalingIcon(*fold, Icon::Folded, 0.9);
    follow(false);
    QObject::connect(fold, &QToolButton::toggled, &content, follow);
    return fold;
}

QTabBar* makeSegments(const QString& accessibleName)
{
    QTabBar* segments = makeTabBar(accessibleName);
    segments->setProperty("segments", true);
    segments->setUsesScrollButtons(false);
    return segments;
}

QTabBar* makeTabBar(const QString& accessibleName)
{
    QTabBar* tabs = named(new QTabBar, accessibleName);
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

QWidget* scrolling(QWidget* content)
{
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->viewport()->setAutoFillBackground(false);
    content->setAutoFillBackground(false);
    return area;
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
    measure();
    widget.installEventFilter(new Follower(widget, QEvent::FontChange, std::move(measure)));
}

void followTheme(QWidget& widget, std::function<void()> recolor)
{
    widget.installEventFilter(new Follower(widget, QEvent::PaletteChange, std::move(recolor)));
}

void styleAsList(QTableView& table, const QString& accessibleName)
{
    table.setAccessibleName(accessibleName);
    table.setFrameShape(QFrame::NoFrame);
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.setTabKeyNavigation(false);
    table.setSelectionBehavior(QAbstractItemView::SelectRows);
    table.setSelectionMode(QAbstractItemView::SingleSelection);
    table.verticalHeader()->hide();
    table.horizontalHeader()->setHighlightSections(false);
    const auto digitWidth = [&table] { return QFontMetricsF(table.font()).horizontalAdvance('8'); };
    followType(table, [&table, digitWidth, previous = digitWidth()]() mutable {
        table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 5);
        const double factor = digitWidth() / previous;
        previous = digitWidth();
        const QHeaderView& header = *table.horizontalHeader();
        for (int column = 0; column < header.count() - (header.stretchLastSection() ? 1 : 0); ++column)
            table.setColumnWidth(column, qRound(table.columnWidth(column) * factor));
    });
}

QCustomPlot* embedPlot(QWidget& widget)
{
    auto* plot = new QCustomPlot;
    plot->setAttribute(Qt::WA_TransparentForMouseEvents);
    plot->setFocusPolicy(Qt::NoFocus);
    plot->legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
    plot->axisRect()->insetLayout()->setMargins({0, 0, 0, 0});
    widget.setFocusPolicy(Qt::StrongFocus);
    setContents(widget, {}, vbox({{plot}}));
    return plot;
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
