#include "engine/reports/TraceExport.h"

namespace warpline {

void exportTrace(const Result& result, const std::filesystem::path& path, TraceFormat format,
                 const std::stop_token& stop)
{
    const auto write = format == TraceFormat::Csv ? exportCsv : exportChromeTrace;
    const Run& whole = *result.run;
    const auto waitOf = [&](OpId id) {
        const Wait& wait = result.analysis.waits[id];
        return ExportedWait{nameOf(wait.cause), wait.isProbable, explain(whole.trace, id, wait)};
    };
    if (!result.part)
        return write(whole, path, stop, waitOf);
    Slice slice = sliceOf(whole.trace, result.part->focus);
    Run part{.origin = whole.origin, .trace = std::move(slice.trace)};
    shiftTimes(part.trace, result.part->extent.start);
    write(part, path, stop, [&](OpId id) { return waitOf(slice.originals[id]); });
}

} // namespace warpline
