#pragma once

#include "ui/View.h"

namespace warpline::ui {

class JobPool;
struct Models;
class TimelineView;

/// One page of "Inside the kernel".
class InsidePage : public View {
public:
    InsidePage(SceneModel& scene, QString id, QString title);

    /// Whether the page has anything to say about such a run.
    virtual bool appliesTo(const Run& run) const = 0;

    /// By default these are the knobs that shape a launch, and not those of streams and copies.
    bool usesKnob(const Knob& knob) const override;
    bool showPage(const QString& id) override { return id == m_id; }
    QString pageId() const override { return m_id; }
    QString pageTitle() const override { return m_title; }

private:
    QString m_id;
    QString m_title;
};

/// The occupancy of the kernel that ran, of a pasted one, or of any figures.
InsidePage* makeOccupancyPage(Models& models, const TimelineView& timeline);
/// The waves of the largest launch, and its achieved occupancy.
InsidePage* makeBlocksPage(SceneModel& scene);
/// A lab kernel's mechanism, its sweep and its source, or else the choice of one.
InsidePage* makeLabPage(Models& models);
/// A model of one warp scheduler to step through, above a kernel's bandwidth over resident warps.
InsidePage* makeLatencyPage(SceneModel& scene, ExperimentModel& experiment, JobPool& jobs);

} // namespace warpline::ui
