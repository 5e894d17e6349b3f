#include "ui/inside/InsidePage.h"

#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/inside/BlocksPicture.h"

#include <fmt/format.h>

namespace warpline::ui {
namespace {

Heading headingOfBlocks(const BlockTrace& blocks, const Run& run)
{
    const Architecture& sm = run.device.architecture();
    const Occupancy limit = computeOccupancy(sm, blocks.resources);
    const std::int64_t perWave = std::int64_t{std::max(limit.blocksPerSm, 1)} * blocks.sms;
    const std::string waves = fmt::format("{:.2f}", ratio(blocks.blocks, perWave));
    const std::string source(nameOf(run.trace.source));
    const char* subject = run.program.options.launchesAreFamily ? "The parents and their children have"
                                                                : "The largest launch has";
    return {
        fmt::format("{} {}. The GPU holds {} at once ({} × {}), so that makes {} waves.", subject,
                    counted(blocks.blocks, "block"), withCommas(perWave), counted(blocks.sms, "SM"),
                    limit.blocksPerSm, waves),
        {{"Waves", waves, "waves", "A wave is as many blocks as the GPU holds at once."},
         {"Achieved", formatPercent(blocks.achievedOccupancy(sm)), "achieved occupancy, " + source,
          "The mean share of an SM's warp slots that were taken while that SM had work."},
         {"Theoretical occupancy", formatPercent(limit.share()), "theoretical occupancy", describe(limit)}}};
}

class BlocksPage final : public InsidePage {
public:
    explicit BlocksPage(SceneModel& scene) : InsidePage(scene, "blocks", "Blocks on SMs")
    {
        setContents(*this, {10, 4, 10, 6}, vbox({{m_text}, {m_picture, 1}}, 6));
    }

    /// A real run of knobs that has no blocks still gets the page, which says why.
    bool appliesTo(const Run& run) const override
    {
        return run.blocks || run.hasKnobs() || (run.hasProgram() && run.trace.source == Source::Simulated);
    }

private:
    void refresh() override
    {
        if (!scene().result())
            return;
        const Run& run = *scene().result()->run;
        m_text->setText(m_picture->showRun(run));
        if (const std::optional<BlockTrace>& blocks = m_picture->blocks())
            setHeading(headingOfBlocks(*blocks, run));
        else
            setHeading({"This run has no record of where its blocks ran."});
    }

    QLabel* m_text = wrapping(mutedLabel(), "Achieved occupancy");
    BlocksPicture* m_picture = new BlocksPicture;
};

} // namespace

InsidePage* makeBlocksPage(SceneModel& scene)
{
    return new BlocksPage(scene);
}

} // namespace warpline::ui
