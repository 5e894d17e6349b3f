#pragma once

#include "ui/state/SceneModel.h"

namespace warpline::ui {

/// The changes that are being tried on the current run, and what they would gain. Another run ends them, and
/// another part of the same run has them predicted again.
class WhatIfModel : public QObject {
    Q_OBJECT

public:
    WhatIfModel(const ExperimentModel& experiment, SceneModel& scene, JobPool& jobs);

    /// It is false where a lesson leaves the answer to the student, and without GPU work.
    bool isOffered() const;
    const std::vector<Change>& changes() const { return m_changes; }
    bool hasAll(const std::vector<Change>& changes) const;
    /// Both are empty while the prediction is being worked out.
    const std::optional<WhatIf>& answer() const { return m_answer; }
    const std::string& refusal() const { return m_refusal; }

    /// Each replaces a change that differs from it only in its number.
    void add(const std::vector<Change>& changes);
    void takeBack(const std::vector<Change>& changes);
    /// Takes them back if they are all being tried, and otherwise adds them.
    void toggle(const std::vector<Change>& changes);
    void takeAllBack();

signals:
    void changed();

private:
    void followScene();
    void predict();
    void refuse(const std::string& reason);

    const ExperimentModel& m_experiment;
    SceneModel& m_scene;
    std::vector<Change> m_changes;
    /// The Result that the changes are tried on, and its replay once that has been built.
    ResultPtr m_basis;
    std::shared_ptr<const Replay> m_replay;
    std::optional<WhatIf> m_answer;
    std::string m_refusal;
    JobRunner m_runner;
};

/// Makes the section that stands under `real`. It sorts every operation, so only a job may call it.
Section sectionOf(const WhatIf& whatIf, const Shown& real);

} // namespace warpline::ui
