#include "engine/analysis/LineCosts.h"
#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"
#include "ui/Canvas.h"
#include "ui/Page.h"
#include "ui/Panels.h"
#include "ui/inside/Pictures.h"
#include "ui/source/LineLinks.h"
#include "ui/source/LineTable.h"
#include "ui/state/SourceModel.h"
#include "ui/timeline/TimelineView.h"

#include <QComboBox>
#include <QTabBar>

namespace warpline::ui {
namespace {

/// The titles of the pictures, in the order of allWastes.
constexpr std::array pictureTitles{"Sectors", "Banks", "Divergence"};

/// Says how long the kernel takes, where that figure comes from, and what bounds it.
std::string describeKernelTime(const Result& result, const KernelCounts& kernel)
{
    const Total* total = totalOf(result.analysis.totals, kernel);
    const bool isInFocus = result.part && total != nullptr;
    const std::int64_t count = isInFocus ? total->count : kernel.launches;
    const std::string launches = fmt::format("{} {}{}", withCommas(count), count == 1 ? "launch" : "launches",
                                             isInFocus ? " in focus" : "");
    if (total == nullptr)
        return fmt::format("{}. By the estimate, it is bound by {}.", launches, describe(kernel.limit));
    if (result.run->trace.source == Source::Measured)
        return fmt::format("Measured: {} in {}. By the estimate from its counts, it is bound by {}.",
                           formatDuration(total->time), launches, describe(kernel.limit));
    return fmt::format("Estimated from its counts: {} in {}, bound by {}.", formatDuration(total->time),
                       launches, describe(kernel.limit));
}

std::string describeKernelResources(const Run& run, const KernelCounts& kernel)
{
    const BlockResources& block = kernel.resources;
    std::string text = fmt::format("{} per thread; {} and {} of shared memory per block.",
                                   counted(block.registersPerThread, "register"),
                                   counted(block.threads, "thread"), formatBytes(block.shared));
    if (block.threads > 0) {
        const Occupancy occupancy = computeOccupancy(run.device.architecture(), block);
        text += fmt::format(" {} theoretical occupancy: {}.", formatPercent(occupancy.share()),
                            describe(occupancy));
    }
    if (kernel.isSampled)
        text += " The counts are scaled up from a sample of its blocks.";
    return text;
}

/// Returns the row that a reader wants first: the costliest, or else the first with a picture.
int openingRow(const KernelCounts& kernel)
{
    if (const std::vector<CostlyLine> costly = costlyLinesOf(kernel); !costly.empty())
        return static_cast<int>(costly.front().line - kernel.lines.data());
    const auto found = std::ranges::find_if(kernel.lines, [](const LineCounts& line) {
        return !line.globalSample.addresses.empty() || !line.sharedSample.addresses.empty();
    });
    return found != kernel.lines.end() ? static_cast<int>(found - kernel.lines.begin()) : 0;
}

class KernelsPage final : public Page {
public:
    KernelsPage(SceneModel& scene, SourceModel& source, const TimelineView& timeline) : Page(scene)
    {
        m_chooser->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        m_chooser->setMinimumContentsLength(14);
        m_chooser->setMaxVisibleItems(24);
        for (const char* title : pictureTitles)
            m_pictures->addTab(title);
        QLayout* figures = vbox({{m_time}, {m_resources}}, 1);
        setContents(*this, {10, 4, 10, 6},
                    vbox({{hbox({{m_chooser, 1}, {figures, 3}}, 12)},
                          {m_table, 5},
                          {m_pictures},
                          {m_words},
                          {m_picture, 5}},
                         4));

        connect(m_chooser, &QComboBox::activated, this, [this, &source](int index) {
            choose(m_run->execution->kernels.at(index), {});
            announceLine(source);
        });
        connect(m_table, &QTableWidget::currentCellChanged, this, [this, &source] {
            offerPictures();
            announceLine(source);
        });
        connect(m_pictures, &QTabBar::currentChanged, this, &KernelsPage::showPicture);
        connect(&source, &SourceModel::lineChosen, this, [this](SourceLocation line) {
            const RunPtr run = runOf(this->scene().current());
            if (const KernelCounts* kernel = kernelAt(*run->execution, line, m_kernelName))
                choose(*kernel, line);
        });
        connect(&timeline, &TimelineView::selectionChanged, this, [this, &timeline] {
            const std::optional<Selection>& selection = timeline.view().selection;
            if (!selection || selection->section + 1 != timeline.scene().size() ||
                !isSet(selection->item.operation()))
                return;
            if (const KernelCounts* kernel =
                    kernelOf(timeline.scene().back().shown->run(), selection->item.operation()))
                choose(*kernel, {});
        });
    }

private:
    /// The choice is kept by name and line, so that it outlasts a new run.
    void choose(const KernelCounts& kernel, SourceLocation line)
    {
        if (kernel.name == m_kernelName && line == m_line)
            return;
        m_kernelName = kernel.name;
        m_line = line;
        refreshIfVisible();
    }

    void announceLine(SourceModel& source)
    {
        if (const LineCounts* line = chosenLine()) {
            m_line = line->location;
            emit source.lineChosen(m_line);
        }
    }

    const LineCounts* chosenLine() const
    {
        const int row = m_table->currentRow();
        return m_kernel != nullptr && row >= 0 && row < std::ssize(m_kernel->lines) ? &m_kernel->lines[row]
                                                                                    : nullptr;
    }

    /// Returns the kernel that was chosen, or else the one that takes the most time.
    const KernelCounts* kernelToShow() const
    {
        if (!m_run || !m_run->execution || m_run->execution->kernels.empty())
            return nullptr;
        const auto rank = [this](const KernelCounts& kernel) {
            const Total* total = totalOf(scene().result()->analysis.totals, kernel);
            return std::pair(kernel.name == m_kernelName, total != nullptr ? total->time : 0);
        };
        return &*std::ranges::max_element(m_run->execution->kernels, {}, rank);
    }

    void refresh() override
    {
        takeNewRun(m_run);
        m_kernel = kernelToShow();
        for (QWidget* part : std::initializer_list<QWidget*>{m_chooser, m_resources, m_table})
            part->setVisible(m_kernel != nullptr);
        if (m_kernel != nullptr)
            showKernel(*m_kernel);
        else
            m_time->setText("No kernel of this program ran on the CPU, so there are no counts.");
        offerPictures();
    }

    void showKernel(const KernelCounts& kernel)
    {
        const Execution& execution = *m_run->execution;
        m_chooser->clear();
        for (const KernelCounts& each : execution.kernels)
            m_chooser->addItem(qt(shortened(printable(each.name), 80)));
        m_chooser->setCurrentIndex(static_cast<int>(&kernel - execution.kernels.data()));
        m_chooser->setToolTip(tip(shortened(printable(kernel.name), 600)));
        m_time->setText(qt(describeKernelTime(*scene().result(), kernel)));
        m_resources->setText(qt(describeKernelResources(*m_run, kernel)));
        m_table->showKernel(execution, kernel);
        const auto line = std::ranges::find_if(kernel.lines, [this](const LineCounts& each) {
            return m_line.line > 0 && each.location.line == m_line.line && each.location.file == m_line.file;
        });
        const QSignalBlocker quiet(m_table);
        m_table->setCurrentCell(line != kernel.lines.end() ? static_cast<int>(line - kernel.lines.begin())
                                                           : openingRow(kernel),
                                0);
        m_kernelName = kernel.name;
    }

    /// Enables the pictures that the line has, and turns to that of its greatest waste.
    void offerPictures()
    {
        const LineCounts* line = chosenLine();
        const QSignalBlocker quiet(m_pictures);
        m_pictures->setVisible(line != nullptr);
        if (line != nullptr && line != m_offeredFor) {
            for (const Waste waste : allWastes)
                m_pictures->setTabEnabled(static_cast<int>(waste), mechanismOf(*line, waste).has_value());
            for (int tab = m_pictures->count() - 1; tab >= 0; --tab) {
                if (m_pictures->isTabEnabled(tab))
                    m_pictures->setCurrentIndex(tab);
            }
            const std::vector<CostlyLine> costly = costlyLinesOf(*m_kernel);
            if (const auto worst = std::ranges::find(costly, line, &CostlyLine::line); worst != costly.end())
                m_pictures->setCurrentIndex(static_cast<int>(worst->waste));
        }
        m_offeredFor = line;
        m_offeredRun = m_run;
        showPicture();
    }

    void showPicture()
    {
        const LineCounts* line = chosenLine();
        const std::optional<Mechanism> mechanism =
            line != nullptr ? mechanismOf(*line, allWastes.at(m_pictures->currentIndex())) : std::nullopt;
        if (!mechanism) {
            m_words->setText(
                line != nullptr ? "This line makes no request to memory, and no warp diverges at it." : "");
            return m_picture->setPicture({});
        }
        m_words->setText(qt(fmt::format("{}{}: {}", shortened(printable(shortKernelName(m_kernel->name)), 60),
                                        locationNote(*m_run, line->location), mechanism->text)));
        m_picture->setPicture(
            [subject = mechanism->subject](QPainter& painter, const QRectF& area) {
                std::visit(Overloaded{[](std::monostate) {},
                                      [&](const auto& each) { paintMechanism(painter, area, each); }},
                           subject);
            },
            qt(mechanism->text));
    }

    RunPtr m_run;
    /// It points into that run.
    const KernelCounts* m_kernel = nullptr;
    std::string m_kernelName;
    SourceLocation m_line;
    /// The line whose pictures are on offer, and the run that holds it.
    const LineCounts* m_offeredFor = nullptr;
    RunPtr m_offeredRun;
    QComboBox* m_chooser = named(new QComboBox, "Kernel to show");
    QLabel* m_time = wrapping(headingLabel(), "Kernel time");
    QLabel* m_resources = wrapping(mutedLabel(), "Kernel resources");
    LineTable* m_table = new LineTable;
    QTabBar* m_pictures = makeTabBar("Pictures of the line");
    QLabel* m_words = wrapping(plainLabel(), "Line in words");
    Canvas* m_picture = new Canvas("Picture of the line");
};

} // namespace

QWidget* makeKernelsPage(SceneModel& scene, SourceModel& source, const TimelineView& timeline)
{
    return new KernelsPage(scene, source, timeline);
}

} // namespace warpline::ui
