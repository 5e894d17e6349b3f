#include "ui/state/History.h"

#include "engine/base/Text.h"

#include <algorithm>

namespace warpline::ui {

const SessionRun* History::find(const StoredRun& run) const
{
    const auto found = std::ranges::find(m_runs, run, &SessionRun::run);
    return found != m_runs.end() ? &*found : nullptr;
}

void History::add(SessionRun entry, bool isEdit)
{
    if (find(entry.run) != nullptr)
        return;
    m_runs.push_back(std::move(entry));
    if (isEdit)
        emit edited();
    emit changed();
}

SessionRun& History::keep(const StoredRun& run)
{
    const auto found = std::ranges::find(m_runs, run, &SessionRun::run);
    return found != m_runs.end() ? *found : m_runs.emplace_back(SessionRun{run});
}

void History::rename(const StoredRun& run, const std::string& name)
{
    keep(run).name = printable(trimmed(name));
    announceLabels();
}

void History::setPin(const StoredRun& run, const Pin& pin)
{
    std::vector<Pin>& pins = keep(run).pins;
    std::erase_if(pins, [&](const Pin& each) { return each.operation == pin.operation; });
    if (!trimmed(pin.text).empty())
        pins.push_back({pin.operation, printable(trimmed(pin.text))});
    announceLabels();
}

void History::remove(const StoredRun& run)
{
    if (std::erase_if(m_runs, [&](const SessionRun& each) { return each.run == run; }) > 0)
        announceLabels();
}

void History::announceLabels()
{
    emit edited();
    emit changed();
    emit labelsChanged();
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
