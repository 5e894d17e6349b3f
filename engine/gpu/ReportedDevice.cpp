#include "engine/gpu/ReportedDevice.h"

#include "engine/base/Text.h"
#include "engine/gpu/Figures.h"
#include "engine/gpu/ProfileFile.h"

#include <algorithm>

namespace warpline {
namespace {

const DeviceProfile& closestProfile(const ReportedDevice& device)
{
    const auto distance = [&](std::string_view candidate) {
        const DeviceProfile& profile = builtInProfile(candidate);
        if (contains(device.name, profile.name))
            return -1;
        const auto number = [](ComputeCapability each) { return each.major * 10 + each.minor; };
        const bool isSameKind = profile.integrated == device.integrated && candidate != "textbook";
        return std::abs(number(profile.capability) - number(device.capability)) + (isSameKind ? 0 : 1000);
    };
    return builtInProfile(*std::ranges::min_element(builtInProfileNames(), {}, distance));
}

} // namespace

DeviceProfile profileOf(const ReportedDevice& device, const std::string& source)
{
    DeviceProfile profile = closestProfile(device);
    for (auto& [name, provenance] : profile.provenance)
        provenance = {Basis::Nominal, "Borrowed from the built-in " + profile.name + " until calibrated"};
    profile.name = device.name;
    profile.capability = device.capability;

    const auto set = [&](ProfileFigure::Member member, std::optional<double> value,
                         const Provenance& provenance) {
        const ProfileFigure& figure = figureOf(member);
        if (value)
            figure.set(profile, std::clamp(*value, figure.minimum, figure.maximum), provenance);
    };
    const Provenance reported{Basis::Measured, source};
    set(&DeviceProfile::sms, device.sms, reported);
    set(&DeviceProfile::clockMhz, device.clockMhz, reported);
    if (device.memory)
        set(&DeviceProfile::memoryGib, std::floor(ratio(*device.memory, gib) * 100) / 100, reported);
    set(&DeviceProfile::integrated, device.integrated, reported);
    set(&DeviceProfile::concurrentManagedAccess, device.concurrentManagedAccess, reported);
    set(&DeviceProfile::copyEngines, device.copyEngines, reported);
    // An integrated GPU reports its own clock as the memory's.
    if (device.peakMemoryRate > 0 && !device.integrated) {
        set(&DeviceProfile::peakMemoryRate, std::round(*device.peakMemoryRate), reported);
        set(&DeviceProfile::memoryRate, std::round(0.9 * *device.peakMemoryRate),
            {Basis::Nominal, "90% of memory clock × bus width"});
    }
    return profile;
}

} // namespace warpline
