#include "engine/recorder/runtime/HostImage.h"

namespace warpline::recorder {

HostImage::Spans::iterator HostImage::splitAt(std::uintptr_t address)
{
    const auto next = m_current.lower_bound(address);
    if (next == m_current.begin())
        return next;
    auto& [start, span] = *std::prev(next);
    if (start + span.bytes.size() <= address)
        return next;
    Span rest = span;
    rest.bytes.remove_prefix(address - start);
    span.bytes.remove_suffix(rest.bytes.size());
    return m_current.emplace_hint(next, address, std::move(rest));
}

bool HostImage::holds(const Stretch& stretch) const
{
    std::uintptr_t address = stretch.address;
    for (std::string_view rest = stretch.bytes; !rest.empty();) {
        const auto next = m_current.upper_bound(address);
        if (next == m_current.begin())
            return false;
        const auto& [start, span] = *std::prev(next);
        if (address - start >= span.bytes.size())
            return false;
        const std::string_view known = span.bytes.substr(address - start, rest.size());
        if (!rest.starts_with(known))
            return false;
        rest.remove_prefix(known.size());
        address += known.size();
    }
    return true;
}

void HostImage::add(const Stretch& stretch, std::int64_t epoch)
{
    const bool isRepeat = holds(stretch);
    const auto first = splitAt(stretch.address);
    const auto end = splitAt(stretch.address + stretch.bytes.size());
    bool isReused = false;
    for (auto entry = first; entry != end; ++entry) {
        auto& [address, old] = *entry;
        const bool couldBeRead = old.epoch < epoch;
        if (isRepeat) {
            old.times += couldBeRead ? 1 : 0;
            old.epoch = epoch;
            continue;
        }
        const bool differs = !stretch.bytes.substr(address - stretch.address).starts_with(old.bytes);
        isReused = isReused || (differs && couldBeRead);
        if (differs && couldBeRead)
            m_replaced.push_back(old);
        else
            m_heldBytes -= std::ssize(old.bytes);
    }
    if (isRepeat)
        return;
    m_current.erase(first, end);
    const auto storage = std::make_shared<const std::string>(stretch.bytes);
    m_current[stretch.address] = {storage, *storage, stretch.buffer, epoch, 1, isReused};
    m_heldBytes += std::ssize(stretch.bytes);
}

std::vector<HostTraffic::Piece> HostImage::pieces(const Table<BufferId, std::string>& names) const
{
    std::vector<HostTraffic::Piece> all;
    for (const Span& span : m_replaced)
        all.push_back({names[span.buffer], std::string(span.bytes), span.times, false});

    // The last piece may grow from this address.
    std::uintptr_t openEnd = 0;
    for (const auto& [address, span] : m_current) {
        const std::string& name = names[span.buffer];
        const bool continues = address == openEnd && !span.isReused && all.back().array == name &&
                               all.back().times == span.times;
        if (!continues)
            all.push_back({name, "", span.times});
        all.back().bytes += span.bytes;
        openEnd = span.isReused ? 0 : address + span.bytes.size();
    }
    return all;
}

} // namespace warpline::recorder
