#pragma once

#include "engine/process/measured/ActivityLog.h"
#include "engine/program/Program.h"

namespace warpline::measured {

using Operations = std::span<const LoggedOperation>;

/// What a copy, memset or kernel is compared by.
struct WorkFacts {
    OpKind kind = OpKind::Kernel;
    Bytes bytes = 0;
    std::string kernel = {};
    Dimensions grid{};
    Dimensions block{};

    bool operator==(const WorkFacts&) const = default;
};

/// "scale<<<128, 256>>>", or "the upload of 64 bytes".
std::string describe(const WorkFacts& work);

/// Compares a Program's copies, memsets and launches with the operations of a real call.
class WorkComparer {
public:
    WorkComparer(const Program& program, const ActivityLog& log);

    /// CUPTI gives no operation for a prefetch, a host function, or work that the host does itself.
    bool leavesRecord(const Call& call) const;
    /// These take only calls that leave a record, and at least one operation.
    WorkFacts factsOf(const Call& call) const;
    WorkFacts factsOf(Operations operations) const;
    bool agree(const Call& call, Operations operations) const;

private:
    MemoryKind memoryOf(const program::Range& range) const;

    const Program& m_program;
    const ActivityLog& m_log;
    Table<KernelId, std::string> m_recordedNames;
    std::vector<std::string> m_loggedNames;
};

} // namespace warpline::measured
