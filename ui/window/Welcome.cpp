#include "ui/window/Welcome.h"

#include "ui/Icons.h"
#include "ui/Widgets.h"

#include <QMenu>
#include <QPushButton>

namespace warpline::ui {
namespace {

/// A button with an icon, a title and a line that says what is behind it.
class WayButton final : public QPushButton {
public:
    WayButton(Icon icon, const QString& title, const QString& caption, const std::function<void()>& onClick)
    {
        setAccessibleName(title);
        setAccessibleDescription(caption);
        setProperty("way", true);
        setScalingIcon(*this, icon, 1.3);
        setContents(*this, {}, vbox({{headingLabel(title)}, {mutedLabel(caption)}}, 0));
        followType(*this,
                   [this] { layout()->setContentsMargins(fontMetrics().height() * 3 / 2 + 20, 5, 2, 5); });
        connect(this, &QPushButton::clicked, this, onClick);
    }

    WayButton(Icon icon, const QString& title, const QString& caption, QMenu& choices)
        : WayButton(icon, title, caption, [this, &choices] { choices.popup(mapToGlobal(rect().topRight())); })
    {
    }

    QSize sizeHint() const override { return layout()->sizeHint(); }
    QSize minimumSizeHint() const override { return sizeHint(); }
};

} // namespace

QWidget* makeWelcome(const WaysIn& ways)
{
    auto* card = new QFrame;
    card->setProperty("tinted", true);
    QLabel* title = headingLabel("Start here");
    scaleType(*title, 1.15, true);
    QLabel* sentence = wrapping(plainLabel("The timeline shows one job twice: step by step above, and with "
                                           "its copies and kernels overlapping below."),
                                "Welcome");
    const char* programs = ways.compiles ? "A .cu file, or an example" : "A script of CUDA calls";
    setContents(
        *card, {9, 8, 9, 9},
        vbox({{title},
              {sentence},
              {new WayButton(Icon::Knobs, "Turn a knob", "Try more chunks, and see why", ways.turnKnob)},
              {new WayButton(Icon::Code, "Open your own program", programs, ways.programs)},
              {new WayButton(Icon::Trace, "Open a trace", "PyTorch or Nsight Systems", ways.openTrace)},
              {new WayButton(Icon::Lesson, "Take a lesson", "Predict, run, then solve", ways.takeLesson)}},
             6));
    return card;
}

} // namespace warpline::ui
