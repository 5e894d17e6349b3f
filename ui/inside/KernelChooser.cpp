#include "ui/inside/KernelChooser.h"

#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/state/Scene.h"

#include <fmt/format.h>

namespace warpline::ui {
namespace {

bool isSameKernel(const KernelOccupancy& first, const KernelOccupancy& other)
{
    return first.kernel == other.kernel && first.shape.block == other.shape.block;
}

std::string displayedName(const std::string& kernel)
{
    return shortened(printable(plainKernelName(kernel)), 60);
}

} // namespace

KernelChooser::KernelChooser()
{
    setAccessibleName("Kernel to work out");
    setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    setMinimumContentsLength(8);
    setMaxVisibleItems(24);
    connect(this, &QComboBox::activated, this, &KernelChooser::chooseRow);
}

LaunchQuestion KernelChooser::questionToEdit() const
{
    return m_question.value_or(warpline::questionAbout({9, 0}, {256, 32}, 1024, 132));
}

std::string KernelChooser::subject() const
{
    if (m_kind == Kind::OwnFigures || !m_question)
        return "Your own figures";
    return displayedName(m_kind == Kind::OfRun ? m_ofRun.at(m_index).kernel : m_pasted.at(m_index).name);
}

void KernelChooser::setTrace(const Trace& trace)
{
    constexpr std::size_t maxKernels = 100;
    struct Use {
        Nanoseconds time = 0;
        ShapeId shape = none<ShapeId>;
        GpuOrdinal gpu = 0;
    };
    std::vector<Use> uses(trace.shapes.size());
    for (const Operation& operation : trace.operations) {
        if (!isSet(operation.shape))
            continue;
        Use& use = uses[indexOf(operation.shape)];
        use = {use.time + operation.duration(), operation.shape, operation.gpu};
    }
    std::ranges::stable_sort(uses, std::greater<>(), &Use::time);
    m_ofRun.clear();
    for (const Use& use : uses) {
        if (m_ofRun.size() == maxKernels)
            break;
        const std::optional<KernelOccupancy> kernel = occupancyOf(trace, use.shape, use.gpu);
        if (kernel && std::ranges::none_of(m_ofRun, std::bind_front(isSameKernel, *kernel)))
            m_ofRun.push_back(*kernel);
    }
}

void KernelChooser::setKernelInView(const std::optional<KernelOccupancy>& kernel)
{
    const bool isSame = kernel && m_inView ? isSameKernel(*kernel, *m_inView) : !kernel && !m_inView;
    m_inView = kernel;
    if (!isSame) {
        m_kind = Kind::OfRun;
        m_picked.reset();
    }
    if (kernel) {
        // The list has each kernel's longest launch, and this one may have another grid.
        const auto listed = std::ranges::find_if(m_ofRun, std::bind_front(isSameKernel, *kernel));
        if (listed != m_ofRun.end())
            *listed = *kernel;
        else
            m_ofRun.insert(m_ofRun.begin(), *kernel);
    }
    if (m_kind == Kind::OfRun) {
        const std::optional<KernelOccupancy>& wanted = m_picked ? m_picked : kernel;
        const auto found =
            wanted ? std::ranges::find_if(m_ofRun, std::bind_front(isSameKernel, *wanted)) : m_ofRun.end();
        m_index = found != m_ofRun.end() ? found - m_ofRun.begin() : 0;
        m_question = m_ofRun.empty() ? std::nullopt : std::optional(questionAbout(m_ofRun[m_index]));
    }
    listKernels();
}

void KernelChooser::take(const ToolOutput& output)
{
    // This throws for an unknown capability before anything has changed.
    for (const CompiledKernel& each : output.kernels) {
        if (each.capability && output.devices.empty() && !m_hasPastedDevice)
            architectureOf(*each.capability);
    }
    m_question = questionToEdit();
    if (!output.devices.empty()) {
        m_question->capability = output.devices.front().capability;
        m_question->sms = output.devices.front().sms;
        m_question->setup.carveOut.reset();
        m_question->madeUp.reset();
        m_hasPastedDevice = true;
        if (m_kind == Kind::OfRun)
            m_kind = Kind::OwnFigures;
    }
    if (!output.kernels.empty()) {
        m_pasted = output.kernels;
        choosePasted(0);
    }
    listKernels();
}

void KernelChooser::setOwnFigures(const LaunchQuestion& question)
{
    // A compiled kernel is still itself at another block size, or with dynamic shared memory.
    if (m_kind != Kind::Pasted || question.block.registersPerThread != m_question->block.registersPerThread)
        m_kind = Kind::OwnFigures;
    m_question = question;
    m_ownFigures = question;
    listKernels();
}

void KernelChooser::chooseRow(int row)
{
    const auto index = static_cast<std::size_t>(row);
    if (index < m_ofRun.size()) {
        m_kind = Kind::OfRun;
        m_index = index;
        m_picked = m_ofRun[index];
        m_question = questionAbout(*m_picked);
    } else if (index < m_ofRun.size() + m_pasted.size()) {
        choosePasted(index - m_ofRun.size());
    } else {
        m_kind = Kind::OwnFigures;
        m_question = m_ownFigures.value_or(questionToEdit());
    }
    emit chosen();
}

void KernelChooser::choosePasted(std::size_t index)
{
    const CompiledKernel& kernel = m_pasted.at(index);
    LaunchQuestion question = questionToEdit();
    question.block = kernel.resources;
    question.setSides(kernel.resources.threads > 0 ? BlockSides{kernel.resources.threads, 1, 1}
                                                   : question.sides);
    question.setup.carveOut = kernel.carveOut;
    if (!m_hasPastedDevice)
        question.capability = kernel.capability.value_or(question.capability);
    m_kind = Kind::Pasted;
    m_index = index;
    m_question = question;
}

void KernelChooser::listKernels()
{
    clear();
    for (const KernelOccupancy& each : m_ofRun) {
        const bool hasOtherBlocks = std::ranges::count(m_ofRun, each.kernel, &KernelOccupancy::kernel) > 1;
        addItem(
            qt(fmt::format("{}  ({}{})", displayedName(each.kernel), formatPercent(each.occupancy.share()),
                           hasOtherBlocks ? ", " + counted(each.shape.block.threads, "thread") : "")));
    }
    for (const CompiledKernel& each : m_pasted) {
        addItem(qt(fmt::format("Pasted: {}  ({}{}{})", displayedName(each.name),
                               counted(each.resources.registersPerThread, "register"),
                               each.capability ? ", for " + toString(*each.capability) : "",
                               each.spilled > 0 ? ", spills" : "")));
        setItemData(count() - 1, tip(each.name), Qt::ToolTipRole);
    }
    addItem("Your own figures");
    if (m_kind == Kind::OfRun)
        setCurrentIndex(static_cast<int>(m_index));
    else
        setCurrentIndex(m_kind == Kind::Pasted ? static_cast<int>(m_ofRun.size() + m_index) : count() - 1);
}

} // namespace warpline::ui
