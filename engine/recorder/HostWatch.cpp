#include "engine/recorder/HostWatch.h"

#include "engine/recorder/watch/Watcher.h"

#include <sys/mman.h>
#include <unistd.h>

namespace warpline::recorder {

class HostWatch::State {
public:
    explicit State(const Program& recorded) : program(recorded), watcher(recorded) {}

    struct Allocation {
        Mapping views;
        std::size_t bytes = 0;
    };

    static Mapping mapTwice(std::size_t bytes)
    {
        const int file = memfd_create("warpline-host-memory", MFD_CLOEXEC);
        if (file < 0)
            return {};
        const auto mapOnce = [&]() -> std::byte* {
            void* view = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
            return view != MAP_FAILED ? static_cast<std::byte*>(view) : nullptr;
        };
        Mapping views;
        if (ftruncate(file, static_cast<off_t>(bytes)) == 0)
            views = {mapOnce(), mapOnce()};
        close(file);
        if (views.address != nullptr && views.unguarded != nullptr)
            return views;
        unmap({views, bytes});
        return {};
    }

    static void unmap(const Allocation& allocation)
    {
        for (std::byte* view : {allocation.views.address, allocation.views.unguarded}) {
            if (view != nullptr)
                munmap(view, allocation.bytes);
        }
    }

    /// `difference` is 1 as a thread begins to need the registered memory open, and -1 as it ends.
    void countOpener(int difference)
    {
        const std::scoped_lock lock(mutex);
        openers += difference;
        using enum watch::GuardedMemory::Mode;
        for (const auto& [address, firstPage] : registered)
            watcher.setMode(firstPage, openers > 0 ? AllOpen : AsNeeded);
    }

    const Program& program;
    watch::Watcher watcher;
    std::mutex mutex;
    /// Both go by the program's address.
    std::map<void*, Allocation> allocations;
    std::map<void*, std::byte*> registered;
    int openers = 0;
    std::atomic<bool> hasRunOutOfMappings = false;
};

HostWatch::HostWatch(const Program& program) : m_state(std::make_unique<State>(program)) {}

HostWatch::~HostWatch()
{
    while (!m_state->allocations.empty())
        release(m_state->allocations.begin()->first);
    while (!m_state->registered.empty())
        release(m_state->registered.begin()->first);
}

HostWatch::Mapping HostWatch::allocate(BufferId buffer)
{
    const Bytes bytes = m_state->program.buffers[buffer].bytes;
    const auto mapped = static_cast<std::size_t>(roundUp(std::max<Bytes>(bytes, 1), watch::pageBytes()));
    const Mapping views = State::mapTwice(mapped);
    const std::scoped_lock lock(m_state->mutex);
    if (views.address == nullptr) {
        // Linux allows a process 65,530 mappings unless it is told otherwise.
        constexpr std::size_t manyAllocations = 10'000;
        if (m_state->allocations.size() > manyAllocations)
            m_state->hasRunOutOfMappings = true;
        return views;
    }
    m_state->allocations[views.address] = {views, mapped};
    m_state->watcher.watch(views.address, {buffer, 0, bytes});
    return views;
}

void HostWatch::adopt(BufferId buffer, Bytes offset, void* address, Bytes bytes)
{
    // The pages at the ends may hold anything else, such as the allocator's own data.
    const auto start = reinterpret_cast<std::intptr_t>(address);
    const Bytes skipped = roundUp(start, watch::pageBytes()) - start;
    const Bytes whole = (bytes - skipped) / watch::pageBytes() * watch::pageBytes();
    if (whole <= 0)
        return;
    std::byte* firstPage = static_cast<std::byte*>(address) + skipped;
    const std::scoped_lock lock(m_state->mutex);
    m_state->registered[address] = firstPage;
    m_state->watcher.watch(firstPage, {buffer, offset + skipped, whole});
}

void HostWatch::release(void* address)
{
    const std::scoped_lock lock(m_state->mutex);
    if (const auto registered = m_state->registered.extract(address))
        m_state->watcher.unwatch(registered.mapped());
    if (const auto allocation = m_state->allocations.extract(address)) {
        m_state->watcher.unwatch(allocation.mapped().views.address);
        State::unmap(allocation.mapped());
    }
}

std::vector<HostTouches> HostWatch::takeTouches()
{
    return m_state->watcher.takeTouches();
}

void HostWatch::update()
{
    m_state->watcher.update();
}

void HostWatch::withRegisteredOpen(const std::function<void()>& work)
{
    m_state->countOpener(1);
    try {
        work();
    } catch (...) {
        m_state->countOpener(-1);
        throw;
    }
    m_state->countOpener(-1);
}

std::vector<program::Touch> HostWatch::runHostFunction(const std::function<void()>& function)
{
    m_state->watcher.beginHostFunction();
    function();
    return m_state->watcher.endHostFunction();
}

void HostWatch::beforeSystemCall(const void* address, std::size_t bytes, bool writes)
{
    // No memory is larger, and a count that is wrong must not overflow.
    constexpr std::size_t maxBytes = std::size_t{1} << 56;
    m_state->watcher.beforeSystemCall(static_cast<const std::byte*>(address),
                                      static_cast<Bytes>(std::min(bytes, maxBytes)), writes);
}

std::vector<std::string> HostWatch::notes() const
{
    std::vector<std::string> notes;
    if (m_state->watcher.hasSkippedHostFunctions())
        notes.emplace_back("The program runs so many host functions that the later ones are checked only "
                           "against earlier work for races.");
    if (m_state->watcher.hasLostGuards())
        notes.emplace_back("The system refused more page guards, so some of the host's reads and writes are "
                           "not checked for races.");
    if (m_state->hasRunOutOfMappings)
        notes.emplace_back(
            "An allocation failed at a limit of Warpline's, and not of the GPU's: each pinned or managed "
            "allocation takes two of the mappings that vm.max_map_count allows. Make fewer, larger ones.");
    return notes;
}

} // namespace warpline::recorder
