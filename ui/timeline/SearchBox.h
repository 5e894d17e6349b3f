#pragma once

#include "engine/analysis/Search.h"

#include <QLineEdit>
#include <QTimer>

class QLabel;

namespace warpline::ui {

class TimelineView;

/// Highlights the current run's bars that match, and steps through them.
class SearchBox : public QLineEdit {
    Q_OBJECT

public:
    explicit SearchBox(TimelineView& view);

    /// Takes the keyboard focus, and selects the text.
    void begin();
    void findExactly(const std::string& name);
    /// Searches again, after the scene has changed.
    void repeat();
    /// Clears the search, but not the timeline's highlight, which another panel may have set.
    void forget();

signals:
    void aboutToHighlight();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void find();
    void step(int direction);
    void showCount(const QString& count);

    TimelineView& m_view;
    QLabel* m_count;
    QTimer m_debounce;
    std::optional<std::string> m_exactName;
    std::vector<ItemRef> m_matches;
    std::optional<std::size_t> m_currentMatch;
};

} // namespace warpline::ui
