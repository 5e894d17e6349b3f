#pragma once

#include "engine/reports/Headline.h"
#include "ui/Page.h"

namespace warpline::ui {

/// What the window says above a view.
struct Heading {
    /// One or two short sentences of plain text. The window links the glossary's terms in them.
    std::string sentence;
    /// At most four. A value has room for about 10 characters, and a caption for 40.
    std::vector<HeadlineFigure> figures;
};

/// One of the views that the top bar chooses among. It tells the window what to put around it.
class View : public Page {
    Q_OBJECT

public:
    using Page::Page;

    const Heading& heading() const { return m_heading; }

    /// Whether the left pane offers this knob beside the open page.
    virtual bool usesKnob(const Knob& /*knob*/) const { return true; }
    /// The view's own inputs, or null. The window asks once, and puts them into the left pane.
    virtual QWidget* controls() { return nullptr; }
    /// Whether the open page wants controls() shown.
    virtual bool showsControls() const { return false; }

    /// Opens a page by the id that lessons and --picture use. Returns false if the view has no such page.
    virtual bool showPage(const QString& id) = 0;
    virtual QString pageId() const = 0;
    /// The name and the widget that the export dialog offers for the open page.
    virtual QString pageTitle() const = 0;
    virtual QWidget* pageWidget() { return this; }

signals:
    void headingChanged();
    /// Send this whenever usesKnob() or showsControls() may give another answer.
    void pageChanged();

protected:
    /// Call this from refresh(). It costs no layout.
    void setHeading(Heading heading)
    {
        m_heading = std::move(heading);
        emit headingChanged();
    }

private:
    Heading m_heading;
};

} // namespace warpline::ui
