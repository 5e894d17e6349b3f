#pragma once

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/process/Spawn.h"
#include "engine/program/codegen/CudaSource.h"

namespace warpline::test {

/// Builds "example" in the folder as the file's first lines say, with every warning an error.
inline Outcome compileExport(const Experiment& experiment, const DeviceProfile& device,
                             const TemporaryFolder& folder, bool links)
{
    const std::string source = textOf(cudaSourceOf(experiment, device).lines);
    writeFile(folder.file("example.cu"), source);
    return runToEnd({"nvcc",
                     {"-std=c++17", "-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror",
                      fmt::format("-arch=sm_{}{}", device.capability.major, device.capability.minor),
                      fmt::format("-rdc={}", contains(source, "-rdc=true")), links ? "-O2" : "-c",
                      folder.file("example.cu"), "-o", folder.file("example")}},
                    {});
}

} // namespace warpline::test
