#pragma once

#include "ui/Page.h"

class QLabel;

namespace warpline::ui {

class BlocksPicture;
class Canvas;
class CodeEdit;
class LabCurve;

/// A kernel's mechanism, its sweep and its source.
class LabPage : public Page {
public:
    explicit LabPage(Workbench& workbench);

private:
    void catchUp() override;
    void showSource(const Program& program);

    QLabel* m_title;
    QLabel* m_text;
    QWidget* m_choices;
    Canvas* m_mechanism;
    BlocksPicture* m_blocks;
    LabCurve* m_curve;
    CodeEdit* m_source;
};

} // namespace warpline::ui
