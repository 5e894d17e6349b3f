#pragma once

#include "engine/base/Text.h"
#include "engine/files/import/Collector.h"

namespace warpline::import {

/// Numbers the GPUs in a table's cells, such as "NVIDIA H200 (0)".
class PrintedDevices {
public:
    bool knows(std::string_view cell) const { return m_numbers.contains(lowerCase(cell)); }

    /// Describes a new GPU to the collector.
    FileId numberOf(std::string_view cell, Collector& collector)
    {
        const auto [known, isNew] = m_numbers.try_emplace(lowerCase(cell), std::ssize(m_numbers));
        if (isNew) {
            const std::size_t bracket = cell.rfind('(');
            std::optional<FileId> ordinal;
            if (cell.ends_with(')') && bracket != std::string_view::npos)
                ordinal = parseInteger(cell.substr(bracket + 1, cell.size() - bracket - 2));
            known->second = ordinal.value_or(known->second);
            collector.describe(known->second, {0, std::string(ordinal ? cell.substr(0, bracket) : cell)});
        }
        return known->second;
    }

private:
    std::map<std::string, FileId> m_numbers;
};

} // namespace warpline::import
