#pragma once

#include "ui/Widgets.h"

#include <QHeaderView>
#include <QTableView>

namespace warpline::ui {

/// Makes a table a list of selectable rows, without grid or frame. Rows and columns grow with the font.
inline void styleAsList(QTableView& table, const QString& accessibleName)
{
    table.setAccessibleName(accessibleName);
    table.setFrameShape(QFrame::NoFrame);
    table.setShowGrid(false);
    table.setWordWrap(false);
    table.setTabKeyNavigation(false);
    table.setSelectionBehavior(QAbstractItemView::SelectRows);
    table.setSelectionMode(QAbstractItemView::SingleSelection);
    table.verticalHeader()->hide();
    table.horizontalHeader()->setHighlightSections(false);
    const auto digitWidth = [&table] { return QFontMetricsF(table.font()).horizontalAdvance('8'); };
    followType(table, [&table, digitWidth, previous = digitWidth()]() mutable {
        table.verticalHeader()->setDefaultSectionSize(table.fontMetrics().height() + 5);
        const double factor = digitWidth() / previous;
        previous = digitWidth();
        const QHeaderView& header = *table.horizontalHeader();
        for (int column = 0; column < header.count() - (header.stretchLastSection() ? 1 : 0); ++column)
            table.setColumnWidth(column, qRound(table.columnWidth(column) * factor));
    });
}

} // namespace warpline::ui
