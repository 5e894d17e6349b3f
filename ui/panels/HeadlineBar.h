#pragma once

#include "ui/state/SceneModel.h"

#include <QWidget>

class QLabel;

namespace warpline::ui {

/// A card for each headline figure.
class HeadlineBar : public QWidget {
public:
    explicit HeadlineBar(const SceneModel& scene);

    /// Adapts to a new width or font size.
    void fit();

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { fit(); }

private:
    struct Card {
        QWidget* frame;
        QLabel* value;
        QLabel* caption;
    };

    void showFigures(const SceneModel& scene);

    std::vector<Card> m_cards;
};

} // namespace warpline::ui
