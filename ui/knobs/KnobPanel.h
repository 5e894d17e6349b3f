#pragma once

#include "ui/state/RunController.h"

#include <QFrame>

class QBoxLayout;
class QLabel;
class QPushButton;
class QToolButton;

namespace warpline::ui {

class KnobControl;

/// A control for every knob of every workload, of which it shows those that apply. Where they are many, the
/// rarer ones are behind a fold.
class KnobPanel : public QFrame {
    Q_OBJECT

public:
    using Filter = std::function<bool(const Knob&)>;

    /// `filter` says whether the view on screen has a use for a knob. A lesson's own knobs always apply.
    KnobPanel(ExperimentModel& experiment, RunController& runs, Notifier& notifier, Filter filter);

    /// Call this when the filter would give other answers.
    void refresh();
    bool isEmpty() const;
    QToolButton& fold() const { return *m_fold; }
    /// While it is brief, a pipeline's size and kernel are behind the fold too.
    void setBrief(bool brief);
    /// Puts a note straight under the knobs, where it stays in sight when they scroll.
    void addNote(QWidget& note);
    /// Moves a slider on by some stops, and gives it the focus.
    void nudge(const Knob& knob, int stops);
    /// Is high enough for all that is shown, up to two fifths of the window.
    QSize sizeHint() const override;

signals:
    void contentChanged();

protected:
    bool eventFilter(QObject* content, QEvent* event) override;

private:
    struct Group {
        QWidget* box;
        QLabel* title;
        std::vector<KnobControl*> controls;
    };

    Group makeGroup(const QString& title, const std::vector<const Knob*>& members, Notifier& notifier);
    bool applies(const Knob& knob) const;
    /// Returns how many groups stand before the fold, or all of them where no fold is needed.
    std::size_t groupsBeforeFold() const;
    void showGroup(const Group& group, bool isFoldedAway, bool showsTitle);

    ExperimentModel& m_experiment;
    Filter m_filter;
    std::vector<Group> m_groups;
    QWidget* m_content;
    QBoxLayout* m_column;
    QPushButton* m_balance;
    QPushButton* m_asScript;
    QToolButton* m_fold = nullptr;
    /// What the fold shows besides the groups after it.
    QWidget* m_extras;
    QWidget* m_scroller = nullptr;
    QBoxLayout* m_notes;
    bool m_isBrief = true;
};

} // namespace warpline::ui
