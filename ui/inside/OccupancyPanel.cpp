#include "ui/Panels.h"

#include "engine/base/Text.h"
#include "engine/workloads/CommonKnobs.h"
#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/inside/Pictures.h"
#include "ui/state/SceneModel.h"
#include "ui/timeline/TimelineView.h"

#include <QPainter>
#include <QToolButton>

namespace warpline::ui {
namespace {

constexpr const char* slotsCaption = "one SM's warp slots";

/// A square for each warp slot of one SM, shaded by block.
void paintWarpSlots(QPainter& painter, const QRectF& area, const Occupancy& occupancy)
{
    constexpr int columns = 8;
    const double pitch =
        std::floor(std::min(area.width(), area.height() - painter.fontMetrics().height() - 3) / columns);
    const double left = (area.width() - pitch * columns) / 2;
    const Theme& colors = theme();
    for (int slot = 0; slot < occupancy.warpSlots; ++slot) {
        const int row = slot / columns;
        const bool oddBlock = slot / occupancy.warpsPerBlock % 2 == 1;
        paintCell(painter, {left + slot % columns * pitch, row * pitch, pitch, pitch},
                  slot < occupancy.warpsPerSm() ? blended(colors.accent, colors.card, oddBlock ? 0.55 : 1)
                                                : colors.grid);
    }
    painter.setPen(colors.muted);
    painter.drawText(area.translated(0, pitch * columns + 2), Qt::AlignHCenter | Qt::AlignTop, slotsCaption);
}

class OccupancyPanel final : public QFrame {
public:
    OccupancyPanel(const SceneModel& scene, ExperimentModel& experiment, const TimelineView& timeline,
                   const std::function<void()>& openCalculator)
        : m_scene(scene), m_timeline(timeline)
    {
        QLabel* title = headingLabel("Occupancy");
        title->setToolTip("How full an SM can be, not how busy the GPU is");
        QToolButton* more = makeToolButton("Why? Open the calculator", {}, openCalculator);
        scaleType(*m_summary, 0.92);
        m_slots->setFixedWidth(m_summary->fontMetrics().horizontalAdvance(slotsCaption) + 8);

        QLayout* pictures = hbox({{m_slots}, {m_curve, 1}});
        setContents(*this, {12, 2, 6, 5},
                    vbox({{hbox({{title}, emptyRoom, {more}})}, {m_summary}, {pictures, 1}}, 2));

        connect(m_curve, &Curve::picked, this, [&scene, &experiment](double threads) {
            if (scene.knobsApply() && experiment.knobs().has(knobs::block))
                experiment.setKnob(knobs::block, std::int64_t{qRound(threads)});
        });
        connect(&scene, &SceneModel::changed, this, [this] { showKernel(false); });
        connect(&timeline, &TimelineView::selectionChanged, this, [this] { showKernel(false); });
        followTheme(*this, [this] {
            if (m_shown)
                showKernel(true);
        });
    }

private:
    void showKernel(bool evenIfSame)
    {
        const std::optional<KernelOccupancy> kernel = kernelInView(m_timeline.scene(), m_timeline.view());
        m_slots->setVisible(kernel.has_value());
        m_curve->setVisible(kernel.has_value());
        if (!kernel)
            return m_summary->setText("There is no kernel whose occupancy can be worked out.");

        const BlockResources& block = kernel->shape.block;
        const std::string name = shortKernelName(kernel->kernel);
        m_summary->setText(
            qt((m_scene.knobsApply() ? "" : shortened(name, 40) + ": ") + describe(kernel->occupancy)));
        m_summary->setToolTip(
            tip(fmt::format("{} uses {} a thread and {} of shared memory, on compute capability {}.", name,
                            counted(block.registersPerThread, "register"), formatBytes(block.shared),
                            toString(kernel->capability))));
        // Most knobs change neither picture, and drawing them would slow a drag.
        const LaunchQuestion question = warpline::questionAbout(kernel->capability, block);
        if (m_shown == question && !evenIfSame)
            return;
        m_shown = question;
        m_slots->setPicture([occupancy = kernel->occupancy](QPainter& painter, const QRectF& area) {
            paintWarpSlots(painter, area, occupancy);
        });
        m_curve->setData(curveOverBlockSize(question));
    }

    const SceneModel& m_scene;
    const TimelineView& m_timeline;
    std::optional<LaunchQuestion> m_shown;
    QLabel* m_summary = wrapping(plainLabel(), "Occupancy summary");
    Canvas* m_slots = new Canvas("Warp slots");
    Curve* m_curve = new Curve("Occupancy over block size");
};

} // namespace

QWidget* makeOccupancyPanel(const SceneModel& scene, ExperimentModel& experiment,
                            const TimelineView& timeline, const std::function<void()>& openCalculator)
{
    return new OccupancyPanel(scene, experiment, timeline, openCalculator);
}

} // namespace warpline::ui
