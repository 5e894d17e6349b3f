// Runs every probe on a real GPU, and prints a line for each: its name, and then each thread's results in
// hexadecimal. An argument multiplies the number of warps. docs/ptx-instructions.md says how to use it.

#include "tests/instructions/Inputs.h"

#include <cuda.h>
#include <fmt/format.h>

#include <stdexcept>

namespace {

using namespace warpline::instructions;

void check(CUresult result, std::string_view action)
{
    if (result == CUDA_SUCCESS)
        return;
    const char* cause = "the cause is unknown";
    cuGetErrorString(result, &cause);
    throw std::runtime_error(fmt::format("Could not {}: {}.", action, cause));
}

void openGpu()
{
    CUdevice device = 0;
    CUcontext context = nullptr;
    std::array<char, 256> name{};
    int version = 0;
    check(cuInit(0), "start CUDA");
    check(cuDeviceGet(&device, 0), "find a GPU");
    check(cuDevicePrimaryCtxRetain(&context, device), "open the GPU");
    check(cuCtxSetCurrent(context), "open the GPU");
    check(cuDeviceGetName(name.data(), name.size(), device), "name the GPU");
    check(cuDriverGetVersion(&version), "name the driver");
    fmt::print("# {}, with the driver of CUDA {}.{}\n", name.data(), version / 1000, version % 1000 / 10);
}

std::vector<ThreadOutput> runProbe(CUfunction kernel, const std::vector<ThreadInput>& inputs,
                                   CUdeviceptr memory)
{
    const std::size_t bytes = inputs.size() * sizeof(ThreadInput);
    CUdeviceptr outputMemory = memory + bytes;
    std::array<void*, 2> arguments{&memory, &outputMemory};
    std::vector<ThreadOutput> outputs(inputs.size());
    check(cuMemcpyHtoD(memory, inputs.data(), bytes), "upload the inputs");
    check(cuMemsetD8(outputMemory, 0, bytes), "clear the outputs");
    check(cuLaunchKernel(kernel, inputs.size() / lanes, 1, 1, lanes, 1, 1, 0, nullptr, arguments.data(),
                         nullptr),
          "launch a probe");
    check(cuMemcpyDtoH(outputs.data(), outputMemory, bytes), "run a probe");
    return outputs;
}

void recordModule(std::span<const Probe> probes, int factor, CUdeviceptr memory)
{
    CUmodule module = nullptr;
    check(cuModuleLoadData(&module, moduleText(probes).c_str()), "compile the probes from " + probes[0].name);
    for (std::size_t index = 0; index < probes.size(); ++index) {
        const Probe& probe = probes[index];
        CUfunction kernel = nullptr;
        check(cuModuleGetFunction(&kernel, module, fmt::format("probe{}", index).c_str()), "find a probe");
        fmt::print("{}", probe.name);
        for (const ThreadOutput& output : runProbe(kernel, inputsFor(probe, probe.warps * factor), memory))
            fmt::print(" {:x}", fmt::join(std::span(output.results).first(probe.results.size()), " "));
        fmt::print("\n");
    }
    check(cuModuleUnload(module), "unload the probes");
}

} // namespace

int main(int argc, char** argv)
{
    try {
        const int factor = argc > 1 ? std::stoi(argv[1]) : 1;
        constexpr std::size_t probesInModule = 100;
        constexpr std::size_t bytesOfProbe = 1 << 20;
        const std::vector<Probe> probes = allProbes();
        CUdeviceptr memory = 0;
        openGpu();
        check(cuMemAlloc(&memory, factor * bytesOfProbe), "allocate memory");
        for (std::size_t first = 0; first < probes.size(); first += probesInModule) {
            const std::size_t count = std::min(probesInModule, probes.size() - first);
            recordModule(std::span(probes).subspan(first, count), factor, memory);
        }
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
