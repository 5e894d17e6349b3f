#pragma once

#include "engine/workloads/Layouts.h"
#include "engine/workloads/Workload.h"

namespace warpline {

/// How the add cuts its arrays into chunks, in terms of a Schedule's constants. Chunks differ by one unit at
/// most, and the last ends with the array. A script's "i of chunks align 256" cuts at the same places.
class Chunking {
public:
    Chunking(const Experiment& experiment, const DeviceProfile& device, const Schedule& schedule);

    /// Defines the constants that the other methods use, and returns the stages without their calls.
    Stages prepare(Schedule& schedule) const;

    Expr arrayBytes() const;
    /// The elements of the current chunk.
    Expr count() const;
    /// The current chunk of a whole array.
    schedule::Range chunkOf(const schedule::BufferRef& array) const;
    /// All the chunks of the current GPU.
    schedule::Range shareOf(const schedule::BufferRef& array) const;
    /// Declares the device's memory for an array, and returns where the current chunk lies in it.
    schedule::Range declareOnDevice(const std::string& name, const Stages& stages, Schedule& schedule) const;

private:
    Expr elements() const;
    Expr startOf(const Expr& chunk) const;

    const Experiment& m_experiment;
    bool m_isForScript;
    std::int64_t m_gpus;
    std::int64_t m_elements;
    /// Chunks start at multiples of this many elements.
    std::int64_t m_unit;
    /// The device has whole arrays, and not a slot for each chunk in flight. That is shorter to write.
    bool m_hasWholeArrays;
};

} // namespace warpline
