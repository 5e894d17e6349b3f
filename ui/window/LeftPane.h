#pragma once

#include <QWidget>

class QToolButton;

namespace warpline::ui {

struct Models;
struct WaysIn;
class KnobPanel;
class LastChange;
class TimelinePanel;
class Views;

/// What is open: a lesson, the knobs, a script, a program's source or a capture's steps. History is folded
/// under it.
class LeftPane : public QWidget {
    Q_OBJECT

public:
    enum class Width : std::uint8_t { Knobs, Capture, Text };

    LeftPane(Models& models, TimelinePanel& timeline, Views& views, const WaysIn& ways);

    KnobPanel& knobs() const { return *m_knobs; }
    /// Shows History, also where the welcome or a lesson has taken its place.
    void openHistory();
    Width wantedWidth() const { return m_wantedWidth; }

signals:
    void wantedWidthChanged();

private:
    /// What the pane shows, under a lesson if one is open.
    enum class Subject : std::uint8_t { None, Knobs, Script, Program, Capture };

    Subject subject() const;
    QWidget* makeViewControls();
    QWidget* makeHistoryCard();
    bool hasBegunWork() const;
    void arrange();
    /// Shows the welcome or the last change, where there is a place for it.
    void showNotes(bool isBesideKnobs);
    /// Returns whether the current view has any.
    bool showViewControls();

    Models& m_models;
    Views& m_views;
    QWidget* m_lesson;
    KnobPanel* m_knobs;
    QWidget* m_script;
    QWidget* m_source;
    QWidget* m_options;
    QWidget* m_capture;
    LastChange* m_lastChange;
    QWidget* m_welcome;
    QWidget* m_viewControls = nullptr;
    /// Holds each view's own inputs, or null, in the order of the views.
    std::vector<QWidget*> m_controlsByView;
    QWidget* m_history = nullptr;
    QToolButton* m_historyFold = nullptr;
    Width m_wantedWidth = Width::Knobs;
    /// The welcome stays until the person has done something.
    bool m_isWelcoming = true;
};

/// Puts the pane beside the rest of the window. It remembers a dragged width for each kind of content.
QWidget* makePaneSplitter(LeftPane& pane, QWidget& rest);

} // namespace warpline::ui
