#include "ui/Theme.h"

#include "ui/Widgets.h"

#include <QApplication>
#include <QPalette>
#include <QToolTip>

#include <array>
#include <cmath>
#include <map>

namespace warpline::ui {
namespace {

const Theme* currentTheme = nullptr;
double magnification = 1;

constexpr const char* styleSheet = R"(
QToolBar { background: @card; border: none; border-bottom: 1px solid @border; padding: 4px 8px; spacing: 6px; }
QToolButton { border: 1px solid transparent; border-radius: 5px; padding: 4px 8px; color: @text; }
QToolButton:hover, QPushButton:hover { background: @hover; }
QToolButton:checked { background: @tint; }
QToolButton:disabled, QPushButton:disabled { color: @disabled; }
QToolButton::menu-indicator { image: none; }
QPushButton { background: @card; border: 1px solid @border; border-radius: 5px; padding: 4px 10px; color: @text; }
QPushButton:checked, QToolButton#run { background: @accent; color: @onAccent; border-color: @accent; }
QToolButton#run { font-weight: bold; padding: 5px 14px; }
QToolButton:focus, QPushButton:focus, QToolButton#run:focus { border-color: @text; }
QFrame[card="true"] { background: @card; border: 1px solid @border; border-radius: 6px; }
QFrame#banner { background: @alarm; border: 1px solid @bad; border-radius: 6px; }
QLabel[muted="true"] { color: @muted; }
QLabel[bad="true"] { color: @bad; }
QLineEdit[boxed="true"] { background: @card; border: 1px solid @border; border-radius: 4px; padding: 2px; }
QLineEdit[value="true"] { background: transparent; border: 1px solid transparent; border-radius: 4px; font-weight: bold; }
QLineEdit[value="true"]:hover { border-color: @border; }
QLineEdit[boxed="true"]:focus, QLineEdit[value="true"]:focus { border-color: @accent; }
QCheckBox::indicator:unchecked { background: @card; border: 1px solid @muted; border-radius: 2px; }
QSlider { min-height: 18px; }
QSlider::groove:horizontal { height: 4px; background: @border; border-radius: 2px; }
QSlider::sub-page:horizontal { background: @accent; border-radius: 2px; }
QSlider::handle:horizontal { width: 12px; margin: -6px 0; border-radius: 8px; background: @card; border: 2px solid @accent; }
QSlider::handle:horizontal:focus { background: @accent; }
QSlider::sub-page:horizontal:disabled { background: @border; }
QSlider::handle:horizontal:disabled { border-color: @border; }
QTabWidget::pane { border: none; border-top: 1px solid @border; }
QTabBar::tab { background: transparent; color: @muted; padding: 5px 10px; border-bottom: 2px solid transparent; }
QTabBar::tab:selected { color: @accent; border-bottom-color: @accent; }
QTabBar::tab:disabled { color: @disabled; }
QTabBar::tab:focus { background: @hover; }
QHeaderView::section { background: @card; color: @muted; border: none; border-bottom: 1px solid @border; padding: 2px 4px; }
QProgressBar { background: @border; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: @accent; border-radius: 3px; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: @disabled; border-radius: 3px; margin: 2px; min-width: 7px; min-height: 7px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSplitter::handle { background: transparent; }
QStatusBar::item { border: none; }
)";

QPalette paletteOf(const Theme& colors, const QColor& disabled)
{
    QPalette palette(colors.card, colors.window);
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, colors.text);
        palette.setColor(QPalette::Disabled, role, disabled);
    }
    palette.setColor(QPalette::Base, colors.card);
    palette.setColor(QPalette::AlternateBase, colors.window);
    palette.setColor(QPalette::ToolTipBase, colors.card);
    palette.setColor(QPalette::PlaceholderText, colors.muted);
    palette.setColor(QPalette::Highlight, colors.accent);
    palette.setColor(QPalette::HighlightedText, colors.onAccent);
    palette.setColor(QPalette::Link, colors.accent);
    return palette;
}

} // namespace

const Theme& Theme::light()
{
    static const Theme colors{false,    0xf4f5f7, 0xffffff, 0xdadee4, 0xebedf0, 0x1b2330, 0x5a6675,
                              0x0b62d0, 0xffffff, 0x17693a, 0x8f5600, 0xb3261e, 0x8793a2};
    return colors;
}

const Theme& Theme::dark()
{
    static const Theme colors{true,     0x14181e, 0x1e242c, 0x39424e, 0x2a313b, 0xe6eaf0, 0x9ca8b7,
                              0x62a6ff, 0x0c1522, 0x6fd59a, 0xf0b555, 0xff8f87, 0x7b8898};
    return colors;
}

const Theme& Theme::grey()
{
    static const Theme colors{false,    0xffffff, 0xffffff,  0xbbbbbb,  0xe2e2e2,  Qt::black, 0x333333,
                              0x303030, 0xffffff, Qt::black, Qt::black, Qt::black, 0x777777,  true};
    return colors;
}

ScopedTheme::ScopedTheme(const Theme& other) : m_rollback(currentTheme, &other) {}

void applyMagnification(double factor)
{
    const double change = factor / magnification;
    magnification = factor;
    QApplication::setFont(scaledFont(QApplication::font(), change));
    applyTheme(theme());
}

bool isMagnified()
{
    return magnification > 1;
}

double lineWidth(double usual)
{
    return isMagnified() ? 2 * usual : usual;
}

const Theme& theme()
{
    return currentTheme != nullptr ? *currentTheme : Theme::light();
}

void applyTheme(const Theme& theme)
{
    if (currentTheme == nullptr)
        QApplication::setStyle("Fusion");
    currentTheme = &theme;
    const QColor disabled = blended(theme.muted, theme.card, 0.6);
    const std::map<QString, QColor> colors{{"@card", theme.card},
                                           {"@border", theme.border},
                                           {"@text", theme.text},
                                           {"@muted", theme.muted},
                                           {"@accent", theme.accent},
                                           {"@onAccent", theme.onAccent},
                                           {"@bad", theme.bad},
                                           {"@disabled", disabled},
                                           {"@hover", blended(theme.text, theme.card, 0.07)},
                                           {"@tint", blended(theme.accent, theme.card, 0.18)},
                                           {"@alarm", blended(theme.bad, theme.card, 0.1)}};
    QString sheet = styleSheet;
    for (const auto& [name, color] : colors)
        sheet.replace(name, color.name());
    // Widgets under a style sheet take a new palette only when the sheet is set again.
    qApp->setStyleSheet({});
    QApplication::setPalette(paletteOf(theme, disabled));
    QToolTip::setPalette(QApplication::palette());
    qApp->setStyleSheet(sheet);
    rescaleAllType();
}

QColor seriesColor(std::size_t index)
{
    // The last colour replaces the palette's black, which a dark theme would hide.
    constexpr std::array<QRgb, 8> colors{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7,
                                         0x56b4e9, 0xd55e00, 0xf0e442, 0x595959};
    // Consecutive greys differ strongly in lightness.
    constexpr std::array<QRgb, 8> greys{0x282828, 0xb4b4b4, 0x606060, 0xd8d8d8,
                                        0x444444, 0x9c9c9c, 0x7a7a7a, 0xc6c6c6};
    return (theme().isGrey ? greys : colors).at(index % colors.size());
}

QColor textColorOn(const QColor& background)
{
    const auto linear = [](float channel) { return std::pow(channel, 2.2F); };
    const float luminance = 0.2126F * linear(background.redF()) + 0.7152F * linear(background.greenF()) +
                            0.0722F * linear(background.blueF());
    return luminance > 0.27F ? QColor(0x10151c) : QColor(Qt::white);
}

QColor blended(const QColor& front, const QColor& back, double share)
{
    const auto mix = [share](int a, int b) { return qRound(a * share + b * (1 - share)); };
    return {mix(front.red(), back.red()), mix(front.green(), back.green()), mix(front.blue(), back.blue())};
}

} // namespace warpline::ui
