#include "engine/process/WorkerLink.h"

#include "engine/base/Text.h"
#include "engine/process/RemoteHost.h"

namespace warpline {
namespace {

using namespace messages;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds pollInterval{10};
constexpr std::size_t keptLines = 3;

} // namespace

template <class Answer>
Answer WorkerLink::ask(const Message& question, const std::stop_token& stop, const ProgressCallback& progress)
{
    bool isKept = false;
    try {
        Message answer = exchange(question, stop, progress);
        if (const auto* error = std::get_if<Error>(&answer)) {
            isKept = m_terms.recovers;
            throw Error(*error);
        }
        if (!std::holds_alternative<Answer>(answer))
            fail(ErrorKind::Worker, "{} answered another question.", m_terms.name);
        return std::get<Answer>(std::move(answer));
    } catch (const Error& error) {
        if (!isKept && (error.kind() == ErrorKind::Worker || error.kind() == ErrorKind::ContextLost))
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
    return ask<RunPtr>(request, stop, progress);
}

Message WorkerLink::exchange(const Message& question, const std::stop_token& stop,
                             const ProgressCallback& progress)
{
    const bool wasStarted = m_child.has_value();
    if (!wasStarted) {
        m_child.emplace(m_terms.command, m_terms.ownGroup);
        m_isLaunching = false;
        m_hasGreeted = false;
        m_words.clear();
    }
    m_hasReplied = false;
    try {
        // Nothing is sent before the greeting, since a login script could read it.
        awaitGreeting(stop, progress);
        throwIfStopped(stop);
        m_words.clear();
        m_child->takeStderrLines();
        m_child->writeLine(encode(question));
        return awaitAnswer(stop, progress);
    } catch (const ChildEnded& ended) {
        noteWords(m_child->takeStderrLines());
        m_child.reset();
        throwIfStopped(stop);
        if (wasStarted && !m_hasReplied)
            return exchange(question, stop, progress);
        throw Error(ErrorKind::Worker, m_terms.describeEnding({ended, m_hasGreeted, m_words}));
    }
}

void WorkerLink::noteWords(const std::vector<std::string>& lines)
{
    for (const std::string& line : lines) {
        if (line.ends_with(launchMark)) {
            m_isLaunching = true;
            m_words.clear();
        } else if (!line.empty()) {
            m_words.push_back(shortened(line, 200));
        }
        if (m_words.size() > keptLines)
            m_words.erase(m_words.begin());
    }
}

void WorkerLink::awaitGreeting(const std::stop_token& stop, const ProgressCallback& progress)
{
    for (auto nextReport = Clock::now(); !m_hasGreeted;) {
        noteWords(m_child->takeStderrLines());
        if (Clock::now() >= nextReport) {
            const std::string last = m_words.empty() ? "" : m_words.back();
            progress({0, m_terms.describeWait(m_isLaunching ? std::optional(last) : std::nullopt), true});
            nextReport = Clock::now() + std::chrono::milliseconds(250);
        }
        throwIfStopped(stop);
        const std::string line = m_child->readLine(pollInterval).value_or("");
        const std::optional<Hello> hello = greetingIn(line);
        if (hello && *hello != Hello{}) {
            fail(ErrorKind::Worker,
                 "{} is another version of Warpline: {}, with protocol {}. This is {}, with protocol {}. Use "
                 "the same version on both machines.",
                 m_terms.name, shortened(printable(hello->version), 40), hello->protocol, Hello{}.version,
                 protocolVersion);
        }
        m_hasGreeted = hello.has_value();
        noteWords({printable(trimmed(line))});
    }
}

Message WorkerLink::awaitAnswer(const std::stop_token& stop, const ProgressCallback& progress)
{
    std::optional<Clock::time_point> cancelled;
    while (!cancelled || Clock::now() - *cancelled < m_terms.cancelPatience) {
        if (stop.stop_requested() && !cancelled) {
            m_child->writeLine(encode(Cancel{}));
            cancelled = Clock::now();
        }
        const std::string line = m_child->readLine(pollInterval).value_or("");
        // A job that a login script left running may still print, and a launcher may number the lines.
        const std::size_t start = line.find("{\"");
        if (start == std::string::npos || (line.ends_with('}') && !contains(line, R"("type":")"))) {
            noteWords({printable(trimmed(line))});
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
