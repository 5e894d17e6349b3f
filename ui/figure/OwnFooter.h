#pragma once

#include <QString>

namespace warpline::ui {

/// A page that is not about the runs on screen inherits this, and gives its figure's footer itself.
class OwnFooter {
public:
    OwnFooter() = default;
    OwnFooter(const OwnFooter&) = delete;
    OwnFooter& operator=(const OwnFooter&) = delete;
    virtual ~OwnFooter() = default;

    /// Both say measured or simulated. They throw an Error where the page has nothing to export.
    virtual QString footer() const = 0;
    virtual QString shortFooter() const = 0;
};

} // namespace warpline::ui
