#include "engine/lessons/samework/StepMatcher.h"

#include <algorithm>

namespace warpline::lessons::samework {
namespace {

/// Turns a place in a step's anchor into the matching place in another operand.
Bytes scaled(const Step& step, std::size_t anchor, std::size_t operand, Bytes offset)
{
    const double factor = ratio(step.operands[operand].bytes(), step.operands[anchor].bytes());
    return std::llround(static_cast<double>(offset) * factor);
}

void improve(Misfit& misfit, const Misfit& other)
{
    if (other.kind > misfit.kind)
        misfit = other;
}

} // namespace

StepMatcher::StepMatcher(const StartingWork& start, const Program& answer, Effort& effort)
    : m_start(start), m_answer(answer), m_effort(effort), m_done(start.steps.size())
{
}

/// Returns how much of a step may be left over by rounding.
Bytes StepMatcher::leeway(const Step& step) const
{
    if (step.hasRanges())
        return m_start.slack;
    return static_cast<Bytes>(timeTolerance * static_cast<double>(step.time));
}

std::vector<Piece> StepMatcher::cover(const Step& step, const Family& family, std::size_t anchor,
                                      Misfit& misfit)
{
    std::vector<Piece> pieces;
    const Bytes size = step.operands[anchor].bytes();
    for (Bytes at = 0; at == 0 || size - at > leeway(step); at += pieces.back().bytes) {
        const std::optional<Piece> piece =
            bestPiece(step, family, {.anchor = anchor, .answerOffset = at, .bytes = size - at}, misfit);
        if (!piece) {
            if (misfit.kind == Misfit::Kind::UnknownData && at > misfit.offset)
                misfit = {.operand = anchor, .offset = at};
            undo(pieces);
            return {};
        }
        DoneParts& done = m_done[piece->step];
        done.anchor = anchor;
        done.ends[piece->startOffset] = piece->startOffset + piece->bytes;
        done.bytes += piece->bytes;
        pieces.push_back(*piece);
    }
    return pieces;
}

void StepMatcher::undo(const std::vector<Piece>& pieces)
{
    for (const Piece& piece : pieces) {
        m_firstOpenUses.clear();
        m_done[piece.step].ends.erase(piece.startOffset);
        m_done[piece.step].bytes -= piece.bytes;
    }
}

std::optional<Piece> StepMatcher::bestPiece(const Step& step, const Family& family, Piece wanted,
                                            Misfit& misfit)
{
    const Stretch& found = stretchAt(step.operands[wanted.anchor].data, wanted.answerOffset + m_start.slack);
    std::optional<Piece> best;
    // A step that needs these very data goes before one that takes any.
    for (const DataSource& source : {found.source, DataSource{}}) {
        const auto uses = family.uses.find({wanted.anchor, source});
        if (best || uses == family.uses.end())
            continue;
        for (const Family::Use& use : openUses(step, uses->second)) {
            m_effort.spend(1);
            const std::optional<Piece> piece = pieceAt(step, use, wanted, misfit);
            if (piece && (!best || distanceOf(step, *piece) < distanceOf(step, *best)))
                best = piece;
            if (piece && distanceOf(step, *piece) == 0)
                break;
        }
    }
    return best;
}

/// Leaves out the leading uses that the step cannot take, so that thousands of like steps match in linear
/// time.
std::span<const Family::Use> StepMatcher::openUses(const Step& step, const std::vector<Family::Use>& uses)
{
    std::size_t& first = m_firstOpenUses[{&uses, step.name}];
    while (first < uses.size() && (isDone(uses[first].step) || !mayStandFor(step, uses[first].step)))
        ++first;
    return std::span(uses).subspan(first);
}

/// Among steps with the same inputs, the one of the same pace and in the same place is meant.
int StepMatcher::distanceOf(const Step& step, const Piece& piece) const
{
    if (!step.hasRanges())
        return 0;
    const Step& original = m_start.steps[piece.step];
    const double pace = ratio(original.time, original.operands[piece.anchor].bytes());
    const double ownPace = ratio(step.time, step.operands[piece.anchor].bytes());
    int distance = std::abs(pace - ownPace) > timeTolerance * pace ? 4 : 0;

    const std::size_t last = step.operands.size() - 1;
    const program::Range& range = original.operands[last].range;
    const program::Range& own = step.operands[last].range;
    const Bytes shift = range.offset + scaled(original, piece.anchor, last, piece.startOffset) - own.offset -
                        scaled(step, piece.anchor, last, piece.answerOffset);
    if (m_start.flow.program().buffers[range.buffer].name != m_answer.buffers[own.buffer].name)
        distance += 2;
    if (std::abs(shift) > m_start.slack)
        distance += 1;
    return distance;
}

std::optional<Piece> StepMatcher::pieceAt(const Step& step, const Family::Use& use, Piece piece,
                                          Misfit& misfit) const
{
    const Step& original = m_start.steps[use.step];
    const Data& data = step.operands[piece.anchor].data;
    piece.step = use.step;
    if (use.stretch.source.hasPositions()) {
        const Stretch& found = stretchAt(data, piece.answerOffset + m_start.slack);
        const Bytes within = found.positionAt(piece.answerOffset) - use.stretch.position;
        if (within < -m_start.slack || within >= use.stretch.bytes - m_start.slack)
            return std::nullopt;
        piece.startOffset = std::max<Bytes>(use.stretch.offset + within, 0);
    } else if (const std::optional<Bytes> offset = offsetWithoutInput(step, use, piece)) {
        piece.startOffset = *offset;
    } else {
        return std::nullopt;
    }
    const DoneParts& done = m_done[use.step];
    if (!mayStandFor(step, use.step) || (done.bytes > 0 && done.anchor != piece.anchor))
        return std::nullopt;
    if (!moveToUndonePart(piece)) {
        improve(misfit, {Misfit::Kind::Repeated, piece.anchor, piece.answerOffset, use.step});
        return std::nullopt;
    }
    const Operand& wanted = original.operands[piece.anchor];
    piece.bytes = agreeingBytes({wanted.data, piece.startOffset}, {data, piece.answerOffset}, piece.bytes,
                                m_start.slack);
    if (piece.bytes == 0 || (!original.canBeCut && piece.bytes != wanted.bytes()))
        return std::nullopt;
    for (std::size_t i = 0; i < step.operands.size(); ++i) {
        if (i != piece.anchor && !fitsOperand(step, piece, i, misfit))
            return std::nullopt;
    }
    return piece;
}

/// Where the data do not tell which part is meant, it is the part at the same offset, or else the first that
/// is left.
std::optional<Bytes> StepMatcher::offsetWithoutInput(const Step& step, const Family::Use& use,
                                                     const Piece& piece) const
{
    if (isDone(use.step))
        return std::nullopt;
    Piece inPlace = piece;
    inPlace.startOffset = step.operands[piece.anchor].range.offset + piece.answerOffset -
                          m_start.steps[use.step].operands[piece.anchor].range.offset;
    const bool isInside =
        inPlace.startOffset >= use.stretch.offset && inPlace.startOffset < use.stretch.end();
    if (isInside && moveToUndonePart(inPlace))
        return inPlace.startOffset;
    Bytes first = use.stretch.offset;
    m_effort.spend(m_done[use.step].ends.size());
    for (const auto& [begin, end] : m_done[use.step].ends) {
        if (begin <= first + m_start.slack)
            first = std::max(first, end);
    }
    if (first >= use.stretch.end())
        return std::nullopt;
    return first;
}

/// Shortens the piece so that it ends before the next part that is done. It fails if it begins in one.
bool StepMatcher::moveToUndonePart(Piece& piece) const
{
    const std::map<Bytes, Bytes>& ends = m_done[piece.step].ends;
    const auto next = ends.upper_bound(piece.startOffset + m_start.slack);
    const Bytes begin = next == ends.begin() ? 0 : std::prev(next)->second;
    const Bytes end =
        next == ends.end() ? m_start.steps[piece.step].operands[piece.anchor].bytes() : next->first;
    if (std::abs(piece.startOffset - begin) <= m_start.slack)
        piece.startOffset = begin;
    if (piece.startOffset < begin || piece.startOffset >= end)
        return false;
    if (end - piece.startOffset <= piece.bytes + m_start.slack)
        piece.bytes = end - piece.startOffset;
    return true;
}

bool StepMatcher::isInProportion(const Step& step, const Piece& piece, std::size_t operand) const
{
    const Bytes wanted = scaled(m_start.steps[piece.step], piece.anchor, operand, piece.bytes);
    return std::abs(scaled(step, piece.anchor, operand, piece.bytes) - wanted) <= m_start.slack;
}

bool StepMatcher::fitsOperand(const Step& step, const Piece& piece, std::size_t operand, Misfit& misfit) const
{
    const Step& original = m_start.steps[piece.step];
    const Operand& wanted = original.operands[operand];
    const Operand& own = step.operands[operand];
    const Bytes from = scaled(original, piece.anchor, operand, piece.startOffset);
    const Bytes bytes = scaled(original, piece.anchor, operand, piece.bytes);
    const Bytes ownFrom = scaled(step, piece.anchor, operand, piece.answerOffset);
    Bytes agreed = 0;
    if (isInProportion(step, piece, operand)) {
        agreed = agreeingBytes({wanted.data, from}, {own.data, ownFrom}, bytes, m_start.slack);
        if (agreed == bytes)
            return true;
    } else if (own.bytes() < bytes || (own.writes && own.bytes() != wanted.bytes())) {
        improve(misfit, {Misfit::Kind::OtherSize, operand, 0, piece.step});
        return false;
    } else if (!own.writes) {
        // A chunk may read more than its share, such as a whole table.
        if (holdsAll({wanted.data, from}, bytes, own.data, m_start.slack))
            return true;
    } else {
        // Each chunk may add to the whole of an output, such as a sum.
        const Data partial{{0, own.bytes(), {SourceKind::PartialOutput, piece.step, operand}}};
        const Data& before = m_done[piece.step].bytes > 0 ? partial : wanted.data;
        if (agreeingBytes({before, 0}, {own.data, 0}, own.bytes(), 0) == own.bytes())
            return true;
    }
    improve(misfit, {Misfit::Kind::OtherData, operand, ownFrom + agreed, piece.step, from + agreed});
    return false;
}

Data StepMatcher::outputOf(const Step& step, const std::vector<Piece>& pieces, std::size_t operand) const
{
    const Bytes size = step.operands[operand].bytes();
    Data data;
    for (const Piece& piece : pieces) {
        if (!isInProportion(step, piece, operand)) {
            const SourceKind kind = isDone(piece.step) ? SourceKind::Output : SourceKind::PartialOutput;
            return {{0, size, {kind, piece.step, operand}}};
        }
        const Bytes offset = scaled(step, piece.anchor, operand, piece.answerOffset);
        if (!data.empty() && (offset == data.back().offset || offset >= size))
            continue;
        if (!data.empty())
            data.back().bytes = offset - data.back().offset;
        data.push_back({offset,
                        size - offset,
                        {SourceKind::Output, piece.step, operand},
                        scaled(m_start.steps[piece.step], piece.anchor, operand, piece.startOffset)});
    }
    return data;
}

double StepMatcher::timeOf(const std::vector<Piece>& pieces) const
{
    double time = 0;
    for (const Piece& piece : pieces) {
        const Step& original = m_start.steps[piece.step];
        time +=
            static_cast<double>(original.time) * ratio(piece.bytes, original.operands[piece.anchor].bytes());
    }
    return time;
}

bool StepMatcher::mayStandFor(const Step& step, std::size_t startStep) const
{
    return step.name == m_start.steps[startStep].name || !m_start.stepNames.contains(step.name);
}

bool StepMatcher::isDone(std::size_t startStep) const
{
    const Step& original = m_start.steps[startStep];
    const DoneParts& done = m_done[startStep];
    return done.bytes > 0 && original.operands[done.anchor].bytes() - done.bytes <= leeway(original);
}

double StepMatcher::doneShare(std::size_t startStep) const
{
    const DoneParts& done = m_done[startStep];
    return ratio(done.bytes, m_start.steps[startStep].operands[done.anchor].bytes());
}

} // namespace warpline::lessons::samework
