#pragma once

#include "ui/UserFiles.h"
#include "ui/figure/Figure.h"
#include "ui/state/History.h"
#include "ui/state/JobRunner.h"

#include <QDialog>
#include <QTimer>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QLineEdit;
class QListWidget;
class QListWidgetItem;
class QSpinBox;

namespace warpline::ui {

/// Sets up a figure beside its preview, and saves or copies it. It keeps its settings from one figure to the
/// next.
class FigureDialog : public QDialog {
public:
    FigureDialog(QWidget& parent, const History& history, JobPool& jobs, Notifier& notifier,
                 UserFiles& files);

    /// `pages` are the views that can be drawn, by name, with null for the timeline. The first is offered
    /// first.
    void offer(Scene scene, const ViewState& view, const std::vector<std::pair<QString, QWidget*>>& pages);

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { m_redraw.start(); }

private:
    QLayout* makeForm();
    QWidget* makeSizeForm();
    QLayout* makeButtons();
    void askToSave(const QString& format);
    void choosePreset(std::string_view name);
    void takePreset();
    bool isTicked(std::size_t index) const;
    /// A slide of a what-if is titled with its gain, until the person types a title or clears it.
    void suggestTitle();
    void loadTickedRuns();
    void preview();
    std::unique_ptr<Figure> figure() const;

    const History& m_history;
    Notifier& m_notifier;
    UserFiles& m_files;
    /// The runs on screen come first. The rest of the history follows, and each is loaded once it is ticked.
    Scene m_offered;
    std::vector<StoredRun> m_runs;
    std::vector<QListWidgetItem*> m_items;
    std::size_t m_onScreen = 0;
    QString m_suggestedTitle;
    ViewState m_view;
    std::vector<QPointer<QWidget>> m_pages;
    QComboBox* m_what;
    QComboBox* m_preset;
    QSpinBox* m_width;
    QSpinBox* m_height;
    QDoubleSpinBox* m_scale;
    QLineEdit* m_title;
    QCheckBox* m_legend;
    QCheckBox* m_shortFooter;
    QCheckBox* m_criticalPath;
    QListWidget* m_stack;
    QLabel* m_preview;
    QLabel* m_size;
    QTimer m_redraw;
    JobRunner m_runner;
};

} // namespace warpline::ui
