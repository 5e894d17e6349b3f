#include "ui/state/DeviceCatalog.h"

#include "engine/gpu/ProfileFile.h"
#include "engine/workloads/CommonKnobs.h"

#include <algorithm>
#include <span>

namespace warpline::ui {

QString DeviceEntry::label() const
{
    if (remote)
        return QString("%1 (GPU %2 at %3)").arg(qt(profile.name), QString::number(ordinal), qt(host));
    if (isReal())
        return QString("%1 (GPU %2 here)").arg(qt(profile.name), QString::number(ordinal));
    if (kind == Kind::WithoutCode)
        return qt(profile.name) + " (simulated: this build cannot run on it)";
    return qt(profile.name) + (kind == Kind::Loaded ? " (simulated, from a file)" : " (simulated)");
}

DeviceCatalog::DeviceCatalog(std::shared_ptr<Backend> local, QString folder, Notifier& notifier)
    : m_folder(std::move(folder)), m_local(withCalibrations(std::move(local), {})), m_notifier(notifier)
{
    for (const std::string_view name : builtInProfileNames())
        m_entries.push_back({DeviceEntry::Kind::BuiltIn, builtInProfile(name)});
}

std::string DeviceCatalog::whySimulated() const
{
    if (current().isReal())
        return {};
    return current().whyNoCode.empty() ? m_whyNoGpu : current().whyNoCode;
}

void DeviceCatalog::choose(std::size_t index)
{
    m_hasChosen = true;
    m_current = index;
    emit currentChanged();
}

void DeviceCatalog::chooseDeviceOf(const Run& run)
{
    GpuOrdinal gpu = 0;
    if (run.hasKnobs())
        gpu = static_cast<GpuOrdinal>(run.experiment().gpus(knobs::gpus).front());
    else if (current().profile.name == run.device.name)
        gpu = current().ordinal;
    choose(run.device, run.trace.source == Source::Measured, gpu, run.host);
}

void DeviceCatalog::choose(const DeviceProfile& profile, bool real, GpuOrdinal gpu, const std::string& host)
{
    const auto isThatGpu = [&](const DeviceEntry& entry) {
        return real && entry.isReal() && entry.ordinal == gpu && entry.host == host &&
               profile.name.starts_with(entry.profile.name);
    };
    auto found = std::ranges::find_if(m_entries, isThatGpu);
    if (found == m_entries.end())
        found = std::ranges::find_if(
            m_entries, [&](const DeviceEntry& entry) { return !entry.isReal() && entry.profile == profile; });
    if (found == m_entries.end())
        addLoaded(profile);
    else if (&*found != &current())
        choose(found - m_entries.begin());
}

void DeviceCatalog::addGpus(const DeviceList& devices, bool choosesFirst)
{
    m_whyNoGpu = devices.whyNoGpu;
    auto position = m_entries.begin();
    for (const Gpu& gpu : devices.gpus) {
        const DeviceEntry entry{DeviceEntry::Kind::Real, gpu.profile, gpu.ordinal, gpu.properties};
        position = std::next(m_entries.insert(position, entry));
        ++m_current;
    }
    const std::size_t firstWithoutCode = m_entries.size();
    for (const Gpu& gpu : devices.withoutCode)
        addWithoutCode(gpu);
    followCalibrations();
    emit entriesChanged();
    if (!choosesFirst || m_hasChosen)
        return;
    if (!devices.gpus.empty())
        choose(0);
    else if (!devices.withoutCode.empty())
        choose(firstWithoutCode);
}

void DeviceCatalog::addRemote(const std::string& host, const std::shared_ptr<Backend>& remote,
                              const DeviceList& devices, bool choosesFirst)
{
    if (devices.gpus.empty()) {
        const std::size_t index = addWithoutCode(devices.withoutCode.at(0));
        emit entriesChanged();
        if (choosesFirst)
            choose(index);
        return;
    }
    const auto backend = withCalibrations(remote, host);
    const auto isOfHost = [&](const DeviceEntry& entry) { return entry.host == host; };
    const bool replacesCurrent = isOfHost(current());
    m_current -= std::ranges::count_if(std::span(m_entries).first(m_current), isOfHost);
    std::erase_if(m_entries, isOfHost);
    const std::size_t first = std::ranges::count_if(m_entries, &DeviceEntry::isReal);
    auto position = m_entries.begin() + static_cast<std::ptrdiff_t>(first);
    for (const Gpu& gpu : devices.gpus) {
        const DeviceEntry entry{DeviceEntry::Kind::Real, gpu.profile, gpu.ordinal,
                                gpu.properties,          host,        backend};
        position = std::next(m_entries.insert(position, entry));
    }
    if (replacesCurrent)
        m_current = first;
    else if (m_current >= first)
        m_current += devices.gpus.size();
    followCalibrations();
    emit entriesChanged();
    if (choosesFirst || replacesCurrent)
        choose(first);
}

std::size_t DeviceCatalog::addWithoutCode(const Gpu& gpu)
{
    m_entries.push_back({.kind = DeviceEntry::Kind::WithoutCode,
                         .profile = gpu.profile,
                         .properties = gpu.properties,
                         .whyNoCode = gpu.whyNoCode});
    return m_entries.size() - 1;
}

void DeviceCatalog::addLoaded(DeviceProfile profile)
{
    m_entries.push_back({DeviceEntry::Kind::Loaded, std::move(profile)});
    emit entriesChanged();
    choose(m_entries.size() - 1);
}

void DeviceCatalog::setWhatIf(DeviceProfile profile)
{
    constexpr std::string_view mark = ", what if";
    if (!profile.name.ends_with(mark))
        profile.name += mark;
    const std::size_t index =
        std::ranges::find(m_entries, DeviceEntry::Kind::WhatIf, &DeviceEntry::kind) - m_entries.begin();
    m_entries.resize(std::max(m_entries.size(), index + 1));
    m_entries[index] = {DeviceEntry::Kind::WhatIf, std::move(profile)};
    emit entriesChanged();
    choose(index);
}

void DeviceCatalog::followCalibrations()
{
    bool hasChanged = false;
    for (DeviceEntry& entry : m_entries) {
        if (!entry.isReal())
            continue;
        const auto kept = backendOf(entry)->keptProfile({entry.ordinal, entry.profile, entry.properties});
        if (kept && *kept != entry.profile) {
            entry.profile = *kept;
            hasChanged = true;
        }
    }
    if (hasChanged)
        emit entriesChanged();

    std::unique_lock lock(m_warningsMutex);
    const std::vector<std::string> warnings = std::exchange(m_warnings, {});
    lock.unlock();
    for (const std::string& warning : warnings)
        emit m_notifier.warned(qt(warning));
}

std::shared_ptr<CalibratedBackend> DeviceCatalog::withCalibrations(std::shared_ptr<Backend> backend,
                                                                   const std::string& host)
{
    const auto warn = [this](const std::string& warning) {
        const std::scoped_lock lock(m_warningsMutex);
        m_warnings.push_back(warning);
    };
    return std::make_shared<CalibratedBackend>(std::move(backend),
                                               CalibratedBackend::Options{native(m_folder), host, warn});
}

} // namespace warpline::ui
