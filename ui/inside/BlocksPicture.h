#pragma once

#include "engine/run/Run.h"
#include "ui/Canvas.h"

namespace warpline::ui {

/// Blocks on SMs over time: every SM as a row, and under them one SM's blocks one by one. A click or the
/// arrow keys choose that SM.
class BlocksPicture : public Canvas {
public:
    BlocksPicture();

    /// Returns what to say about the run's blocks, or why there are none.
    QString showRun(const Run& run);

    void draw(QPainter& painter, const QRectF& whole) override;

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QColor colorOf(const BlockRecord& record) const;
    void paintAllSms(QPainter& painter, const QRectF& area, const BlockTrace& blocks) const;
    void paintOneSm(QPainter& painter, const QRectF& area, const BlockTrace& blocks) const;
    void chooseSm(int sm);

    std::optional<BlockTrace> m_blocks;
    int m_maxResidentBlocks = 1;
    bool m_hasChildGrids = false;
    int m_chosenSm = 0;
    QRectF m_allSmsArea;
};

} // namespace warpline::ui
