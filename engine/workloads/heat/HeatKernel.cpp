#include "engine/workloads/heat/HeatKernel.h"

#include "engine/base/Resources.h"
#include "kernels/Constants.h"

// The CPU compiles the rule for one cell from the kernel's own file.
// NOLINTBEGIN(bugprone-suspicious-include, bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
#define __host__
#define __device__
namespace warpline::kernels::onCpu {
#include "kernels/Heat.cu"
} // namespace warpline::kernels::onCpu
#undef __host__
#undef __device__
// NOLINTEND(bugprone-suspicious-include, bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

namespace warpline {
namespace {

constexpr std::int64_t maxCells = std::int64_t{1} << 30;

void reference(std::span<const ReferenceArgument> arguments)
{
    const auto in = std::get<std::span<float>>(arguments[0]);
    const auto out = std::get<std::span<float>>(arguments[1]);
    const auto step = static_cast<int>(std::get<std::int64_t>(arguments[4]));
    using kernels::tileSide;
    const auto cell = [&](int x, int y) {
        return in[(y & (tileSide - 1)) * tileSide + (x & (tileSide - 1))];
    };
    for (int y = 0; y < tileSide; ++y) {
        for (int x = 0; x < tileSide; ++x) {
            const float neighbours = (cell(x - 1, y) + cell(x + 1, y)) + (cell(x, y - 1) + cell(x, y + 1));
            out[y * tileSide + x] = kernels::onCpu::nextTemperature(cell(x, y), neighbours, x, y, step);
        }
    }
}

std::string validate(const CostInputs& inputs, Bytes /*shared*/)
{
    const std::int64_t cells = inputs.integers[0] * inputs.integers[1];
    if (cells > maxCells || inputs.grid * inputs.block >= 2 * maxCells)
        return "It counts cells and threads in 32 bits, so the plate and the grid must be smaller";
    return "";
}

} // namespace

const char* const heatRecipe = R"(// The plate repeats one tile, so the CPU needs to step only that.
static std::vector<float> tile(tileSide * tileSide), next(tile.size());
const auto cell = [](long long x, long long y) { return tile[(y & (tileSide - 1)) * tileSide + (x & (tileSide - 1))]; };
for (static int done = 0; done < (k + 1) * steps; ++done, tile.swap(next)) {
    for (int y = 0; y < tileSide; ++y) {
        for (int x = 0; x < tileSide; ++x) {
            const float neighbours = (cell(x - 1, y) + cell(x + 1, y)) + (cell(x, y - 1) + cell(x, y + 1));
            next[y * tileSide + x] = nextTemperature(cell(x, y), neighbours, x, y, done);
        }
    }
}
return cell(i % width, i / width);)";

const KernelDefinition& heatKernel()
{
    using enum ParameterType;
    static const KernelDefinition kernel{
        .name = "heatStep",
        .parameters = {{"in", Read}, {"out", Written}, {"width", Int, 1}, {"height", Int, 1}, {"step", Int}},
        .cost =
            [](const CostInputs&) { return ThreadCost{.instructions = 81, .accessWidth = sizeof(float)}; },
        .reference = reference,
        .source = embeddedFile("kernels/Heat.cu").value(),
        .nominalRegisters = 16,
        .elementsAccessed = [](const CostInputs& inputs,
                               std::size_t) { return inputs.integers[0] * inputs.integers[1]; },
        .validate = validate};
    return kernel;
}

} // namespace warpline
