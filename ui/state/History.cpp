#include "ui/state/History.h"

#include "engine/base/Text.h"

#include <algorithm>

namespace warpline::ui {

const SessionRun* History::find(const RunPtr& run) const
{
    const auto found = std::ranges::find(m_runs, StoredRun(run), &SessionRun::run);
    return found != m_runs.end() ? &*found : nullptr;
}

void History::add(SessionRun entry, bool isWork)
{
    if (std::ranges::count(m_runs, entry.run, &SessionRun::run) > 0)
        return;
    m_runs.push_back(std::move(entry));
    if (isWork)
        emit edited();
    emit changed();
}

SessionRun& History::kept(const RunPtr& run)
{
    const auto found = std::ranges::find(m_runs, StoredRun(run), &SessionRun::run);
    return found != m_runs.end() ? *found : m_runs.emplace_back(SessionRun{run});
}

void History::rename(const RunPtr& run, const std::string& name)
{
    kept(run).name = printable(trimmed(name));
    emit edited();
    emit changed();
}

void History::setPin(const RunPtr& run, const Pin& pin)
{
    std::vector<Pin>& pins = kept(run).pins;
    std::erase_if(pins, [&](const Pin& each) { return each.operation == pin.operation; });
    if (!trimmed(pin.text).empty())
        pins.push_back({pin.operation, printable(trimmed(pin.text))});
    emit edited();
    emit changed();
}

void History::remove(const RunPtr& run)
{
    if (std::erase_if(m_runs, [&](const SessionRun& each) { return each.run.is(run); }) == 0)
        return;
    emit edited();
    emit changed();
}

void History::setNotes(std::string notes)
{
    if (notes == m_notes)
        return;
    m_notes = std::move(notes);
    emit edited();
}

void History::reset(const Session& session)
{
    m_runs = session.runs;
    std::erase_if(m_runs, [](const SessionRun& each) { return !each.isKept; });
    m_notes = session.notes;
    emit changed();
}

} // namespace warpline::ui
