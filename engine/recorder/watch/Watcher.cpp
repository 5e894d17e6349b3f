#include "engine/recorder/watch/Watcher.h"

#include "engine/program/Touches.h"

namespace warpline::recorder::watch {
namespace {

/// Where the host works beside busy bytes, it is led through the page one instruction at a time. That is
/// slow, so a page opens after this many steps, and after the whole run's, at its first harmless access.
constexpr int maxStepsInPage = 2100;
constexpr std::int64_t maxStepEffort = 30'000;
/// A search through this many unfinished touches takes as long as a step.
constexpr std::int64_t touchesPerStep = 500;
/// Host functions run with every page guarded until this many pages have been, and then with the usual ones.
constexpr std::int64_t maxFunctionEffort = 8'000'000;
constexpr std::int64_t pagesPerMemory = 200;

struct LastFault {
    const std::byte* address = nullptr;
    std::uint64_t generation = 0;
};
thread_local LastFault lastFault;

/// One instruction, such as a gather, may reach several pages.
struct SteppedPages {
    std::array<const std::byte*, 32> addresses{};
    std::size_t count = 0;
};
thread_local SteppedPages steppedPages;

Permission permissionToDo(const program::Touch& touch)
{
    return touch.writes ? Permission::Everything : Permission::Read;
}

Bytes offsetOf(const GuardedMemory& memory, const std::byte* address)
{
    return memory.range().offset + (address - memory.memory());
}

/// Joins evenly spaced touches into a strided one.
void append(std::vector<program::Touch>& touches, const program::Touch& touch)
{
    // Where a system does not tell writes from reads, a write faults first as a read of the same byte.
    if (!touches.empty() && touch.writes && !touches.back().writes) {
        program::Touch& read = touches.back();
        program::Range lastPiece = read.range;
        lastPiece.offset += (read.count - 1) * read.stride;
        if (lastPiece == touch.range && --read.count == 0)
            touches.pop_back();
    }
    if (!touches.empty()) {
        program::Touch& last = touches.back();
        const Bytes distance = touch.range.offset - last.range.offset;
        if (last.range.buffer == touch.range.buffer && last.range.bytes == touch.range.bytes &&
            last.writes == touch.writes && distance > 0 &&
            (last.count == 1 || distance == last.count * last.stride)) {
            last.stride = distance / last.count++;
            return;
        }
    }
    touches.push_back(touch);
}

} // namespace

template <class Visit>
void Watcher::forEachMemoryOf(BufferId buffer, Visit visit)
{
    for (auto [entry, end] = m_byBuffer.equal_range(buffer); entry != end; ++entry) {
        visit(*entry->second);
        m_changed.insert(entry->second);
    }
}

void Watcher::watch(std::byte* memory, const program::Range& range)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_handlers)
        m_handlers.emplace(static_cast<FaultListener&>(*this));
    if (const auto [entry, isNew] = m_memories.try_emplace(memory, memory, range); isNew)
        m_byBuffer.emplace(range.buffer, &entry->second);
}

void Watcher::unwatch(std::byte* memory)
{
    const std::scoped_lock lock(m_mutex);
    auto node = m_memories.extract(memory);
    if (node.empty())
        return;
    GuardedMemory& guarded = node.mapped();
    guarded.setMode(GuardedMemory::Mode::AllOpen);
    guarded.apply();
    m_changed.erase(&guarded);
    m_granted.erase(&guarded);
    const BufferId buffer = guarded.range().buffer;
    auto entry = m_byBuffer.lower_bound(buffer);
    while (entry->second != &guarded)
        ++entry;
    m_byBuffer.erase(entry);
    if (!m_byBuffer.contains(buffer))
        m_unfinished.forget(buffer);
}

void Watcher::setMode(std::byte* memory, GuardedMemory::Mode mode)
{
    const std::scoped_lock lock(m_mutex);
    if (GuardedMemory* guarded = memoryAt(memory)) {
        guarded->setMode(mode);
        m_changed.insert(guarded);
        applyChanges();
    }
}

std::vector<HostTouches> Watcher::takeTouches()
{
    const std::scoped_lock lock(m_mutex);
    m_touchIndices.clear();
    return std::exchange(m_touches, {});
}

void Watcher::update()
{
    const std::scoped_lock lock(m_mutex);
    // A program that never has such memory need not be followed.
    if (m_memories.empty())
        return;
    const auto isWatched = [this](BufferId buffer) { return m_byBuffer.contains(buffer); };
    const auto countUser = [this](const program::Touch& touch, int difference) {
        forEachMemoryOf(touch.range.buffer, [&](GuardedMemory& memory) {
            memory.countUser(hullOf(touch), touch.writes, difference);
        });
    };
    for (; m_followedCalls < m_program.calls.size(); ++m_followedCalls) {
        const auto call = idAt<CallId>(m_followedCalls);
        m_unfinished.add(call, isWatched, countUser);
        followMigrations(m_program.calls[call]);
    }
    for (GuardedMemory* memory : std::exchange(m_granted, {})) {
        memory->revokeGrants();
        m_changed.insert(memory);
    }
    applyChanges();
}

void Watcher::followMigrations(const Call& call)
{
    const auto move = [this](const program::Range& range, bool toGpu) {
        if (m_program.buffers[range.buffer].memory == MemoryKind::Managed)
            forEachMemoryOf(range.buffer, [&](GuardedMemory& memory) { memory.setOnGpu(range, toGpu); });
    };
    if (const auto* pages = std::get_if<program::Prefetch>(&call.action)) {
        move(pages->range, pages->toDevice);
    } else if (std::holds_alternative<program::Launch>(call.action)) {
        for (const program::Touch& touch : touchesOf(m_program, call))
            move(hullOf(touch), true);
    }
}

void Watcher::beginHostFunction()
{
    const std::scoped_lock lock(m_mutex);
    m_functionThread = std::this_thread::get_id();
    m_isAllGuarded = m_functionEffort < maxFunctionEffort;
    if (!m_isAllGuarded) {
        m_hasSkippedHostFunctions = true;
        return;
    }
    for (auto& [address, memory] : m_memories) {
        m_functionEffort += memory.pageCount() + pagesPerMemory;
        memory.revokeGrants();
        memory.setMode(GuardedMemory::Mode::AllGuarded);
        m_changed.insert(&memory);
    }
    applyChanges();
}

std::vector<program::Touch> Watcher::endHostFunction()
{
    const std::scoped_lock lock(m_mutex);
    m_functionThread = {};
    if (m_isAllGuarded) {
        for (auto& [address, memory] : m_memories) {
            memory.setMode(GuardedMemory::Mode::AsNeeded);
            m_changed.insert(&memory);
        }
        applyChanges();
    }
    return std::exchange(m_functionTouches, {});
}

void Watcher::beforeSystemCall(const std::byte* address, Bytes bytes, bool writes)
{
    const std::scoped_lock lock(m_mutex);
    GuardedMemory* memory = memoryAt(address);
    // Registered memory may begin before its first whole page.
    if (const auto next = m_memories.upper_bound(address); memory == nullptr && next != m_memories.end())
        memory = &next->second;
    if (memory == nullptr)
        return;
    const auto& [buffer, first, size] = memory->range();
    const Bytes begin = std::max(offsetOf(*memory, address), first);
    const Bytes end = std::min(offsetOf(*memory, address) + bytes, first + size);
    if (begin >= end)
        return;
    const program::Touch touch{{buffer, begin, end - begin}, writes};
    if (memory->isGuarded(touch.range, permissionToDo(touch))) {
        note(touch, 0);
        memory->grant(touch.range, permissionToDo(touch));
        memory->setOnGpu(touch.range, false);
        m_granted.insert(memory);
    }
    // Another thread could guard these pages during the call, for the sake of the neighbouring bytes.
    for (const Bytes edge : {begin, end}) {
        if (edge < first + size && memory->pageAt(edge).offset != edge)
            memory->neverGuard(memory->pageAt(edge));
    }
    m_changed.insert(memory);
    applyChanges();
}

FaultAnswer Watcher::onFault(const PageFault& fault)
{
    const std::scoped_lock lock(m_mutex);
    GuardedMemory* memory = memoryAt(fault.address);
    if (memory == nullptr)
        return FaultAnswer::NotOurs;
    const Bytes offset = offsetOf(*memory, fault.address);
    const Permission permission = memory->permissionAt(offset);
    // Another thread may have changed the guard since the fault. Then only a second fault says what this is.
    const bool isRepeated = lastFault.address == fault.address && lastFault.generation == m_generation;
    FaultAnswer result = FaultAnswer::Retry;
    if (permission == Permission::Everything) {
        if (isRepeated)
            result = FaultAnswer::NotOurs;
    } else if (permission == Permission::Nothing || fault.isKnownWrite || isRepeated) {
        const bool writes = fault.isKnownWrite || permission == Permission::Read;
        result = answer(*memory, {{memory->range().buffer, offset, 1}, writes}, fault);
        m_changed.insert(memory);
        m_granted.insert(memory);
        applyChanges();
    }
    lastFault = {fault.address, m_generation};
    return result;
}

FaultAnswer Watcher::answer(GuardedMemory& memory, const program::Touch& touch, const PageFault& fault)
{
    const Bytes offset = touch.range.offset;
    const bool isInBuffer = offset < memory.range().offset + memory.range().bytes;
    if (isInBuffer && (std::this_thread::get_id() == m_functionThread || m_unfinished.conflictsWith(touch))) {
        note(touch, fault.instruction);
        memory.grant(memory.blockAt(offset), permissionToDo(touch));
        if (std::this_thread::get_id() != m_functionThread)
            memory.setOnGpu(memory.blockAt(offset), false);
        return FaultAnswer::Retry;
    }
    if (memory.isOnGpu(offset)) {
        if (isInBuffer)
            note(touch, fault.instruction);
        memory.setOnGpu(memory.blockAt(offset), false);
        return FaultAnswer::Retry;
    }
    const program::Range page = memory.pageAt(offset);
    if (!mayStep() || !m_unfinished.conflictsWith({page, touch.writes})) {
        memory.grant(page, permissionToDo(touch));
        return FaultAnswer::Retry;
    }
    if (memory.beginStep(offset) >= maxStepsInPage)
        memory.grant(page, permissionToDo(touch));
    steppedPages.addresses.at(steppedPages.count++) = fault.address;
    m_stepEffort += 1 + m_unfinished.size() / touchesPerStep;
    return FaultAnswer::Step;
}

bool Watcher::mayStep() const
{
    return canStep && m_stepEffort < maxStepEffort && steppedPages.count < steppedPages.addresses.size();
}

void Watcher::onStepped()
{
    const std::scoped_lock lock(m_mutex);
    for (const std::byte* address : std::span(steppedPages.addresses).first(steppedPages.count)) {
        if (GuardedMemory* memory = memoryAt(address)) {
            memory->endStep(offsetOf(*memory, address));
            m_changed.insert(memory);
        }
    }
    steppedPages.count = 0;
    applyChanges();
}

void Watcher::note(const program::Touch& touch, std::uintptr_t instruction)
{
    if (std::this_thread::get_id() == m_functionThread) {
        append(m_functionTouches, touch);
        return;
    }
    const auto [entry, isNew] = m_touchIndices.try_emplace(currentStack(instruction), m_touches.size());
    if (isNew)
        m_touches.push_back({entry->first, {}});
    append(m_touches[entry->second].touches, touch);
}

GuardedMemory* Watcher::memoryAt(const std::byte* address)
{
    const auto next = m_memories.upper_bound(address);
    if (next == m_memories.begin())
        return nullptr;
    GuardedMemory& memory = std::prev(next)->second;
    return address < memory.memory() + memory.pageCount() * pageBytes() ? &memory : nullptr;
}

void Watcher::applyChanges()
{
    for (GuardedMemory* memory : m_changed) {
        memory->apply();
        if (memory->hasGivenUp())
            m_hasLostGuards = true;
    }
    m_generation += m_changed.size();
    m_changed.clear();
}

} // namespace warpline::recorder::watch
