#include "app/Subcommands.h"

#include "app/Console.h"
#include "app/Flags.h"
#include "app/Manual.h"
#include "engine/reports/KnobFlags.h"

#include <algorithm>
#include <memory>

namespace warpline::app {
namespace {

constexpr const char* outputHelp = "Save a session (.warpline), a picture (.png, .svg, .pdf), a Chrome trace "
                                   "(.json), a table (.csv), CUDA C++ (.cu) or a script (.wls)";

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

} // namespace

void addSubcommands(CLI::App& app, Options& options, std::vector<std::string>& arguments)
{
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
}

} // namespace warpline::app
