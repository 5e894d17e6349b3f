#pragma once

#include <QString>

#include <span>

namespace warpline::ui {

struct HelpPage {
    /// The name of its file in docs/.
    const char* file;
    const char* title;
};

/// The pages that Help lists. Their links lead to the rest of the manual.
std::span<const HelpPage> helpPages();

/// Opens the one Help window beside the main window, at a heading of a page in docs/.
void showHelp(const QString& file, const QString& anchor = {});

/// Returns the name by which Markdown links to a heading: "the-language".
QString anchorOf(const QString& heading);

} // namespace warpline::ui
