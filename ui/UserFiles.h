#pragma once

#include "ui/state/Workbench.h"

class QWidget;

namespace warpline::ui {

struct FileQuestion {
    QString title;
    QString kind;
    /// To open, several may stand here: "sqlite csv".
    QString suffix;
    /// With one, the dialog saves; without, it opens.
    QString suggestedName = {};
    /// For work that goes on in the background, and says itself when it is done.
    bool isSilent = false;
};

/// Asks for a file without blocking, then calls `use`. An Error from that goes to the workbench's banner.
void withChosenFile(QWidget& parent, Workbench& workbench, const FileQuestion& question,
                    std::function<void(const std::string& path)> use);

} // namespace warpline::ui
