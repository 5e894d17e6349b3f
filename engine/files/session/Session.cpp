#include "engine/files/session/Session.h"

#include "engine/analysis/Correlation.h"
#include "engine/reports/Headline.h"

#include <algorithm>

namespace warpline {

const SessionRun& Session::numbered(std::optional<std::int64_t> number) const
{
    if (runs.empty())
        fail(ErrorKind::File, "The session has no runs.");
    const std::int64_t wanted = number.value_or(std::ssize(runs));
    if (wanted >= 1 && wanted <= std::ssize(runs))
        return runs[wanted - 1];
    std::string list;
    for (std::size_t i = 0; i < runs.size(); ++i)
        list += fmt::format("\n  {}: {}", i + 1, nameOf(runs[i]));
    fail(ErrorKind::Usage, "There is no run {}. The file has {}, counted from 1:{}", wanted,
         counted(std::ssize(runs), "run"), list);
}

std::string nameOf(const SessionRun& entry)
{
    return entry.name.empty() ? titleOf(entry.run.outline()) : entry.name;
}

bool holdsRun(const StoredRun& capture, const Run& run, const std::stop_token& stop)
{
    const auto namesRun = [suffix = "run " + run.id](const std::string& name) {
        return name.ends_with(suffix);
    };
    return std::ranges::any_of(capture.outline().trace.names, namesRun) && holdsRun(*capture.load(stop), run);
}

} // namespace warpline
