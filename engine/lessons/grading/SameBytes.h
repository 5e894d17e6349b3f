#pragma once

#include "engine/lessons/grading/ProgramRules.h"
#include "engine/run/HostTraffic.h"

/// Compares what two programs moved between the host and the GPU, however they cut and ordered it.
namespace warpline::lessons {

/// The first place in a result that an answer did not deliver.
struct MissingResult {
    std::string array;
    Bytes arrayBytes = 0;
    /// All the bytes before this one arrived.
    Bytes offset = 0;
    /// Counts the times that the whole array did arrive, where it must do so several times.
    std::int64_t timesDelivered = 0;
    std::int64_t timesExpected = 1;
};

/// Every expected piece must be made of delivered ones, laid end to end, and no delivered byte serves twice.
/// More may have been delivered.
std::optional<MissingResult> findMissingResult(const std::vector<HostTraffic::Piece>& expected,
                                               const std::vector<HostTraffic::Piece>& delivered,
                                               Tolerance tolerance);

/// Counts the uploaded bytes that no memset or kernel argument could stand for.
Bytes essentialBytesOf(const std::vector<HostTraffic::Piece>& uploads);

/// Names an array of the answer that it uploads, and whose bytes are none of the known ones. A few KiB of
/// such bytes are allowed, for parameters and tables.
std::optional<std::string> findForeignUpload(const std::vector<HostTraffic::Piece>& known,
                                             const std::vector<HostTraffic::Piece>& uploads);

} // namespace warpline::lessons
