#include "ui/state/DeviceCatalog.h"

#include "engine/base/Files.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/workloads/CommonKnobs.h"

#include <QDir>
#include <QRegularExpression>

#include <algorithm>
#include <span>

namespace warpline::ui {

QString DeviceEntry::label() const
{
    if (remote)
        return QString("%1 (GPU %2 at %3)").arg(qt(profile.name), QString::number(ordinal), qt(host));
    if (isReal())
        return QString("%1 (GPU %2 here)").arg(qt(profile.name), QString::number(ordinal));
    return qt(profile.name) + (kind == Kind::Loaded ? " (simulated, from a file)" : " (simulated)");
}

DeviceCatalog::DeviceCatalog(std::shared_ptr<Backend> local, QString folder, Notifier& notifier)
    : m_local(std::move(local)), m_folder(std::move(folder)), m_notifier(notifier)
{
    for (const std::string_view name : builtInProfileNames())
        m_entries.push_back({DeviceEntry::Kind::BuiltIn, builtInProfile(name)});
}

void DeviceCatalog::choose(std::size_t index)
{
    m_hasChosen = true;
    m_current = index;
    emit currentChanged();
}

void DeviceCatalog::chooseDeviceOf(const Run& run)
{
    choose(run.device, run.trace.source == Source::Measured,
           static_cast<GpuOrdinal>(run.experiment().gpus(knobs::gpus).front()), run.host);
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
    for (const Gpu& gpu : devices.gpus) {
        m_entries.insert(m_entries.begin() + gpu.ordinal,
                         calibrated({DeviceEntry::Kind::Real, gpu.profile, gpu.ordinal, gpu.properties}));
        ++m_current;
    }
    emit entriesChanged();
    if (choosesFirst && !m_hasChosen && !devices.gpus.empty())
        choose(0);
}

void DeviceCatalog::addRemote(const std::string& host, const std::shared_ptr<Backend>& remote,
                              const DeviceList& devices, bool choosesFirst)
{
    const auto isOfHost = [&](const DeviceEntry& entry) { return entry.host == host; };
    const bool replacesCurrent = isOfHost(current());
    m_current -= std::ranges::count_if(std::span(m_entries).first(m_current), isOfHost);
    std::erase_if(m_entries, isOfHost);
    const std::size_t first = std::ranges::count_if(m_entries, &DeviceEntry::isReal);
    auto position = m_entries.begin() + static_cast<std::ptrdiff_t>(first);
    for (const Gpu& gpu : devices.gpus) {
        const DeviceEntry entry{DeviceEntry::Kind::Real, gpu.profile, gpu.ordinal,
                                gpu.properties,          host,        remote};
        position = std::next(m_entries.insert(position, calibrated(entry)));
    }
    if (replacesCurrent)
        m_current = first;
    else if (m_current >= first)
        m_current += devices.gpus.size();
    emit entriesChanged();
    if (choosesFirst || replacesCurrent)
        choose(first);
}

DeviceEntry DeviceCatalog::calibrated(DeviceEntry entry)
{
    try {
        if (std::error_code ignored;
            !m_folder.isEmpty() && std::filesystem::exists(calibrationPath(entry), ignored))
            entry.profile = loadProfile(calibrationPath(entry));
    } catch (const Error& error) {
        emit m_notifier.warned(
            "This GPU's calibration cannot be used, so its predictions are uncalibrated. " +
            qt(error.what()));
    }
    return entry;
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

void DeviceCatalog::setCalibration(const DeviceEntry& gpu, const DeviceProfile& profile)
{
    for (DeviceEntry& entry : m_entries) {
        if (entry.isReal() && entry.ordinal == gpu.ordinal && entry.host == gpu.host)
            entry.profile = profile;
    }
    emit currentChanged();
    if (m_folder.isEmpty())
        return;
    QDir().mkpath(m_folder);
    writeFile(calibrationPath(gpu), serializeProfile(profile));
}

std::string DeviceCatalog::calibrationPath(const DeviceEntry& gpu) const
{
    QString name = qt(gpu.host.empty() ? gpu.profile.name : gpu.profile.name + " at " + gpu.host);
    name.replace(QRegularExpression("[^A-Za-z0-9]+"), "-");
    return QDir(m_folder).filePath(name + ".json").toStdString();
}

} // namespace warpline::ui
