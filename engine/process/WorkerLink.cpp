#include "engine/process/WorkerLink.h"

#include "engine/base/Text.h"
#include "engine/process/RemoteHost.h"

namespace warpline {
namespace {

using namespace messages;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds pollInterval{10};
constexpr std::size_t maxOutputLines = 3;

} // namespace

template <class Answer>
Answer WorkerLink::ask(const Message& question, const std::stop_token& stop, const ProgressCallback& progress)
{
    bool keepsWorker = false;
    try {
        Message answer = exchange(question, stop, progress);
        if (const auto* error = std::get_if<Error>(&answer)) {
            keepsWorker = m_options.survivesContextLoss;
            throw Error(*error);
        }
        if (!std::holds_alternative<Answer>(answer))
            fail(ErrorKind::Worker, "{} answered another question.", m_options.name);
        return std::get<Answer>(std::move(answer));
    } catch (const Error& error) {
        if (!keepsWorker && (error.kind() == ErrorKind::Worker || error.kind() == ErrorKind::ContextLost))
            m_child.reset();
        throw;
    }
}

DeviceList WorkerLink::devices(const std::stop_token& stop, const ProgressCallback& progress)
{
    return ask<DeviceList>(ListDevices{}, stop, progress);
}

RunPtr WorkerLink::run(const Request& request, const std::stop_token& stop, const ProgressCallback& progress)
{
    if (!request.source)
        return ask<RunPtr>(request, stop, progress);
    const SentSource sent = packSource(request);
    Run run = *ask<RunPtr>(sent, stop, progress);
    if (run.execution == nullptr)
        fail(ErrorKind::Worker, "{} did not say how the program ended.", m_options.name);
    restoreOwnPaths(sent, run);
    run.origin = *request.source;
    return std::make_shared<const Run>(std::move(run));
}

Message WorkerLink::exchange(const Message& question, const std::stop_token& stop,
                             const ProgressCallback& progress)
{
    const bool wasStarted = m_child.has_value();
    if (!wasStarted) {
        m_child.emplace(m_options.command, m_options.ownGroup);
        m_isLaunching = false;
        m_hasGreeted = false;
        m_output.clear();
    }
    m_hasReplied = false;
    try {
        // Nothing is sent before the greeting, since a login script could read it.
        awaitGreeting(stop, progress);
        throwIfStopped(stop);
        m_output.clear();
        m_child->takeStderrLines();
        m_child->writeLine(encode(question));
        return awaitAnswer(stop, progress);
    } catch (const ChildEnded& ended) {
        keepOutput(m_child->takeStderrLines());
        m_child.reset();
        throwIfStopped(stop);
        // The worker may have left while idle, so a new one gets the question.
        if (wasStarted && !m_hasReplied)
            return exchange(question, stop, progress);
        throw Error(ErrorKind::Worker, m_options.describeExit({ended, m_hasGreeted, joined(m_output, " ")}));
    }
}

void WorkerLink::keepOutput(const std::vector<std::string>& lines)
{
    for (const std::string& line : lines) {
        if (line.ends_with(launchMark)) {
            m_isLaunching = true;
            m_output.clear();
        } else if (!line.empty()) {
            m_output.push_back(shortened(line, 200));
        }
        if (m_output.size() > maxOutputLines)
            m_output.erase(m_output.begin());
    }
}

void WorkerLink::awaitGreeting(const std::stop_token& stop, const ProgressCallback& progress)
{
    for (auto nextReport = Clock::now(); !m_hasGreeted;) {
        keepOutput(m_child->takeStderrLines());
        if (Clock::now() >= nextReport) {
            std::optional<std::string> launcherLine;
            if (m_isLaunching)
                launcherLine = m_output.empty() ? "" : m_output.back();
            progress({0, m_options.describeWait(launcherLine), true});
            nextReport = Clock::now() + std::chrono::milliseconds(250);
        }
        throwIfStopped(stop);
        const std::string line = m_child->readLine(pollInterval).value_or("");
        const std::optional<Hello> hello = greetingIn(line);
        if (hello && *hello != Hello{}) {
            fail(ErrorKind::Worker,
                 "{} is another version of Warpline: {}, with protocol {}. This is {}, with protocol {}. Use "
                 "the same version on both machines.",
                 m_options.name, shortened(printable(hello->version), 40), hello->protocol, Hello{}.version,
                 protocolVersion);
        }
        m_hasGreeted = hello.has_value();
        keepOutput({printable(trimmed(line))});
    }
}

Message WorkerLink::awaitAnswer(const std::stop_token& stop, const ProgressCallback& progress)
{
    std::optional<Clock::time_point> cancelled;
    while (!cancelled || Clock::now() - *cancelled < m_options.cancelTimeout) {
        if (stop.stop_requested() && !cancelled) {
            m_child->writeLine(encode(Cancel{}));
            cancelled = Clock::now();
        }
        const std::string line = m_child->readLine(pollInterval).value_or("");
        // A job that a login script left running may still print, and a launcher may number the lines.
        const std::size_t start = line.find("{\"");
        if (start == std::string::npos || (line.ends_with('}') && !contains(line, R"("type":")"))) {
            keepOutput({printable(trimmed(line))});
            continue;
        }
        m_hasReplied = true;
        Message message = decode(std::string_view(line).substr(start));
        if (const auto* step = std::get_if<Progress>(&message))
            progress({step->fraction, printable(step->stage)});
        else
            return message;
    }
    m_child.reset();
    return Error(ErrorKind::Cancelled, "Cancelled.");
}

} // namespace warpline
