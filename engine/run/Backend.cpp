#include "engine/run/Backend.h"

namespace warpline {

std::string DeviceProperty::text() const
{
    return std::visit(Overloaded{[](std::int64_t number) { return withCommas(number); },
                                 [](bool flag) { return std::string(flag ? "yes" : "no"); },
                                 [](const std::string& words) { return words; }},
                      value);
}

DeviceProfile profileOfGpu(Backend& backend, int ordinal)
{
    const DeviceList list = backend.devices();
    if (list.gpus.empty())
        throw Error(ErrorKind::NoGpu, "There is no GPU to run on. " + list.whyNoGpu);
    if (ordinal >= std::ssize(list.gpus)) {
        fail(ErrorKind::Limit, "--gpus names GPU {}, but the machine has {}, counted from 0.", ordinal,
             counted(std::ssize(list.gpus), "GPU"));
    }
    return list.gpus[ordinal].profile;
}

} // namespace warpline
