#pragma once

#include "engine/files/session/Session.h"

#include <QObject>

namespace warpline::ui {

/// The session's kept runs, oldest first, and its notes. It never loads a run.
class History : public QObject {
    Q_OBJECT

public:
    const std::vector<SessionRun>& runs() const { return m_runs; }
    const std::string& notes() const { return m_notes; }
    /// Returns null for a run that is not kept.
    const SessionRun* find(const StoredRun& run) const;

    /// Does nothing for a run that is kept already. Opening a trace is no edit, since nothing would be lost.
    void add(SessionRun entry, bool isEdit = true);
    /// These two also keep the run. A pin with no text removes the note.
    void rename(const StoredRun& run, const std::string& name);
    void setPin(const StoredRun& run, const Pin& pin);
    void remove(const StoredRun& run);
    void setNotes(std::string notes);
    void reset(const Session& session);

signals:
    void changed();
    /// A name or a pinned note may have changed, and with it the picture.
    void labelsChanged();
    /// There is something new to save. The script editor sends it too.
    void edited();

private:
    SessionRun& keep(const StoredRun& run);
    void announceLabels();

    std::vector<SessionRun> m_runs;
    std::string m_notes;
};

} // namespace warpline::ui
