#pragma once

#include "engine/files/session/Session.h"

#include <QObject>

namespace warpline::ui {

/// The runs that a sitting has kept, oldest first, and its notes.
class History : public QObject {
    Q_OBJECT

public:
    const std::vector<SessionRun>& runs() const { return m_runs; }
    const std::string& notes() const { return m_notes; }
    /// Null for a run that is not kept.
    const SessionRun* find(const RunPtr& run) const;

    /// Does nothing for a run that is kept already. A trace that is only opened is no work to lose.
    void add(SessionRun entry, bool isWork = true);
    /// Also keeps it.
    void rename(const RunPtr& run, const std::string& name);
    /// Also keeps it. Empty text takes the note away.
    void setPin(const RunPtr& run, const Pin& pin);
    void remove(const RunPtr& run);
    void setNotes(std::string notes);
    void reset(const Session& session);
    /// For work that is kept elsewhere, such as a script.
    void markEdited() { emit edited(); }

signals:
    void changed();
    /// A change that saving would keep.
    void edited();

private:
    SessionRun& kept(const RunPtr& run);

    std::vector<SessionRun> m_runs;
    std::string m_notes;
};

} // namespace warpline::ui
