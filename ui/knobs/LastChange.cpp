#include "ui/knobs/LastChange.h"

#include "engine/base/Text.h"
#include "engine/workloads/Workloads.h"
#include "ui/Text.h"
#include "ui/Widgets.h"

namespace warpline::ui {
namespace {

/// A line never breaks between the number and its unit.
std::string unbrokenDuration(Nanoseconds time)
{
    return qt(formatDuration(time)).replace(' ', QChar::Nbsp).toStdString();
}

/// One engine's view of a run. The four parts add up to the run's length.
struct EngineTimes {
    Nanoseconds beforeFirst = 0;
    Nanoseconds busy = 0;
    Nanoseconds gaps = 0;
    Nanoseconds afterLast = 0;
};

std::optional<EngineTimes> timesOf(const Result& result, const EngineKey& engine)
{
    const Trace& trace = result.run->trace;
    const auto use = std::ranges::find(
        result.whole.engines, engine, [](const EngineUse& each) { return EngineKey(each.gpu, each.engine); });
    if (use == result.whole.engines.end() || use->busy == 0)
        return std::nullopt;
    Interval active{result.whole.length, 0};
    for (const Operation& operation : trace.operations) {
        if (engineKeyOf(trace, operation) == engine)
            active = {std::min(active.start, operation.start), std::max(active.end, operation.end)};
    }
    return EngineTimes{active.start, use->busy, active.length() - use->busy,
                       result.whole.length - active.end};
}

bool hasSmallerChunks(const Run& before, const Run& now)
{
    return workloadOf(now.experiment()).isPipeline &&
           now.experiment().number(knobs::chunks) > before.experiment().number(knobs::chunks);
}

/// Names the part of the busiest engine's time that did most for the change in the total.
std::string reasonForChange(const Result& before, const Result& now, bool isSame)
{
    const std::optional<EngineUse> busiest = now.whole.busiest();
    if (!busiest || busiest->busy == 0)
        return {};
    const std::string_view engine = nameOf(busiest->engine);
    const std::optional<EngineTimes> was = timesOf(before, {busiest->gpu, busiest->engine});
    const std::optional<EngineTimes> is = timesOf(now, {busiest->gpu, busiest->engine});
    if (isSame || !was || !is)
        return fmt::format("The {} engine is the busiest, with work for {} of the run.", engine,
                           formatPercent(now.whole.shareOf(busiest->busy)));

    using Part = std::pair<Nanoseconds EngineTimes::*, const char*>;
    constexpr std::array parts{
        Part{&EngineTimes::beforeFirst, "The {0} engine starts after {1}, where it started after {2}."},
        Part{&EngineTimes::busy, "The {0} engine has {1} of work, where it had {2}."},
        Part{&EngineTimes::gaps, "The {0} engine waits for {1} between operations, where it waited for {2}."},
        Part{&EngineTimes::afterLast,
             "After the {0} engine is done, the rest takes {1}, where it took {2}."}};
    const Nanoseconds direction = now.run->totalTime() < before.run->totalTime() ? -1 : 1;
    const auto& [part, sentence] = *std::ranges::max_element(
        parts, {}, [&](const Part& each) { return direction * ((*is).*each.first - (*was).*each.first); });
    std::string reason = fmt::format(fmt::runtime(sentence), engine, unbrokenDuration((*is).*part),
                                     unbrokenDuration((*was).*part));
    if (part == &EngineTimes::afterLast && direction < 0 && hasSmallerChunks(*before.run, *now.run))
        reason += " The last chunk is smaller.";
    return reason;
}

/// "Chunks 8 → 16"
std::string describeTurn(const Experiment& before, const Experiment& now)
{
    std::vector<std::string> turns;
    for (const auto& [knob, value] : now.settings()) {
        if (value != before.value(*knob))
            turns.push_back(fmt::format("{}: {} → {}", knob->label, knob->display(before.value(*knob)),
                                        knob->display(value)));
    }
    return turns.size() == 1 ? turns.front() : counted(std::ssize(turns), "knob") + " changed";
}

bool differOnlyInKnobs(const Run& one, const Run& other)
{
    return one.hasKnobs() && other.hasKnobs() && !hasSourceText(one.experiment()) &&
           one.experiment().choice(knobs::workload) == other.experiment().choice(knobs::workload) &&
           one.trace.source == other.trace.source && one.device == other.device;
}

} // namespace

LastChange::LastChange(const ExperimentModel& experiment, const SceneModel& scene)
    : m_verdict(wrapping(headingLabel(), "Last change")), m_reason(wrapping(plainLabel(), "Why it changed"))
{
    setProperty("tinted", true);
    m_reason->setAlignment(Qt::AlignTop);
    followType(*m_reason, [this] { m_reason->setMinimumHeight(5 * m_reason->fontMetrics().lineSpacing()); });
    setContents(*this, {9, 7, 6, 5}, vbox({{m_verdict}, {m_reason}}, 3));
    connect(&experiment, &ExperimentModel::draggingChanged, this, [this] { m_dragHasStart = false; });
    connect(&scene, &SceneModel::changed, this, [this, &experiment, &scene] {
        if (!scene.current() || scene.current()->unfocused == m_now)
            return;
        // Going to a kept run is no turn of a knob.
        if (scene.isStored())
            m_now = nullptr;
        takeResult(scene.current()->unfocused, experiment.isDragging());
    });
}

void LastChange::takeResult(const ResultPtr& result, bool isDragging)
{
    const ResultPtr previous = std::exchange(m_now, result);
    if (!previous || !differOnlyInKnobs(*previous->run, *result->run)) {
        m_before = nullptr;
    } else if (previous->run->experiment() != result->run->experiment() && !m_dragHasStart) {
        m_before = previous;
        m_dragHasStart = isDragging;
    }
    if (m_before)
        showChange();
    emit changed();
}

void LastChange::showChange()
{
    const Nanoseconds was = m_before->run->totalTime();
    const Nanoseconds is = m_now->run->totalTime();
    const bool isSame = std::abs(ratio(is, was) - 1) < 0.005;
    std::string times = fmt::format("It still takes {}.", formatDuration(is));
    if (!isSame)
        times = fmt::format("{}: {} → {}.", is < was ? "Faster" : "Slower", formatDuration(was),
                            formatDuration(is));
    m_verdict->setText(qt(describeTurn(m_before->run->experiment(), m_now->run->experiment())));
    m_reason->setText(qt(times + '\n' + reasonForChange(*m_before, *m_now, isSame)));
}

} // namespace warpline::ui
