#pragma once

#include "ui/Theme.h"
#include "ui/state/Scene.h"

#include <QPointer>
#include <QSizeF>
#include <QWidget>

#include <span>

class QCPPainter;

namespace warpline::ui {

/// Sizes are in units of which the type is 12 high, whatever the screen's own type is.
struct FigureStyle {
    int width = 1200;
    /// 0 for as much as it needs.
    int height = 0;
    /// Pixels of a PNG for each unit.
    double scale = 2;
    /// Units for each inch of print.
    double unitsPerInch = 96;
    /// Null for the window's own.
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
    /// With one, the figure is of that widget's pictures and sentences, and not of the timeline.
    QPointer<QWidget> page = {};
};

/// A title, a view, its legend and notes, and a caption with each run's source, device and knobs.
class Figure {
public:
    /// Throws an Error for a size that cannot hold it. A size that is too low for the lanes grows.
    Figure(FigureSubject subject, FigureStyle style);
    Figure(const Figure&) = delete;
    Figure& operator=(const Figure&) = delete;
    ~Figure();

    const FigureStyle& style() const { return m_style; }
    const Scene& scene() const { return m_subject.scene; }
    /// In the pixels of the application's type, in which paint() draws.
    QSizeF size() const;
    double pixelsPerUnit() const { return m_pixelsPerUnit; }
    void paint(QCPPainter& painter) const;

    /// One stretch of the figure from side to side.
    struct Band {
        double height;
        std::function<void(QCPPainter& painter)> paint;
    };

private:
    void addText(const QString& text, double size, bool isBold, const QColor& color);
    void addLegend(const std::vector<std::pair<QColor, QString>>& keys);
    void tellPage() const;

    FigureSubject m_subject;
    FigureStyle m_style;
    std::unique_ptr<BorrowedTheme> m_theme;
    double m_pixelsPerUnit;
    double m_width;
    std::vector<Band> m_bands;
};

/// One line for each run.
QString captionOf(const Scene& scene);

} // namespace warpline::ui
