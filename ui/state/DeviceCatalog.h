#pragma once

#include "engine/run/Backend.h"
#include "ui/state/Notifier.h"

namespace warpline::ui {

struct DeviceEntry {
    enum class Kind : std::uint8_t { Real, BuiltIn, Loaded, WhatIf };
    Kind kind;
    /// What the simulator uses: for a real GPU, to predict it.
    DeviceProfile profile;
    /// Only for a real GPU.
    GpuOrdinal ordinal = 0;
    std::vector<DeviceProperty> properties = {};

    /// Only for another machine's GPU.
    std::string host = {};
    std::shared_ptr<Backend> remote = {};

    bool isReal() const { return kind == Kind::Real; }
    QString label() const;
};

/// The devices to choose from: this machine's GPUs, those of remote ones, and the simulated ones.
class DeviceCatalog : public QObject {
    Q_OBJECT

public:
    /// Calibrations are kept in `folder`, so that a GPU needs only one. Empty keeps none.
    DeviceCatalog(std::shared_ptr<Backend> local, QString folder, Notifier& notifier);

    const std::vector<DeviceEntry>& entries() const { return m_entries; }
    std::size_t currentIndex() const { return m_current; }
    const DeviceEntry& current() const { return m_entries[m_current]; }
    /// Empty where there is a GPU, and until the search has ended.
    const std::string& whyNoGpu() const { return m_whyNoGpu; }
    const std::shared_ptr<Backend>& localBackend() const { return m_local; }
    std::shared_ptr<Backend> backendOf(const DeviceEntry& device) const
    {
        return device.remote ? device.remote : m_local;
    }

    void choose(std::size_t index);
    /// Chooses the device that a finished run was on. A GPU that this machine lacks is simulated from the
    /// run's profile.
    void chooseDeviceOf(const Run& run);
    void choose(const DeviceProfile& profile, bool real, GpuOrdinal gpu, const std::string& host = {});
    /// With `choosesFirst`, goes to the first GPU, unless a device has been chosen already.
    void addGpus(const DeviceList& devices, bool choosesFirst = true);
    /// Replaces any GPUs that this host had before.
    void addRemote(const std::string& host, const std::shared_ptr<Backend>& remote, const DeviceList& devices,
                   bool choosesFirst);
    /// Both also choose it. There is one what-if device, which each call replaces.
    void addLoaded(DeviceProfile profile);
    void setWhatIf(DeviceProfile profile);
    /// Throws an Error where it cannot be kept for the next start; it is in use all the same.
    void setCalibration(const DeviceEntry& gpu, const DeviceProfile& profile);

signals:
    void entriesChanged();
    void currentChanged();

private:
    DeviceEntry calibrated(DeviceEntry entry);
    std::string calibrationPath(const DeviceEntry& gpu) const;

    std::shared_ptr<Backend> m_local;
    QString m_folder;
    Notifier& m_notifier;
    std::vector<DeviceEntry> m_entries;
    std::size_t m_current = 0;
    bool m_hasChosen = false;
    std::string m_whyNoGpu;
};

} // namespace warpline::ui
