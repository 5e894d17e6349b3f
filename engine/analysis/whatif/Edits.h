#pragma once

#include "engine/analysis/whatif/Change.h"
#include "engine/analysis/whatif/Steps.h"

// One function for each kind of Change. Each returns how many operations or calls it changed.
namespace warpline::whatif {

struct Edit {
    const Model& model;
    /// Its `call` is a row of the part's trace.
    const Change& change;
    Plan& plan;
    const Costs& costs;

    bool appliesTo(const Step& step) const { return !isSet(change.call) || step.call == change.call; }
};

std::int64_t speedUpKernel(const Edit& edit);
std::int64_t pinMemory(const Edit& edit);
std::int64_t changeLink(const Edit& edit);
std::int64_t removeFrees(const Edit& edit);
std::int64_t leaveDefaultStream(const Edit& edit);
std::int64_t splitIntoChunks(const Edit& edit);
std::int64_t removeWaits(const Edit& edit);
std::int64_t launchAsGraphs(const Edit& edit);

/// Marks the shapes whose kernel has this name, in any of its forms. If none has, it marks those whose name
/// contains it.
std::vector<bool> shapesCalled(const Trace& trace, std::string_view kernel);

/// The host's work before the call stays.
void removeCall(Step& step);
/// Makes a copy return as soon as it is issued.
void makeAsync(Step& step, const Costs& costs);

/// Adds non-blocking streams to a Plan, each beside one that it has.
class NewStreams {
public:
    explicit NewStreams(Plan& plan) : m_plan(plan) {}
    /// The same arguments give the same stream.
    StreamId beside(StreamId stream, const std::string& name);

private:
    Plan& m_plan;
    std::map<std::pair<StreamId, std::string>, StreamId> m_streams;
};

} // namespace warpline::whatif
