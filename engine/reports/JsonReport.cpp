#include "engine/reports/JsonReport.h"

#include "engine/analysis/RaceFindings.h"
#include "engine/base/Text.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/AnalysisReport.h"
#include "engine/reports/Headline.h"
#include "engine/reports/OccupancyReport.h"
#include "engine/reports/ProgramJson.h"
#include "engine/reports/WhatIfReport.h"
#include "engine/reports/steps/StepsReport.h"

#include <nlohmann/json.hpp>

namespace warpline::json {
namespace {

using Json = nlohmann::ordered_json;

std::string printed(const Json& object)
{
    return object.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json knobsOf(const Experiment& experiment)
{
    Json knobs;
    for (const Experiment::Setting& setting : experiment.settings())
        std::visit([&](const auto& value) { knobs[std::string(setting.knob->name)] = value; }, setting.value);
    return knobs;
}

void addAnalysis(const Result& result, Json& object)
{
    const Analysis& analysis = result.analysis;
    const Summary& summary = analysis.summary;
    object.update({{"kernels", summary.kernels},
                   {"copies", summary.copies},
                   {"memsets", summary.memsets},
                   {"peer_copies", summary.peerCopies},
                   {"host_functions", summary.hostFunctions},
                   {"devices", summary.devices},
                   {"streams", summary.streams},
                   {"kernel_ns", summary.kernelTime},
                   {"copy_ns", summary.copyTime},
                   {"host_function_ns", summary.hostFunctionTime},
                   {"span_ns", summary.span},
                   {"copy_kernel_overlap_ns", summary.copyKernelOverlap},
                   {"engines", Json::array()},
                   {"findings", Json::array()}});
    for (const EngineUse& use : summary.engines) {
        object["engines"].push_back({{"gpu", use.gpu},
                                     {"engine", nameOf(use.engine)},
                                     {"busy_ns", use.busy},
                                     {"busy", summary.shareOf(use.busy)}});
    }
    if (const auto& kernel = analysis.occupancy) {
        object["occupancy"] = occupancyOf(questionAbout(kernel->capability, kernel->shape.block));
        object["occupancy"]["kernel"] = kernel->kernel;
    }
    addTime(analysis, object);
    for (std::size_t i = 0; i < analysis.findings.size(); ++i) {
        const Finding& finding = analysis.findings[i];
        Json entry{{"id", finding.id},
                   {"warning", finding.isWarning},
                   {"title", finding.title},
                   {"text", finding.text}};
        addGain(finding, entry);
        for (const SourceLocation& location : finding.locations)
            addLocation(*result.run, location, entry["locations"].emplace_back());
        if (const std::optional<Suggestion>& suggestion = result.suggestions[i])
            entry["try"] = {{"knobs", knobsOf(suggestion->experiment)},
                            {"predicted_speed_up", suggestion->speedUp}};
        object["findings"].push_back(entry);
    }
}

void addTotals(const Result& result, Json& object)
{
    constexpr std::array<const char*, groupingCount> names{"by_kernel", "by_copy", "by_call", "by_range",
                                                           "by_host_function"};
    for (const Grouping grouping : IdRange<Grouping>{groupingCount}) {
        Json& list = object[names.at(indexOf(grouping))];
        list = Json::array();
        for (const Total& total : result.analysis.totals.at(indexOf(grouping))) {
            Json& entry = list.emplace_back(Json{{"name", total.name},
                                                 {"count", total.count},
                                                 {"total_ns", total.time},
                                                 {"mean_ns", total.mean()},
                                                 {"min_ns", total.shortest},
                                                 {"max_ns", total.longest}});
            if (grouping == Grouping::Copies)
                entry["bytes"] = total.bytes;
            if (total.occupancy)
                entry["occupancy"] = *total.occupancy;
        }
    }
    addKernelCounts(result, object["by_kernel"]);
    addRangeTotals(result, object);
}

void addRaces(const Result& result, Json& object)
{
    const Run& run = *result.run;
    for (const Race& race : std::span(result.races).first(std::min<std::size_t>(result.races.size(), 100))) {
        const auto callOf = [&](CallId id) {
            const Call& call = run.program.calls[id];
            Json entry{{"call", id}, {"label", run.program.labelOf(call)}};
            addLocation(run, run.program.locations[call.statement], entry);
            return entry;
        };
        object["races"].push_back({{"buffer", run.program.buffers[race.buffer].name},
                                   {"first", callOf(race.first)},
                                   {"second", callOf(race.second)}});
    }
    for (const UncheckedLaunches& each : byStatement(run.program, result.unchecked))
        object["unchecked_launches"].push_back(
            {{"label", each.label}, {"line", each.line}, {"count", each.count}});
}

Json runOf(const Result& result)
{
    const Run& run = *result.run;
    Json object{{"source", nameOf(run.trace.source)}, {"device", run.device.name}};
    if (!run.host.empty())
        object["host"] = run.host;
    if (const CaptureFile* file = run.captureFile()) {
        std::int64_t skipped = 0;
        for (const auto& each : file->skipped)
            skipped += each.second;
        object.update({{"file", file->fileName},
                       {"format", file->format},
                       {"clock_ns", file->clock},
                       {"skipped", skipped},
                       {"skipped_by_reason", file->skipped}});
    } else {
        if (run.hasKnobs())
            object["knobs"] = knobsOf(run.experiment());
        addProgram(run, object);
        object.update(
            {{"total_ns", run.totalTime()}, {"repeats_ns", run.repeatTimes}, {"timing", nameOf(run.timing)}});
    }
    if (run.hasProgram())
        object["device_bytes"] = run.program.deviceBytes(run.program.gpus().front());
    object["notes"] = run.notes;
    if (run.trace.source == Source::Measured)
        object["id"] = run.id;
    if (const auto& bandwidth = result.bandwidth)
        object.update({{"bandwidth_gbps", bandwidth->rate},
                       {"peak_gbps", bandwidth->peak},
                       {"peak_share", bandwidth->share()}});
    if (const auto& blocks = result.blocks) {
        object["blocks"] = {
            {"count", blocks->blocks},
            {"sampled_every", blocks->every},
            {"length_ns", blocks->length},
            {"achieved_occupancy", blocks->achievedOccupancy(run.device.architecture())},
            {"active_sm_share", blocks->activeShare()},
            {"most_per_sm", blocks->maxResident},
            {"limit_per_sm", computeOccupancy(run.device.architecture(), blocks->resources).blocksPerSm},
            {"registers", blocks->resources.registersPerThread}};
    }
    if (const auto& part = result.part)
        object["part"] = {{"text", describe(run.trace, part->focus)},
                          {"start_ns", part->extent.start},
                          {"end_ns", part->extent.end}};
    for (const TimerReading& reading : run.readings) {
        constexpr std::array kinds{"cpu", "events", "query"};
        Json& entry = object["timers"].emplace_back(Json{
            {"kind", kinds.at(indexOf(reading.kind))}, {"name", reading.name}, {"ready", reading.isReady}});
        if (reading.isReady && reading.kind != TimerReading::Kind::Query)
            entry["ns"] = reading.time;
    }
    addSteps(result, object);
    addRaces(result, object);
    if (run.verification)
        object["verified"] = run.verification->checked > 0 ? Json(run.verification->passed()) : Json();
    if (run.failedVerification())
        object["mismatch"] = run.verification->firstMismatch;
    if (run.tracedTime)
        object["traced_ns"] = *run.tracedTime;
    if (result.predictedTime) {
        constexpr std::array bases{"nominal", "first-use", "calibration"};
        object["predicted_ns"] = *result.predictedTime;
        object["predicted_from"] = bases.at(indexOf(result.predictionBasis));
    }
    if (result.textbookTime)
        object["textbook_ns"] = *result.textbookTime;
    if (result.predictedSpan)
        object["predicted_span_ns"] = *result.predictedSpan;
    addAnalysis(result, object);
    if (run.sourceProgram() != nullptr)
        addTotals(result, object);
    return object;
}

Json comparedRun(const Result& result, const Result* baseline)
{
    Json object = runOf(result);
    if (baseline != nullptr) {
        const std::optional<double> gain = speedUpOf(result, *baseline);
        object["speed_up"] = gain ? Json(*gain) : Json();
        addComparison(result, *baseline, object);
        object["baseline"] = runOf(*baseline);
    }
    return object;
}

Json correlationOf(const Correlation& correlation)
{
    Json object{{"id", correlation.run->id},
                {"repeat", correlation.repeat},
                {"matched", correlation.matched()},
                {"unmatched", correlation.unmatched.size()},
                {"only_in_nsys", correlation.onlyInNsys},
                {"clock_ns", correlation.clock},
                {"differences", Json::array()},
                {"twins", Json::array()},
                {"unmatched_operations", Json::array()}};
    for (const KindError& each : correlation.errors) {
        object["differences"].push_back({{"kind", nameOf(each.kind)},
                                         {"count", each.count},
                                         {"nsys_ns", each.nsysDuration},
                                         {"error_ns", each.durationError},
                                         {"error", each.relativeError},
                                         {"bias_ns", each.bias},
                                         {"start_error_ns", each.startError}});
    }
    for (const Twin& twin : correlation.twins) {
        const Operation& theirs = correlation.aligned->trace.operations[twin.theirs];
        Json& entry = object["twins"].emplace_back(Json{{"label", correlation.aligned->trace.labelOf(theirs)},
                                                        {"kind", nameOf(theirs.kind)},
                                                        {"nsys_start_ns", theirs.start},
                                                        {"nsys_duration_ns", theirs.duration()}});
        if (isSet(twin.own)) {
            const Operation& own = correlation.run->trace.operations[twin.own];
            entry.update({{"start_ns", own.start}, {"duration_ns", own.duration()}});
        }
    }
    for (const Unmatched& each : correlation.unmatched)
        object["unmatched_operations"].push_back({{"label", each.label}, {"reason", each.reason}});
    if (const auto& graph = correlation.graph)
        object["graph"] = {{"operations", graph->operations},
                           {"span_ns", graph->ownSpan},
                           {"nsys_span_ns", graph->nsysSpan}};
    return object;
}

} // namespace

std::string runReport(const Result& result, const Result* baseline, const WhatIf* whatIf)
{
    Json object = comparedRun(result, baseline);
    if (whatIf != nullptr)
        object["what_if"] = whatIfOf(*whatIf);
    return printed(object);
}

std::string fileReport(const Result& result, const Result* baseline, const FileFacts& file,
                       const WhatIf* whatIf)
{
    Json object = comparedRun(result, baseline);
    object.update(
        {{"run", file.run}, {"runs", file.runs}, {"name", file.name}, {"session_notes", file.notes}});
    if (whatIf != nullptr)
        object["what_if"] = whatIfOf(*whatIf);
    addTotals(result, object);
    return printed(object);
}

std::string correlationReport(const std::vector<Correlation>& correlations)
{
    std::int64_t matched = 0;
    std::size_t unmatched = 0;
    Json runs = Json::array();
    for (const Correlation& each : correlations) {
        matched += each.matched();
        unmatched += each.unmatched.size();
        runs.push_back(correlationOf(each));
    }
    return printed({{"matched", matched}, {"unmatched", unmatched}, {"runs", runs}});
}

std::string profileReport(const Result& result, const Correlation* correlation, const std::string& reportPath)
{
    Json object = runOf(result);
    object["report"] = reportPath;
    if (correlation != nullptr)
        object["correlation"] = correlationOf(*correlation);
    addTotals(result, object);
    return printed(object);
}

std::string deviceReport(const DeviceList& devices)
{
    Json object{{"gpus", Json::array()}, {"profiles", Json::array()}};
    if (devices.gpus.empty())
        object["why_no_gpu"] = devices.whyNoGpu;
    for (const Gpu& gpu : devices.gpus) {
        Json entry{{"ordinal", gpu.ordinal}, {"name", gpu.profile.name}};
        for (const DeviceProperty& property : gpu.properties)
            std::visit([&](const auto& value) { entry[property.key] = value; }, property.value);
        object["gpus"].push_back(entry);
    }
    for (const Gpu& gpu : devices.withoutCode)
        object["without_code"].push_back(
            {{"ordinal", gpu.ordinal}, {"name", gpu.profile.name}, {"why", gpu.whyNoCode}});
    for (const std::string_view name : builtInProfileNames()) {
        const DeviceProfile& profile = builtInProfile(name);
        object["profiles"].push_back({{"id", name},
                                      {"name", profile.name},
                                      {"compute_capability", toString(profile.capability)},
                                      {"sms", profile.sms},
                                      {"copy_engines", profile.copyEngines}});
    }
    return printed(object);
}

std::string sweepEntry(const SweepPoint& point)
{
    Json entry = point.result ? runOf(*point.result) : Json::object();
    for (const auto& [name, value] : point.settings)
        entry["settings"][name] = printable(value);
    if (!point.result && point.settings.empty())
        entry["knobs"] = knobsOf(point.experiment);
    if (!point.result)
        entry["error"] = point.error;
    return printed(entry);
}

std::string sweepReport(const std::vector<std::string>& entries)
{
    // The entries stay text, which takes a fraction of the memory of a tree.
    std::string text = "{\n  \"points\": [";
    for (const std::string& entry : entries) {
        for (const std::string_view line : split(trimmed(entry), '\n'))
            text += fmt::format("\n    {}", line);
        if (&entry != &entries.back())
            text += ',';
    }
    return text + "\n  ]\n}\n";
}

} // namespace warpline::json
