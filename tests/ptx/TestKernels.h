#pragma once

#include "engine/base/Files.h"
#include "engine/ptx/Launch.h"

#include <algorithm>
#include <cstring>
#include <deque>

namespace warpline::test {

/// The kernels of one file in tests/data/ptx, with buffers to run them on.
class TestKernels {
public:
    explicit TestKernels(const std::string& name)
        : m_source(readFile(std::string(WARPLINE_TEST_DATA) + "/ptx/" + name + ".cu", mib)),
          m_module(readFile(std::string(WARPLINE_TEST_DATA) + "/ptx/" + name + ".ptx", mib),
                   std::vector{name + ".cu"})
    {
    }

    const ptx::Module& module() const { return m_module; }

    /// The first line of the source that has this text.
    int lineWith(std::string_view text) const
    {
        const std::string_view before = std::string_view(m_source).substr(0, m_source.find(text));
        return static_cast<int>(std::ranges::count(before, '\n')) + 1;
    }

    /// Buffers are numbered from 0. Each is aligned as cudaMalloc's are, with unused bytes on both sides.
    template <class Value>
    std::span<Value> allocate(std::size_t count, std::string_view name = "buffer")
    {
        constexpr std::size_t gap = 256;
        const std::size_t bytes = count * sizeof(Value);
        std::size_t room = bytes + 2 * gap;
        void* start = m_memory.emplace_back(room + gap).data() + gap;
        std::align(gap, bytes, start, room);
        m_regions.push_back({idAt<BufferId>(m_regions.size()), name, reinterpret_cast<std::uintptr_t>(start),
                             static_cast<Bytes>(bytes), static_cast<std::byte*>(start)});
        std::ranges::sort(m_regions, {}, &ptx::Region::address);
        return {static_cast<Value*>(start), count};
    }

    /// Each launch starts as a copy of this.
    ptx::Launch settings{.sms = 4, .cores = 2};

    template <class... Arguments>
    ptx::LaunchResult run(std::string_view kernel, Dim3 grid, Dim3 block, const Arguments&... arguments)
    {
        ptx::Launch launch = settings;
        launch.module = &m_module;
        launch.entry = m_module.findEntry(kernel);
        launch.grid = grid;
        launch.block = block;
        launch.regions = m_regions;
        std::vector<std::byte> parameters;
        [[maybe_unused]] auto slot = launch.entry->parameters.begin();
        (pack(parameters, *slot++, arguments), ...);
        launch.parameters = parameters;
        return ptx::run(launch);
    }

private:
    template <class Value>
    static void pack(std::vector<std::byte>& parameters, ptx::ParameterSlot slot, const Value& value)
    {
        if (slot.bytes != sizeof(Value))
            fail(ErrorKind::Internal, "An argument has the wrong size.");
        parameters.resize(slot.offset + slot.bytes);
        std::memcpy(&parameters[slot.offset], static_cast<const void*>(&value), sizeof(Value));
    }

    template <class Value>
    static void pack(std::vector<std::byte>& parameters, ptx::ParameterSlot slot,
                     const std::span<Value>& buffer)
    {
        pack(parameters, slot, reinterpret_cast<std::uintptr_t>(buffer.data()));
    }

    std::string m_source;
    ptx::Module m_module;
    std::deque<std::vector<std::byte>> m_memory;
    std::vector<ptx::Region> m_regions;
};

inline LineCounts countsAt(const ptx::LaunchResult& result, int line)
{
    const auto found = std::ranges::find(result.lines, SourceLocation{line}, &LineCounts::location);
    return found == result.lines.end() ? LineCounts{} : *found;
}

} // namespace warpline::test
