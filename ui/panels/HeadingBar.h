#pragma once

#include "ui/View.h"

namespace warpline::ui {

/// A view's sentence above its figures. It has the same height in every view, so that nothing under it moves.
class HeadingBar : public QFrame {
public:
    HeadingBar();

    void showHeading(const Heading& heading);

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { fit(); }

private:
    struct Cell {
        QLabel* value;
        QLabel* caption;
    };

    void showSentence();
    /// Adapts to the text, the width and the font size.
    void fit();
    std::vector<int> figureWidths(int room) const;
    void placeFigures(int room);

    Heading m_heading;
    QLabel* m_sentence;
    QWidget* m_figures;
    std::vector<Cell> m_cells;
};

} // namespace warpline::ui
