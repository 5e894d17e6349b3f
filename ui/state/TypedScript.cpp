#include "ui/state/TypedScript.h"

namespace warpline::ui {

TypedScript::TypedScript(const ExperimentModel& experiment) : m_experiment(experiment)
{
    connect(&experiment, &ExperimentModel::changed, this, [this] {
        if (!isInLesson())
            m_inLesson.clear();
    });
}

void TypedScript::noteTyped(std::string text)
{
    if (isInLesson())
        m_inLesson = std::move(text);
    else
        m_own = std::move(text);
}

void TypedScript::whenSettled(const std::function<void()>& proceed)
{
    emit typingWanted();
    if (text().empty())
        proceed();
    else
        emit inTheWay(proceed);
}

} // namespace warpline::ui
