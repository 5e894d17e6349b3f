#pragma once

#include <QColor>

namespace warpline::ui {

struct Theme {
    bool isDark;
    QColor window;
    QColor card;
    QColor border;
    QColor grid;
    QColor text;
    QColor muted;
    QColor accent;
    QColor onAccent;
    QColor good;
    QColor warning;
    QColor bad;
    QColor hostCall;
    bool isGrey = false;

    static const Theme& light();
    static const Theme& dark();
    /// For print without colour.
    static const Theme& grey();
};

/// The one that applyTheme() last set; light until then.
const Theme& theme();
/// Restyles the whole application. Widgets that paint themselves get a PaletteChange event.
void applyTheme(const Theme& theme);

/// While it lives, theme() gives another one. No widget is told.
class BorrowedTheme {
public:
    explicit BorrowedTheme(const Theme& other);
    BorrowedTheme(const BorrowedTheme&) = delete;
    BorrowedTheme& operator=(const BorrowedTheme&) = delete;
    ~BorrowedTheme();

private:
    const Theme* m_before;
};

/// Enlarges all type and thickens the lines of pictures, for a projector. 1 is the usual size.
void applyMagnification(double factor);
bool isMagnified();
/// A pen's width at the present magnification.
double lineWidth(double usual);

/// Okabe and Ito's colours, which stay apart under each common kind of colour blindness. They repeat after 8.
QColor seriesColor(std::size_t index);
/// Black or white, whichever reads better on it.
QColor textColorOn(const QColor& background);
/// `share` of `front` over `back`.
QColor blended(const QColor& front, const QColor& back, double share);

} // namespace warpline::ui
