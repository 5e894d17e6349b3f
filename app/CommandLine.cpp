#include "app/Backends.h"
#include "app/Commands.h"
#include "app/Console.h"
#include "app/Flags.h"
#include "app/Gui.h"
#include "app/Manual.h"
#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "engine/base/Version.h"

#include <CLI/CLI.hpp>

#include <filesystem>

namespace warpline::app {
namespace {

constexpr const char* outputHelp = "Save a session (.warpline), a picture (.png, .svg, .pdf), a Chrome trace "
                                   "(.json), a table (.csv), CUDA C++ (.cu) or a script (.wls)";

void addChoiceOfRun(CLI::App& command, FileOptions& options)
{
    command.add_option("file", options.file, "A session, or a trace of nsys, nvprof or PyTorch")
        ->type_name("FILE")
        ->required();
    addJson(command, options.json);
    command.add_option("--run", options.run, "Which of a session's runs, counted from 1; default the last")
        ->type_name("N");
    command.add_option("--baseline", options.baselineFile, "Compare with this session or trace")
        ->type_name("FILE");
    command
        .add_option("--baseline-run", options.baselineRun,
                    "Compare with this run of that file, or of the same one")
        ->type_name("N");
    CLI::Option* range =
        command.add_option("--range", options.range, "Only the work that this NVTX range issued")
            ->type_name("NAME");
    command.add_option("--nth", options.nth, "Which range of that name; default 1")
        ->type_name("N")
        ->needs(range);
    command.add_option("--from", options.from, "Only from this time on, such as 1.5ms")
        ->type_name("TIME")
        ->excludes(range);
    command.add_option("--to", options.to, "Only up to this time")->type_name("TIME")->excludes(range);
}

void addReportAndExport(CLI::App& app, FileOptions& options, ExitStatus& status)
{
    CLI::App& report =
        *app.add_subcommand("report", "Print the summary and findings of a session or a trace");
    addChoiceOfRun(report, options);
    report.callback([&] { status = reportCommand(options); });

    CLI::App& convert = *app.add_subcommand("export", "Write a session or a trace in another format");
    addChoiceOfRun(convert, options);
    convert.add_option("-o,--output", options.output, outputHelp)->type_name("OUT")->required();
    convert.add_option("--stack", options.stack, "Draw these runs on one axis: 1,3 or all")
        ->type_name("LIST");
    addLook(convert, options.look);
    convert.callback([&] { status = exportCommand(options); });
}

void addProfile(CLI::App& app, ProfileOptions& options, ExitStatus& status)
{
    CLI::App& profile = *app.add_subcommand(
        "profile", "Run an experiment under nsys, or with -- PROGRAM ARGS any CUDA program");
    addJson(profile, options.json);
    profile
        .add_option("-o,--output", options.output,
                    "The session, with nsys's report beside it; default profile.warpline")
        ->type_name("X.warpline");
    addChoice(profile, "--backend", options.backend, "nsys can only watch a real GPU", {"auto", "cuda"});
    addScript(profile, options.scriptFile);
    addKnobs(profile, options.knobs);
    profile.callback([&] { status = profileCommand(options); });
}

void addCorrelate(CLI::App& app, CorrelateOptions& options, ExitStatus& status)
{
    CLI::App& correlate = *app.add_subcommand("correlate", "Join a session's runs to nsys's trace of them");
    correlate.add_option("session", options.session, "A .warpline file")->type_name("SESSION")->required();
    correlate
        .add_option("trace", options.trace,
                    "nsys's report or SQLite export; default the session's own captures")
        ->type_name("TRACE");
    addJson(correlate, options.json);
    correlate.add_option("--run", options.run, "Only this run, counted from 1")->type_name("N");
    correlate
        .add_option("-o,--output", options.output,
                    "Save both as one session (.warpline), or as a picture (.png, .svg, .pdf)")
        ->type_name("OUT");
    addLook(correlate, options.look);
    correlate.callback([&] { status = correlateCommand(options); });
}

/// What follows "profile ... --" is another program's, and no concern of the parser's. Returns the count that
/// is left.
int takeProgram(int argc, char** argv, std::vector<std::string>& program)
{
    const std::vector<std::string> words(argv, argv + argc);
    const auto mark = std::ranges::find(words, "--");
    if (argc < 2 || words[1] != "profile" || mark == words.end())
        return argc;
    program.assign(mark + 1, words.end());
    if (program.empty())
        fail(ErrorKind::Usage, "A program must follow --.");
    return static_cast<int>(mark - words.begin());
}

void addRun(CLI::App& app, RunOptions& options, ExitStatus& status)
{
    CLI::App& run = *app.add_subcommand("run", "Run one experiment, and print its timeline and figures");
    addJson(run, options.json);
    addTarget(run, options.target);
    run.add_flag("--balance", options.balance,
                 "First pick the --work that makes the kernel as long as the copies");
    run.add_option("--baseline", options.baseline, "Compare with a run that has these knobs changed")
        ->type_name("KNOB=VALUE");
    run.add_option("-o,--output", options.output, outputHelp)->type_name("OUT");
    addLook(run, options.look);
    run.callback([&] { status = runCommand(options); });
}

void addSweep(CLI::App& app, SweepOptions& options, ExitStatus& status)
{
    CLI::App& sweep = *app.add_subcommand("sweep", "Run an experiment at several values of one or two knobs");
    addJson(sweep, options.json);
    sweep
        .add_option("--vary", options.vary,
                    "Give it once or twice. Lists of GPUs are separated by semicolons. A kernel of the lab "
                    "has a sweep of its own")
        ->type_name("KNOB=V1,V2,...");
    sweep.add_flag("--best", options.best,
                   "Instead, search for the fastest layout, chunks, streams and block size");
    sweep.add_option("-o,--output", options.output, "Save the points (.csv) or their runs (.warpline)")
        ->type_name("OUT");
    addTarget(sweep, options.target);
    sweep.callback([&] { status = sweepCommand(options); });
}

void addOccupancy(CLI::App& app, OccupancyOptions& options, ExitStatus& status)
{
    CLI::App& occupancy = *app.add_subcommand("occupancy", "Compute a launch's theoretical occupancy");
    addJson(occupancy, options.json);
    occupancy.add_option("--cc", options.capability, "Compute capability, such as 8.6")->type_name("X.Y");
    occupancy.add_option("--device", options.device, "Or a built-in device or profile file")
        ->type_name("PROFILE");
    occupancy
        .add_option("--block", options.block, "Threads in a block, or its sides as in 16x16; default 256")
        ->type_name("N");
    occupancy.add_option("--registers", options.registers, "Registers of a thread; default 32")
        ->type_name("N");
    occupancy
        .add_option("--shared", options.shared,
                    "Shared memory of a block, on top of a compiled kernel's own; default 0")
        ->type_name("SIZE");
    occupancy.add_option("--barriers", options.barriers, "Barriers that a block uses; default 0")
        ->type_name("N");
    occupancy
        .add_option("--carve-out", options.carveOut,
                    "The SM's shared memory, as a size or a share such as 50%; default the largest")
        ->type_name("SIZE");
    occupancy.add_flag("--no-opt-in", options.withoutOptIn,
                       "The kernel has not opted in to more than 48 KiB");
    occupancy.add_option("--grid", options.grid, "Blocks in the grid, for its waves and losses")
        ->type_name("N");
    occupancy.add_option("--sms", options.sms, "SMs, where --cc names no device")->type_name("N");
    occupancy
        .add_option("--from", options.from,
                    "The output of ptxas -v, cuobjdump -res-usage or deviceQuery; - for standard input")
        ->type_name("FILE");
    occupancy.add_option("--kernel", options.kernel, "One of its kernels, by number or by part of the name")
        ->type_name("NAME");
    occupancy.callback([&] { status = occupancyCommand(options); });
}

void addLessons(CLI::App& app, LessonOptions& options, ExitStatus& status)
{
    CLI::App& lessons =
        *app.add_subcommand("lessons", "List the lessons, run one, or grade answers to its challenge");
    addJson(lessons, options.json);
    lessons.require_subcommand(0, 1);
    lessons.callback(
        [&] { status = lessons.get_subcommands().empty() ? listLessonsCommand(options) : status; });
    const auto add = [&](const char* name, const char* help,
                         ExitStatus (*command)(const LessonOptions&)) -> CLI::App& {
        CLI::App& added = *lessons.add_subcommand(name, help);
        added.add_option("lesson", options.lesson, "A built-in lesson's id, or a lesson's file")
            ->type_name("LESSON")
            ->required();
        added.callback([&status, &options, command] { status = command(options); });
        return added;
    };
    add("show", "Print a lesson's file, to copy and edit", showLessonCommand);
    CLI::App& run = add("run", "Run a lesson, and print it with its figures and claims", runLessonCommand);
    addRemote(run, options.remote);
    addJson(run, options.json);
    addChoice(run, "--backend", options.backend, "auto takes a GPU if there is one", {"auto", "cuda", "sim"});
    CLI::App& check = add("check", "Grade answers by simulating them again", checkLessonCommand);
    check
        .add_option("submissions", options.submissions,
                    "Sessions, scripts, or text files with a command line")
        ->type_name("SUBMISSION")
        ->required();
    addJson(check, options.json);
}

void addCalibrate(CLI::App& app, CalibrateOptions& options, ExitStatus& status)
{
    CLI::App& calibrate = *app.add_subcommand("calibrate", "Measure this machine's GPU, for the simulator");
    addJson(calibrate, options.json);
    calibrate.add_option("-o,--output", options.output, "Where the profile goes")
        ->type_name("PROFILE.json")
        ->required();
    calibrate.add_option("--gpus", options.gpu, "Which GPU; default 0")->type_name("N");
    addRemote(calibrate, options.remote);
    calibrate.callback([&] { status = calibrateCommand(options); });
}

void describeCommands(const CLI::App& command, const std::string& name, std::vector<CommandFacts>& all)
{
    CommandFacts facts{name, command.get_description()};
    for (const CLI::Option* option :
         command.get_options([&](const CLI::Option* each) { return each != command.get_help_ptr(); })) {
        FlagFacts& flag = facts.flags.emplace_back(
            FlagFacts{{},
                      option->get_items_expected_max() > 0 ? option->get_type_name() : "",
                      option->get_description()});
        for (const std::string& letter : option->get_snames())
            flag.names.push_back('-' + letter);
        for (const std::string& word : option->get_lnames())
            flag.names.push_back("--" + word);
    }
    all.push_back(std::move(facts));
    for (const CLI::App* inner : command.get_subcommands({}))
        describeCommands(*inner, std::string(trimmed(name + " " + inner->get_name())), all);
}

void addManual(CLI::App& app, std::string& form)
{
    CLI::App& manual = *app.add_subcommand("manual", "Print the man page, or the completion for Bash");
    addChoice(manual, "form", form, "Which of them", {"man", "bash"});
    manual.callback([&] {
        std::vector<CommandFacts> commands;
        describeCommands(app, "", commands);
        print(form == "man" ? manPage(commands) : completionScript(commands));
    });
}

} // namespace

ExitStatus dispatch(int argc, char** argv)
{
    // ssh gives only its prompt. A worker that inherits the environment has more arguments.
    if (answersForSsh() && argc == 2)
        return askForSsh(argv[1]);
    CLI::App app("Warpline shows what a GPU's engines do. Without a command it opens the window, and "
                 "\"warpline FILE\" opens a session, a trace, a script or a lesson in it",
                 "warpline");
    app.set_version_flag(
        "--version", [] { return versionReport(windowToolkit()); }, "Print what a bug report needs");
    RemoteOptions remote;
    addRemote(app, remote);
    app.require_subcommand(0, 1);
    app.get_formatter()->column_width(32);

    ExitStatus status = ExitStatus::Done;
    RunOptions run;
    SweepOptions sweep;
    OccupancyOptions occupancy;
    CalibrateOptions calibrate;
    DevicesOptions deviceOptions;
    addRun(app, run, status);
    addSweep(app, sweep, status);
    FileOptions fileOptions;
    ProfileOptions profile;
    CorrelateOptions correlate;
    addReportAndExport(app, fileOptions, status);
    addProfile(app, profile, status);
    addCorrelate(app, correlate, status);
    addOccupancy(app, occupancy, status);
    CLI::App& devices = *app.add_subcommand("devices", "List this machine's GPUs and the simulated ones");
    addJson(devices, deviceOptions.json);
    CLI::Option* from = devices
                            .add_option("--from", deviceOptions.from,
                                        "List those in deviceQuery's output instead; - for standard input")
                            ->type_name("FILE");
    devices.add_option("-o,--output", deviceOptions.output, "Save one of those as a profile")
        ->type_name("PROFILE.json")
        ->needs(from);
    devices.add_option("--gpus", deviceOptions.gpu, "Which one; default 0")->type_name("N")->needs(from);
    addRemote(devices, deviceOptions.remote);
    from->excludes("--remote");
    devices.callback([&] { status = devicesCommand(deviceOptions); });
    addCalibrate(app, calibrate, status);
    LessonOptions lessons;
    addLessons(app, lessons, status);
    std::optional<std::string> idle;
    CLI::App& worker =
        *app.add_subcommand("worker", "Serve runs over standard input and output, for another Warpline");
    worker.add_option("--idle", idle, "Leave after so long without work")->type_name("TIME");
    worker.callback([&] { status = workerCommand(idle); });
    std::string form = "man";
    addManual(app, form);
    app.parse_complete_callback([&] {
        if (remote.host && !app.get_subcommands().empty())
            fail(ErrorKind::Usage, "--remote comes after the command, as in \"warpline run --remote HOST\".");
    });

    // As a positional option, the file would also take a command's stray words.
    std::optional<std::string> file;
    if (argc >= 2 && argv[1][0] != '-' &&
        app.get_subcommands([&](CLI::App* each) { return each->check_name(argv[1]); }).empty()) {
        if (std::error_code ignored; !std::filesystem::exists(argv[1], ignored))
            fail(ErrorKind::Usage, "\"{}\" is neither a command nor a file. See \"warpline --help\".",
                 argv[1]);
        file = argv[1];
        argv[1] = argv[0];
        ++argv;
        --argc;
    }
    try {
        app.parse(takeProgram(argc, argv, profile.program), argv);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return ExitStatus::Done;
    } catch (const CLI::ParseError& error) {
        const auto commands = app.get_subcommands();
        fail(ErrorKind::Usage, "{}. See \"warpline {}--help\".", error.what(),
             commands.empty() ? "" : commands.front()->get_name() + " ");
    }
    return app.get_subcommands().empty() ? openWindow(file, remoteHostOf(remote)) : status;
}

} // namespace warpline::app
