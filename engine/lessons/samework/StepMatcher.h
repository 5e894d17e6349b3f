#pragma once

#include "engine/lessons/samework/StartingWork.h"

namespace warpline::lessons::samework {

/// A part of a step of the answer, and the part of a step of the start that it does.
struct Piece {
    /// The start's step.
    std::size_t step = 0;
    /// The operand in whose bytes the other three count.
    std::size_t anchor = 0;
    Bytes startOffset = 0;
    Bytes answerOffset = 0;
    Bytes bytes = 0;
};

/// Why the ranges of a step fit no work that is left to do.
struct Misfit {
    /// A later kind says more, and replaces an earlier one.
    enum class Kind : std::uint8_t { UnknownData, Repeated, OtherData, OtherSize };
    Kind kind = Kind::UnknownData;
    /// The answer's operand, and the place in it.
    std::size_t operand = 0;
    Bytes offset = 0;
    /// The start's step that came closest, and the place in its operand. UnknownData has neither.
    std::size_t step = 0;
    Bytes startOffset = 0;
};

/// Finds the work of the start that each step of an answer does, and remembers what has been done.
class StepMatcher {
public:
    StepMatcher(const StartingWork& start, const Program& answer, Effort& effort);

    /// Covers the step with pieces of the family, along one operand, and marks those as done. `step` has its
    /// operands in the family's form. Where it returns no pieces, it may improve `misfit`.
    std::vector<Piece> cover(const Step& step, const Family& family, std::size_t anchor, Misfit& misfit);
    void undo(const std::vector<Piece>& pieces);

    /// Returns what the pieces leave in an operand that the step writes.
    Data outputOf(const Step& step, const std::vector<Piece>& pieces, std::size_t operand) const;
    /// Returns the pieces' share of the time that the start states.
    double timeOf(const std::vector<Piece>& pieces) const;

    /// A step that has a name of the start can only do the work of that name.
    bool mayStandFor(const Step& step, std::size_t startStep) const;
    bool isDone(std::size_t startStep) const;
    double doneShare(std::size_t startStep) const;

private:
    struct DoneParts {
        /// The operand in whose bytes the parts count.
        std::size_t anchor = 0;
        /// The end of each part, by its offset.
        std::map<Bytes, Bytes> ends;
        Bytes bytes = 0;
    };

    std::span<const Family::Use> openUses(const Step& step, const std::vector<Family::Use>& uses);
    std::optional<Piece> bestPiece(const Step& step, const Family& family, Piece wanted, Misfit& misfit);
    std::optional<Piece> pieceAt(const Step& step, const Family::Use& use, Piece piece, Misfit& misfit) const;
    std::optional<Bytes> offsetWithoutInput(const Step& step, const Family::Use& use,
                                            const Piece& piece) const;
    bool moveToUndonePart(Piece& piece) const;
    bool fitsOperand(const Step& step, const Piece& piece, std::size_t operand, Misfit& misfit) const;
    bool isInProportion(const Step& step, const Piece& piece, std::size_t operand) const;
    int distanceOf(const Step& step, const Piece& piece) const;
    Bytes leeway(const Step& step) const;

    const StartingWork& m_start;
    const Program& m_answer;
    Effort& m_effort;
    /// By the start's step.
    std::vector<DoneParts> m_done;
    /// By the list, and the name of the answer's step.
    std::map<std::pair<const std::vector<Family::Use>*, std::string>, std::size_t> m_firstOpenUses;
};

/// A stated time may be off by this share, as when 8 ms / 3 is written as 2.67 ms.
constexpr double timeTolerance = 0.005;

} // namespace warpline::lessons::samework
