#pragma once

#include "ui/state/ExperimentModel.h"

namespace warpline::ui {

/// Remembers that a script has been typed and not saved, so that nothing replaces it unasked.
class TypedScript : public QObject {
    Q_OBJECT

public:
    explicit TypedScript(const ExperimentModel& experiment);

    /// It is empty where nothing is unsaved.
    const std::string& text() const { return isInLesson() ? m_inLesson : m_own; }
    void noteTyped(std::string text);
    /// Call this once the script is saved or discarded.
    void forget() { noteTyped({}); }

    /// Proceeds at once if nothing is unsaved, and otherwise asks.
    void whenSettled(const std::function<void()>& proceed);

signals:
    /// The editor must hand over what it still holds back.
    void typingWanted();
    /// The listener calls forget() and `proceed` once the script is saved or discarded.
    void inTheWay(const std::function<void()>& proceed);

private:
    bool isInLesson() const { return m_experiment.lessonStage() != LessonStage::None; }

    const ExperimentModel& m_experiment;
    std::string m_own;
    /// A lesson sets the person's own script aside, and brings it back when it closes.
    std::string m_inLesson;
};

} // namespace warpline::ui
