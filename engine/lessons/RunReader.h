#pragma once

#include "engine/lessons/Fields.h"
#include "engine/lessons/Lesson.h"

namespace warpline::lessons {

constexpr std::string_view builtInFolder = "resources/lessons/";

/// Reads what a lesson runs: its scripts, programs, devices and traces, and the settings that name them.
class RunReader {
public:
    RunReader(std::filesystem::path folder, NsysExporter exporter);

    void addScript(const Field& field);
    void addProgram(const Field& field);
    void addRun(const Field& field);

    DeviceProfile profile(const std::string& name) const;
    /// An earlier run's name takes its settings, and KNOB=VALUE changes them.
    LessonRun runOf(const Field& field) const;
    /// Returns nothing unless the field has program=NAME.
    std::optional<ProgramFile> programOf(const Field& field) const;
    const LessonRun& runNamed(std::string_view name) const;

    const std::vector<LessonRun>& runs() const { return m_runs; }
    /// The runs without results, against which a formula is checked.
    const Runs& names() const { return m_names; }
    /// Throws an Error with the line of the run, or of the mistake in its script.
    void requireRunnable(const LessonRun& run, const DeviceProfile& lessonsDevice) const;

private:
    struct Script {
        std::string text;
        /// The line of its "script NAME:".
        int line;
    };

    /// Throws an Error where the lesson has no folder, as one from a link has not.
    std::filesystem::path fileBeside(const std::string& name) const;
    /// Returns a built-in lesson's file, unless one of that name lies beside this lesson.
    std::optional<std::string_view> builtInFile(const std::string& name) const;
    RunPtr trace(const std::string& name) const;
    const std::string& scriptNamed(const std::string& name) const;

    std::filesystem::path m_folder;
    NsysExporter m_exporter;
    std::map<std::string, Script> m_scripts;
    std::map<std::string, std::string> m_programs;
    std::vector<LessonRun> m_runs;
    Runs m_names;
};

} // namespace warpline::lessons
