#pragma once

#include "ui/Page.h"
#include "ui/capture/ShareList.h"

/// The pages of a capture's pane.
namespace warpline::ui {

class TimelinePanel;

/// A sentence above a list. It is filled only while it is visible and the current run is a capture.
class CapturePage : public Page {
protected:
    /// The list has the accessible name, and the sentence has it with " summary" after it.
    CapturePage(SceneModel& scene, const QString& name);

    /// Puts a widget between the sentence and the list.
    void addAboveList(QWidget* widget);
    void setSummary(const std::string& sentence);
    ShareList& list() { return *m_list; }
    virtual void fill(const Shown& capture) = 0;

private:
    void refresh() final;

    QLabel* m_summary;
    ShareList* m_list;
    QBoxLayout* m_layout;
};

/// One bar that sums to the span, with its keys.
QWidget* makeBreakdownBar(SceneModel& scene);

/// Idle time by cause and by host range. A row goes to its longest pause.
QWidget* makeIdlePage(SceneModel& scene, TimelinePanel& timeline);
/// The steps with their median and outliers. A row puts its step in focus.
QWidget* makeStepsPage(SceneModel& scene);
/// Ranges with their GPU time, which open to their instances, under a filter that the timeline follows too.
QWidget* makeRangesPage(SceneModel& scene);
/// A framework's operators with their GPU time. A row highlights the kernels that its operator launched.
QWidget* makeOperatorsPage(SceneModel& scene, TimelinePanel& timeline);
/// Kernels and copies by their change from the baseline.
QWidget* makeComparePage(SceneModel& scene, TimelinePanel& timeline);

} // namespace warpline::ui
