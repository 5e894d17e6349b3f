#include "engine/lessons/grading/ProgramGrader.h"

#include "engine/analysis/ProgramFindings.h"

namespace warpline::lessons {
namespace {

bool passesItsOwnCheck(const Run& run)
{
    const Execution& execution = *run.execution;
    return execution.ending == Ending::Exited && execution.exitStatus == 0;
}

std::string describeFailure(const Run& run)
{
    const std::string reason = whyUnfinished(run);
    return reason.empty() ? describeEnding(run) : reason;
}

} // namespace

ProgramGrader::ProgramGrader(Challenge challenge, ProgramRunner runner, const std::stop_token& stop)
    : m_challenge(std::move(challenge)), m_runner(std::move(runner))
{
    const ProgramFile& program = m_challenge.program.value();
    ObservedRun start = run({{program.name, program.text}}, stop);
    m_start = analyzeRun(start.run, nullptr, stop);
    if (passesItsOwnCheck(*start.run)) {
        m_reference = referenceWorkOf("the starting program", std::move(start), m_challenge.programRules);
        return;
    }
    const std::optional<ProgramFile>& solution = m_challenge.programSolution;
    if (!solution || start.run->execution->ending != Ending::Exited)
        fail(ErrorKind::File,
             "The assignment cannot be graded. Its starting program must run to its end, and must exit with "
             "status 0 unless the lesson has a solution. {}",
             describeFailure(*start.run));
    ObservedRun solved = run({{solution->name, solution->text}}, stop);
    if (!passesItsOwnCheck(*solved.run))
        fail(ErrorKind::File, "The assignment cannot be graded, since its solution fails. {}",
             describeFailure(*solved.run));
    m_reference = referenceWorkOf("the instructor's program", std::move(solved), m_challenge.programRules);
}

void ProgramGrader::requireRepeatable(const std::stop_token& stop) const
{
    const bool isStart = passesItsOwnCheck(*m_start->run);
    const ProgramFile& program = isStart ? *m_challenge.program : *m_challenge.programSolution;
    const ObservedRun again = run({{program.name, program.text}}, stop);
    if (!std::ranges::all_of(checkSameWork(m_reference, again, m_challenge.programRules), &Verdict::holds))
        fail(ErrorKind::File,
             "The assignment cannot be graded, since two runs of {} differ in their input or their results. "
             "Give its random numbers a fixed seed. If it adds floats with atomics, give the challenge a "
             "\"tolerance:\".",
             m_reference.name);
}

ObservedRun ProgramGrader::run(std::vector<SourceFile> files, const std::stop_token& stop) const
{
    return m_runner({std::move(files), m_challenge.programRules.arguments, m_challenge.start.device.value()},
                    stop);
}

Grade ProgramGrader::grade(std::vector<SourceFile> files, const std::stop_token& stop) const
{
    const ObservedRun answer = run(std::move(files), stop);
    if (std::string reason = whyUnfinished(*answer.run); !reason.empty())
        return {{{std::move(reason)}}, nullptr};

    const ResultPtr result = analyzeRun(answer.run, nullptr, stop);
    Grade graded{checkSoundness(*result, stop), result};
    const auto append = std::back_inserter(graded.checks);
    std::ranges::move(checkSameWork(m_reference, answer, m_challenge.programRules), append);
    std::ranges::move(verdictsOf(m_challenge.goals, {{"you", result}, {"start", m_start}}), append);
    return graded;
}

} // namespace warpline::lessons
