#pragma once

#include <QWidget>

namespace warpline::ui {

struct Models;
class KnobPanel;
class TimelinePanel;

/// Left of the picture: the lesson, and under it the knobs, the script, the source or a trace's facts.
class SideColumn : public QWidget {
public:
    SideColumn(Models& models, TimelinePanel& timeline);

    /// Adapts to what is shown, and to the font size.
    void arrange();

private:
    const Models& m_models;
    KnobPanel* m_knobs;
    QWidget* m_script;
    QWidget* m_source;
    QWidget* m_options;
    QWidget* m_facts;
};

} // namespace warpline::ui
