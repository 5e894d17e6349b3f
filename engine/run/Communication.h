#pragma once

#include "engine/run/Trace.h"

namespace warpline {

/// Tells which of a trace's operations are communication kernels. Making one reads each name once, and each
/// answer then takes constant time.
class CommunicationKernels {
public:
    explicit CommunicationKernels(const Trace& trace);

    bool contains(const Operation& operation) const
    {
        if (operation.kind != OpKind::Kernel)
            return false;
        return isSet(operation.shape) ? m_byShape[indexOf(operation.shape)]
                                      : m_byName[indexOf(operation.name)];
    }
    /// Whether the trace has none.
    bool empty() const { return m_isEmpty; }

private:
    std::vector<bool> m_byShape;
    std::vector<bool> m_byName;
    bool m_isEmpty = true;
};

} // namespace warpline
