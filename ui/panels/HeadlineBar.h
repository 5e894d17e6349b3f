#pragma once

#include "ui/state/Workbench.h"

#include <QWidget>

class QLabel;

namespace warpline::ui {

/// A card for each headline figure.
class HeadlineBar : public QWidget {
public:
    explicit HeadlineBar(Workbench& workbench);

    /// Takes up a change of the width, or of the type's size.
    void fit();

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { fit(); }

private:
    struct Card {
        QWidget* frame;
        QLabel* value;
        QLabel* caption;
    };

    void showFigures(const Workbench& workbench);

    std::vector<Card> m_cards;
};

} // namespace warpline::ui
