#include "engine/process/sandbox/ProcessTree.h"

#include "engine/base/Text.h"
#include "engine/recorder/child/Protocol.h"

#include <unistd.h>

#include <fstream>
#include <map>

namespace warpline::sandbox {
namespace {

struct ProcessStatus {
    int pid = 0;
    int parent = 0;
    bool hasEnded = false;
    std::int64_t clockTicks = 0;
};

/// Returns nothing for a process that has gone. proc(5) numbers the fields.
std::optional<ProcessStatus> statusOf(int pid)
{
    std::string text;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), text, '\0');
    // The second field is the process's name in brackets, which may hold anything.
    const std::size_t nameEnd = text.rfind(") ");
    if (nameEnd == std::string::npos)
        return std::nullopt;
    const std::vector<std::string_view> fields = split(std::string_view(text).substr(nameEnd + 2), ' ');
    const auto field = [&](std::size_t number) { return parseInteger(fields.at(number - 3)).value_or(0); };
    return ProcessStatus{pid, static_cast<int>(field(4)), fields.front() == "Z" && field(20) <= 1,
                         field(14) + field(15) + field(16) + field(17)};
}

std::multimap<int, ProcessStatus> processesByParent()
{
    std::multimap<int, ProcessStatus> processes;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        const std::optional<std::int64_t> pid = parseInteger(entry.path().filename().string());
        if (const auto status = pid ? statusOf(static_cast<int>(*pid)) : std::nullopt)
            processes.emplace(status->parent, *status);
    }
    return processes;
}

/// A process whose main thread has ended shows its memory only through its other threads.
Bytes memoryOfProcess(int pid)
{
    std::error_code error;
    for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", pid), error);
         !error && thread != std::filesystem::directory_iterator(); thread.increment(error)) {
        const auto id = static_cast<int>(parseInteger(thread->path().filename().string()).value_or(0));
        if (const Bytes held = recorder::child::heldMemoryOf(id); held > 0)
            return held;
    }
    return 0;
}

} // namespace

TreeUsage usageOfTree(int rootPid)
{
    std::multimap<int, ProcessStatus> processes = processesByParent();
    TreeUsage usage;
    for (std::vector<int> parents{rootPid}; !parents.empty();) {
        const auto child = processes.extract(parents.back());
        if (child.empty()) {
            parents.pop_back();
            continue;
        }
        const ProcessStatus& process = child.mapped();
        usage.processes += process.hasEnded ? 0 : 1;
        usage.memory += memoryOfProcess(process.pid);
        usage.processorTime += process.clockTicks * (second / sysconf(_SC_CLK_TCK));
        parents.push_back(process.pid);
    }
    return usage;
}

} // namespace warpline::sandbox
