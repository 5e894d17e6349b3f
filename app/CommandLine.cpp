#include "app/Console.h"
#include "app/Gui.h"
#include "app/Inputs.h"
#include "app/Manual.h"
#include "app/SourceInputs.h"
#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/base/Version.h"
#include "engine/reports/KnobFlags.h"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <set>

namespace warpline::app {
namespace {

constexpr const char* outputHelp = "Save a session (.warpline), a picture (.png, .svg, .pdf), a Chrome trace "
                                   "(.json), a table (.csv), CUDA C++ (.cu) or a script (.wls)";

/// Keeps every output from replacing a file that the command reads. The help's name for a value tells
/// whether it is such a file.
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

/// The command runs at the end of parsing, unless a subcommand of its own was named.
CLI::App& addCommand(CLI::App& parent, const char* name, const char* help, void (*run)(const Options&),
                     const Options& options)
{
    CLI::App& command = *parent.add_subcommand(name, help);
    command.callback([&command, run, &options] {
        if (!command.get_subcommands().empty())
            return;
        protectInputsOf(command);
        run(options);
    });
    return command;
}

template <class Value>
CLI::Option* addOption(CLI::App& command, const char* flag, const char* valueName, Value& value,
                       const char* help)
{
    return command.add_option(flag, value, help)->type_name(valueName);
}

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

/// Takes "-- ARGS" out of `arguments`. Returns nothing where there is no "--".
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

/// These apply to any figure.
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

void addRun(CLI::App& app, Options& options)
{
    CLI::App& run =
        addCommand(app, "run", "Run one experiment or CUDA program, and print its timeline and figures",
                   runCommand, options);
    addJson(run, options.json);
    addTarget(run, options);
    run.add_flag("--balance", options.balance,
                 "First pick the --work that makes the kernel as long as the copies");
    addOption(run, "--baseline", "KNOB=VALUE", options.baseline,
              "Compare with a run that has these knobs changed; for a script, also a let; for a program, a "
              "macro or args");
    addOption(run, "-o,--output", "OUT", options.output, outputHelp);
    addPictureFlags(run, options.look);
}

void addSweep(CLI::App& app, Options& options)
{
    CLI::App& sweep = addCommand(app, "sweep", "Run an experiment at several values of one or two knobs",
                                 sweepCommand, options);
    addJson(sweep, options.json);
    addOption(sweep, "--vary", "KNOB=V1,V2,...", options.vary,
              "Give it once or twice. Lists of GPUs are separated by semicolons. A kernel of the lab has a "
              "sweep of its own. For a script, KNOB may be a top-level let; for a CUDA program, it is a "
              "macro or args");
    sweep.add_flag("--best", options.best,
                   "Instead, search for the fastest layout, chunks, streams and block size, or the fastest "
                   "values of a script's lets");
    addOption(sweep, "-o,--output", "OUT", options.output,
              "Save a figure (.svg, .png, .pdf), the points (.csv) or their runs (.warpline)");
    addFigureStyle(sweep, options.look);
    addTarget(sweep, options);
}

void addReportAndExport(CLI::App& app, Options& options)
{
    const auto add = [&](const char* name, const char* help, auto run) -> CLI::App& {
        CLI::App& command = addCommand(app, name, help, run, options);
        addOption(command, "file", "FILE", options.file, "A session, or a trace of nsys, nvprof or PyTorch")
            ->required();
        addJson(command, options.json);
        addOption(command, "--run", "N", options.run,
                  "Which of a session's runs, counted from 1; default the last");
        addOption(command, "--baseline", "FILE", options.baselineFile, "Compare with this session or trace");
        addOption(command, "--baseline-run", "N", options.baselineRun,
                  "Compare with this run of that file, or of the same one");
        CLI::Option* range =
            addOption(command, "--range", "NAME", options.range, "Only the work that this NVTX range issued");
        addOption(command, "--nth", "N", options.nth, "Which range of that name; default 1")->needs(range);
        CLI::Option* step =
            addOption(command, "--step", "N", options.step, "Only this step of a capture, counted from 1")
                ->excludes(range);
        CLI::Option* steady =
            command.add_flag("--steady", options.steady, "Only a capture's steady work, without its set-up")
                ->excludes(range, step);
        addOption(command, "--from", "TIME", options.from, "Only from this time on, such as 1.5ms")
            ->excludes(range, step, steady);
        addOption(command, "--to", "TIME", options.to, "Only up to this time")->excludes(range, step, steady);
        addOption(command, "--what-if", "CHANGE", options.whatIf,
                  "Predict the span with these changes: pinned, no-sync, no-free, no-default-stream, graph, "
                  "chunks=N, faster=KERNEL:FACTOR, link=GBPS; or none");
        return command;
    };
    add("report", "Print the summary and findings of a session or a trace", reportCommand);
    CLI::App& exporter = add("export", "Write a session or a trace in another format", exportCommand);
    addOption(exporter, "-o,--output", "OUT", options.output, outputHelp)->required();
    addOption(exporter, "--stack", "LIST", options.stack, "Draw these runs on one axis: 1,3 or all");
    addPictureFlags(exporter, options.look);
}

/// What follows "profile ... --" belongs to another program, so this takes it out of `arguments`.
void addProfile(CLI::App& app, Options& options, std::vector<std::string>& arguments)
{
    if (std::ranges::find(arguments, "--") != arguments.end() && arguments.front() == "profile") {
        options.program = takeProgramArguments(arguments).value();
        if (options.program.empty())
            fail(ErrorKind::Usage, "A program must follow --.");
    }
    CLI::App& profile =
        addCommand(app, "profile", "Run an experiment under nsys, or with -- PROGRAM ARGS any CUDA program",
                   profileCommand, options);
    addJson(profile, options.json);
    addOption(profile, "-o,--output", "X.warpline", options.output,
              "The session, with nsys's report beside it; default profile.warpline");
    addChoice(profile, "--backend", options.profileBackend, "nsys can only watch a real GPU",
              {"auto", "cuda"});
    addScript(profile, options.scriptFile);
    addKnobFlags(profile, options.knobs);
}

void addCorrelate(CLI::App& app, Options& options)
{
    CLI::App& command = addCommand(app, "correlate", "Join a session's runs to nsys's trace of them",
                                   correlateCommand, options);
    addOption(command, "session", "SESSION", options.file, "A .warpline file")->required();
    addOption(command, "trace", "TRACE", options.trace,
              "nsys's report or SQLite export; default the session's own captures");
    addJson(command, options.json);
    addOption(command, "--run", "N", options.run, "Only this run, counted from 1");
    addOption(command, "-o,--output", "OUT", options.output,
              "Save both as one session (.warpline), or as a picture (.png, .svg, .pdf)");
    addPictureFlags(command, options.look);
}

void addMadeUpSm(CLI::App& command, MadeUpSmOptions& sm)
{
    const auto add = [&](const char* flag, const char* valueName, std::optional<std::string>& value,
                         const char* help) {
        return addOption(command, flag, valueName, value, help)
            ->group("A made-up SM (a limit that is left out is that of --cc or --device, or else absent)");
    };
    CLI::Option* threads = add("--sm-threads", "N", sm.threads, "Threads that the SM holds");
    add("--sm-warps", "N", sm.warps, "Or warps that it holds")->excludes(threads);
    add("--sm-blocks", "N", sm.blocks, "Blocks that it holds");
    add("--sm-registers", "N", sm.registers, "Its registers");
    add("--sm-shared", "SIZE", sm.shared, "Its shared memory");
    add("--max-block", "N", sm.threadsPerBlock, "The most threads that a block can have");
}

void addOccupancy(CLI::App& app, Options& options)
{
    CLI::App& command =
        addCommand(app, "occupancy", "Compute a launch's theoretical occupancy", occupancyCommand, options);
    addJson(command, options.json);
    addOption(command, "--cc", "X.Y", options.capability, "Compute capability, such as 8.6");
    addOption(command, "--device", "PROFILE", options.device, "Or a built-in device or profile file");
    addOption(command, "--block", "N", options.block,
              "Threads in a block, or its sides as in 16x16; default 256, or what ncu's output says");
    addOption(command, "--registers", "N", options.registers, "Registers of a thread; default 32");
    addOption(command, "--shared", "SIZE", options.shared,
              "Shared memory of a block, on top of a compiled kernel's own; default 0");
    addOption(command, "--barriers", "N", options.barriers, "Barriers that a block uses; default 0");
    addOption(command, "--carve-out", "SIZE", options.carveOut,
              "The SM's shared memory, as a size or a share such as 50%; default the largest");
    command.add_flag("--no-opt-in", options.withoutOptIn, "The kernel has not opted in to more than 48 KiB");
    addOption(command, "--grid", "N", options.grid, "Blocks in the grid, for its waves and losses");
    addOption(command, "--sms", "N", options.sms, "SMs, where --cc names no device");
    addOption(command, "--from", "FILE", options.toolOutput,
              "The output of ptxas -v, cuobjdump -res-usage, ncu or deviceQuery; - for standard input");
    addOption(command, "--kernel", "NAME", options.kernel,
              "One of its kernels, by number or by part of the name");
    command.add_flag("--no-rounding", options.withoutRounding,
                     "Divide as a textbook does: no whole warps, allocation units or reserved memory");
    addMadeUpSm(command, options.madeUpSm);
}

void addDevices(CLI::App& app, Options& options)
{
    CLI::App& devices = addCommand(app, "devices", "List this machine's GPUs and the simulated ones",
                                   devicesCommand, options);
    addJson(devices, options.json);
    CLI::Option* from = addOption(devices, "--from", "FILE", options.toolOutput,
                                  "List those in deviceQuery's output instead; - for standard input");
    addOption(devices, "-o,--output", "PROFILE.json", options.output, "Save one of those as a profile")
        ->needs(from);
    addOption(devices, "--gpus", "N", options.gpu, "Which one; default 0")->needs(from);
    addRemote(devices, options.remote);
    from->excludes("--remote");
}

void addCalibrate(CLI::App& app, Options& options)
{
    CLI::App& command = addCommand(app, "calibrate", "Measure this machine's GPU, for the simulator",
                                   calibrateCommand, options);
    addJson(command, options.json);
    addOption(command, "-o,--output", "PROFILE.json", options.output, "Where the profile goes")->required();
    addOption(command, "--gpus", "N", options.gpu, "Which GPU; default 0");
    addRemote(command, options.remote);
}

void addLessons(CLI::App& app, Options& options)
{
    CLI::App& lessons =
        addCommand(app, "lessons", "List the lessons, run one, or grade answers to its challenge",
                   listLessonsCommand, options);
    addJson(lessons, options.json);
    const auto add = [&](const char* name, const char* help, auto run) -> CLI::App& {
        CLI::App& command = addCommand(lessons, name, help, run, options);
        addOption(command, "lesson", "LESSON", options.lesson, "A built-in lesson's id, or a lesson's file")
            ->required();
        return command;
    };
    add("show", "Print a lesson's file, to copy and edit", showLessonCommand);
    CLI::App& handout = add("handout", "Print a lesson's file without its solutions", handOutLessonCommand);
    addOption(handout, "-o,--output", "OUT.lesson", options.output, "Save it instead");
    CLI::App& start = add("start", "Print what a challenge starts from: a program, a script or a command",
                          startChallengeCommand);
    addOption(start, "--challenge", "NAME", options.challenge, "Its name or number; default 1");
    addOption(start, "-o,--output", "OUT", options.output, "Save it instead");
    CLI::App& run = add("run", "Run a lesson, and print it with its figures and claims", runLessonCommand);
    addRemote(run, options.remote);
    addJson(run, options.json);
    addChoice(run, "--backend", options.backend, "auto takes a GPU if there is one", {"auto", "cuda", "sim"});
    CLI::App& check = add("check", "Grade answers by simulating them again", checkLessonCommand);
    addOption(check, "submissions", "SUBMISSION", options.submissions,
              "Sessions, scripts, .cu files or texts with a command; or a class's folder or zip")
        ->required();
    addOption(check, "-o,--output", "OUT.csv", options.output, "Also save a row of points for each student");
    check.add_flag("--run-programs", options.grading.runsPrograms,
                   "Compile and run the .cu files that were handed in, each in a sandbox");
    addOption(check, "--time-limit", "SECONDS", options.grading.timeLimit,
              "Stop a program after this much processor time; default 30");
    addOption(check, "--memory-limit", "SIZE", options.grading.memoryLimit,
              "Stop a program that takes more memory; default 2GiB");
    addJson(check, options.json);
}

void addWorker(CLI::App& app, Options& options)
{
    CLI::App& worker =
        addCommand(app, "worker", "Serve runs over standard input and output, for another Warpline",
                   workerCommand, options);
    addOption(worker, "--idle", "TIME", options.idle, "Leave after so long without work");
}

void addInstallNvcc(CLI::App& app, Options& options)
{
    addCommand(app, "install-nvcc", "Install NVIDIA's compiler into your own folder, to run .cu files",
               installNvccCommand, options)
        .add_flag("-y,--yes", options.agreesToInstall, "Do not ask first");
}

void addManual(CLI::App& app)
{
    const auto form = std::make_shared<std::string>("man");
    CLI::App& manual = *app.add_subcommand("manual", "Print the man page, or the completion for Bash");
    addChoice(manual, "form", *form, "Which of them", {"man", "bash"});
    manual.callback([&app, form] { print(*form == "man" ? manPage(app) : completionScript(app)); });
}

/// Takes FILE out of "warpline FILE". As a positional option, it would also swallow a command's stray words.
std::optional<std::string> takeFileToOpen(const CLI::App& app, std::vector<std::string>& arguments)
{
    if (arguments.empty() || arguments.front().starts_with('-'))
        return std::nullopt;
    std::string word = arguments.front();
    if (!app.get_subcommands([&](const CLI::App* command) { return command->check_name(word); }).empty())
        return std::nullopt;
    if (std::error_code ignored; !std::filesystem::exists(word, ignored))
        fail(ErrorKind::Usage, "\"{}\" is neither a command nor a file. See \"warpline --help\".", word);
    arguments.erase(arguments.begin());
    return word;
}

/// Returns false where the arguments asked only for help or the version, which it has printed.
bool parseArguments(CLI::App& app, const std::vector<std::string>& arguments)
{
    try {
        app.parse(std::vector(arguments.rbegin(), arguments.rend()));
        return true;
    } catch (const CLI::Success& request) {
        app.exit(request);
        return false;
    } catch (const CLI::ParseError& error) {
        const auto commands = app.get_subcommands();
        fail(ErrorKind::Usage, "{}. See \"warpline {}--help\".", error.what(),
             commands.empty() ? "" : commands.front()->get_name() + " ");
    }
}

/// For "warpline FILE.cu", which has flags of its own.
ExitStatus openProgramInWindow(const std::vector<std::string>& arguments, Options& options)
{
    CLI::App app("Open a CUDA program in the window, and run it again whenever it is saved", "warpline");
    addSource(app, options);
    addRemote(app, options.remote);
    if (!parseArguments(app, arguments))
        return ExitStatus::Done;
    protectInputsOf(app);
    return openWindow(sourceProgramOf(options).value(), remoteHostOf(options.remote));
}

} // namespace

ExitStatus dispatch(std::vector<std::string> arguments)
{
    // ssh gives only its prompt. A worker that inherits the environment has more arguments.
    if (answersForSsh() && arguments.size() == 1)
        return askForSsh(arguments.front());
    Options options;
    // Before a source file is named, "--" only ends the flags.
    if (std::any_of(arguments.begin(), std::ranges::find(arguments, "--"), isSourceFile) &&
        (arguments.front() == "run" || arguments.front() == "sweep" || isSourceFile(arguments.front())))
        options.source.arguments = takeProgramArguments(arguments);
    if (!arguments.empty() && !arguments.front().starts_with('-') && isSourceFile(arguments.front()))
        return openProgramInWindow(arguments, options);

    CLI::App app("Warpline shows what a GPU's engines do. Without a command it opens the window, and "
                 "\"warpline FILE\" opens a CUDA program, a session, a trace, a script or a lesson in it",
                 "warpline");
    app.set_version_flag(
        "--version", [] { return versionReport(windowToolkit()); }, "Print what a bug report needs");
    RemoteOptions remote;
    addRemote(app, remote);
    app.require_subcommand(0, 1);
    app.get_formatter()->column_width(32);
    addRun(app, options);
    addSweep(app, options);
    addReportAndExport(app, options);
    addProfile(app, options, arguments);
    addCorrelate(app, options);
    addOccupancy(app, options);
    addDevices(app, options);
    addCalibrate(app, options);
    addLessons(app, options);
    addInstallNvcc(app, options);
    addWorker(app, options);
    addManual(app);
    app.parse_complete_callback([&] {
        if (remote.host && !app.get_subcommands().empty())
            fail(ErrorKind::Usage, "--remote comes after the command, as in \"warpline run --remote HOST\".");
    });

    const std::optional<std::string> file = takeFileToOpen(app, arguments);
    if (!parseArguments(app, arguments))
        return ExitStatus::Done;
    return app.get_subcommands().empty() ? openWindow(file, remoteHostOf(remote)) : ExitStatus::Done;
}

} // namespace warpline::app
