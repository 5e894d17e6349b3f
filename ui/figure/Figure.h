#pragma once

#include "ui/Theme.h"
#include "ui/figure/Exporting.h"
#include "ui/figure/Footer.h"

#include <QPointer>
#include <QScopeGuard>
#include <QWidget>

#include <span>

class QCPPainter;

namespace warpline::ui {

/// Both say whether the runs were measured or simulated. The full one adds their knobs and their timing.
enum class Footer : std::uint8_t { Full, OneLine };

/// Sizes are in units of a twelfth of the font's height, so they do not depend on the screen's font.
struct FigureStyle {
    int width = 1200;
    /// With 0, the figure is as high as its content.
    int height = 0;
    /// A PNG has this many pixels per unit.
    double scale = 2;
    double unitsPerInch = 96;
    /// Null stands for the window's theme.
    const Theme* theme = nullptr;
    QString title = {};
    bool hasLegend = false;
    Footer footer = Footer::Full;
    /// Fades the other bars of the current run.
    bool showsCriticalPath = false;
};

/// The blank margin around a figure.
constexpr double inset = 10;

struct Preset {
    std::string_view name;
    const char* label;
    FigureStyle style;
};
std::span<const Preset> presets();

struct FigureSubject {
    Scene scene;
    /// Its selection, measure, highlight and playhead are not drawn.
    ViewState view;
    /// If set, the figure shows this widget's pictures and labels in place of the timeline.
    QPointer<QWidget> page = {};
    /// If set, these are the full footer and the one-line one. A page's scene may then be empty.
    QString caption = {};
    QString shortCaption = {};
};

/// A title, a view, its legend, and a footer with each run's source, device and knobs.
class Figure {
public:
    /// Throws an Error if the size is out of range. A height that is too small for the lanes is increased.
    Figure(FigureSubject subject, FigureStyle style);

    const FigureStyle& style() const { return m_style; }
    const Scene& scene() const { return m_subject.scene; }
    /// These two go into the file's metadata, whatever the footer shows.
    QString name() const;
    QString caption() const;
    /// The size is in paint()'s coordinates, which are the pixels of the application's font.
    QSizeF size() const;
    double pixelsPerUnit() const { return m_pixelsPerUnit; }
    void paint(QCPPainter& painter) const;

    /// A horizontal strip of the figure.
    struct Band {
        double height;
        std::function<void(QCPPainter& painter)> paint;
    };

private:
    double textWidth() const;
    void addFooter();
    void addText(const QString& text, double size, bool isBold, const QColor& color);
    void addLegend(const std::vector<std::pair<QColor, QString>>& keys);

    FigureSubject m_subject;
    FigureStyle m_style;
    /// It is declared before m_theme, so that it runs once the window's theme is back.
    QScopeGuard<std::function<void()>> m_restorePage;
    ScopedTheme m_theme;
    ScopedExport m_export;
    double m_pixelsPerUnit;
    double m_width;
    std::vector<Band> m_bands;
};

} // namespace warpline::ui
