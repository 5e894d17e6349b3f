#include "engine/run/Communication.h"

namespace warpline {

CommunicationKernels::CommunicationKernels(const Trace& trace)
    : m_byShape(trace.shapes.size()), m_byName(trace.names.size())
{
    std::vector<bool> isRead(trace.names.size());
    for (const Operation& each : trace.operations) {
        if (each.kind != OpKind::Kernel)
            continue;
        const NameId name = isSet(each.shape) ? trace.shapes[each.shape].kernel : each.name;
        if (!isRead[indexOf(name)]) {
            isRead[indexOf(name)] = true;
            m_byName[indexOf(name)] = isCommunicationKernel(trace.names[name]);
        }
        if (!m_byName[indexOf(name)])
            continue;
        m_isEmpty = false;
        if (isSet(each.shape))
            m_byShape[indexOf(each.shape)] = true;
    }
}

} // namespace warpline
