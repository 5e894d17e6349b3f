#include "ui/knobs/KnobControl.h"

#include "engine/base/Error.h"
#include "ui/Text.h"
#include "ui/Widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QSlider>

#include <algorithm>

namespace warpline::ui {
namespace {

int choiceIndex(const Knob& knob, const KnobValue& value)
{
    return static_cast<int>(std::ranges::find(knob.choices, std::get<std::string>(value), &Choice::name) -
                            knob.choices.begin());
}

/// A slider over the usual values, and a field for any other.
class SliderControl final : public KnobControl {
public:
    explicit SliderControl(const Knob& knob) : KnobControl(knob), m_stops(knob.suggestedValues())
    {
        followType(*m_field, [this] {
            m_field->setFixedWidth(m_field->fontMetrics().horizontalAdvance("8888 MiB") + 18);
        });
        m_field->setAlignment(Qt::AlignRight);
        m_field->setAccessibleName(qt(knob.label) + " value");
        m_field->setToolTip(tip("Type any value: " + knob.describeRange()));
        m_slider->setAccessibleName(qt(knob.label));
        m_slider->setRange(0, static_cast<int>(m_stops.size()) - 1);
        m_slider->setPageStep(1);
        setContents(*this, {},
                    vbox({{hbox({{plainLabel(qt(knob.label)), 1}, {m_field}}, 6)}, {m_slider}}, 1));

        connect(m_slider, &QSlider::valueChanged, this, [this](int stop) { emit changed(m_stops[stop]); });
        connect(m_slider, &QSlider::sliderPressed, this, [this] { emit dragging(true); });
        connect(m_slider, &QSlider::sliderReleased, this, [this] { emit dragging(false); });
        connect(m_field, &QLineEdit::editingFinished, this, &SliderControl::takeTyped);
    }

    void showValue(const KnobValue& value) override
    {
        if (value == m_value && !m_field->text().isEmpty())
            return;
        m_value = value;
        m_field->setText(qt(knob().display(value)));
        const QSignalBlocker quiet(m_slider);
        m_slider->setValue(
            static_cast<int>(std::upper_bound(m_stops.begin(), m_stops.end(), value) - m_stops.begin()) - 1);
    }

private:
    void takeTyped()
    {
        const std::string typed = m_field->text().toStdString();
        m_field->setText(qt(knob().display(m_value)));
        try {
            emit changed(knob().parse(typed));
        } catch (const Error& error) {
            emit refused(qt(error.what()).replace("--" + qt(knob().name), qt(knob().label)));
        }
    }

    std::vector<KnobValue> m_stops;
    KnobValue m_value;
    QSlider* m_slider = new QSlider(Qt::Horizontal);
    QLineEdit* m_field = new QLineEdit;
};

class ListControl final : public KnobControl {
public:
    explicit ListControl(const Knob& knob) : KnobControl(knob)
    {
        for (const Choice& choice : knob.choices) {
            m_list->addItem(qt(choice.label));
            m_list->setItemData(m_list->count() - 1, tip(choice.help), Qt::ToolTipRole);
        }
        m_list->setAccessibleName(qt(knob.label));
        m_list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        // The longer names of the rarer knobs need a line of their own.
        QLabel* label = plainLabel(qt(knob.label));
        const std::initializer_list<BoxItem> items{{label, 2}, {m_list, 3}};
        setContents(*this, {}, knob.group == KnobGroup::More ? vbox(items, 2) : hbox(items, 8));
        connect(m_list, &QComboBox::currentIndexChanged, this,
                [this](int index) { emit changed(std::string(this->knob().choices[index].name)); });
    }

    void showValue(const KnobValue& value) override
    {
        const QSignalBlocker quiet(m_list);
        m_list->setCurrentIndex(choiceIndex(knob(), value));
        m_list->setToolTip(m_list->currentData(Qt::ToolTipRole).toString());
    }

private:
    QComboBox* m_list = new QComboBox;
};

class FlagControl final : public KnobControl {
public:
    explicit FlagControl(const Knob& knob) : KnobControl(knob), m_box(new QCheckBox(qt(knob.label)))
    {
        setContents(*this, {}, hbox({{named(m_box, m_box->text())}}, 0));
        connect(m_box, &QCheckBox::clicked, this, [this](bool on) { emit changed(on); });
    }

    void showValue(const KnobValue& value) override { m_box->setChecked(std::get<bool>(value)); }

private:
    QCheckBox* m_box;
};

} // namespace

KnobControl* KnobControl::create(const Knob& knob)
{
    if (knob.type == KnobType::Flag)
        return new FlagControl(knob);
    if (knob.type != KnobType::Choice)
        return new SliderControl(knob);
    return new ListControl(knob);
}

} // namespace warpline::ui
