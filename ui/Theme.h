#pragma once

#include <QColor>
#include <QScopedValueRollback>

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
    /// This one is for grey-scale print.
    static const Theme& grey();
};

/// Returns the theme that applyTheme() last set, or else the light one.
const Theme& theme();
/// Restyles the whole application. Widgets that paint themselves get a PaletteChange event.
void applyTheme(const Theme& theme);

/// Overrides theme() for its own lifetime, without notifying any widget.
class ScopedTheme {
public:
    explicit ScopedTheme(const Theme& other);

private:
    QScopedValueRollback<const Theme*> m_rollback;
};

/// Enlarges all fonts and thickens the lines of pictures, for a projector. 1 is the usual size.
void applyMagnification(double factor);
bool isMagnified();
/// Scales a pen's width for the current magnification.
double lineWidth(double usual);

/// Okabe and Ito's colours, which stay apart under each common kind of colour blindness. They repeat after 8.
QColor seriesColor(std::size_t index);
/// Returns black or white, whichever has more contrast.
QColor textColorOn(const QColor& background);
/// Mixes two colours. A `share` of 1 gives `front`, and 0 gives `back`.
QColor blended(const QColor& front, const QColor& back, double share);

} // namespace warpline::ui
