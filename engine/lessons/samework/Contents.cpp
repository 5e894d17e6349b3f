#include "engine/lessons/samework/Contents.h"

#include <algorithm>

namespace warpline::lessons::samework {
namespace {

bool agreeAt(const Stretch& wanted, Bytes wantedAt, const Stretch& found, Bytes foundAt, Bytes slack)
{
    if (wanted.source.kind == SourceKind::Nothing)
        return true;
    if (wanted.source != found.source)
        return false;
    return !wanted.source.hasPositions() ||
           std::abs(wanted.positionAt(wantedAt) - found.positionAt(foundAt)) <= slack;
}

/// Counts the bytes that `found` holds of a source, in one piece from `position` on.
Bytes heldFrom(const Data& found, const DataSource& source, Bytes position, Bytes slack)
{
    Bytes longest = 0;
    for (const Stretch& each : found) {
        if (each.source != source)
            continue;
        if (!source.hasPositions())
            longest += each.bytes;
        else if (each.position <= position + slack)
            longest = std::max(longest, each.position + each.bytes - position);
    }
    return longest;
}

} // namespace

const Stretch& stretchAt(const Data& data, Bytes offset)
{
    const auto after = std::ranges::upper_bound(data, offset, {}, &Stretch::offset);
    return *std::prev(std::max(after, std::next(data.begin())));
}

Bytes agreeingBytes(DataView wanted, DataView found, Bytes bytes, Bytes slack)
{
    Bytes agreed = 0;
    for (Bytes at = 0; at < bytes;) {
        const Stretch& first = stretchAt(wanted.data, wanted.from + at);
        const Stretch& other = stretchAt(found.data, found.from + at);
        const Bytes end = std::min({bytes, first.end() - wanted.from, other.end() - found.from});
        if (end <= at)
            break;
        if (agreeAt(first, wanted.from + at, other, found.from + at, slack))
            agreed = end;
        else if (end - agreed > slack)
            return agreed;
        at = end;
    }
    return agreed > 0 && bytes - agreed <= slack ? bytes : agreed;
}

bool holdsAll(DataView wanted, Bytes bytes, const Data& found, Bytes slack)
{
    const Bytes end = std::min(wanted.from + bytes, wanted.data.back().end());
    for (Bytes at = wanted.from; at < end - slack;) {
        const Stretch& stretch = stretchAt(wanted.data, at);
        Bytes held = stretch.end() - at;
        if (stretch.source.kind != SourceKind::Nothing && held > slack)
            held = std::min(held, heldFrom(found, stretch.source, stretch.positionAt(at), slack));
        if (held <= 0)
            return false;
        at += held;
    }
    return true;
}

Contents::Contents(Bytes bytes, DataSource source)
{
    m_stretches[0] = {0, bytes, source};
}

Data Contents::read(Bytes offset, Bytes bytes) const
{
    Data data;
    auto each = std::prev(m_stretches.upper_bound(offset));
    for (; each != m_stretches.end() && each->first < offset + bytes; ++each) {
        Stretch part = each->second;
        const Bytes begin = std::max(part.offset, offset);
        part.bytes = std::min(part.end(), offset + bytes) - begin;
        part.position = part.positionAt(begin);
        part.offset = begin - offset;
        data.push_back(part);
    }
    return data;
}

Data Contents::write(Bytes offset, const Data& data)
{
    const Bytes bytes = data.back().end();
    Data overwritten = read(offset, bytes);
    const auto last = splitAt(offset + bytes);
    m_stretches.erase(splitAt(offset), last);
    for (Stretch stretch : data) {
        stretch.offset += offset;
        m_stretches[stretch.offset] = stretch;
    }
    return overwritten;
}

Contents::Stretches::iterator Contents::splitAt(Bytes offset)
{
    const auto holder = std::prev(m_stretches.upper_bound(offset));
    Stretch& front = holder->second;
    if (front.offset == offset)
        return holder;
    if (offset >= front.end())
        return m_stretches.end();
    Stretch back = front;
    back.offset = offset;
    back.bytes = front.end() - offset;
    back.position = front.positionAt(offset);
    front.bytes = offset - front.offset;
    return m_stretches.emplace(offset, back).first;
}

} // namespace warpline::lessons::samework
