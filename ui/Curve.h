#pragma once

#include <QColor>
#include <QList>
#include <QMap>
#include <QPointF>
#include <QWidget>

#include <optional>
#include <vector>

class QCustomPlot;

namespace warpline::ui {

struct Series {
    enum class Style : std::uint8_t { Steps, Dashed, Points, Dotted };

    /// A series without a name is left out of the legend.
    QString name;
    Style style;
    QColor color;
    QList<QPointF> points;
};

struct CurveData {
    QString xLabel;
    /// Without a label, the y axis shows values from 0 to 1 as percentages.
    QString yLabel;
    std::vector<Series> series;
    std::optional<QPointF> marked = {};
    /// These replace the automatic ticks.
    QMap<double, QString> xTicks = {};
};

/// A small chart whose points can be picked with the mouse or the arrow keys.
class Curve : public QWidget {
    Q_OBJECT

public:
    explicit Curve(const QString& accessibleName);

    void setData(CurveData curves);

signals:
    /// `x` belongs to a point of the first series.
    void picked(double x);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void pickNear(double x, int steps);

    QCustomPlot* m_plot;
    CurveData m_data;
};

} // namespace warpline::ui
