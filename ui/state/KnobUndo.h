#pragma once

#include "engine/run/Experiment.h"

#include <deque>
#include <utility>

namespace warpline::ui {

/// Earlier settings of the knobs. A whole drag is one step.
class KnobUndo {
public:
    bool canUndo() const { return !m_past.empty(); }
    bool canRedo() const { return !m_future.empty(); }

    void setDragging(bool dragging)
    {
        m_dragging = dragging;
        m_dragIsNoted = false;
    }

    /// Before each change.
    void note(const Experiment& before)
    {
        constexpr std::size_t maxSteps = 500;
        if (m_dragging && std::exchange(m_dragIsNoted, true))
            return;
        m_past.push_back(before);
        if (m_past.size() > maxSteps)
            m_past.pop_front();
        m_future.clear();
    }

    /// Each returns the settings to go to.
    Experiment undo(const Experiment& now) { return step(m_past, m_future, now); }
    Experiment redo(const Experiment& now) { return step(m_future, m_past, now); }

private:
    static Experiment step(std::deque<Experiment>& from, std::deque<Experiment>& to, const Experiment& now)
    {
        if (from.empty())
            return now;
        to.push_back(now);
        Experiment next = std::move(from.back());
        from.pop_back();
        return next;
    }

    std::deque<Experiment> m_past;
    std::deque<Experiment> m_future;
    bool m_dragging = false;
    bool m_dragIsNoted = false;
};

} // namespace warpline::ui
