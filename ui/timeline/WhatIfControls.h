#pragma once

#include "ui/state/WhatIfModel.h"

class QMenu;
class QWidget;

/// The ways to try a change, and to see which are being tried.
namespace warpline::ui {

/// Shows the changes, each with a way to take it back, and their predicted gain or the reason for a refusal.
/// It hides itself while there are none.
QWidget* makeWhatIfBar(WhatIfModel& whatIf);

/// Adds an entry for each change that suits the selected bar of the current run.
void addChangesForBar(QMenu& menu, WhatIfModel& whatIf, const Trace& trace, ItemRef bar);
/// Adds an entry for every kind of change. `parent` gets the dialogs that ask for a number.
void addAllChanges(QMenu& menu, QWidget& parent, WhatIfModel& whatIf, const Result& result,
                   Notifier& notifier);

/// "130 ms would become 114 ms, 12% less. It probably lies between 110 ms and 120 ms."
std::string describeOutcome(const Prediction& prediction);

} // namespace warpline::ui
