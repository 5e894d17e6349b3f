#include "ui/figure/Exporting.h"

namespace warpline::ui {
namespace {

bool exportIsUnderWay = false;

} // namespace

bool isExporting()
{
    return exportIsUnderWay;
}

ScopedExport::ScopedExport() : m_rollback(exportIsUnderWay, true) {}

} // namespace warpline::ui
