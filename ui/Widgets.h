#pragma once

#include <QFrame>
#include <QLabel>

#include <functional>

class QCustomPlot;
class QPushButton;
class QSpinBox;
class QToolButton;

/// The small pieces that every panel is made of.
namespace warpline::ui {

/// Gives a frame the look of a card.
void makeCard(QFrame& frame);

/// Both show their text as plain text.
QLabel* plainLabel(const QString& text = {});
QLabel* mutedLabel(const QString& text = {});

/// Its accessible name is its text.
QPushButton* makeButton(const QString& text, const QString& help);
QToolButton* makeToolButton(const QString& text, const QString& help);
/// It reports a typed value once that is whole.
QSpinBox* makeNumberBox(int least, int most);

QFont scaledFont(QFont font, double factor, bool bold = false);

/// Sets the widget's type to a multiple of the application's, which it keeps under any magnification.
void scaleType(QWidget& widget, double factor, bool bold = false);
/// After the application's type has changed.
void rescaleAllType();

/// Calls `measure` now, and whenever the widget's type changes.
void followType(QWidget& widget, std::function<void()> measure);

/// Gives a plot the theme's colours and the application's font.
void stylePlot(QCustomPlot& plot);

} // namespace warpline::ui
