#include "app/Flags.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/reports/KnobFlags.h"

#include <algorithm>
#include <set>

namespace warpline::app {

void addChoice(CLI::App& command, const char* flag, std::string& value, const char* help,
               const std::vector<std::string>& choices)
{
    command.add_option(flag, value, fmt::format("{}; default {}", help, value))
        ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""))
        ->type_name(joined(choices, "|"));
}

void addJson(CLI::App& command, bool& json)
{
    command.add_flag("--json", json, "Print one JSON object");
}

void addRemote(CLI::App& command, RemoteOptions& remote)
{
    CLI::Option* host =
        addOption(command, "--remote", "HOST", remote.host, "Run on this machine, through ssh");
    addOption(command, "--launcher", "WORDS", remote.launcher,
              "Start it there under this, such as \"srun --gres=gpu:1\"")
        ->needs(host);
    addOption(command, "--remote-program", "PATH", remote.program, "Warpline's path there; default warpline")
        ->needs(host);
    addOption(command, "--remote-idle", "MINUTES", remote.idle,
              "Give its GPU back after so many idle minutes, or 0 for never; default 5")
        ->needs(host);
}

void addScript(CLI::App& command, std::optional<std::string>& file)
{
    addOption(command, "file", "SCRIPT", file, "A script, in place of a built-in workload");
}

void addSource(CLI::App& command, Options& options)
{
    SourceOptions& source = options.source;
    addOption(command, "file", "FILE", options.scriptFile,
              "A script or a CUDA program (.cu), in place of a built-in workload. The program's arguments "
              "follow --");
    addOption(command, "more", "FILE", source.moreFiles, "The program's other files: .cu, .cpp or .c");
    addOption(command, "-I", "DIR", source.includeFolders,
              "Look for the program's headers in this folder too")
        ->allow_extra_args(false);
    addOption(command, "-D", "NAME[=VALUE]", source.defines,
              "Define a macro for the program, or set a script's top-level let")
        ->allow_extra_args(false);
    addOption(
        command, "--time-budget", "SECONDS", source.timeBudget,
        "Once its kernels have run this long on the CPU, run only a sample of their blocks; 0 is never; "
        "default 30");
    addOption(command, "--time-limit", "SECONDS", source.timeLimit,
              "Stop the program after this long; 0 is never; default 120, or twice a longer budget");
}

void addTarget(CLI::App& command, Options& options)
{
    addSource(command, options);
    command.footer(
        "--kernel FILE.cu puts a kernel of your own, with addPlain's parameters, into the add's pipeline.");
    addChoice(command, "--backend", options.backend, "auto takes a GPU if there is one and no --device",
              {"auto", "cuda", "sim"});
    addDeviceFlag(command, options.device);
    addOption(command, "--predict-with", "PROFILE", options.predictWith,
              "Predict a real run with this profile, not with the GPU's own measurements");
    addRemote(command, options.remote);
    addKnobFlags(command, options.knobs);
}

void addFigureStyle(CLI::App& command, PictureOptions& look)
{
    addChoice(command, "--preset", look.preset, "A picture's size and look",
              {"screen", "slide", "column", "grey"});
    addOption(command, "--figure-size", "W[xH]", look.size,
              "Its width, or width and height, in units of which its type is about 12 high");
    addOption(command, "--scale", "N", look.scale, "A PNG's pixels for each such unit")
        ->check(CLI::Range(0.25, 8.0).description(""));
    addOption(command, "--title", "TEXT", look.title, "A line above it");
    addChoice(command, "--footer", look.footer,
              "Each run's knobs, or one line that says measured or simulated", {"full", "line"});
    addChoice(command, "--theme", look.theme, "A picture's theme", {"light", "dark"});
}

void addPictureFlags(CLI::App& command, PictureOptions& look)
{
    addChoice(command, "--picture", look.picture, "What a picture shows",
              {"timeline", "window", "occupancy", "occupancy-arithmetic", "occupancy-curves",
               "occupancy-grid", "blocks", "lab", "latency", "snapshots"});
    addFigureStyle(command, look);
    command.add_flag("--legend", look.legend, "Say what its colours mean");
    command.add_flag("--critical-path", look.criticalPath, "Fade the bars that are off the critical path");
    addOption(command, "--filter-ranges", "TEXT", look.rangeFilter,
              "Draw only the ranges with this in their names");
    command.add_flag("--unfold", look.unfold, "Draw every row of ranges, and every host thread");
    addOption(command, "--note", "LABEL=TEXT", look.notes,
              "A callout at a bar of the last run, as in K3=waits")
        ->allow_extra_args(false);
    addChoice(command, "--lanes", look.lanes, "What a timeline has a row for", {"engines", "streams"});
    addChoice(command, "--colour,--color", look.colour, "What its colours tell apart",
              {"chunk", "stream", "kind"});
}

void protectInputsOf(const CLI::App& command)
{
    const std::set<std::string> inputs{"FILE",    "LESSON",     "PROFILE", "SCRIPT",
                                       "SESSION", "SUBMISSION", "TRACE"};
    for (const CLI::Option* option : command.get_options()) {
        if (!inputs.contains(option->get_type_name()))
            continue;
        for (const std::string& path : option->results())
            protectInput(path == "-" ? "/dev/stdin" : path);
    }
}

std::optional<std::vector<std::string>> takeProgramArguments(std::vector<std::string>& arguments)
{
    const auto separator = std::ranges::find(arguments, "--");
    if (separator == arguments.end())
        return std::nullopt;
    std::vector<std::string> taken(separator + 1, arguments.end());
    arguments.erase(separator, arguments.end());
    // The program may read any file that its arguments name.
    std::ranges::for_each(taken, protectInput);
    return taken;
}

} // namespace warpline::app
