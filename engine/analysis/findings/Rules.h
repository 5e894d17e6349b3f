#pragma once

#include "engine/analysis/findings/Evidence.h"

// Each finding is one function here, and one line in the table in Findings.cpp.
namespace warpline::findings {

// The shares of the time from which rules report a finding.
constexpr double slightShare = 0.02;
constexpr double noticeableShare = 0.1;
constexpr double largeShare = 0.2;
constexpr double dominantShare = 0.7;

/// A trace cannot tell how much faster a kernel or a link could be. Their findings give the gain of this
/// modest speed-up, which keeps them behind any large fault that has a known remedy.
constexpr double modestSpeedUp = 1.1;
/// The number of chunks that the what-if tries.
constexpr double usualChunkCount = 8;

constexpr std::string_view idleFindingId = "idle-gpu";

/// Makes the finding's change a speed-up of one kernel, and says so in its text.
void assumeFasterKernel(const Evidence& evidence, const std::string& kernel, double speedUp,
                        Finding& finding);

/// The changes that spread work over chunks and streams.
std::vector<KnobTexts> pipeliningRemedies();

// These are in HostRules.cpp.
std::optional<Finding> coldStart(const Evidence& evidence);
std::optional<Finding> pageableMemory(const Evidence& evidence);
std::optional<Finding> pinning(const Evidence& evidence);
std::optional<Finding> lazyLoading(const Evidence& evidence);
std::optional<Finding> launchQueue(const Evidence& evidence);
std::optional<Finding> hostFunctions(const Evidence& evidence);

// These are in WaitRules.cpp.
std::optional<Finding> hostSync(const Evidence& evidence);
std::optional<Finding> implicitSync(const Evidence& evidence);

// These are in IdleRules.cpp.
std::optional<Finding> launchBound(const Evidence& evidence);
std::optional<Finding> idleGpu(const Evidence& evidence);

// These are in OverlapRules.cpp.
std::optional<Finding> defaultStream(const Evidence& evidence);
std::optional<Finding> issueOrder(const Evidence& evidence);
std::optional<Finding> oneStream(const Evidence& evidence);
std::optional<Finding> smallBehindLarge(const Evidence& evidence);
std::optional<Finding> fullKernels(const Evidence& evidence);
std::optional<Finding> noOverlap(const Evidence& evidence);

// These are in OperationRules.cpp.
std::optional<Finding> tinyChunks(const Evidence& evidence);
std::optional<Finding> pageFaults(const Evidence& evidence);
std::optional<Finding> lowOccupancy(const Evidence& evidence);
std::optional<Finding> smallGrid(const Evidence& evidence);

// These are in PaceRules.cpp.
std::optional<Finding> linkBound(const Evidence& evidence);
std::optional<Finding> kernelBound(const Evidence& evidence);
std::optional<Finding> oneCopyEngine(const Evidence& evidence);
std::optional<Finding> exposedCommunication(const Evidence& evidence);

} // namespace warpline::findings
