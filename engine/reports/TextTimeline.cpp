#include "engine/analysis/Lanes.h"
#include "engine/base/Text.h"
#include "engine/reports/TextReport.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline::text {
namespace {

constexpr int maxThinLanes = 6;

/// A chunk's last digit, so that one chunk can be followed from lane to lane.
char markOf(const Trace& trace, ItemRef item)
{
    if (rangeOf(trace, item))
        return '=';
    if (item.table == ItemRef::Table::HostCalls)
        return isSync(trace.hostCalls[idAt<HostCallId>(item.index)].role) ? '-' : '#';
    const Operation& operation = trace.operations[item.operation()];
    if (operation.chunk != noChunk)
        return static_cast<char>('0' + operation.chunk % 10);
    const std::string& name = trace.names[operation.name];
    return name.size() == 1 ? name.front() : '#';
}

std::string draw(const Trace& trace, const Row& row, Interval shown, int columns)
{
    std::string line(columns, ' ');
    for (int column = 0; column < columns; ++column) {
        const Nanoseconds from = shown.start + shown.length() * column / columns;
        const Nanoseconds to = shown.start + shown.length() * (column + 1) / columns;
        Nanoseconds longest = 0;
        Nanoseconds busy = 0;
        for (const Item& item : itemsIn(row, from, to)) {
            const Nanoseconds inside = std::min(item.end, to) - std::max(item.start, from);
            busy += inside;
            if (inside > longest) {
                longest = inside;
                line[column] = markOf(trace, item.ref);
            }
        }
        if (busy > 0 && 2 * busy < to - from)
            line[column] = '.';
    }
    return line;
}

} // namespace

std::string timeline(const Trace& trace, const Summary& summary, Interval shown, int columns)
{
    const std::vector<Lane> lanes = lanesOf(trace, summary, LaneMode::Engines);
    constexpr int nameWidth = 15;
    std::string text;
    const bool isCapture = trace.source == Source::Imported;
    int thinLanes = 0;
    for (const Lane& lane : lanes) {
        // A capture can have hundreds of threads, and ranges nested deeply.
        if (isCapture && lane.isThin && ++thinLanes > maxThinLanes)
            continue;
        const std::size_t maxRows = isCapture && lane.isThin ? 1 : 8;
        for (std::size_t row = 0; row < std::min(lane.rows.size(), maxRows); ++row) {
            const std::string share =
                row == 0 && lane.busyShare ? fmt::format(" {:>4}", formatPercent(*lane.busyShare)) : "";
            text += fmt::format("{:<{}} |{}|{}\n",
                                row == 0 && isCapture ? shortened(lane.name, nameWidth + 1)
                                : row == 0            ? lane.name
                                                      : "",
                                nameWidth, draw(trace, lane.rows[row], shown, columns), share);
        }
        if (lane.rows.size() > maxRows && !(isCapture && lane.isThin))
            text += fmt::format("{:<{}}  and {} more\n", "", nameWidth,
                                counted(std::ssize(lane.rows) - static_cast<std::int64_t>(maxRows), "row"));
    }
    text += fmt::format("{:<{}} {:<10}{:>{}}\n", "", nameWidth,
                        shown.start == 0 ? "0" : formatDuration(shown.start), formatDuration(shown.end),
                        columns - 8);
    return text +
           fmt::format("{:<{}} {}\n", "", nameWidth,
                       isCapture
                           ? "#: work or a call   .: partly busy   -: the host waits   =: a range"
                           : "digit: chunk   .: partly busy   #: a call   -: the host waits   =: staging");
}

} // namespace warpline::text
