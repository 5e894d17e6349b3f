#include "ui/state/DeviceCatalog.h"

#include "engine/core/Files.h"
#include "engine/device/ProfileFile.h"
#include "engine/workloads/CommonKnobs.h"
#include "ui/Text.h"

#include <QDir>
#include <QRegularExpression>

#include <algorithm>

namespace warpline::ui {

QString DeviceEntry::label() const
{
    if (isReal())
        return QString("%1 (GPU %2 here)").arg(qt(profile.name), QString::number(ordinal));
    return qt(profile.name) + (kind == Kind::Loaded ? " (simulated, from a file)" : " (simulated)");
}

DeviceCatalog::DeviceCatalog(QString folder) : m_folder(std::move(folder))
{
    for (const std::string_view name : builtInProfileNames())
        m_entries.push_back({DeviceEntry::Kind::BuiltIn, builtInProfile(name)});
}

void DeviceCatalog::choose(std::size_t index)
{
    m_chosen = true;
    m_current = index;
    emit currentChanged();
}

void DeviceCatalog::chooseDeviceOf(const Run& run)
{
    choose(run.device, run.trace.source == Source::Measured,
           static_cast<GpuOrdinal>(run.experiment.gpus(knobs::gpus).front()));
}

void DeviceCatalog::choose(const DeviceProfile& profile, bool real, GpuOrdinal gpu)
{
    const auto isThatGpu = [&](const DeviceEntry& entry) {
        return real && entry.isReal() && entry.ordinal == gpu && profile.name.starts_with(entry.profile.name);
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

void DeviceCatalog::addGpus(const DeviceList& devices, bool moves)
{
    m_whyNoGpu = devices.whyNoGpu;
    for (const Gpu& gpu : devices.gpus) {
        DeviceEntry entry{DeviceEntry::Kind::Real, gpu.profile, gpu.ordinal, gpu.properties};
        try {
            if (!m_folder.isEmpty())
                entry.profile = loadProfile(calibrationPath(gpu.profile.name));
        } catch (const Error&) {
            // Never calibrated, or the file is damaged. Predictions then say that they are uncalibrated.
        }
        m_entries.insert(m_entries.begin() + gpu.ordinal, std::move(entry));
        ++m_current;
    }
    emit entriesChanged();
    if (moves && !m_chosen && !devices.gpus.empty())
        choose(0);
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

void DeviceCatalog::setCalibration(GpuOrdinal gpu, const DeviceProfile& profile)
{
    m_entries.at(gpu).profile = profile;
    emit currentChanged();
    if (m_folder.isEmpty())
        return;
    QDir().mkpath(m_folder);
    writeFile(calibrationPath(profile.name), serializeProfile(profile));
}

std::string DeviceCatalog::calibrationPath(const std::string& gpuName) const
{
    return QDir(m_folder)
        .filePath(qt(gpuName).replace(QRegularExpression("[^A-Za-z0-9]+"), "-") + ".json")
        .toStdString();
}

} // namespace warpline::ui
