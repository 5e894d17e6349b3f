#pragma once

#include "ui/Theme.h"
#include "ui/state/Scene.h"

#include <QPointer>
#include <QScopeGuard>
#include <QWidget>

#include <span>

class QCPPainter;

namespace warpline::ui {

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
    ViewState view;
    /// If set, the figure shows this widget's pictures and labels in place of the timeline.
    QPointer<QWidget> page = {};
};

/// A title, a view, its legend and notes, and a caption with each run's source, device and knobs.
class Figure {
public:
    /// Throws an Error if the size is out of range. A height that is too small for the lanes is increased.
    Figure(FigureSubject subject, FigureStyle style);

    const FigureStyle& style() const { return m_style; }
    const Scene& scene() const { return m_subject.scene; }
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
    void addText(const QString& text, double size, bool isBold, const QColor& color);
    void addLegend(const std::vector<std::pair<QColor, QString>>& keys);

    FigureSubject m_subject;
    FigureStyle m_style;
    /// It is declared before m_theme, so that it runs once the window's theme is back.
    QScopeGuard<std::function<void()>> m_restorePage;
    ScopedTheme m_theme;
    double m_pixelsPerUnit;
    double m_width;
    std::vector<Band> m_bands;
};

/// The caption has one line for each run.
QString captionOf(const Scene& scene);

} // namespace warpline::ui
