#pragma once

#include <QBoxLayout>
#include <QLabel>

#include <functional>
#include <variant>

class QCustomPlot;
class QDoubleSpinBox;
class QMenu;
class QPushButton;
class QSpinBox;
class QTabBar;
class QTableView;
class QTextBrowser;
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
/// The small capitals above a group of controls.
QLabel* sectionLabel(const QString& text);
/// A wrapping label for rich text, whose links into Help work. See ui/help/Glossary.h.
QLabel* richLabel(const QString& accessibleName);
/// Makes a browser's links into Help work. The caller follows the other links, from anchorClicked().
void enableHelpLinks(QTextBrowser& browser);
/// Lets the label wrap, and returns it.
QLabel* wrapping(QLabel* label, const QString& accessibleName = {});

/// A button's accessible name is its text.
QPushButton* makeButton(const QString& text, const QString& help, const std::function<void()>& onClick = {});
QToolButton* makeToolButton(const QString& text, const QString& help,
                            const std::function<void()>& onClick = {});

/// A filled button, for the one thing that a panel most wants done.
QPushButton* makePrimaryButton(const QString& text, const QString& help,
                               const std::function<void()>& onClick = {});
/// A button with an arrow, which opens the menu. It does not own the menu.
QPushButton* makeMenuButton(const QString& text, const QString& help, QMenu& menu);
/// A checkable row with an arrow, which shows and hides `content`. It starts closed. Place both yourself.
QToolButton* makeFold(const QString& text, QWidget& content);

/// Underlined tabs, for the pages of a card.
QTabBar* makeTabBar(const QString& accessibleName);
/// Joined buttons of which one is down, for a few choices within a page.
QTabBar* makeSegments(const QString& accessibleName);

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
/// Returns a frameless area in which `content` takes the whole width, and scrolls if it is too high.
QWidget* scrolling(QWidget* content);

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
