#include "ui/Theme.h"

#include "ui/Resources.h"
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

QString styleSheetOf(const Theme& colors, const QColor& disabled)
{
    const auto onCard = [&](const QColor& color, double share) { return blended(color, colors.card, share); };
    const std::map<QString, QColor> names{{"@card", colors.card},
                                          {"@border", colors.border},
                                          {"@text", colors.text},
                                          {"@muted", colors.muted},
                                          {"@accent", colors.accent},
                                          {"@onAccent", colors.onAccent},
                                          {"@bad", colors.bad},
                                          {"@disabled", disabled},
                                          {"@edge", onCard(colors.muted, 0.42)},
                                          {"@button", onCard(colors.muted, colors.isDark ? 0.13 : 0.07)},
                                          {"@field", colors.isDark ? colors.window : colors.card},
                                          {"@hover", onCard(colors.muted, 0.2)},
                                          {"@strong", blended(colors.accent, colors.text, 0.8)},
                                          {"@tint", onCard(colors.accent, 0.2)},
                                          {"@wash", onCard(colors.accent, 0.07)},
                                          {"@alarm", onCard(colors.bad, 0.1)}};
    QString sheet = resourceText(":/resources/window.qss");
    for (const auto& [name, color] : names)
        sheet.replace(name, color.name());
    return sheet.replace("@tick", colors.isDark ? "tick-dark" : "tick-light");
}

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
    static const Theme colors{false,    0xf1f3f6, 0xffffff, 0xdce0e6, 0xebedf0, 0x1b2330, 0x5a6675,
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
    // Widgets under a style sheet take a new palette only when the sheet is set again.
    qApp->setStyleSheet({});
    QApplication::setPalette(paletteOf(theme, disabled));
    QToolTip::setPalette(QApplication::palette());
    qApp->setStyleSheet(styleSheetOf(theme, disabled));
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
