#pragma once

#include "ui/Widgets.h"
#include "ui/figure/Exporting.h"

namespace warpline::ui {

/// Makes a label that shows only in a figure of `page`. It is for words that the window has elsewhere.
inline QLabel* addExportedText(QWidget& page)
{
    QLabel* label = wrapping(plainLabel());
    label->setParent(&page);
    label->resize(0, 0);
    label->hide();
    followTheme(page, [label] { label->setVisible(isExporting()); });
    return label;
}

} // namespace warpline::ui
