#include "engine/sweeps/CalibratedBackend.h"

#include "engine/analysis/PredictionBasis.h"
#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/base/Version.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/sweeps/Calibration.h"
#include "engine/workloads/CommonKnobs.h"

#include <cctype>

namespace warpline {
namespace {

/// Each stretch of characters other than letters and digits becomes one hyphen.
std::string asFileName(std::string_view text)
{
    std::string name;
    for (const unsigned char letter : text) {
        if (letter < 0x80 && std::isalnum(letter) != 0)
            name += static_cast<char>(letter);
        else if (!name.ends_with('-'))
            name += '-';
    }
    return name;
}

/// Calls then cost far more than they usually do, which must not be kept as this machine's speed.
bool callsAreSlowed()
{
    return isUnderNsys() || environmentVariable("CUDA_LAUNCH_BLOCKING") == "1";
}

} // namespace

CalibratedBackend::CalibratedBackend(std::shared_ptr<Backend> backend, Options options)
    : m_backend(std::move(backend)), m_options(std::move(options))
{
}

RunPtr CalibratedBackend::run(const Request& request, const std::stop_token& stop,
                              const ProgressCallback& progress)
{
    if (request.simulated)
        return m_backend->run(request, stop, progress);
    // The run goes first, so that a mistake in it is told at once and a cold start stays cold.
    Run run = *m_backend->run(request, stop, progress);
    if (run.hasProgram() || !request.source)
        run.calibration = modelFor(request, stop, progress);
    return std::make_shared<const Run>(std::move(run));
}

std::optional<DeviceProfile> CalibratedBackend::keptProfile(const Gpu& gpu)
{
    const std::scoped_lock lock(m_profilesMutex);
    if (!m_profiles.contains(gpu.ordinal))
        m_profiles[gpu.ordinal] = load(gpu);
    return m_profiles[gpu.ordinal];
}

DeviceProfile CalibratedBackend::modelFor(const Request& request, const std::stop_token& stop,
                                          const ProgressCallback& progress)
{
    if (request.simulated)
        return *request.simulated;
    if (m_options.model)
        return *m_options.model;
    const auto ordinal = static_cast<GpuOrdinal>(request.experiment.gpus(knobs::gpus).front());
    // Asking for the devices would wait for any other thread's run.
    if (const std::scoped_lock lock(m_profilesMutex); m_profiles.contains(ordinal) && m_profiles[ordinal])
        return m_profiles[ordinal].value();
    const DeviceList list = devices();
    // A person's program is compiled for the GPU, but the kernels that would measure it were not.
    if (const auto found = std::ranges::find(list.withoutCode, ordinal, &Gpu::ordinal);
        request.source && found != list.withoutCode.end())
        return found->profile;
    const Gpu& gpu = list.usable(ordinal);
    const auto measuring = lockUnlessStopped(m_measuring, stop);
    if (std::optional<DeviceProfile> kept = keptProfile(gpu))
        return *std::move(kept);
    DeviceProfile profile = measureAtFirstUse(gpu, stop, progress);
    const std::scoped_lock lock(m_profilesMutex);
    // A full calibration may have ended meanwhile.
    if (!m_profiles[gpu.ordinal])
        m_profiles[gpu.ordinal] = profile;
    return profile;
}

DeviceProfile CalibratedBackend::calibrate(GpuOrdinal ordinal, const std::stop_token& stop,
                                           const ProgressCallback& progress)
{
    const Gpu gpu = devices().usable(ordinal);
    DeviceProfile profile = warpline::calibrate(*m_backend, ordinal, stop, progress);
    save(profile, calibrationPath(gpu));
    const std::scoped_lock lock(m_profilesMutex);
    m_profiles[ordinal] = profile;
    return profile;
}

std::optional<DeviceProfile> CalibratedBackend::load(const Gpu& gpu) const
{
    for (const std::filesystem::path& path : {calibrationPath(gpu), firstUsePath(gpu)}) {
        if (std::error_code ignored; m_options.folder.empty() || !std::filesystem::exists(path, ignored))
            continue;
        try {
            return loadProfile(path.string());
        } catch (const Error& error) {
            m_options.warn(fmt::format(
                "This GPU's calibration cannot be used, so a short measurement takes its place. {}",
                error.what()));
        }
    }
    return std::nullopt;
}

DeviceProfile CalibratedBackend::measureAtFirstUse(const Gpu& gpu, const std::stop_token& stop,
                                                   const ProgressCallback& progress)
{
    if (m_options.host.empty() && callsAreSlowed())
        return gpu.profile;
    const auto report = [&](const Progress& step) {
        progress(step.isWaiting ? step
                                : Progress{step.fraction, "Measuring this GPU for its first predictions"});
    };
    DeviceProfile profile = gpu.profile;
    try {
        profile = calibrateQuickly(*m_backend, gpu.ordinal, stop, report);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Cuda && !error.isAboutKnobs())
            throw;
        m_options.warn(fmt::format("This GPU could not be measured, so its predictions are uncalibrated. {}",
                                   error.what()));
    }
    for (auto& [name, provenance] : profile.provenance) {
        if (provenance.basis == Basis::Measured && provenance != gpu.profile.provenance.at(name))
            provenance.source = firstUseSource;
    }
    // A GPU whose memory is full runs none of the copies. The next start then tries again.
    if (predictionBasisOf(profile) == PredictionBasis::FirstUse)
        save(profile, firstUsePath(gpu));
    return profile;
}

void CalibratedBackend::save(const DeviceProfile& profile, const std::filesystem::path& path) const
{
    if (m_options.folder.empty())
        return;
    try {
        // If this fails, so does the write, which names the cause.
        std::error_code ignored;
        std::filesystem::create_directories(path.parent_path(), ignored);
        writeFile(path, serializeProfile(profile));
    } catch (const Error& error) {
        m_options.warn(fmt::format(
            "This GPU's measurements are in use, but will be gone at the next start. {}", error.what()));
    }
}

std::filesystem::path CalibratedBackend::calibrationPath(const Gpu& gpu) const
{
    const std::string where = m_options.host.empty() ? "" : " at " + m_options.host;
    return m_options.folder / (asFileName(gpu.profile.name + where) + ".json");
}

std::filesystem::path CalibratedBackend::firstUsePath(const Gpu& gpu) const
{
    // The figures are solved for one release's simulator, and the costs of calls change with the driver.
    std::string identity(version());
    for (const char* key : {"uuid", "driver_version", "kernel_driver_version"}) {
        if (const DeviceProperty* property = gpu.property(key))
            identity += " " + property->text();
    }
    return m_options.folder / "first-use" /
           fmt::format("{}-{}.json", calibrationPath(gpu).stem().string(), asFileName(identity));
}

} // namespace warpline
