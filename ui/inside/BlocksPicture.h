#pragma once

#include "engine/run/Run.h"
#include "ui/Canvas.h"

namespace warpline::ui {

/// Blocks on SMs over time: every SM as a row, and under them one SM's blocks one by one. Colours tell the
/// waves apart. A click or the arrow keys choose that SM.
class BlocksPicture : public Canvas {
public:
    BlocksPicture();

    /// Returns what to say about the run's blocks, or why there are none.
    QString showRun(const Run& run);
    const std::optional<BlockTrace>& blocks() const { return m_blocks; }

    void draw(QPainter& painter, const QRectF& whole) override;

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    std::int64_t waveSize() const;
    /// Counts from 0. Blocks fall into waves in the order of their starts.
    std::int64_t waveOf(const BlockRecord& record) const;
    bool isInPartialWave(const BlockRecord& record) const;
    QColor colorOf(const BlockRecord& record) const;
    std::vector<std::pair<QBrush, QString>> legend() const;
    void paintWaveNumbers(QPainter& painter, const QRectF& strip, const BlockTrace& blocks) const;
    void paintAllSms(QPainter& painter, const QRectF& area, const BlockTrace& blocks) const;
    void paintOneSm(QPainter& painter, const QRectF& area, const BlockTrace& blocks) const;
    void chooseSm(int sm);

    std::optional<BlockTrace> m_blocks;
    int m_maxResidentBlocks = 1;
    /// Where the waves are too many to see, this many share a colour.
    std::int64_t m_wavesPerColor = 1;
    bool m_hasChildGrids = false;
    int m_chosenSm = 0;
    QRectF m_allSmsArea;
};

} // namespace warpline::ui
