#pragma once

#include "engine/process/ChildProcess.h"
#include "engine/process/Messages.h"

namespace warpline {

/// The client's end of the worker protocol. It starts the worker's process when it needs one.
class WorkerLink {
public:
    struct Exit {
        ChildEnded error;
        bool hadGreeted;
        /// The last lines that the worker printed outside the protocol.
        std::string output;
    };
    struct Options {
        Command command;
        /// The subject of an error message: "The worker".
        std::string name;
        /// A worker that has not answered a cancel by then is ended.
        std::chrono::seconds cancelTimeout;
        /// Gives the progress text. `launcherLine` is the last line since the launchMark, and absent before
        /// it.
        std::function<std::string(const std::optional<std::string>& launcherLine)> describeWait;
        std::function<std::string(const Exit&)> describeExit;
        /// Whether the worker can go on after losing its CUDA context, by starting a worker of its own.
        bool survivesContextLoss = false;
        /// See ChildProcess.
        bool ownGroup = false;
    };

    explicit WorkerLink(Options options) : m_options(std::move(options)) {}

    /// A worker that left while idle is started again. A cancel before its greeting leaves it starting, so
    /// that it keeps its place in a queue.
    DeviceList devices(const std::stop_token& stop, const ProgressCallback& progress);
    /// The request must have its Program or a source, whose files are then read and sent.
    RunPtr run(const Request& request, const std::stop_token& stop, const ProgressCallback& progress);

private:
    template <class Answer>
    Answer ask(const messages::Message& question, const std::stop_token& stop,
               const ProgressCallback& progress);
    messages::Message exchange(const messages::Message& question, const std::stop_token& stop,
                               const ProgressCallback& progress);
    void awaitGreeting(const std::stop_token& stop, const ProgressCallback& progress);
    messages::Message awaitAnswer(const std::stop_token& stop, const ProgressCallback& progress);
    void keepOutput(const std::vector<std::string>& lines);

    Options m_options;
    std::optional<ChildProcess> m_child;
    bool m_isLaunching = false;
    bool m_hasGreeted = false;
    bool m_hasReplied = false;
    std::vector<std::string> m_output;
};

} // namespace warpline
