#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

namespace warpline {

/// Every table has its own index type, an empty enum, so that one table's index cannot open another.
template <class Id>
constexpr Id none = static_cast<Id>(std::numeric_limits<std::underlying_type_t<Id>>::max());

template <class Id>
constexpr bool isSet(Id id)
{
    return id != none<Id>;
}

template <class Id>
constexpr std::size_t indexOf(Id id)
{
    return static_cast<std::size_t>(id);
}

template <class Id>
constexpr Id idAt(std::size_t index)
{
    return static_cast<Id>(index);
}

/// The ids 0 to count - 1, for a range-based loop.
template <class Id>
struct IdRange {
    struct Iterator {
        std::size_t index;
        Id operator*() const { return idAt<Id>(index); }
        void operator++() { ++index; }
        bool operator==(const Iterator&) const = default;
    };
    std::size_t count;
    Iterator begin() const { return {0}; }
    Iterator end() const { return {count}; }
};

/// A vector that only its own id type can index.
template <class Id, class Row>
class Table {
public:
    Table() = default;
    explicit Table(std::size_t count, const Row& value = {}) : m_rows(count, value) {}

    explicit Table(std::vector<Row> rows) : m_rows(std::move(rows)) {}

    Id add(Row row)
    {
        m_rows.push_back(std::move(row));
        return idAt<Id>(m_rows.size() - 1);
    }
    void reserve(std::size_t count) { m_rows.reserve(count); }
    void shrinkTo(std::size_t count) { m_rows.resize(count); }

    Row& operator[](Id id) { return m_rows[indexOf(id)]; }
    const Row& operator[](Id id) const { return m_rows[indexOf(id)]; }
    bool contains(Id id) const { return indexOf(id) < m_rows.size(); }
    std::size_t size() const { return m_rows.size(); }
    bool empty() const { return m_rows.empty(); }
    IdRange<Id> ids() const { return {m_rows.size()}; }
    auto begin() const { return m_rows.begin(); }
    auto end() const { return m_rows.end(); }
    auto begin() { return m_rows.begin(); }
    auto end() { return m_rows.end(); }

private:
    std::vector<Row> m_rows;
};

/// Joins lambdas into one visitor for std::visit.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

} // namespace warpline
