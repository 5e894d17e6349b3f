#include "ui/timeline/WhatIfControls.h"

#include "engine/base/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/timeline/Links.h"

#include <QInputDialog>
#include <QMenu>
#include <QPushButton>

namespace warpline::ui {
namespace {

class WhatIfBar final : public QWidget {
public:
    explicit WhatIfBar(WhatIfModel& whatIf) : m_whatIf(whatIf)
    {
        m_text->setTextFormat(Qt::RichText);
        m_text->setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
        QPushButton* takeBack =
            makeButton("Take all back", "Remove the prediction", [&whatIf] { whatIf.takeAllBack(); });
        setContents(*this, {10, 2, 8, 2}, hbox({{m_text, 1}, {takeBack}}, 8));
        // The label must not be rewritten while it handles the click.
        connect(
            m_text, &QLabel::linkActivated, this,
            [&whatIf](const QString& link) {
                if (link.toUInt() < whatIf.changes().size())
                    whatIf.takeBack({whatIf.changes()[link.toUInt()]});
            },
            Qt::QueuedConnection);
        connect(&whatIf, &WhatIfModel::changed, this, &WhatIfBar::refresh);
        followTheme(*this, [this] { refresh(); });
        refresh();
    }

private:
    void refresh()
    {
        const std::vector<Change>& changes = m_whatIf.changes();
        setHidden(changes.empty());
        QString text;
        for (std::size_t i = 0; i < changes.size(); ++i)
            text += buttonLink(QString::number(i), describe(changes[i]) + "  ✕") + ' ';
        if (const std::optional<WhatIf>& answer = m_whatIf.answer())
            text += "<b>Predicted:</b> " + html(describeOutcome(answer->prediction));
        else if (m_whatIf.refusal().empty())
            text += "Predicting…";
        else
            text += QString("<b style='color:%1'>No prediction.</b> %2")
                        .arg(theme().bad.name(), html(m_whatIf.refusal()));
        m_text->setText(text);
    }

    WhatIfModel& m_whatIf;
    QLabel* m_text = wrapping(new QLabel, "What if");
};

/// A menu would take an ampersand in a kernel's name for the mark of a key.
QString menuText(const std::string& text)
{
    return qt(text).replace('&', "&&");
}

void addToggle(QMenu& menu, WhatIfModel& whatIf, const Change& change, const std::string& prefix = {})
{
    QAction* action = menu.addAction(menuText(prefix + describe(change)), &whatIf,
                                     [&whatIf, change] { whatIf.toggle({change}); });
    action->setCheckable(true);
    action->setChecked(whatIf.hasAll({change}));
}

/// A change whose number the user types.
struct OpenChange {
    std::string entry;
    QString question;
    /// What stands before the number on the command line.
    std::string prefix;
    QString usualNumber;
};

void askForNumber(const OpenChange& open, QWidget& parent, WhatIfModel& whatIf, Notifier& notifier)
{
    auto* dialog = new QInputDialog(&parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Try a change");
    dialog->setLabelText(open.question);
    dialog->setTextValue(open.usualNumber);
    const auto take = [prefix = open.prefix, &whatIf, &notifier](QString number) {
        const std::string text = prefix + number.replace(',', '.').toStdString();
        notifier.reportErrors([&] { whatIf.add({parseChange(text)}); });
    };
    QObject::connect(dialog, &QInputDialog::textValueSelected, &whatIf, take);
    dialog->open();
}

} // namespace

QWidget* makeWhatIfBar(WhatIfModel& whatIf)
{
    return new WhatIfBar(whatIf);
}

void addChangesForBar(QMenu& menu, WhatIfModel& whatIf, const Trace& trace, ItemRef bar)
{
    std::vector<Change> changes;
    if (isSet(bar.operation()))
        changes = changesFor(trace, bar.operation());
    else if (bar.table == ItemRef::Table::HostCalls)
        changes = changesFor(trace, idAt<HostCallId>(bar.index));
    for (const Change& change : changes)
        addToggle(menu, whatIf, change, "Try it: ");
}

void addAllChanges(QMenu& menu, QWidget& parent, WhatIfModel& whatIf, const Result& result,
                   Notifier& notifier)
{
    using enum ChangeKind;
    for (const ChangeKind kind : {NoSync, Pinned, Graph, NoFree, NoDefaultStream})
        addToggle(menu, whatIf, {kind});
    const auto addOpen = [&](QMenu& to, const OpenChange& open) {
        to.addAction(menuText(open.entry), &parent,
                     [open, &parent, &whatIf, &notifier] { askForNumber(open, parent, whatIf, notifier); });
    };
    addOpen(menu, {"Split the work into chunks…", "How many chunks?", "chunks=", "8"});
    addOpen(menu, {"Use another link to the host…", "What is the link's rate, in GB/s?", "link=", "50"});

    constexpr std::size_t maxKernels = 12;
    const std::vector<Total>& totals = result.analysis.totals[indexOf(Grouping::Kernels)];
    std::vector<std::string_view> names;
    for (const Total& total : std::span(totals).first(std::min(totals.size(), maxKernels)))
        names.emplace_back(total.name);
    const std::vector<std::string> labels = distinctKernelNames(names, 60);
    QMenu* kernels = menu.addMenu("Make a kernel faster");
    kernels->setEnabled(!names.empty());
    for (std::size_t i = 0; i < names.size(); ++i) {
        addOpen(*kernels,
                {fmt::format("{} ({})…", labels[i], formatDuration(totals[i].time)),
                 "How many times as fast?", fmt::format("faster={}:", plainKernelName(names[i])), "2"});
    }
}

std::string describeOutcome(const Prediction& prediction)
{
    const double share = ratio(prediction.gain(), prediction.replay);
    if (prediction.gain() == 0)
        return fmt::format("no gain. The span stays at {}.", formatDuration(prediction.predicted));
    return fmt::format("{} would become {}, {} {}. It probably lies between {} and {}.",
                       formatDuration(prediction.replay), formatDuration(prediction.predicted),
                       formatPercent(std::abs(share)), share > 0 ? "less" : "more",
                       formatDuration(prediction.low), formatDuration(prediction.high));
}

} // namespace warpline::ui
