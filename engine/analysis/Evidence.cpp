#include "engine/analysis/Evidence.h"

#include <algorithm>

namespace warpline::findings {

std::vector<OpId> Evidence::operationsThatWaitedFor(CauseKind cause) const
{
    std::vector<OpId> found;
    for (const OpId id : analysis.waits.ids()) {
        if (analysis.waits[id].cause == cause)
            found.push_back(id);
    }
    return found;
}

std::vector<OpId> Evidence::kernels() const
{
    return operationsWhere([](const Operation& each) { return each.kind == OpKind::Kernel; });
}

std::vector<OpId> Evidence::linkCopies() const
{
    return operationsWhere([](const Operation& each) {
        return each.kind == OpKind::Upload || each.kind == OpKind::Download ||
               (isMigration(each.kind) && isSet(each.stream));
    });
}

Nanoseconds Evidence::timeOf(const std::vector<OpId>& operations) const
{
    Nanoseconds time = 0;
    for (const OpId id : operations)
        time += trace.operations[id].duration();
    return time;
}

Bytes Evidence::bytesOf(const std::vector<OpId>& operations) const
{
    Bytes bytes = 0;
    for (const OpId id : operations)
        bytes += trace.operations[id].bytes;
    return bytes;
}

double Evidence::busyShare(Engine engine) const
{
    Nanoseconds busy = 0;
    for (const EngineUse& use : summary.engines)
        busy = std::max(busy, use.engine == engine ? use.busy : 0);
    return shareOf(busy);
}

} // namespace warpline::findings
