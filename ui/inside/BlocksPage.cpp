#include "ui/Panels.h"

#include "engine/base/Text.h"
#include "ui/Page.h"
#include "ui/Text.h"
#include "ui/inside/BlocksPicture.h"

namespace warpline::ui {
namespace {

class BlocksPage final : public Page {
public:
    explicit BlocksPage(SceneModel& scene) : Page(scene)
    {
        makeCard(*this);
        setContents(*this, {12, 8, 12, 6}, vbox({{m_title}, {m_text}, {m_picture, 1}}));
    }

private:
    void refresh() override
    {
        if (!scene().result())
            return;
        const Run& run = *scene().result()->run;
        std::string title = fmt::format("{} on {}", capitalized(nameOf(run.trace.source)), run.device.name);
        if (run.hasProgram())
            title += run.program.options.launchesAreFamily ? ": parents and children"
                                                           : ": the largest launch, alone on the GPU";
        m_title->setText(qt(title));
        m_text->setText(m_picture->showRun(run));
    }

    QLabel* m_title = headingLabel();
    QLabel* m_text = wrapping(plainLabel(), "Achieved occupancy");
    BlocksPicture* m_picture = new BlocksPicture;
};

} // namespace

QWidget* makeBlocksPage(SceneModel& scene)
{
    return new BlocksPage(scene);
}

} // namespace warpline::ui
