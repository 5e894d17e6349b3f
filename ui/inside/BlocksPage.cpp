#include "ui/inside/BlocksPage.h"

#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "ui/Text.h"
#include "ui/inside/BlocksPicture.h"

namespace warpline::ui {

QString showBlocks(const Run& run, BlocksPicture& picture)
{
    const std::optional<BlockTrace> blocks = blocksOf(run);
    picture.setBlocks(
        blocks, blocks ? computeOccupancy(run.device.architecture(), blocks->resources).blocksPerSm : 1);
    if (blocks)
        return qt(describeBlocks(*blocks, run));
    if (!run.hasKnobs())
        return "A profiler's trace does not say where blocks ran.";
    return "This run has no instrumented launch. A cold start, a run without bars and a wrong result get "
           "none.";
}

BlocksPage::BlocksPage(SceneModel& scene)
    : Page(scene), m_title(headingLabel()), m_text(wrapping(plainLabel(), "Achieved occupancy")),
      m_picture(new BlocksPicture)
{
    makeCard(*this);
    setContents(*this, {12, 8, 12, 6}, vbox({{m_title}, {m_text}, {m_picture, 1}}));
}

void BlocksPage::refresh()
{
    if (!scene().result())
        return;
    const Run& run = *scene().result()->run;
    std::string title = fmt::format("{} on {}", capitalized(nameOf(run.trace.source)), run.device.name);
    if (run.hasProgram())
        title += run.program.options.launchesAreFamily ? ": parents and children"
                                                       : ": the largest launch, alone on the GPU";
    m_title->setText(qt(title));
    m_text->setText(showBlocks(run, *m_picture));
}

} // namespace warpline::ui
