#pragma once

#include "engine/process/RemoteHost.h"
#include "engine/workloads/Workloads.h"

/// The commands, and the command line that they read.
namespace warpline::app {

struct RemoteOptions {
    std::optional<std::string> host;
    std::string launcher;
    std::string program = RemoteHost().program;
    std::string idle = "5";
};

struct PictureOptions {
    std::string picture = "timeline";
    std::string theme = "light";
    std::string lanes = "engines";
    std::string colour = "chunk";
    std::string preset = "screen";
    /// WIDTH or WIDTHxHEIGHT
    std::optional<std::string> size;
    std::optional<double> scale;
    std::string title;
    bool legend = false;
    std::string footer = "full";
    bool criticalPath = false;
    /// Only the ranges with this text in their names are drawn.
    std::string rangeFilter;
    bool unfold = false;
    /// LABEL=TEXT
    std::vector<std::string> notes;
};

/// What goes with a person's own program.
struct SourceOptions {
    std::vector<std::string> moreFiles;
    std::vector<std::string> includeFolders;
    std::vector<std::string> defines;
    /// What follows "--".
    std::optional<std::vector<std::string>> arguments;
    std::optional<std::string> timeBudget;
    std::optional<std::string> timeLimit;
};

/// The limits of a textbook's SM.
struct MadeUpSmOptions {
    std::optional<std::string> threads;
    std::optional<std::string> warps;
    std::optional<std::string> blocks;
    std::optional<std::string> registers;
    std::optional<std::string> shared;
    std::optional<std::string> threadsPerBlock;

    bool isGiven() const { return threads || warps || blocks || registers || shared || threadsPerBlock; }
};

/// How a class's CUDA programs are run.
struct ClassOptions {
    bool runsPrograms = false;
    std::optional<std::string> timeLimit;
    std::optional<std::string> memoryLimit;
};

/// The command line as it was typed. Each command reads its own flags, and checks their values.
struct Options {
    bool json = false;
    std::optional<std::string> output;
    PictureOptions look;

    // What to run, and where.
    KnobTexts knobs;
    /// A script, or the first file of a person's own program.
    std::optional<std::string> scriptFile;
    SourceOptions source;
    std::string backend = "auto";
    std::optional<std::string> device;
    std::optional<std::string> predictWith;
    std::string gpu = "0";
    RemoteOptions remote;

    // run and sweep
    bool balance = false;
    /// KNOB=VALUE changes that make the baseline.
    std::vector<std::string> baseline;
    std::vector<std::string> vary;
    bool best = false;

    // profile
    /// A program and its arguments, in place of the knobs.
    std::vector<std::string> program;
    std::string profileBackend = "cuda";

    // report, export and correlate
    std::string file;
    std::optional<std::string> trace;
    std::optional<std::int64_t> run;
    std::optional<std::string> baselineFile;
    std::optional<std::int64_t> baselineRun;
    std::optional<std::string> from;
    std::optional<std::string> to;
    std::optional<std::string> range;
    std::int64_t nth = 1;
    std::optional<std::int64_t> step;
    bool steady = false;
    /// The changes of --what-if.
    std::vector<std::string> whatIf;
    /// Runs for one picture: "1,3" or "all".
    std::optional<std::string> stack;

    // occupancy and devices
    /// A file with the output of ptxas, cuobjdump or deviceQuery.
    std::optional<std::string> toolOutput;
    std::optional<std::string> kernel;
    std::optional<std::string> capability;
    std::optional<std::string> block;
    std::optional<std::string> registers;
    std::string shared = "0";
    std::optional<std::string> barriers;
    std::optional<std::string> carveOut;
    bool withoutOptIn = false;
    std::optional<std::string> grid;
    std::optional<std::string> sms;
    MadeUpSmOptions madeUpSm;
    bool withoutRounding = false;

    // lessons
    /// An id or a file.
    std::string lesson;
    /// A challenge's name or number.
    std::optional<std::string> challenge;
    std::vector<std::string> submissions;
    ClassOptions grading;

    // install-nvcc
    bool agreesToInstall = false;

    // worker
    std::optional<std::string> idle;
};

/// Each command throws an Error for main to report, also where it has printed a result that is wrong.
void runCommand(const Options& options);
void sweepCommand(const Options& options);
void reportCommand(const Options& options);
void exportCommand(const Options& options);
void profileCommand(const Options& options);
void correlateCommand(const Options& options);
void occupancyCommand(const Options& options);
void devicesCommand(const Options& options);
void calibrateCommand(const Options& options);
void listLessonsCommand(const Options& options);
void showLessonCommand(const Options& options);
void runLessonCommand(const Options& options);
void handOutLessonCommand(const Options& options);
void startChallengeCommand(const Options& options);
void checkLessonCommand(const Options& options);
void installNvccCommand(const Options& options);
void workerCommand(const Options& options);

enum class ExitStatus { Done = 0, Failed = 1, WrongUsage = 2 };

/// Parses the arguments after the program's name. It runs the command that they name, or opens the window.
ExitStatus dispatch(std::vector<std::string> arguments);

} // namespace warpline::app
