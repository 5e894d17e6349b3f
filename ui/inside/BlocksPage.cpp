#include "ui/inside/BlocksPage.h"

#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/inside/BlocksPicture.h"

#include <QBoxLayout>
#include <QLabel>

namespace warpline::ui {

QString showBlocks(const Run& run, BlocksPicture& picture)
{
    const std::optional<BlockTrace> blocks = blocksOf(run);
    picture.setBlocks(
        blocks, blocks ? computeOccupancy(run.device.architecture(), blocks->resources).blocksPerSm : 1);
    if (blocks)
        return qt(describeBlocks(*blocks, run));
    return run.captureFile()
               ? "A profiler's trace does not say where blocks ran."
               : "This run has no instrumented launch. A cold start, a run without bars and a wrong "
                 "result get none.";
}

BlocksPage::BlocksPage(Workbench& workbench)
    : Page(workbench), m_title(plainLabel()), m_text(plainLabel()), m_picture(new BlocksPicture)
{
    scaleType(*m_title, 1, true);
    m_text->setAccessibleName("Achieved occupancy");
    m_text->setWordWrap(true);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 8, 12, 6);
    column->addWidget(m_title);
    column->addWidget(m_text);
    column->addWidget(m_picture, 1);
}

void BlocksPage::catchUp()
{
    if (!result())
        return;
    const Run& run = *result()->run;
    m_title->setText(
        qt(fmt::format("{} on {}{}", capitalized(nameOf(run.trace.source)), run.device.name,
                       run.captureFile()                       ? ""
                       : run.program.options.launchesAreFamily ? ": parents and children"
                                                               : ": the largest launch, alone on the GPU")));
    m_text->setText(showBlocks(run, *m_picture));
}

} // namespace warpline::ui
