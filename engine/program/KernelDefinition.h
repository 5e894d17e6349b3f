#pragma once

#include "engine/base/Units.h"

#include "kernels/Entries.h"

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace warpline {

/// A pointer parameter's argument is the range that the launch reads or writes through it.
enum class ParameterType { Read, Written, ReadWritten, Int, LongLong };

struct Parameter {
    std::string_view name;
    ParameterType type;
    /// What a script may pass for an integer.
    std::int64_t least = 0;
    std::int64_t most = std::numeric_limits<int>::max();

    bool isPointer() const { return type != ParameterType::Int && type != ParameterType::LongLong; }
};

constexpr Parameter elementCount{"n", ParameterType::LongLong, 1, std::int64_t{1} << 40};
constexpr Parameter extraWork{"work", ParameterType::Int, 0, 100'000};

/// What one thread does, beyond moving the launch's ranges once.
struct ThreadCost {
    double instructions = 0;
    /// The longest chain of multiply-adds that each need the one before.
    double dependentSteps = 0;
    /// The width of one load or store. 0 for a kernel whose memory traffic does not count.
    Bytes accessWidth = 0;
    /// Time that passes whatever else the GPU does.
    Nanoseconds fixedTime = 0;
    /// Loads that each wait for the one before, as the turns of a loop do.
    double memoryRounds = 1;
    /// Bytes that device memory moves for each thread, where that is not its share of the ranges.
    std::optional<double> memoryBytes = {};
    /// From 0 to 1: how far each lane works in cache lines of its own, which push one another out half used.
    double scattering = 0;
    /// Per warp: passes through the banks of shared memory.
    double sharedPasses = 0;
    /// Above 0, each block launches a grid of this many such blocks, and the other figures are of their
    /// threads.
    std::int64_t childBlocks = 0;
};

struct CostInputs {
    /// The launch's integer arguments, in order.
    std::span<const std::int64_t> integers;
    std::int64_t grid;
    std::int64_t block;
};

using ReferenceArgument = std::variant<std::span<float>, std::int64_t>;

/// All that Warpline knows about a kernel. It needs no CUDA.
struct KernelDefinition {
    std::string_view name;
    std::vector<Parameter> parameters;
    ThreadCost (*cost)(const CostInputs& inputs);
    /// Does on the CPU, bit for bit, what one launch does. Null where the workload works out the result
    /// itself.
    void (*reference)(std::span<const ReferenceArgument> arguments);
    std::string_view source;
    /// As compiled for compute capability 9.0. A real run asks the driver instead.
    int nominalRegisters;

    /// All null in a build without CUDA.
    kernels::Entries entries;
    /// It calls __syncthreads.
    bool usesBarrier = false;
    /// How many elements the launch reaches through a pointer parameter. Usually that is its first integer.
    std::int64_t (*elementsAccessed)(const CostInputs& inputs, std::size_t parameter) =
        [](const CostInputs& inputs, std::size_t) { return inputs.integers[0]; };
    /// Why these arguments would make it fail or overrun its memory; else empty. May be null.
    std::string (*validate)(const CostInputs& inputs, Bytes shared) = nullptr;
    bool worksOnDoubles = false;
    /// It is compiled for dynamic parallelism, and in no other register class.
    bool isRelocatable = false;
};

} // namespace warpline
