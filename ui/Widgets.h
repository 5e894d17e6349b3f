#pragma once

#include <QBoxLayout>
#include <QLabel>

#include <functional>
#include <variant>

class QCustomPlot;
class QDoubleSpinBox;
class QPushButton;
class QSpinBox;
class QTabBar;
class QTableView;
class QToolButton;

/// The small pieces that every panel is made of.
namespace warpline::ui {

/// Gives a frame the look of a card.
void makeCard(QFrame& frame);

/// Sets the accessible name, and returns the widget.
template <class Widget>
Widget* named(Widget* widget, const QString& accessibleName)
{
    widget->setAccessibleName(accessibleName);
    return widget;
}

/// These three show their text as plain text.
QLabel* plainLabel(const QString& text = {});
QLabel* mutedLabel(const QString& text = {});
QLabel* headingLabel(const QString& text = {});
/// Lets the label wrap, and returns it.
QLabel* wrapping(QLabel* label, const QString& accessibleName = {});

/// A button's accessible name is its text.
QPushButton* makeButton(const QString& text, const QString& help, const std::function<void()>& onClick = {});
QToolButton* makeToolButton(const QString& text, const QString& help,
                            const std::function<void()>& onClick = {});

QTabBar* makeTabBar(const QString& accessibleName);

/// Make every spin box with these. They take a point or a comma as the decimal mark in any locale, and refuse
/// what they cannot take whole. They report a value once the typing has ended.
QSpinBox* makeNumberBox(int min, int max);
QDoubleSpinBox* makeDecimalBox(double min, double max, int decimals);

/// A widget or a layout, with its stretch factor.
struct BoxItem {
    std::variant<QWidget*, QLayout*> content;
    int stretch = 0;
};
/// A spacing of -1 is the enclosing layout's.
QBoxLayout* hbox(std::initializer_list<BoxItem> items, int spacing = -1);
QBoxLayout* vbox(std::initializer_list<BoxItem> items, int spacing = -1);
/// This item takes the room that the others leave.
constexpr BoxItem emptyRoom{};
void setContents(QWidget& widget, const QMargins& margins, QLayout* layout);

QFont scaledFont(QFont font, double factor, bool bold = false);

/// Sets the widget's font size to a multiple of the application's, which it keeps under any magnification.
void scaleType(QWidget& widget, double factor, bool bold = false);
/// Call this after the application's font has changed.
void rescaleAllType();

/// Calls `measure` now, and whenever the widget's font changes.
void followType(QWidget& widget, std::function<void()> measure);
/// Calls `recolor` whenever the theme changes.
void followTheme(QWidget& widget, std::function<void()> recolor);

/// Makes a table a list of selectable rows, without grid or frame. Rows and columns grow with the font.
void styleAsList(QTableView& table, const QString& accessibleName);
/// Fills the widget with a plot that leaves the mouse and the keys to it.
QCustomPlot* embedPlot(QWidget& widget);
/// Gives a plot the theme's colours and the application's font.
void stylePlot(QCustomPlot& plot);

} // namespace warpline::ui
