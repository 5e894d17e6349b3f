#pragma once

#include "engine/recorder/HostWatch.h"
#include "engine/recorder/watch/GuardedMemory.h"
#include "engine/recorder/watch/PageFaults.h"
#include "engine/recorder/watch/UnfinishedWork.h"

#include <atomic>
#include <mutex>
#include <thread>

namespace warpline::recorder::watch {

/// Decides which pages are guarded, and what each fault means. It notes only bytes that the host really
/// used, and leaves the verdict to the race checker.
class Watcher final : private FaultListener {
public:
    explicit Watcher(const Program& program) : m_program(program), m_unfinished(program) {}

    /// `memory` begins a page.
    void watch(std::byte* memory, const program::Range& range);
    void unwatch(std::byte* memory);
    void setMode(std::byte* memory, GuardedMemory::Mode mode);

    std::vector<HostTouches> takeTouches();
    void update();
    void beginHostFunction();
    std::vector<program::Touch> endHostFunction();
    /// These two take no lock, so they may be asked after a crash.
    bool hasSkippedHostFunctions() const { return m_hasSkippedHostFunctions; }
    bool hasLostGuards() const { return m_hasLostGuards; }
    void beforeSystemCall(const std::byte* address, Bytes bytes, bool writes);

private:
    FaultAnswer onFault(const PageFault& fault) override;
    void onStepped() override;
    FaultAnswer answer(GuardedMemory& memory, const program::Touch& touch, const PageFault& fault);
    bool mayStep() const;
    void note(const program::Touch& touch, std::uintptr_t instruction);

    GuardedMemory* memoryAt(const std::byte* address);
    template <class Visit>
    void forEachMemoryOf(BufferId buffer, Visit visit);
    void followMigrations(const Call& call);
    void applyChanges();

    const Program& m_program;
    std::mutex m_mutex;
    std::map<const std::byte*, GuardedMemory> m_memories;
    std::multimap<BufferId, GuardedMemory*> m_byBuffer;
    /// These have changes to apply, and grants to revoke.
    std::set<GuardedMemory*> m_changed;
    std::set<GuardedMemory*> m_granted;
    /// Counts the changes of guards.
    std::uint64_t m_generation = 0;
    UnfinishedWork m_unfinished;
    std::size_t m_followedCalls = 0;

    std::map<std::vector<std::uintptr_t>, std::size_t> m_touchIndices;
    std::vector<HostTouches> m_touches;
    /// The thread that runs a host function, if one does.
    std::thread::id m_functionThread;
    std::vector<program::Touch> m_functionTouches;

    std::int64_t m_stepEffort = 0;
    std::int64_t m_functionEffort = 0;
    bool m_isAllGuarded = false;
    std::atomic<bool> m_hasSkippedHostFunctions = false;
    std::atomic<bool> m_hasLostGuards = false;
    std::optional<FaultHandlers> m_handlers;
};

} // namespace warpline::recorder::watch
