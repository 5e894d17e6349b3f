#pragma once

#include "engine/lessons/samework/Arrays.h"
#include "engine/lessons/samework/Step.h"

#include <stop_token>

namespace warpline::lessons::samework {

/// Bounds the work of one comparison, and lets it be cancelled.
class Effort {
public:
    explicit Effort(std::stop_token stop) : m_stop(std::move(stop)) {}
    /// Throws an Error past the limit.
    void spend(std::size_t steps);

private:
    std::stop_token m_stop;
    std::size_t m_spent = 0;
};

/// Data that a call put on the host or on a GPU.
struct Delivery {
    Side side;
    Stretch stretch;
};

/// Follows a script's data through its calls, in issue order. It carries out copies itself, and stops at each
/// step, for the caller to say what that writes.
class Flow {
public:
    Flow(const Program& program, MemoryMap memory, ClauseOrder order, Effort& effort);

    /// Returns the next step with the data that it finds, or nothing at the script's end.
    std::optional<Step> nextStep();
    void write(const Step& step, const program::Range& range, Data data);

    const Program& program() const { return m_program; }
    const MemoryMap& memory() const { return m_memory; }
    Data contentsOf(std::size_t array) const;
    /// Whether more was written to the array than it holds.
    bool isReused(std::size_t array) const { return m_written[array] > m_memory.arrays[array].bytes; }
    const std::vector<Delivery>& deliveries() const { return m_deliveries; }
    /// Lists what copies and memsets wrote, and nothing has read.
    std::vector<Delivery> unusedDeliveries() const;

private:
    void moveData(CallId id);
    Data read(const program::Range& range);
    void store(const program::Range& range, Data data, CallId writer);
    void addIfUnused(std::vector<Delivery>& unused, std::size_t array, const Data& data) const;
    template <class Change>
    void update(const program::Range& range, Change change);

    const Program& m_program;
    KernelDefinitions m_definitions;
    MemoryMap m_memory;
    ClauseOrder m_order;
    Effort& m_effort;
    std::size_t m_nextCall = 0;
    /// By array.
    std::vector<Contents> m_contents;
    std::vector<Bytes> m_written;
    std::vector<Delivery> m_deliveries;
    std::vector<Delivery> m_overwrittenUnused;
};

} // namespace warpline::lessons::samework
