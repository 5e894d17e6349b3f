#include "engine/reports/TraceExport.h"

namespace warpline {

void exportTrace(const Result& result, const std::filesystem::path& path, TraceFormat format,
                 const std::stop_token& stop)
{
    const auto write = format == TraceFormat::Csv ? exportCsv : exportChromeTrace;
    const Run& whole = *result.run;
    if (!result.part)
        return write(whole, path, stop);
    Run part{.origin = whole.origin, .trace = sliceOf(whole.trace, result.part->focus).trace};
    shiftTimes(part.trace, result.part->extent.start);
    write(part, path, stop);
}

} // namespace warpline
