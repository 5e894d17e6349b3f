#include "engine/process/measured/ActivityLog.h"

#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/files/import/Vocabulary.h"
#include "engine/run/Validity.h"

#include <algorithm>
#include <charconv>
#include <set>

namespace warpline::measured {
namespace {

using import::FileId;

/// A process and a correlation id.
using CallKey = std::pair<FileId, FileId>;

CallKey keyOfOperation(const LoggedOperation& operation)
{
    return {operation.record.process, operation.record.correlation};
}

/// The words of one line, which are taken from the left.
class Words {
public:
    explicit Words(std::string_view line) : m_rest(line) {}

    std::string_view text()
    {
        const std::string_view word = m_rest.substr(0, m_rest.find(' '));
        m_rest.remove_prefix(std::min(word.size() + 1, m_rest.size()));
        m_isDamaged = m_isDamaged || word.empty();
        return word;
    }

    std::int64_t number(std::int64_t max = import::maxFileTime, std::int64_t min = 0)
    {
        const std::string_view word = text();
        const char* last = std::to_address(word.end());
        std::int64_t value = 0;
        const auto [end, error] = std::from_chars(std::to_address(word.begin()), last, value);
        m_isDamaged = m_isDamaged || error != std::errc() || end != last || value < min || value > max;
        return std::clamp(value, min, max);
    }

    bool isDamaged() const { return m_isDamaged; }

private:
    std::string_view m_rest;
    bool m_isDamaged = false;
};

class LogParser {
public:
    void read(std::string_view line)
    {
        Words words(line);
        const std::string_view kind = words.text();
        if (kind == "runtime")
            readCall(words, m_log.calls);
        else if (kind == "driver")
            readCall(words, m_driverCalls);
        else if (kind == "kernel" || kind == "copy" || kind == "memset")
            readOperation(kind, words);
        else if (kind == "arguments")
            readArguments(words);
        else if (kind == "stream")
            readStream(words);
        else
            readState(kind, words);
    }

    ActivityLog finish() &&
    {
        std::ranges::stable_sort(m_log.operations, {}, [](const LoggedOperation& each) {
            return std::pair(keyOfOperation(each), each.node);
        });
        addDriverCalls();
        // The first call that needs a context makes it, which takes far longer than most programs' work.
        const Nanoseconds ready = m_firstContext.value_or(0);
        std::erase_if(m_log.calls, [&](const LoggedCall& call) { return call.time.end < ready; });
        for (LoggedCall& call : m_log.calls)
            call.time.start = std::max(call.time.start, ready);
        std::ranges::stable_sort(m_log.calls, {}, [](const LoggedCall& call) { return call.time.start; });
        return std::move(m_log);
    }

private:
    void readState(std::string_view kind, Words& words)
    {
        if (kind == "process")
            m_process = words.number();
        else if (kind == "start")
            ++m_log.processes;
        else if (kind == "end")
            ++m_log.completeProcesses;
        else if (kind == "full")
            m_log.isFull = true;
        else if (kind == "error")
            m_log.error = shortened(printable(words.text()), 80);
        else if (kind == "context" && !m_firstContext)
            m_firstContext = words.number();
    }

    void readCall(Words& words, std::vector<LoggedCall>& calls) const
    {
        LoggedCall call{.time = {words.number(), words.number()},
                        .process = m_process,
                        .thread = words.number(),
                        .correlation = words.number(),
                        .result = static_cast<int>(words.number(limits::blockFigure))};
        // CUDA 13 launches through __cudaLaunchKernel.
        const std::string_view name = import::plainFunctionName(words.text());
        call.function = printable(name.substr(name.starts_with("__") ? 2 : 0));
        if (!words.isDamaged() && call.time.start > 0 && call.time.end >= call.time.start)
            calls.push_back(std::move(call));
    }

    void readOperation(std::string_view kind, Words& words)
    {
        LoggedOperation operation{.record = {.time = {words.number(), words.number()},
                                             .process = m_process,
                                             .device = words.number(),
                                             .stream = words.number(),
                                             .correlation = words.number()},
                                  .node = words.number()};
        if (kind == "kernel") {
            readKernel(words, operation);
        } else {
            operation.record.kind = OpKind::Memset;
            operation.record.bytes = words.number(limits::operationBytes);
        }
        if (kind == "copy") {
            operation.record.kind = import::copyKindOf(words.number());
            // CUPTI counts the kinds of memory from 1.
            const MemoryKind source = import::memoryKindOf(words.number() - 1);
            const MemoryKind target = import::memoryKindOf(words.number() - 1);
            operation.record.memory = import::hostEndOf(operation.record.kind, source, target);
        }
        if (!words.isDamaged())
            m_log.operations.push_back(operation);
    }

    void readKernel(Words& words, LoggedOperation& operation)
    {
        operation.grid = {words.number(std::numeric_limits<std::int32_t>::max(), 1), words.number(65'535, 1),
                          words.number(65'535, 1)};
        operation.block = {words.number(1024, 1), words.number(1024, 1), words.number(64, 1)};
        operation.registers = static_cast<int>(words.number(limits::blockFigure));
        operation.shared = words.number(gib);
        const std::string_view symbol = words.text();
        const auto [entry, isNew] = m_kernels.try_emplace(symbol, m_log.kernels.size());
        if (isNew)
            m_log.kernels.push_back(printable(demangled(symbol)));
        operation.kernel = entry->second;
    }

    void readArguments(Words& words)
    {
        // CUPTI's "none" is 32 set bits.
        const auto id = [&] {
            const FileId number = words.number();
            return number == 0xFFFFFFFF ? import::absent : number;
        };
        const import::CallArguments arguments{m_process, words.number(), id(), id()};
        if (!words.isDamaged())
            m_log.arguments.push_back(arguments);
    }

    void readStream(Words& words)
    {
        constexpr std::array kinds{StreamKind::Blocking, StreamKind::NonBlocking, StreamKind::LegacyDefault};
        LoggedStream stream{m_process, words.number()};
        stream.facts.kind = kinds.at(words.number(std::ssize(kinds), 1) - 1);
        stream.facts.priority = static_cast<int>(words.number(1000, -1000));
        if (!words.isDamaged())
            m_log.streams.push_back(std::move(stream));
    }

    /// Libraries such as cuBLAS call the driver directly.
    void addDriverCalls()
    {
        std::set<CallKey> runtimeCalls;
        for (const LoggedCall& call : m_log.calls)
            runtimeCalls.emplace(call.process, call.correlation);
        for (LoggedCall& call : m_driverCalls) {
            const bool matters = import::roleOfFunction(call.function) != CallRole::HostOnly ||
                                 !m_log.operationsOf(call).empty();
            if (matters && !runtimeCalls.contains({call.process, call.correlation}))
                m_log.calls.push_back(std::move(call));
        }
    }

    ActivityLog m_log;
    FileId m_process = 0;
    std::optional<Nanoseconds> m_firstContext;
    std::vector<LoggedCall> m_driverCalls;
    std::map<std::string_view, std::size_t> m_kernels;
};

} // namespace

std::span<const LoggedOperation> ActivityLog::operationsOf(const LoggedCall& call) const
{
    const CallKey key{call.process, call.correlation};
    return {std::ranges::lower_bound(operations, key, {}, keyOfOperation),
            std::ranges::upper_bound(operations, key, {}, keyOfOperation)};
}

ActivityLog parseActivityLog(std::string_view text)
{
    LogParser parser;
    // A last line with no end was cut short.
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
        parser.read(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    return std::move(parser).finish();
}

void keepProfiledRange(ActivityLog& log)
{
    log.calls.erase(std::ranges::find(log.calls, "cudaProfilerStop", &LoggedCall::function), log.calls.end());
    const auto start = std::ranges::find(log.calls, "cudaProfilerStart", &LoggedCall::function);
    log.calls.erase(log.calls.begin(), std::ranges::next(start, 1, log.calls.end()));
    std::set<CallKey> kept;
    for (const LoggedCall& call : log.calls)
        kept.emplace(call.process, call.correlation);
    std::erase_if(log.operations,
                  [&](const LoggedOperation& each) { return !kept.contains(keyOfOperation(each)); });
}

} // namespace warpline::measured
