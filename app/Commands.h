#pragma once

#include "app/Options.h"

/// Each command returns its exit status, and throws an Error for main to report.
namespace warpline::app {

enum class ExitStatus { Done = 0, Failed = 1, WrongUsage = 2 };

ExitStatus runCommand(const RunOptions& options);
ExitStatus sweepCommand(const SweepOptions& options);
ExitStatus reportCommand(const FileOptions& options);
ExitStatus exportCommand(const FileOptions& options);
ExitStatus profileCommand(const ProfileOptions& options);
ExitStatus correlateCommand(const CorrelateOptions& options);
ExitStatus occupancyCommand(const OccupancyOptions& options);
ExitStatus devicesCommand(const DevicesOptions& options);
ExitStatus calibrateCommand(const CalibrateOptions& options);
ExitStatus listLessonsCommand(const LessonOptions& options);
ExitStatus showLessonCommand(const LessonOptions& options);
ExitStatus runLessonCommand(const LessonOptions& options);
ExitStatus checkLessonCommand(const LessonOptions& options);
ExitStatus workerCommand(const std::optional<std::string>& idle);

/// Parses the arguments after the program's name. It runs the command that they name, or opens the window.
ExitStatus dispatch(std::vector<std::string> arguments);

} // namespace warpline::app
