#pragma once

#include "engine/run/Trace.h"

namespace warpline {

/// Whether it is a framework's operator. PyTorch's emit_nvtx() writes those as NVTX ranges.
bool isOperator(const Trace& trace, const HostRange& range);

/// Leaves out what emit_nvtx() appends: "aten::mul, op_id = 7" gives "aten::mul".
std::string_view plainRangeName(std::string_view name);

enum class RangeGroupId : std::uint32_t {};

/// Puts ranges whose names differ only in their numbers into one group.
class RangeGroups {
public:
    explicit RangeGroups(const Trace& trace);

    /// The range must be one of the trace's.
    RangeGroupId groupOf(const HostRange& range) const { return m_groupOfName[range.name]; }
    /// "IO N" for "IO 10" and "IO 20". A name that no other resembles stays as it is.
    const std::string& nameOf(RangeGroupId group) const { return m_names[group]; }
    std::size_t size() const { return m_names.size(); }

private:
    Table<NameId, RangeGroupId> m_groupOfName;
    Table<RangeGroupId, std::string> m_names;
};

/// "ProfilerStep#12" gives "ProfilerStep#N". Digits inside a word, as in "conv2d", stay.
std::string withoutNumbers(std::string_view name);

} // namespace warpline
