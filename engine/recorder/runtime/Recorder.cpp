#include "engine/recorder/Recorder.h"

#include "engine/recorder/runtime/RecordingRuntime.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

namespace warpline::recorder {
namespace {

/// A library does not load if it takes the address of something that is undefined.
[[noreturn]] void stopForLoadError(RecordingRuntime& runtime, std::string_view error)
{
    constexpr std::string_view undefined = "undefined symbol: ";
    if (const std::size_t at = error.find(undefined); at != std::string_view::npos)
        runtime.stopForMissing(std::string(error.substr(at + undefined.size())), nullptr);
    runtime.stopWith(Ending::CompileError,
                     fmt::format("The compiled program could not be loaded: {}.", error));
}

} // namespace

void runProgram(const Setup& setup, std::function<void(Recording)> finish)
{
    auto* runtime = new RecordingRuntime(setup, std::move(finish));
    // The layer takes the program's own calls of exit(), and this takes those that a library makes.
    on_exit([](int status, void*) { RecordingRuntime::instance()->exit(status, false); }, nullptr);
    const layer::Runtime* forLayer = runtime;
    setenv(layer::runtimeVariable, fmt::format("{:x}", addressOf(forLayer)).c_str(), 1);

    void* library = dlopen(setup.library.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (library == nullptr)
        stopForLoadError(*runtime, std::string(dlerror()));
    auto* main = reinterpret_cast<int (*)(int, char**, char**)>(dlsym(library, "main"));
    if (main == nullptr)
        runtime->stopWith(Ending::CompileError, "None of the program's files has a main function.");

    const std::filesystem::path firstFile =
        setup.sourcePaths.empty() ? setup.library : setup.sourcePaths.front();
    std::vector<std::string> words{"./" + firstFile.stem().string()};
    words.insert(words.end(), setup.arguments.begin(), setup.arguments.end());
    std::vector<char*> arguments;
    for (std::string& word : words)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    runtime->exit(main(static_cast<int>(words.size()), arguments.data(), environ), true);
}

Activity currentActivity()
{
    const RecordingRuntime* runtime = RecordingRuntime::instance();
    return runtime != nullptr ? runtime->activity() : Activity();
}

Recording recordingSoFar(std::span<void* const> frames, std::uintptr_t faultAddress)
{
    RecordingRuntime* runtime = RecordingRuntime::instance();
    return runtime != nullptr ? runtime->recordingSoFar(frames, faultAddress) : Recording();
}

} // namespace warpline::recorder
