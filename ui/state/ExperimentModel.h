#pragma once

#include "engine/files/session/Session.h"
#include "ui/state/DeviceCatalog.h"

#include <deque>
#include <span>

namespace warpline::ui {

enum class LessonStage : std::uint8_t {
    None,
    Prediction, ///< Nothing on screen may give the answer away.
    Explanation,
    Challenge ///< Only the lesson's knobs may be changed.
};

/// What the open page of a lesson asks of the knobs.
struct LessonRules {
    LessonStage stage = LessonStage::None;
    /// The names of the knobs to show.
    std::vector<std::string> knobs = {};
    /// In a challenge, only these may change. "device" can be one.
    std::vector<std::string> freeKnobs = {};
    /// The challenge that a saved session answers.
    std::optional<LessonReference> answerTo = {};
};

/// What the next run will be: the knobs and the device, with undo and a lesson's locks.
class ExperimentModel : public QObject {
    Q_OBJECT

public:
    explicit ExperimentModel(DeviceCatalog& devices);

    const Experiment& knobs() const { return m_knobs; }
    DeviceCatalog& devices() const { return m_devices; }
    Request request() const;

    void setKnob(const Knob& knob, const KnobValue& value);
    void setKnobs(const Experiment& experiment);
    /// Takes the knobs and the device of a finished run, and asks for no new run.
    void adopt(const Run& run);
    /// Changes made inside `change` do not send rerunWanted().
    void withoutRerun(const std::function<void()>& change);

    /// A whole drag is one step of undo.
    void setDragging(bool dragging);
    bool isDragging() const { return m_isDragging; }
    bool canUndo() const { return !m_past.empty(); }
    bool canRedo() const { return !m_future.empty(); }
    void undo() { step(m_past, m_future); }
    void redo() { step(m_future, m_past); }

    void setLesson(LessonRules rules);
    LessonStage lessonStage() const { return m_lesson.stage; }
    /// The knobs that the lesson's page is about, which may be none.
    std::span<const std::string> lessonKnobs() const { return m_lesson.knobs; }
    const std::optional<LessonReference>& answerTo() const { return m_lesson.answerTo; }
    /// Takes a knob's name, or "device".
    bool isLocked(std::string_view name) const;

    /// Whether the knobs are those of the pipeline around a kernel of the person's own.
    bool wrapsOwnKernel() const { return m_wrapsOwnKernel; }
    void setWrapsOwnKernel(bool wraps);

    void saveTo(Session& session) const;
    void restore(const Session& session);

signals:
    /// An editor that holds back what was typed must set its knob at once.
    void pendingEditsWanted();
    /// Comes before changed(), so that the run works while the controls catch up.
    void rerunWanted();
    void changed();
    void draggingChanged(bool dragging);

private:
    void pushUndoStep();
    void step(std::deque<Experiment>& from, std::deque<Experiment>& to);
    void followDevice();
    void announceChange();

    DeviceCatalog& m_devices;
    Experiment m_knobs;
    std::map<std::string, Experiment> m_lastKnobsByWorkload;
    std::deque<Experiment> m_past;
    std::deque<Experiment> m_future;
    LessonRules m_lesson;
    bool m_wantsRerun = true;
    bool m_wrapsOwnKernel = false;
    bool m_isDragging = false;
    bool m_dragHasUndoStep = false;
};

} // namespace warpline::ui
