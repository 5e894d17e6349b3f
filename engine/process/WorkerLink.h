#pragma once

#include "engine/process/ChildProcess.h"
#include "engine/process/Messages.h"

namespace warpline {

/// The asking end of the worker protocol, over a process that it starts when it needs one.
class WorkerLink {
public:
    /// Why a worker is gone, for the message about it.
    struct Ending {
        ChildEnded how;
        bool hadGreeted;
        /// What it printed outside the protocol since it last answered.
        std::vector<std::string> words;
    };
    struct Terms {
        Command command;
        /// "The worker", for a message.
        std::string name;
        /// A worker that has not answered a cancel by then is ended.
        std::chrono::seconds cancelPatience;
        /// For the progress. `launcherWords` is the last line since the launchMark, and absent before that.
        std::function<std::string(const std::optional<std::string>& launcherWords)> describeWait;
        std::function<std::string(const Ending&)> describeEnding;
        /// Whether the worker is of use after it has lost its context, because it starts one of its own.
        bool recovers = false;
        /// As for a ChildProcess.
        bool ownGroup = false;
    };

    explicit WorkerLink(Terms terms) : m_terms(std::move(terms)) {}

    /// A worker that left while idle is started again. A cancel before its greeting leaves it starting, so
    /// that it keeps its place in a queue.
    DeviceList devices(const std::stop_token& stop, const ProgressCallback& progress);
    /// The request must have its Program.
    RunPtr run(const Request& request, const std::stop_token& stop, const ProgressCallback& progress);

private:
    template <class Answer>
    Answer ask(const messages::Message& question, const std::stop_token& stop,
               const ProgressCallback& progress);
    messages::Message exchange(const messages::Message& question, const std::stop_token& stop,
                               const ProgressCallback& progress);
    void awaitGreeting(const std::stop_token& stop, const ProgressCallback& progress);
    messages::Message awaitAnswer(const std::stop_token& stop, const ProgressCallback& progress);
    void noteWords(const std::vector<std::string>& lines);

    Terms m_terms;
    std::optional<ChildProcess> m_child;
    bool m_isLaunching = false;
    bool m_hasGreeted = false;
    bool m_hasReplied = false;
    std::vector<std::string> m_words;
};

} // namespace warpline
