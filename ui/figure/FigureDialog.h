#pragma once

#include "ui/figure/Figure.h"
#include "ui/state/Workbench.h"

#include <QDialog>
#include <QTimer>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QLineEdit;
class QListWidget;
class QSpinBox;

namespace warpline::ui {

/// Sets up a figure beside its preview, and saves or copies it. It keeps its settings from one figure to the
/// next.
class FigureDialog : public QDialog {
public:
    FigureDialog(QWidget& parent, Workbench& workbench);

    /// `pages` are the views that can be drawn, by name, with null for the timeline. The first is offered
    /// first.
    void offer(Scene scene, const ViewState& view, const std::vector<std::pair<QString, QWidget*>>& pages);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QLayout* makeForm();
    QLayout* makeButtons();
    void takePreset();
    void restack();
    void preview();
    std::unique_ptr<Figure> figure() const;

    Workbench& m_workbench;
    /// Those on screen, and then the rest of the history, whose `shown` is made when they are first ticked.
    Scene m_offered;
    std::vector<RunPtr> m_runs;
    std::size_t m_onScreen = 0;
    ViewState m_view;
    std::vector<QPointer<QWidget>> m_pages;
    QComboBox* m_what;
    QComboBox* m_preset;
    QSpinBox* m_width;
    QSpinBox* m_height;
    QDoubleSpinBox* m_scale;
    QLineEdit* m_title;
    QCheckBox* m_legend;
    QListWidget* m_stack;
    QLabel* m_preview;
    QLabel* m_size;
    QTimer m_redraw;
    JobRunner m_runner;
};

} // namespace warpline::ui
