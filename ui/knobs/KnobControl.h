#pragma once

#include "engine/run/Knob.h"

#include <QWidget>

namespace warpline::ui {

/// The control for one knob, of the kind that its declaration calls for.
class KnobControl : public QWidget {
    Q_OBJECT

public:
    static KnobControl* create(const Knob& knob);

    const Knob& knob() const { return m_knob; }
    /// Sends no signal.
    virtual void showValue(const KnobValue& value) = 0;

signals:
    void changed(const warpline::KnobValue& value);
    void refused(const QString& message);
    void dragging(bool down);

protected:
    explicit KnobControl(const Knob& knob) : m_knob(knob) {}

private:
    const Knob& m_knob;
};

} // namespace warpline::ui
