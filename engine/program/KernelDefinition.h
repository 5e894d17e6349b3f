#pragma once

#include "engine/program/Calls.h"
#include "engine/program/Kernel.h"

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace warpline {

struct Parameter {
    std::string_view name;
    ParameterType type;
    /// A script may pass an integer within these bounds.
    std::int64_t min = 0;
    std::int64_t max = std::numeric_limits<int>::max();
};

constexpr Parameter elementCount{"n", ParameterType::LongLong, 1, std::int64_t{1} << 40};
constexpr Parameter extraWork{"work", ParameterType::Int, 0, 100'000};

struct CostInputs {
    /// The launch's integer arguments, in order.
    std::span<const std::int64_t> integers;
    std::int64_t grid;
    std::int64_t block;
};

using ReferenceArgument = std::variant<std::span<float>, std::int64_t>;

/// All that Warpline knows about a built-in kernel. It needs no CUDA.
struct KernelDefinition {
    std::string_view name;
    std::vector<Parameter> parameters;
    ThreadCost (*cost)(const CostInputs& inputs);
    /// Does on the CPU, bit for bit, what one launch does. It is null where the workload checks the result in
    /// its own way.
    void (*reference)(std::span<const ReferenceArgument> arguments);
    std::string_view source;
    /// The registers of a thread, as compiled for compute capability 9.0. A real run asks the driver instead.
    int nominalRegisters;

    /// It calls __syncthreads.
    bool usesBarrier = false;
    /// Counts the elements accessed through a pointer parameter. Usually that is the first integer argument.
    std::int64_t (*elementsAccessed)(const CostInputs& inputs, std::size_t parameter) =
        [](const CostInputs& inputs, std::size_t) { return inputs.integers[0]; };
    /// Says why these arguments would make it fail or overrun its memory, or returns "". It may be null.
    std::string (*validate)(const CostInputs& inputs, Bytes shared) = nullptr;
    bool worksOnDoubles = false;
    /// It is compiled for dynamic parallelism, and in no other register class.
    bool isRelocatable = false;
};

/// The definition behind each row of a Program's kernels.
using KernelDefinitions = Table<KernelId, const KernelDefinition*>;

} // namespace warpline
