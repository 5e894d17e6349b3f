#pragma once

#include "engine/process/RemoteHost.h"
#include "engine/workloads/Workloads.h"

#include <optional>
#include <string>
#include <vector>

/// The command line as it was typed. Each command checks its own values.
namespace warpline::app {

struct RemoteOptions {
    std::optional<std::string> host;
    std::string launcher;
    std::string program = RemoteHost().program;
    std::string idle = "5";
};

/// What to run, and where.
struct Target {
    RemoteOptions remote;
    KnobTexts knobs;
    std::optional<std::string> scriptFile;
    std::string backend = "auto";
    std::optional<std::string> device;
    std::optional<std::string> predictWith;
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
    /// LABEL=TEXT
    std::vector<std::string> notes;
};

struct RunOptions {
    Target target;
    bool json = false;
    bool balance = false;
    /// KNOB=VALUE changes that make the baseline.
    std::vector<std::string> baseline;
    std::optional<std::string> output;
    PictureOptions look;
};

/// The options of report and export.
struct FileOptions {
    std::string file;
    std::optional<std::int64_t> run;
    std::optional<std::string> baselineFile;
    std::optional<std::int64_t> baselineRun;
    std::optional<std::string> from;
    std::optional<std::string> to;
    std::optional<std::string> range;
    std::int64_t nth = 1;
    /// Runs for one picture: "1,3" or "all".
    std::optional<std::string> stack;
    bool json = false;
    std::string output;
    PictureOptions look;
};

struct ProfileOptions {
    KnobTexts knobs;
    std::optional<std::string> scriptFile;
    /// A program and its arguments, in place of the knobs.
    std::vector<std::string> program;
    std::string output = "profile.warpline";
    std::string backend = "cuda";
    bool json = false;
};

struct CorrelateOptions {
    std::string session;
    std::optional<std::string> trace;
    std::optional<std::int64_t> run;
    std::optional<std::string> output;
    PictureOptions look;
    bool json = false;
};

struct SweepOptions {
    Target target;
    bool json = false;
    std::vector<std::string> vary;
    bool best = false;
    std::optional<std::string> output;
};

struct OccupancyOptions {
    std::optional<std::string> capability;
    std::optional<std::string> device;
    std::string block = "256";
    std::optional<std::string> registers;
    std::string shared = "0";
    std::optional<std::string> barriers;
    std::optional<std::string> carveOut;
    bool withoutOptIn = false;
    std::optional<std::string> grid;
    std::optional<std::string> sms;
    /// The output of ptxas, cuobjdump or deviceQuery.
    std::optional<std::string> from;
    std::optional<std::string> kernel;
    bool json = false;
};

struct DevicesOptions {
    RemoteOptions remote;
    std::optional<std::string> from;
    std::optional<std::string> output;
    std::string gpu = "0";
    bool json = false;
};

struct LessonOptions {
    RemoteOptions remote;
    /// An id or a file.
    std::string lesson;
    std::vector<std::string> submissions;
    std::string backend = "auto";
    bool json = false;
};

struct CalibrateOptions {
    RemoteOptions remote;
    std::string output;
    std::string gpu = "0";
    bool json = false;
};

} // namespace warpline::app
