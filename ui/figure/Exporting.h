#pragma once

#include <QScopedValueRollback>

namespace warpline::ui {

/// It is true while a figure is laid out and painted. A picture then draws no hint, hover or selection.
bool isExporting();

/// Makes isExporting() true for its own lifetime.
class ScopedExport {
public:
    ScopedExport();

private:
    QScopedValueRollback<bool> m_rollback;
};

} // namespace warpline::ui
