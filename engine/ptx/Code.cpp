#include "engine/ptx/Code.h"

#include "engine/ptx/Addresses.h"
#include "engine/ptx/decode/KernelBuilder.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

void layOutShared(Reach& reach, const std::vector<const syntax::Declaration*>& variables)
{
    if (std::ranges::any_of(reach.functions, &syntax::Function::usesReservedShared))
        reach.reservedShared = kib;
    reach.staticShared = reach.reservedShared;
    Bytes dynamicAlignment = 16;
    for (const syntax::Declaration* variable : variables) {
        if (variable->isExtern) {
            dynamicAlignment = std::max(dynamicAlignment, variable->alignment);
        } else if (!reach.sharedOffsets.contains(variable)) {
            reach.sharedOffsets[variable] = roundUp(reach.staticShared, variable->alignment);
            reach.staticShared = reach.sharedOffsets[variable] + variable->bytes;
        }
    }
    reach.dynamicSharedOffset = roundUp(reach.staticShared, dynamicAlignment);
    for (const syntax::Declaration* variable : variables)
        reach.sharedOffsets.emplace(variable, reach.dynamicSharedOffset);
}

} // namespace

ZeroedMemory::ZeroedMemory(Bytes bytes, Bytes alignment) : m_allocation(std::calloc(bytes + alignment, 1))
{
    if (!m_allocation)
        fail(ErrorKind::OutOfMemory, "The host has no room for {} of device memory.", formatBytes(bytes));
    void* start = m_allocation.get();
    auto room = static_cast<std::size_t>(bytes + alignment);
    m_bytes = {static_cast<std::byte*>(std::align(alignment, bytes, start, room)),
               static_cast<std::size_t>(bytes)};
}

std::optional<std::uint64_t> Module::Code::addressOf(std::string_view name) const
{
    if (const auto variable = variableIndices.find(name); variable != variableIndices.end())
        return reinterpret_cast<std::uintptr_t>(variables[variable->second].memory.data());
    if (const auto function = functions.find(name); function != functions.end())
        return addressOfFunction(function->second - file.functions.data());
    return std::nullopt;
}

SourceLocation Module::Code::locationOf(const syntax::Function& function, int position) const
{
    for (; position >= 0; position = function.positions[position].inlinedAt) {
        const syntax::Position& place = function.positions[position];
        if (const auto own = ownFiles.find(place.file); own != ownFiles.end() && place.line > 0)
            return {.line = place.line, .file = own->second};
    }
    return {};
}

Reach Module::Code::reachOf(const syntax::Function& entry) const
{
    Reach reach{.functions = {&entry}};
    std::set<std::string_view> seen;
    std::vector<const syntax::Declaration*> shared;
    const auto visit = [&](std::string_view name) {
        if (!seen.insert(name).second)
            return;
        const auto function = functions.find(name);
        if (function != functions.end() && function->second->hasBody && !function->second->isEntry)
            reach.functions.push_back(function->second);
        const auto variable = declarations.find(name);
        if (variable != declarations.end() && variable->second->space == Space::Shared)
            shared.push_back(variable->second);
    };
    std::size_t visited = 0;
    while (visited < reach.functions.size()) {
        const syntax::Function& function = *reach.functions[visited++];
        for (const syntax::Declaration& declaration : function.declarations) {
            if (declaration.space == Space::Shared)
                shared.push_back(&declaration);
        }
        std::ranges::for_each(function.mentions, visit);
        if (!function.callsIndirectly)
            continue;
        for (const std::string_view name : file.addressed) {
            if (functions.contains(name))
                visit(name);
        }
    }
    layOutShared(reach, shared);
    return reach;
}

const Kernel& Module::Code::kernelOf(const Entry& entry) const
{
    const std::scoped_lock lock(m_mutex);
    auto found = m_kernels.find(&entry);
    if (found == m_kernels.end())
        found = m_kernels.emplace(&entry, KernelBuilder(*this, entry).build()).first;
    return found->second;
}

} // namespace warpline::ptx
