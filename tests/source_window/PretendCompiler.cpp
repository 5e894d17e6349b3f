#include "tests/source_window/PretendCompiler.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"

namespace warpline::test {
namespace {

std::string withDefines(std::string text, const std::vector<std::string>& defines)
{
    for (const std::string& define : defines) {
        const std::vector<std::string_view> sides = split(define, '=');
        if (const std::size_t place = text.rfind(sides.front()); place != std::string::npos)
            text.replace(place, sides.front().size(), sides.back());
    }
    return text;
}

Execution withFilesOf(const SourceProgram& source)
{
    Execution execution;
    for (const std::string& path : source.files)
        execution.files.push_back({path, readFile(path, mib)});
    const auto header = std::filesystem::path(source.files.front()).replace_filename("beside.h");
    if (std::filesystem::exists(header))
        execution.files.push_back({header, readFile(header, mib)});
    return execution;
}

} // namespace

DeviceList PretendCompiler::devices()
{
    return hasGpu ? m_gpu.devices() : DeviceList{{}, "The test took it away."};
}

std::vector<Request> PretendCompiler::requests() const
{
    const std::scoped_lock lock(m_mutex);
    return m_requests;
}

RunPtr PretendCompiler::run(const Request& request, const std::stop_token& stop,
                            const ProgressCallback& progress)
{
    if (!request.source)
        return m_gpu.run(request, stop, progress);
    if (!hasNvcc)
        fail(ErrorKind::Usage, "nvcc is not installed.");
    {
        const std::scoped_lock lock(m_mutex);
        m_requests.push_back(request);
    }
    while (loopsForEver) {
        progress({0.5, "Running the program"});
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        throwIfStopped(stop);
    }
    Execution execution = withFilesOf(*request.source);
    Run run;
    try {
        const std::string script = withDefines(execution.files.front().text, request.source->defines);
        run = *m_gpu.run({makeExperiment({{"script", script}}), request.simulated}, stop, progress);
        execution.output = "Arguments: " + joined(request.source->arguments, "|") + "\n";
        amend(execution);
    } catch (const Error& error) {
        throwIfStopped(stop);
        run.repeatTimes = {0};
        execution.ending = Ending::CompileError;
        execution.diagnostics = {{error.location().value(), true, std::string(error.message())}};
    }
    run.program.options.isRecorded = true;
    run.origin = *request.source;
    run.execution = std::make_shared<const Execution>(std::move(execution));
    return std::make_shared<const Run>(std::move(run));
}

} // namespace warpline::test
