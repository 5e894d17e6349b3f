#pragma once

#include "ui/state/Workbench.h"

#include <QWidget>

class QLabel;

namespace warpline::ui {

/// A card for each headline figure.
class HeadlineBar : public QWidget {
public:
    explicit HeadlineBar(Workbench& workbench);

    /// For large type. Call it after the type has changed.
    void setBrief(bool brief);

private:
    struct Card {
        QWidget* frame;
        QLabel* value;
        QLabel* caption;
    };

    void fixHeights();
    void showFigures(const Workbench& workbench);

    std::vector<Card> m_cards;
};

} // namespace warpline::ui
