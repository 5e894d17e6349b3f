#include "engine/base/ShellWords.h"
#include "engine/base/System.h"
#include "engine/run/TimeLimit.h"
#include "ui/Panels.h"
#include "ui/Widgets.h"
#include "ui/source/ProgramText.h"
#include "ui/state/SourceModel.h"

#include <QFormLayout>
#include <QLineEdit>
#include <QSpinBox>
#include <QToolButton>

namespace warpline::ui {
namespace {

/// People paste "-DN=8" and "-I include" from their makefiles.
std::vector<std::string> withoutFlag(std::vector<std::string> words, std::string_view flag)
{
    for (std::string& word : words) {
        if (word.starts_with(flag))
            word.erase(0, flag.size());
    }
    std::erase(words, "");
    return words;
}

QLineEdit* makeWordsField(const QString& name, const QString& help)
{
    QLineEdit* field = named(new QLineEdit, name);
    field->setToolTip(tip(help.toStdString()));
    field->setAcceptDrops(false);
    return field;
}

class ProgramOptions final : public QFrame {
public:
    ProgramOptions(ExperimentModel& experiment, SourceModel& source, Notifier& notifier)
        : m_source(source), m_notifier(notifier)
    {
        makeCard(*this);
        m_budget->setSuffix(" s");
        m_budget->setSpecialValueText("never");
        m_budget->setToolTip(
            tip("Once kernels have run for this long on the CPU, only a sample of their blocks "
                "runs. Results and races are then unchecked."));
        m_gpus->setToolTip("How many GPUs the program sees");
        auto* fields = new QWidget;
        auto* form = new QFormLayout;
        form->setVerticalSpacing(4);
        form->addRow("-D values", m_defines);
        form->addRow("Arguments", m_arguments);
        form->addRow("Include folders", m_includes);
        form->addRow("Time budget", hbox({{m_budget, 1}, {m_gpusLabel}, {m_gpus, 1}}, 8));
        setContents(*fields, {2, 4, 0, 0}, form);
        // The fields open above their fold, which so stays under the pointer.
        m_fold = makeFold("Macros, arguments and options", *fields);
        m_fold->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        setContents(*this, {8, 3, 8, 3}, vbox({{fields}, {m_fold}}, 4));

        for (QLineEdit* field : {m_defines, m_arguments, m_includes})
            connect(field, &QLineEdit::editingFinished, this, &ProgramOptions::submit);
        connect(m_budget, &QDoubleSpinBox::valueChanged, this, &ProgramOptions::submit);
        connect(m_gpus, &QSpinBox::valueChanged, this, &ProgramOptions::submit);
        connect(&experiment, &ExperimentModel::pendingEditsWanted, this, &ProgramOptions::submit);
        connect(&source, &SourceModel::changed, this, &ProgramOptions::showProgram);
    }

private:
    /// Takes only what the person has changed, since a field may round what it shows.
    void submit()
    {
        if (!m_source.isOpen() || m_isShowing)
            return;
        m_notifier.reportErrors([this] {
            SourceProgram program = m_source.program();
            if (m_defines->isModified())
                program.defines = withoutFlag(shellWords(m_defines->text().toStdString()), "-D");
            if (m_arguments->isModified())
                program.arguments = shellWords(m_arguments->text().toStdString());
            if (m_includes->isModified())
                program.includeFolders = includeFolders();
            if (m_budget->value() != m_shownBudget) {
                program.timeBudget = std::llround(m_budget->value() * second);
                program.timeLimit = timeLimitFor(program.timeBudget);
            }
            m_source.setOptions(program, m_gpus->value());
        });
    }

    /// A window has no folder of its own, so a relative path counts from the program's.
    std::vector<std::string> includeFolders() const
    {
        const std::filesystem::path base =
            std::filesystem::path(m_source.program().files.front()).parent_path();
        std::vector<std::string> folders = withoutFlag(shellWords(native(m_includes->text())), "-I");
        for (std::string& folder : folders) {
            const std::filesystem::path typed = folder;
            folder = withForwardSlashes(normalPath(typed.has_root_directory() ? typed : base / typed));
        }
        return folders;
    }

    void showProgram()
    {
        if (!m_source.isOpen()) {
            m_shown.reset();
            return;
        }
        suggestDefines();
        // A run that ends must not take away what is being typed.
        const SourceProgram& program = m_source.program();
        if (m_shown == program && m_gpus->value() == m_source.gpuCount())
            return;
        m_shown = program;
        const QScopedValueRollback isShowing(m_isShowing, true);
        // What the program was given must not be out of sight.
        if (!program.defines.empty() || !program.arguments.empty())
            m_fold->setChecked(true);
        m_defines->setText(qt(asShellLine(program.defines)));
        m_arguments->setText(qt(asShellLine(program.arguments)));
        m_includes->setText(qt(asShellLine(program.includeFolders)));
        m_budget->setValue(ratio(program.timeBudget, second));
        m_shownBudget = m_budget->value();
        m_gpus->setValue(m_source.gpuCount());
        // The pipeline has a knob for its GPUs, and takes no arguments.
        m_gpus->setDisabled(program.isKernelInPipeline());
        m_arguments->setDisabled(program.isKernelInPipeline());
    }

    void suggestDefines()
    {
        if (m_execution == m_source.execution())
            return;
        m_execution = m_source.execution();
        std::vector<std::string> defaults;
        for (const OpenMacro& macro : m_execution ? openMacrosOf(*m_execution) : std::vector<OpenMacro>())
            defaults.push_back(macro.name + "=" + macro.value);
        m_defines->setPlaceholderText(defaults.empty() ? "NAME=VALUE" : qt(asShellLine(defaults)));
    }

    SourceModel& m_source;
    Notifier& m_notifier;
    std::optional<SourceProgram> m_shown;
    double m_shownBudget = 0;
    ExecutionPtr m_execution;
    bool m_isShowing = false;
    QToolButton* m_fold = nullptr;
    QLineEdit* m_defines =
        makeWordsField("-D values", "Macros for the compiler, separated by spaces: N=1024 DEBUG");
    QLineEdit* m_arguments = makeWordsField("Arguments", "The program's arguments, quoted as in a shell");
    QLineEdit* m_includes =
        makeWordsField("Include folders", "Folders for -I. A relative one counts from the program's folder.");
    QDoubleSpinBox* m_budget = named(makeDecimalBox(0, 86'400, 1), "Time budget");
    QLabel* m_gpusLabel = plainLabel("GPUs");
    QSpinBox* m_gpus = named(makeNumberBox(1, 8), "GPU count");
};

} // namespace

QWidget* makeProgramOptions(ExperimentModel& experiment, SourceModel& source, Notifier& notifier)
{
    return new ProgramOptions(experiment, source, notifier);
}

} // namespace warpline::ui
