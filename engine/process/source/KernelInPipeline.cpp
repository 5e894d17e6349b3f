#include "engine/process/source/KernelInPipeline.h"

#include "engine/base/Files.h"
#include "engine/base/Input.h"
#include "engine/base/Text.h"
#include "engine/process/source/BuildCache.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/add/OwnKernel.h"

namespace warpline {
namespace {

constexpr std::string_view hostFileName = "warpline-pipeline.cu";

/// The host code declares the kernel, so other types of parameters show only as a function that is missing.
void explainWrongSignature(Execution& execution, const std::string& kernel)
{
    if (!contains(execution.endingMessage, kernel + "(float const*, float const*, float*, long long, int)"))
        return;
    execution.ending = Ending::CompileError;
    execution.endingLocation = {};
    execution.endingMessage = fmt::format("The pipeline needs the kernel to be {}{}, outside any namespace.",
                                          kernel, own_kernel::signature);
    execution.diagnostics = {{{}, true, execution.endingMessage}};
}

} // namespace

RunPtr runKernelInPipeline(const Request& request, const DeviceProfile& device, const SourceRunner& runSource)
{
    const SourceProgram& given = request.source.value();
    const Experiment pipeline = makeExperiment(given.pipeline);
    own_kernel::requireApplicable(pipeline);
    const std::string bytes = readFile(given.files.at(0), maxSourceBytes);
    const std::string text(asUtf8(Input::ofBytes(bytes)).peekAll());
    const own_kernel::Declaration kernel = own_kernel::findIn(text);

    Request whole = request;
    whole.experiment = pipeline;
    SourceProgram& source = whole.source.value();
    append(source.defines, own_kernel::definesFor(text));
    const std::string host = own_kernel::hostSource(pipeline, device, kernel, source.defines);
    const std::filesystem::path hostFile =
        BuildCache().stage(std::array{EmbeddedFile{hostFileName, host}}) / hostFileName;
    source.files.push_back(hostFile);

    Run run = *runSource(whole);
    Execution execution = *run.execution;
    execution.files.at(given.files.size()).path = hostFileName;
    explainWrongSignature(execution, kernel.name);
    run.verification = own_kernel::takeVerdict(execution.output);
    // Blocks that did not run on the CPU leave wrong elements, which say nothing about the kernel.
    if (execution.isSampled && run.trace.source == Source::Simulated)
        run.verification.reset();
    run.origin = given;
    run.execution = std::make_shared<const Execution>(std::move(execution));
    own_kernel::labelChunks(run, pipeline);
    return std::make_shared<const Run>(std::move(run));
}

} // namespace warpline
