#include "engine/recorder/runtime/CallSites.h"

#include "engine/base/ShellWords.h"
#include "engine/base/Text.h"

#include <cstdio>
#include <filesystem>
#include <set>

namespace warpline::recorder {
namespace {

/// What a function with a frame pointer pushes, on x86-64 and on AArch64.
struct FrameRecord {
    const FrameRecord* caller;
    std::uintptr_t returnAddress;
};

/// Unlike fork(), popen() copies none of the program's memory and takes none of its locks.
std::string outputOf(const std::string& command)
{
    std::string output;
    // NOLINTNEXTLINE(cert-env33-c): The command has only a quoted path and numbers.
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe(popen(command.c_str(), "r"), pclose);
    std::array<char, 4096> piece{};
    while (pipe && std::fgets(piece.data(), piece.size(), pipe.get()) != nullptr)
        output += piece.data();
    return output;
}

/// Reads what `addr2line -a -i` prints: each address, then its line and those of the calls that inlined it.
class LineReader {
public:
    explicit LineReader(std::span<const std::string> sourcePaths)
    {
        for (std::size_t i = 0; i < sourcePaths.size(); ++i)
            m_files.try_emplace(canonical(sourcePaths[i]), static_cast<int>(i));
    }

    void read(std::string_view output)
    {
        std::uintptr_t address = 0;
        for (const std::string_view line : split(output, '\n')) {
            if (line.starts_with("0x"))
                address = std::stoull(std::string(line), nullptr, 16);
            else if (!m_lines.contains(address))
                readPlace(address, line.substr(0, line.rfind(" (discriminator ")));
        }
    }

    SourceLocation firstKnown(const CallSites::Stack& stack) const
    {
        for (const std::uintptr_t address : stack) {
            if (const auto found = m_lines.find(address); found != m_lines.end())
                return found->second;
        }
        return {};
    }

private:
    static std::string canonical(const std::string& path)
    {
        std::error_code ignored;
        return std::filesystem::weakly_canonical(path, ignored).string();
    }

    void readPlace(std::uintptr_t address, std::string_view place)
    {
        const std::size_t colon = place.rfind(':');
        const auto line = static_cast<int>(parseInteger(place.substr(colon + 1)).value_or(0));
        if (colon == std::string_view::npos || line <= 0)
            return;
        const auto [path, isNew] = m_canonicalPaths.try_emplace(std::string(place.substr(0, colon)));
        if (isNew)
            path->second = canonical(path->first);
        if (const auto file = m_files.find(path->second); file != m_files.end())
            m_lines[address] = {.line = line, .file = file->second};
    }

    std::map<std::string, int> m_files;
    std::map<std::string, std::string> m_canonicalPaths;
    std::map<std::uintptr_t, SourceLocation> m_lines;
};

} // namespace

void CallSites::setLibrary(std::uintptr_t base, std::uintptr_t end)
{
    m_base = base;
    m_end = end;
}

StatementId CallSites::siteOfFrame(const void* frame)
{
    constexpr std::size_t maxDepth = 100;
    Stack stack;
    const auto* record = static_cast<const FrameRecord*>(frame);
    while (record != nullptr && isInLibrary(record->returnAddress) && stack.size() < maxDepth) {
        stack.push_back(record->returnAddress - 1);
        record = record->caller > record ? record->caller : nullptr;
    }
    return siteOf(stack);
}

StatementId CallSites::siteOf(const Stack& stack)
{
    Stack offsets;
    for (const std::uintptr_t address : stack) {
        if (isInLibrary(address))
            offsets.push_back(address - m_base);
    }
    return m_sites.try_emplace(std::move(offsets), idAt<StatementId>(m_sites.size())).first->second;
}

Table<StatementId, SourceLocation> CallSites::resolve(const std::string& library,
                                                      std::span<const std::string> sourcePaths) const
{
    std::set<std::uintptr_t> addresses;
    for (const auto& [stack, site] : m_sites)
        addresses.insert(stack.begin(), stack.end());

    // Linux takes at most 128 KiB in one argument.
    constexpr std::size_t maxCommandLength = 100 * kib;
    LineReader reader(sourcePaths);
    for (auto next = addresses.begin(); next != addresses.end();) {
        std::string command = "addr2line 2>/dev/null -a -i -e " + shellQuoted(library);
        for (; next != addresses.end() && command.size() < maxCommandLength; ++next)
            command += fmt::format(" {:x}", *next);
        reader.read(outputOf(command));
    }

    Table<StatementId, SourceLocation> locations(m_sites.size());
    for (const auto& [stack, site] : m_sites)
        locations[site] = reader.firstKnown(stack);
    return locations;
}

} // namespace warpline::recorder
