#include "engine/files/session/Session.h"

#include "engine/base/Error.h"
#include "engine/reports/Headline.h"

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
    return entry.name.empty() ? titleOf(*entry.run) : entry.name;
}

} // namespace warpline
