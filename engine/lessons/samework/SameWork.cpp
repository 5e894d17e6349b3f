#include "engine/lessons/samework/SameWork.h"

#include "engine/lessons/samework/Complaints.h"
#include "engine/lessons/samework/Deliveries.h"
#include "engine/lessons/samework/Widening.h"

#include <algorithm>

namespace warpline::lessons {
namespace samework {
namespace {

std::string describeSide(Side side)
{
    return side ? fmt::format("GPU {}", *side) : "the host";
}

/// Follows the answer under one guess of which buffer stands for which.
class Comparison {
public:
    Comparison(const StartingWork& start, const Program& answer, const MemoryMap& memory, ClauseOrder order,
               Effort& effort)
        : m_start(start), m_answer(answer), m_flow(answer, memory, order, effort),
          m_matcher(start, answer, effort)
    {
    }

    /// Returns the first difference, or nothing for the same work.
    std::optional<std::string> run()
    {
        while (const std::optional<Step> step = m_flow.nextStep()) {
            std::optional<std::string> difference = match(*step);
            // The host may look at whatever it likes.
            if (difference && step->kind != StepKind::HostRead)
                return difference;
            ++m_progress;
        }
        for (const auto check : {&Comparison::findMissingStep, &Comparison::findWrongResult,
                                 &Comparison::findMissingCopy, &Comparison::findExtraCopy}) {
            if (std::optional<std::string> difference = (this->*check)())
                return difference;
            ++m_progress;
        }
        return std::nullopt;
    }

    /// Of several guesses that fail, the one that came furthest is most likely what the student meant.
    std::size_t progress() const { return m_progress; }
    const std::vector<LaunchPair>& launches() const { return m_launches; }

private:
    std::optional<std::string> match(const Step& written)
    {
        std::optional<std::string> difference;
        for (const Family& family : m_start.families) {
            const Step& model = m_start.steps[family.steps.front()];
            std::optional<std::vector<Operand>> operands;
            if (runSameCode(written, model))
                operands = operandsLike(written, model);
            const bool isOthersName =
                m_start.stepNames.contains(written.name) && !family.names.contains(written.name);
            if (!operands || isOthersName)
                continue;
            Step step = written;
            step.operands = std::move(*operands);
            std::optional<std::string> misfit = matchIn(step, family);
            if (!misfit)
                return std::nullopt;
            if (!difference || step.operands.size() == written.operands.size())
                difference = std::move(misfit);
        }
        return difference ? difference : describeStranger(written, m_answer, m_start);
    }

    std::optional<std::string> matchIn(const Step& step, const Family& family)
    {
        Misfit misfit;
        std::optional<std::string> wrongTime;
        for (std::size_t anchor = 0; anchor < step.operands.size(); ++anchor) {
            const std::vector<Piece> pieces = m_matcher.cover(step, family, anchor, misfit);
            if (pieces.empty())
                continue;
            if (statesItsShare(step, pieces)) {
                accept(step, pieces);
                return std::nullopt;
            }
            if (!wrongTime)
                wrongTime = describeWrongTime(step, m_answer, pieces, std::llround(m_matcher.timeOf(pieces)),
                                              m_start);
            m_matcher.undo(pieces);
        }
        return wrongTime ? wrongTime : describeMisfit(step, m_answer, misfit, family, m_start, m_matcher);
    }

    bool statesItsShare(const Step& step, const std::vector<Piece>& pieces) const
    {
        const double due = m_matcher.timeOf(pieces);
        // A chunk is rounded to whole floats, and its time to whole nanoseconds.
        const double rounding =
            1 + due * ratio(sizeof(float), step.operands[pieces.front().anchor].bytes() + 64);
        const bool agreeOnStating = (step.time == 0) == (due < 1);
        return !step.hasRanges() || (agreeOnStating && std::abs(static_cast<double>(step.time) - due) <=
                                                           timeTolerance * due + rounding);
    }

    void accept(const Step& step, const std::vector<Piece>& pieces)
    {
        for (std::size_t i = step.readCount(); i < step.operands.size(); ++i)
            m_flow.write(step, step.operands[i].range, m_matcher.outputOf(step, pieces, i));
        if (step.kind == StepKind::Kernel && step.builtIn.empty())
            m_launches.push_back({step.call, m_start.steps[pieces.front().step].call});
    }

    std::optional<std::string> findMissingStep() const
    {
        for (std::size_t i = 0; i < m_start.steps.size(); ++i) {
            if (m_matcher.isDone(i))
                continue;
            const std::string call = describeCall(m_start.flow.program(), m_start.steps[i].call);
            if (m_matcher.doneShare(i) == 0)
                return fmt::format("The starting script has {}, and yours leaves that work out. Put it back.",
                                   call);
            return fmt::format(
                "Yours does only {} of the work of the starting script's {}. The pieces must add "
                "up to all of it.",
                formatPercent(m_matcher.doneShare(i)), call);
        }
        return std::nullopt;
    }

    std::optional<std::string> findWrongResult() const
    {
        for (std::size_t array = 0; array < m_start.flow.memory().arrays.size(); ++array) {
            const Data wanted = m_start.resultsIn(array);
            const Data found = m_flow.contentsOf(array);
            const std::string& name = m_flow.memory().arrays[array].name;
            const Bytes bytes = wanted.back().end();
            const Bytes agreed = agreeingBytes({wanted, 0}, {found, 0}, bytes, m_start.slack);
            if (agreed < bytes)
                return fmt::format(
                    "At the end, {} holds {}, but it must hold {}. Check the ranges of the copy "
                    "into {}, and that it comes after the work.",
                    describePlace(name, agreed), m_start.describe(found, agreed),
                    m_start.describe(wanted, agreed), name);
            const auto staysOnGpu = [&](const Stretch& each) {
                const Stretch& original = stretchAt(wanted, each.offset);
                return each.isOnGpu && original.source.hasPositions() && !original.isOnGpu;
            };
            if (std::ranges::any_of(found, staysOnGpu))
                return fmt::format(
                    "The results in {0} are managed memory, and stay on the GPU. Bring them back "
                    "with cudaMemPrefetchAsync({0}, host) or hostRead({0}).",
                    name);
        }
        return std::nullopt;
    }

    std::optional<std::string> findMissingCopy() const
    {
        const std::optional<Delivery> missing =
            findUndelivered(m_start.flow.unusedDeliveries(), m_flow.deliveries(), m_start.slack);
        if (!missing)
            return std::nullopt;
        return fmt::format(
            "The starting script's {} brings {} to {}, and yours leaves some of that out. Put it "
            "back.",
            describeCall(m_start.flow.program(), missing->stretch.writer),
            m_start.describe({missing->stretch}, missing->stretch.offset), describeSide(missing->side));
    }

    /// Copies that serve nothing could meet a goal of overlap.
    std::optional<std::string> findExtraCopy() const
    {
        std::vector<Delivery> unused = m_flow.unusedDeliveries();
        std::erase_if(unused, [&](const Delivery& each) {
            return std::holds_alternative<program::Memset>(m_answer.calls[each.stretch.writer].action);
        });
        const std::optional<Delivery> extra =
            findUndelivered(unused, m_start.flow.deliveries(), m_start.slack);
        if (!extra)
            return std::nullopt;
        return fmt::format(
            "{} brings data to {} that nothing uses, and the starting script has no such copy. "
            "Remove it.",
            describeCall(m_answer, extra->stretch.writer), describeSide(extra->side));
    }

    const StartingWork& m_start;
    const Program& m_answer;
    Flow m_flow;
    StepMatcher m_matcher;
    std::vector<LaunchPair> m_launches;
    std::size_t m_progress = 0;
};

std::string describeMissingArray(const Array& array)
{
    return fmt::format(
        "The starting script keeps data in {}, which is {} on {}, and yours has no such buffer. "
        "Declare it there again.",
        array.name, formatBytes(array.bytes), describeSide(array.side));
}

} // namespace
} // namespace samework

WorkComparison compareWork(const Program& start, const Program& answer, const std::stop_token& stop)
{
    using namespace samework;
    if (answer.gpus().size() > start.gpus().size())
        return {
            fmt::format("The starting script has {}, and yours has {}. Keep its \"devices\" as they were.",
                        counted(std::ssize(start.gpus()), "GPU"), answer.gpus().size())};
    Effort effort(stop);
    WorkComparison closest;
    std::size_t furthest = 0;
    for (const ClauseOrder order : {ClauseOrder::AsWritten, ClauseOrder::ByName}) {
        const StartingWork work(start, order, effort);
        const MemoryMatches matches = matchMemory(work.flow.memory(), work.neededArrays(), answer);
        if (matches.maps.empty())
            return {describeMissingArray(work.flow.memory().arrays[matches.missing])};
        for (const MemoryMap& memory : matches.maps) {
            Comparison comparison(work, answer, memory, order, effort);
            const std::optional<std::string> difference = comparison.run();
            if (!difference)
                return {"", widenLaunches(start, answer, comparison.launches())};
            if (closest.difference.empty() || comparison.progress() > furthest)
                closest.difference = *difference;
            furthest = std::max(furthest, comparison.progress());
        }
    }
    return closest;
}

} // namespace warpline::lessons
