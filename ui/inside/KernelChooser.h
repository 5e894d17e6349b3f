#pragma once

#include "engine/analysis/Summary.h"
#include "engine/gpu/Calculator.h"
#include "engine/gpu/CompilerOutput.h"

#include <QComboBox>

namespace warpline::ui {

/// Holds what the occupancy page is asked: one of the run's kernels, a pasted kernel, or the user's own
/// figures.
class KernelChooser : public QComboBox {
    Q_OBJECT

public:
    KernelChooser();

    /// It is empty where the run has no kernel to ask about, and nothing else has been chosen.
    const std::optional<LaunchQuestion>& question() const { return m_question; }
    /// Returns the question, or else a usual one to start from.
    LaunchQuestion questionToEdit() const;
    bool isOfRun() const { return m_kind == Kind::OfRun; }
    /// The kernel's name, or "Your own figures".
    std::string subject() const;

    /// Lists the trace's kernels, the longest first.
    void setTrace(const Trace& trace);
    /// Turns to this kernel, if it is another than the one that was in view before.
    void setKernelInView(const std::optional<KernelOccupancy>& kernel);
    /// Takes the kernels and the first device of a tool's output.
    void take(const ToolOutput& output);
    void setOwnFigures(const LaunchQuestion& question);

signals:
    void chosen();

private:
    enum class Kind : std::uint8_t { OfRun, Pasted, OwnFigures };

    void chooseRow(int row);
    void choosePasted(std::size_t index);
    void listKernels();

    std::vector<KernelOccupancy> m_ofRun;
    std::vector<CompiledKernel> m_pasted;
    std::optional<KernelOccupancy> m_inView;
    Kind m_kind = Kind::OfRun;
    /// The position among the kernels of that kind.
    std::size_t m_index = 0;
    /// The user has picked another of the run's kernels than the one in view.
    std::optional<KernelOccupancy> m_picked;
    std::optional<LaunchQuestion> m_question;
    /// The figures that were last typed. They stay while another kernel is shown.
    std::optional<LaunchQuestion> m_ownFigures;
    /// A pasted device outranks what a kernel was compiled for.
    bool m_hasPastedDevice = false;
};

} // namespace warpline::ui
