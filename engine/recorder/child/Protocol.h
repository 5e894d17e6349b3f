#pragma once

#include "engine/recorder/Recorder.h"
#include "engine/recorder/child/Message.h"

#include <csignal>
#include <filesystem>

/// The process in which a person's program runs, and what it and its parent tell each other.
namespace warpline::recorder::child {

/// "warpline run-recorded-program FOLDER" starts the child.
constexpr std::string_view commandName = "run-recorded-program";
/// The parent sends this at a limit. The child then saves what it has, and exits.
constexpr int stopSignal = SIGXCPU;

struct Report {
    Recording recording;
    Bytes peakMemory = 0;
};

void putRecording(MessageWriter& message, const Recording& recording);
/// Throws an Error for a damaged one. The caller must still validate it.
Recording takeRecording(MessageReader& message);

/// The two talk through files in a private folder, since the program may close or write to any descriptor.
class Mailbox {
public:
    explicit Mailbox(std::filesystem::path folder) : m_folder(std::move(folder)) {}

    /// The writers throw an Error that names the file and the cause.
    void writeSetup(const Setup& setup) const;
    Setup readSetup() const;

    void writeActivity(const Activity& activity) const;
    /// Returns nothing before the first one.
    std::optional<Activity> readActivity() const;

    void writeReport(const Report& report) const;
    /// Returns nothing where the child left none, and throws an Error for a damaged one. The caller must
    /// still validate the Recording.
    std::optional<Report> readReport() const;

private:
    std::filesystem::path m_folder;
};

/// The most memory that a running process has held. It is 0 for one that has ended.
Bytes peakMemoryOf(int pid);
/// What it holds now. Pinned and managed memory is mapped twice, and here counts once.
Bytes heldMemoryOf(int pid);

} // namespace warpline::recorder::child
