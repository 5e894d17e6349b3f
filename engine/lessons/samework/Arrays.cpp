#include "engine/lessons/samework/Arrays.h"

#include <algorithm>

namespace warpline::lessons::samework {
namespace {

/// Five renamed arrays of one size have this many orders.
constexpr std::size_t maxMaps = 120;
constexpr int maxTries = 10'000;

std::optional<std::size_t> findArray(const std::vector<Array>& arrays, std::string_view name, Side side)
{
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        if (arrays[i].name == name && arrays[i].side == side)
            return i;
    }
    return std::nullopt;
}

class ArrayMatcher {
public:
    ArrayMatcher(const MemoryMap& start, const Program& answer)
        : m_start(start), m_answer(mapMemory(answer)), m_roles(m_answer.arrays.size())
    {
    }

    MemoryMatches run(const std::vector<std::size_t>& needed) &&
    {
        for (const std::size_t index : needed) {
            const Array& array = m_start.arrays[index];
            if (const auto namesake = findArray(m_answer.arrays, array.name, array.side))
                m_roles[*namesake] = Role{index, 0};
            else
                m_renamed.push_back(index);
        }
        assignFrom(0);
        return std::move(m_matches);
    }

private:
    using Role = MemoryMap::Place;

    void assignFrom(std::size_t next)
    {
        if (next == m_renamed.size()) {
            m_matches.maps.push_back(placed());
            return;
        }
        m_matches.missing = m_renamed[next];
        const std::vector<std::optional<Role>> before = m_roles;
        for (std::size_t first = 0; first < m_roles.size(); ++first) {
            if (m_matches.maps.size() == maxMaps || ++m_tries > maxTries)
                return;
            if (claim(m_renamed[next], first))
                assignFrom(next + 1);
            m_roles = before;
        }
    }

    /// Gives the start's array to the answer's arrays from `first` on, until they are large enough.
    bool claim(std::size_t index, std::size_t first)
    {
        const Array& wanted = m_start.arrays[index];
        Bytes total = 0;
        for (std::size_t i = first; i < m_roles.size() && total < wanted.bytes; ++i) {
            const bool isOnItsSide = m_answer.arrays[i].side == wanted.side;
            if (!isOnItsSide && i > first)
                continue;
            if (!isOnItsSide || m_roles[i])
                return false;
            m_roles[i] = Role{index, total};
            total += m_answer.arrays[i].bytes;
        }
        return total >= wanted.bytes;
    }

    MemoryMap placed() const
    {
        MemoryMap map{m_start.arrays, m_answer.places};
        for (Array& array : map.arrays)
            array.holdsInput = false;
        std::vector<Role> roles;
        for (std::size_t i = 0; i < m_roles.size(); ++i) {
            const Array& own = m_answer.arrays[i];
            roles.push_back(m_roles[i].value_or(Role{map.arrays.size(), 0}));
            if (!m_roles[i])
                map.arrays.push_back(own);
            Array& array = map.arrays[roles.back().array];
            array.bytes = std::max(array.bytes, roles.back().offset + own.bytes);
            array.holdsInput = m_roles[i].has_value();
            if (roles.back().offset == 0)
                array.name = own.name;
        }
        for (MemoryMap::Place& place : map.places)
            place = {roles[place.array].array, roles[place.array].offset + place.offset};
        return map;
    }

    const MemoryMap& m_start;
    MemoryMap m_answer;
    /// For each of the answer's arrays, where it lies in the start's.
    std::vector<std::optional<Role>> m_roles;
    std::vector<std::size_t> m_renamed;
    MemoryMatches m_matches;
    int m_tries = 0;
};

} // namespace

MemoryMap mapMemory(const Program& program)
{
    MemoryMap map;
    for (const Buffer& buffer : program.buffers) {
        // An element's name is that of its array, followed by its number.
        const std::string name = buffer.name.substr(0, buffer.name.find_first_of(" ["));
        const Side side = buffer.memory == MemoryKind::Device ? Side(buffer.gpu) : std::nullopt;
        const std::size_t index = findArray(map.arrays, name, side).value_or(map.arrays.size());
        if (index == map.arrays.size())
            map.arrays.push_back({name, side});
        map.places.add({index, map.arrays[index].bytes});
        map.arrays[index].bytes += buffer.bytes;
    }
    return map;
}

MemoryMatches matchMemory(const MemoryMap& start, const std::vector<std::size_t>& needed,
                          const Program& answer)
{
    return ArrayMatcher(start, answer).run(needed);
}

} // namespace warpline::lessons::samework
