#include "engine/recorder/runtime/ModuleCalls.h"

#include "engine/base/System.h"
#include "engine/base/Text.h"

#include <cstring>

namespace warpline::recorder {
namespace {

/// A fat binary is this header and a list of images, each of which begins with an ImageHeader.
struct FatBinaryHeader {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t headerBytes;
    std::uint64_t imagesBytes;
};

struct ImageHeader {
    std::uint16_t kind;
    std::uint16_t version;
    std::uint32_t headerBytes;
    std::uint64_t payloadBytes;
};

template <class Header>
Header headerAt(const char* start)
{
    Header header{};
    std::memcpy(&header, start, sizeof header);
    return header;
}

/// Returns no text for a file that has no PTX.
std::string_view ptxOf(const char* fatBinary)
{
    constexpr std::uint16_t ptxKind = 1;
    const auto header = headerAt<FatBinaryHeader>(fatBinary);
    const char* images = fatBinary + header.headerBytes;
    for (std::uint64_t offset = 0; offset < header.imagesBytes;) {
        const auto image = headerAt<ImageHeader>(images + offset);
        const std::string_view payload(images + offset + image.headerBytes, image.payloadBytes);
        if (image.kind == ptxKind)
            return payload.substr(0, payload.find('\0'));
        offset += image.headerBytes + image.payloadBytes;
    }
    return {};
}

} // namespace

Handle ModuleCalls::add(const void* fatBinary)
{
    m_binaries.push_back({ptxOf(static_cast<const char*>(fatBinary))});
    return m_binaries.size();
}

void ModuleCalls::addKernel(Handle module, const void* function, const char* name)
{
    m_kernels.try_emplace(function, RegisteredKernel{module, name});
}

void ModuleCalls::addVariable(Handle module, const void* shadow, const char* name)
{
    m_variables.try_emplace(shadow, RegisteredVariable{module, name});
}

void* ModuleCalls::addManagedVariable(Handle module, const char* name)
{
    const ptx::Variable* variable = load(module, 0).findVariable(name);
    if (variable == nullptr || variable->memory.empty())
        return nullptr;
    // The host and the kernels each keep their own address for it, and both lead to watched memory.
    Allocation allocation = m_addresses.allocations().at(addressOf(variable->memory.data()));
    allocation.buffer = m_journal.addBuffer({demangled(name), MemoryKind::Managed, allocation.bytes}, {});
    const HostWatch::Mapping mapping = m_journal.watch.allocate(allocation.buffer);
    if (mapping.address == nullptr)
        throw std::bad_alloc();
    std::memcpy(mapping.unguarded, variable->memory.data(), variable->memory.size());
    allocation.space = Space::Managed;
    allocation.data = mapping.unguarded;
    m_addresses.add(addressOf(variable->memory.data()), allocation);
    m_addresses.add(addressOf(mapping.address), allocation);
    binaryOf(module).managed[name] = allocation;
    return mapping.address;
}

layer::Symbol ModuleCalls::symbol(const void* shadow)
{
    if (const auto registered = m_variables.find(shadow); registered != m_variables.end()) {
        const auto& [module, name] = registered->second;
        const ptx::Variable* variable = load(module, thisThread().gpu).findVariable(name);
        require(variable != nullptr, Status::InvalidSymbol);
        return {pointerTo(addressOf(variable->memory.data())), variable->memory.size()};
    }
    // The host names a __managed__ variable by its true address.
    const auto managed = m_addresses.allocations().find(addressOf(shadow));
    require(managed != m_addresses.allocations().end() && managed->second.space == Space::Managed &&
                managed->second.owner == Allocation::Owner::Module,
            Status::InvalidSymbol);
    return {pointerTo(managed->first), static_cast<std::size_t>(managed->second.bytes)};
}

const RegisteredKernel* ModuleCalls::findKernel(const void* function) const
{
    const auto found = m_kernels.find(function);
    return found != m_kernels.end() ? &found->second : nullptr;
}

void ModuleCalls::unload(GpuOrdinal gpu)
{
    for (Binary& binary : m_binaries) {
        if (!binary.loaded.contains(gpu))
            continue;
        for (const ptx::Variable& variable : binary.loaded.at(gpu).variables())
            m_addresses.remove(addressOf(variable.memory.data()));
        m_unloaded.push_back(binary.loaded.extract(gpu));
    }
}

const ptx::Module& ModuleCalls::load(Handle module, GpuOrdinal gpu)
{
    Binary& binary = binaryOf(module);
    const auto [entry, isNew] = binary.loaded.try_emplace(gpu, binary.text, m_journal.setup.sourcePaths);
    if (!isNew)
        return entry->second;
    if (contains(binary.text, "%clock") || contains(binary.text, "%globaltimer"))
        m_clockReaders.insert(&entry->second);
    for (const ptx::Variable& variable : entry->second.variables()) {
        const std::uintptr_t address = addressOf(variable.memory.data());
        const Bytes bytes = std::ssize(variable.memory);
        if (const auto managed = binary.managed.find(variable.name); managed != binary.managed.end()) {
            m_addresses.add(address, managed->second);
        } else if (bytes > 0) {
            const BufferId buffer =
                m_journal.addBuffer({demangled(variable.name), MemoryKind::Device, bytes, gpu}, {});
            m_addresses.add(address, {buffer, bytes, variable.memory.data(), Space::Device, gpu,
                                      Allocation::Owner::Module});
        }
    }
    return entry->second;
}

} // namespace warpline::recorder
