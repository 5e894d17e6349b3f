#include "engine/cuda/CudaBackend.h"

#include "engine/base/System.h"
#include "engine/gpu/ReportedDevice.h"

namespace warpline {
namespace {

constexpr const char* whyNoCode =
    "This program was built without CUDA. Install the CUDA toolkit and build it again.";

/// The driver's CUdevice_attribute, whose numbers never change.
enum class Attribute {
    ClockKhz = 13,
    Multiprocessors = 16,
    Integrated = 18,
    MemoryClockKhz = 36,
    MemoryBusBits = 37,
    CopyEngines = 40,
    Major = 75,
    Minor = 76,
    ConcurrentManagedAccess = 89,
};

/// Calls a function of the driver by its name, and says whether it succeeded.
template <class... Arguments>
bool callDriver(const SharedLibrary& driver, const char* name, Arguments... arguments)
{
    const auto function = reinterpret_cast<int (*)(Arguments...)>(driver.find(name));
    return function != nullptr && function(arguments...) == 0;
}

DeviceProfile profileOfDevice(const SharedLibrary& driver, int device)
{
    const auto attribute = [&](Attribute which) {
        int value = 0;
        callDriver(driver, "cuDeviceGetAttribute", &value, which, device);
        return value;
    };
    std::array<char, 256> name{};
    callDriver(driver, "cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
    std::size_t memory = 0;
    callDriver(driver, "cuDeviceTotalMem_v2", &memory, device);
    return profileOf({name.data(),
                      {attribute(Attribute::Major), attribute(Attribute::Minor)},
                      attribute(Attribute::Multiprocessors),
                      attribute(Attribute::ClockKhz) / 1000.0,
                      static_cast<Bytes>(memory),
                      2e-6 * attribute(Attribute::MemoryClockKhz) * attribute(Attribute::MemoryBusBits) / 8,
                      attribute(Attribute::CopyEngines),
                      attribute(Attribute::Integrated) != 0,
                      attribute(Attribute::ConcurrentManagedAccess) != 0},
                     "Reported by the driver");
}

/// The built-in workloads cannot run on these, but a person's own program can.
std::vector<Gpu> gpusOfDriver()
{
    const std::optional<SharedLibrary> driver = SharedLibrary::open("libcuda.so.1");
    int count = 0;
    if (!driver || !callDriver(*driver, "cuInit", 0U) || !callDriver(*driver, "cuDeviceGetCount", &count))
        return {};
    std::vector<Gpu> gpus;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        int device = 0;
        if (!callDriver(*driver, "cuDeviceGet", &device, ordinal))
            continue;
        const DeviceProfile profile = profileOfDevice(*driver, device);
        gpus.push_back(
            {static_cast<GpuOrdinal>(ordinal),
             profile,
             {},
             fmt::format("GPU {} ({}) runs only your own programs, with \"warpline run FILE.cu\". {}",
                         ordinal, profile.name, whyNoCode)});
    }
    return gpus;
}

class NoCudaBackend final : public Backend {
public:
    DeviceList devices() override { return {{}, whyNoCode, gpusOfDriver()}; }

    RunPtr run(const Request& /*request*/, const std::stop_token& /*stop*/,
               const ProgressCallback& /*progress*/) override
    {
        fail(ErrorKind::NoGpu, "There is no GPU to run on. {}", whyNoCode);
    }
};

} // namespace

std::unique_ptr<Backend> makeCudaBackend()
{
    return std::make_unique<NoCudaBackend>();
}

} // namespace warpline
