#pragma once

#include "ui/Page.h"

namespace warpline::ui {

class BlocksPicture;

/// Achieved occupancy beside theoretical, and the blocks behind it.
class BlocksPage : public Page {
public:
    explicit BlocksPage(SceneModel& scene);

private:
    void refresh() override;

    QLabel* m_title;
    QLabel* m_text;
    BlocksPicture* m_picture;
};

/// Returns what to say about them, or why there are none.
QString showBlocks(const Run& run, BlocksPicture& picture);

} // namespace warpline::ui
