#include "engine/analysis/steps/RangeNames.h"

#include <algorithm>
#include <cctype>

namespace warpline {

bool isOperator(const Trace& trace, const HostRange& range)
{
    if (range.kind != RangeKind::Nvtx)
        return range.kind == RangeKind::Operator;
    const std::string& name = trace.names[range.name];
    return name.starts_with("aten::") || name.starts_with("autograd::");
}

std::string_view plainRangeName(std::string_view name)
{
    return name.substr(0,
                       std::min({name.find(", seq = "), name.find(", op_id = "), name.find(", sizes = ")}));
}

std::string withoutNumbers(std::string_view name)
{
    constexpr std::string_view digits = "0123456789";
    std::string pattern;
    while (!name.empty()) {
        const std::size_t first = std::min(name.find_first_of(digits), name.size());
        const std::size_t end = std::min(name.find_first_not_of(digits, first), name.size());
        const bool isInsideWord =
            end < name.size() && std::isalpha(static_cast<unsigned char>(name[end])) != 0;
        if (first == end || isInsideWord)
            pattern += name.substr(0, end);
        else
            pattern.append(name.substr(0, first)).append("N");
        name.remove_prefix(end);
    }
    return pattern;
}

RangeGroups::RangeGroups(const Trace& trace) : m_groupOfName(trace.names.size(), none<RangeGroupId>)
{
    std::unordered_map<std::string, RangeGroupId> groups;
    for (const HostRange& range : trace.ranges) {
        if (isSet(m_groupOfName[range.name]))
            continue;
        const std::string_view name = plainRangeName(trace.names[range.name]);
        // An operator's digits are part of its name: aten::log2 is no aten::log10.
        const std::string pattern = isOperator(trace, range) ? std::string(name) : withoutNumbers(name);
        const auto [entry, isNew] = groups.try_emplace(pattern);
        if (isNew)
            entry->second = m_names.add(std::string(name));
        else if (m_names[entry->second] != name)
            m_names[entry->second] = pattern;
        m_groupOfName[range.name] = entry->second;
    }
}

} // namespace warpline
