// Stands in for ssh.exe or wsl.exe, and for the Warpline behind it. It notes its arguments in a file beside
// itself. For a person's program it compiles nothing, and gives back the files as Linux would name them.

#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/process/Messages.h"
#include "tests/support/PretendGpu.h"

#include <iostream>

namespace warpline::test {
namespace {

messages::Message answerTo(const messages::Message& question, Backend& gpu)
{
    if (const auto* request = std::get_if<Request>(&question))
        return gpu.run(*request, {}, ignoreProgress);
    const auto* sent = std::get_if<SentSource>(&question);
    if (sent == nullptr)
        return gpu.devices();
    Run run = *simulated("");
    Execution execution;
    execution.files = sent->files;
    for (const SourceFile& file : sent->files)
        execution.output += file.path + '\n';
    run.origin = sent->request.source.value();
    run.execution = std::make_shared<const Execution>(std::move(execution));
    return std::make_shared<const Run>(std::move(run));
}

} // namespace
} // namespace warpline::test

int main(int argc, char** argv) // NOLINT(bugprone-exception-escape): the test sees the crash
{
    using namespace warpline;
    prepareStandardStreams();
    writeFile(runningProgram().replace_filename("arguments"), joined({argv + 1, argv + argc}, "|"));
    test::PretendGpu gpu;
    std::cout << messages::encode(messages::Hello{}) << std::endl;
    for (std::string line; std::getline(std::cin, line);)
        std::cout << messages::encode(test::answerTo(messages::decode(line), gpu)) << std::endl;
}
