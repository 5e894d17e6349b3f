#pragma once

#include "engine/base/Units.h"
#include "engine/gpu/Architecture.h"

#include <functional>
#include <map>
#include <string>

namespace warpline {

enum class Basis { Measured, Nominal };

struct Provenance {
    Basis basis = Basis::Nominal;
    std::string source;
    bool operator==(const Provenance&) const = default;
};

/// Everything that the simulator knows about a GPU and its host. Figures.cpp describes each field.
struct DeviceProfile {
    std::string name;
    ComputeCapability capability;

    int sms = 0;
    double clockMhz = 0;
    double memoryGib = 0;
    bool integrated = false;
    bool concurrentManagedAccess = false;

    int copyEngines = 0;
    int concurrentKernels = 0;
    int hardwareQueues = 0;
    int launchQueue = 0;
    bool copiesInIssueOrder = false;
    bool delayedKernelSignals = false;

    GBps uploadRate = 0;
    GBps downloadRate = 0;
    double uploadSlowdown = 1;
    double downloadSlowdown = 1;
    Microseconds uploadSetup = 0;
    Microseconds downloadSetup = 0;
    Microseconds copyGap = 0;
    Microseconds copySwitch = 0;
    double inlineUploadKib = 0;
    GBps mappedRate = 0;
    double mappedRequestNs = 0;
    Microseconds mappedLatency = 0;
    GBps faultRate = 0;

    bool peerAccess = false;
    GBps nvlinkRate = 0;
    Microseconds peerSetup = 0;

    GBps stageUpRate = 0;
    GBps stageDownRate = 0;
    GBps stageUpCachedRate = 0;
    GBps stageDownCachedRate = 0;
    double hostCacheMib = 0;
    double stagingKib = 0;
    double stagingBufferKib = 0;
    Microseconds stagingSetup = 0;

    GBps memoryRate = 0;
    GBps peakMemoryRate = 0;
    double l2CacheMib = 0;
    double memoryLatencyNs = 0;
    double scatteredTraffic = 1;
    double sharedPassCycles = 0;
    Microseconds childLatency = 0;
    Microseconds childLaunch = 0;
    double blockLatencyNs = 0;
    double warpLaunchNs = 0;
    double blockLaunchNs = 0;
    double arithmeticEfficiency = 1;
    double arithmeticLatencyCycles = 0;
    Microseconds kernelSetup = 0;
    Microseconds kernelGap = 0;

    Microseconds copyCall = 0;
    Microseconds launchCall = 0;
    Microseconds eventCall = 0;
    Microseconds graphNodeCall = 0;
    Microseconds issueLatency = 0;
    Microseconds signalLatency = 0;
    Microseconds eventLatency = 0;
    Microseconds syncLatency = 0;
    Microseconds timerOverhead = 0;

    Microseconds hostFunctionWake = 0;
    Microseconds hostFunctionSetup = 0;
    Microseconds hostFunctionSignal = 0;

    Microseconds allocateCall = 0;
    Microseconds pinPerMib = 0;
    Microseconds poolCall = 0;
    Microseconds registerCall = 0;
    Microseconds registerPerMib = 0;
    Microseconds contextCreation = 0;

    /// By figure name.
    std::map<std::string, Provenance, std::less<>> provenance;

    const Architecture& architecture() const { return nearestArchitecture(capability); }
    Bytes memoryBytes() const { return std::llround(memoryGib * gib); }
    bool operator==(const DeviceProfile&) const = default;
};

} // namespace warpline
