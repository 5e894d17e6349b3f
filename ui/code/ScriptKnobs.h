#pragma once

#include "engine/program/script/Lets.h"
#include "ui/state/ExperimentModel.h"

#include <QWidget>

#include <list>

class QGridLayout;

namespace warpline::ui {

class KnobControl;
class Notifier;

/// A slider for each top-level let of the script. Moving one rewrites the let's number in the text.
class ScriptKnobs : public QWidget {
    Q_OBJECT

public:
    ScriptKnobs(ExperimentModel& experiment, Notifier& notifier);

signals:
    /// A slider has changed the script.
    void edited();

protected:
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    /// The Knob points into the two strings, so a Slider never moves.
    struct Slider {
        std::string name;
        std::string stops;
        Knob knob;
        KnobControl* control = nullptr;
    };

    void showLets();
    bool suits(const std::vector<script::TopLevelLet>& lets) const;
    void addSlider(const script::TopLevelLet& let);
    void arrange();

    ExperimentModel& m_experiment;
    Notifier& m_notifier;
    std::list<Slider> m_sliders;
    QGridLayout* m_grid;
};

} // namespace warpline::ui
