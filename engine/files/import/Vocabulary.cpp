#include "engine/files/import/Vocabulary.h"

#include "engine/base/Text.h"

#include <algorithm>
#include <array>

namespace warpline::import {

std::string_view barLabelOf(OpKind kind)
{
    constexpr std::array<std::string_view, opKindCount> labels{
        "HtoD",       "kernel",     "DtoH",       "DtoD", "memset",
        "pages HtoD", "pages DtoH", "pages DtoD", "copy", "graph"};
    return labels.at(indexOf(kind));
}

OpKind copyKindOf(std::int64_t code)
{
    // 3 to 7 have an array at one end or both.
    constexpr std::array kinds{OpKind::OtherCopy,     OpKind::Upload,         OpKind::Download,
                               OpKind::Upload,        OpKind::Download,       OpKind::DeviceCopy,
                               OpKind::DeviceCopy,    OpKind::DeviceCopy,     OpKind::DeviceCopy,
                               OpKind::OtherCopy,     OpKind::OtherCopy,      OpKind::MigrationUp,
                               OpKind::MigrationDown, OpKind::MigrationAcross};
    return code >= 0 && code < std::ssize(kinds) ? kinds.at(code) : OpKind::OtherCopy;
}

OpKind copyKindOf(std::string_view name)
{
    const std::string text = lowerCase(name);
    const auto hasAny = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(words, [&](std::string_view word) { return contains(text, word); });
    };
    const bool migrates = hasAny({"unified", "uvm"});
    if (hasAny({"htod", "htoa", "host-to-device", "host-to-array"}))
        return migrates ? OpKind::MigrationUp : OpKind::Upload;
    if (hasAny({"dtoh", "atoh", "device-to-host", "array-to-host"}))
        return migrates ? OpKind::MigrationDown : OpKind::Download;
    if (migrates)
        return OpKind::MigrationAcross;
    const bool onDevice =
        hasAny({"dtod", "dtoa", "atod", "atoa", "device-to-device", "-to-array", "array-to-"});
    return onDevice ? OpKind::DeviceCopy : OpKind::OtherCopy;
}

MemoryKind memoryKindOf(std::int64_t code)
{
    constexpr std::array kinds{MemoryKind::Pageable, MemoryKind::Pinned,  MemoryKind::Device,
                               MemoryKind::Device,   MemoryKind::Managed, MemoryKind::Device,
                               MemoryKind::Managed};
    return code >= 0 && code < std::ssize(kinds) ? kinds.at(code) : MemoryKind::Unknown;
}

MemoryKind memoryKindOf(std::string_view name)
{
    const std::string text = lowerCase(name);
    for (const MemoryKind kind :
         {MemoryKind::Pageable, MemoryKind::Pinned, MemoryKind::Managed, MemoryKind::Device}) {
        if (contains(text, nameOf(kind)))
            return kind;
    }
    return MemoryKind::Unknown;
}

MemoryKind hostEndOf(OpKind kind, MemoryKind source, MemoryKind target)
{
    if (kind == OpKind::Upload)
        return source;
    return kind == OpKind::Download ? target : MemoryKind::Device;
}

std::string_view plainFunctionName(std::string_view name)
{
    for (std::size_t mark = name.rfind('_'); mark != std::string_view::npos; mark = name.rfind('_')) {
        const std::string_view suffix = name.substr(mark + 1);
        const bool isVersion = suffix.size() > 1 && suffix.front() == 'v' &&
                               suffix.find_first_not_of("0123456789", 1) == std::string_view::npos;
        if (!isVersion && suffix != "ptsz" && suffix != "ptds")
            break;
        name = name.substr(0, mark);
    }
    return name;
}

CallRole roleOfFunction(std::string_view name)
{
    constexpr std::array<std::pair<std::string_view, CallRole>, 10> endings{
        {{"EventRecord", CallRole::Record},
         {"EventRecordWithFlags", CallRole::Record},
         {"StreamWaitEvent", CallRole::Wait},
         {"StreamSynchronize", CallRole::SyncStream},
         {"EventSynchronize", CallRole::SyncEvent},
         {"DeviceSynchronize", CallRole::SyncDevice},
         {"ThreadSynchronize", CallRole::SyncDevice},
         {"CtxSynchronize", CallRole::SyncDevice},
         {"Free", CallRole::SyncDevice},
         {"FreeHost", CallRole::SyncDevice}}};
    for (const auto& [ending, role] : endings) {
        if (name.ends_with(ending))
            return role;
    }
    return CallRole::HostOnly;
}

} // namespace warpline::import
