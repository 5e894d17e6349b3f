#include "engine/files/session/RunJson.h"

#include "engine/files/session/ExecutionChecks.h"
#include "engine/files/session/Fields.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/program/Program.h"
#include "engine/run/Trace.h"
#include "engine/run/Validity.h"
#include "engine/workloads/Workloads.h"

#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>

namespace warpline::stored {

using Json = nlohmann::json;

namespace {

/// Rows travel as arrays. Each list of fields serves both directions.
template <class List>
Json encodeRows(const List& rows)
{
    Json list = Json::array();
    for (const auto& row : rows)
        list.push_back(
            std::apply([](const auto&... field) { return Json::array({field...}); }, fieldsOf(row)));
    return list;
}

template <class Row>
std::vector<Row> decodeRows(const Json& list)
{
    std::vector<Row> rows;
    for (const Json& values : list) {
        std::size_t i = 0;
        std::apply([&](auto&... field) { (values.at(i++).get_to(field), ...); },
                   fieldsOf(rows.emplace_back()));
    }
    return rows;
}

bool isPossible(const BlockTrace& trace)
{
    const auto within = [](std::int64_t value, std::int64_t least, std::int64_t most) {
        return value >= least && value <= most;
    };
    const BlockResources& block = trace.resources;
    const auto fits = [&](const BlockRecord& each) {
        return each.sm < trace.sms && within(each.end, 0, trace.length) && within(each.start, 0, each.end);
    };
    return within(block.threads, 1, 1024) && within(block.registersPerThread, 0, 256) &&
           within(block.shared, 0, gib) && within(block.barriers, 0, 16) &&
           within(trace.blocks, 1, limits::blocks) && within(trace.every, 1, limits::blocks) &&
           within(trace.sms, 1, 4096) && within(trace.length, 0, limits::length) && trace.blockTime >= 0 &&
           trace.activeSmTime >= 0 && within(trace.maxResident, 0, 4096) &&
           std::ssize(trace.records) <= 2 * maxBlockRecords && std::ranges::all_of(trace.records, fits);
}

void requireConsistent(const Run& run)
{
    const auto isTime = [](Nanoseconds time) { return time >= 0 && time <= limits::length; };
    const auto isReading = [](const TimerReading& each) {
        return each.kind <= TimerReading::Kind::Query && each.time > -limits::length &&
               each.time <= limits::length;
    };
    const bool timesFit = !run.repeatTimes.empty() && std::ranges::all_of(run.repeatTimes, isTime) &&
                          isTime(run.tracedTime.value_or(0)) && run.timing <= BarTiming::Nsys &&
                          std::ranges::all_of(run.readings, isReading);

    bool originFits = run.trace.source != Source::Imported;
    if (const CaptureFile* file = run.captureFile()) {
        const auto isCount = [&](const auto& entry) { return isTime(entry.second); };
        // A what-if's prediction is simulated, and has no Program either.
        originFits = run.trace.source != Source::Measured && !run.hasProgram() && !run.execution &&
                     std::ranges::all_of(file->skipped, isCount) &&
                     file->clock / 2 < std::numeric_limits<Nanoseconds>::max() / 3;
    }

    if (run.sourceProgram() != nullptr)
        originFits = originFits && run.execution != nullptr;

    // A person's own code brings its own checks.
    const bool hasRightVerification =
        run.execution != nullptr || run.verification.has_value() == (run.trace.source == Source::Measured);
    const Verification check = run.verification.value_or(Verification{});
    const bool verificationFits = hasRightVerification && check.wrong >= 0 && check.checked >= 0;
    if (!timesFit || !originFits || !verificationFits)
        failDamaged("a run's figures contradict each other");
}

Snapshot decodeSnapshot(const std::string& text)
{
    Snapshot snapshot;
    if (text.size() != 2 * snapshot.cells.size())
        failDamaged("it holds an impossible snapshot");
    std::ranges::copy(fromHex(text), snapshot.cells.begin());
    return snapshot;
}

Json encodeTrace(const Trace& trace)
{
    return {{"source", trace.source},
            {"devices", encodeRows(trace.devices)},
            {"streams", encodeRows(trace.streams)},
            {"threads", encodeRows(trace.threads)},
            {"names", std::vector(trace.names.begin(), trace.names.end())},
            {"shapes", encodeRows(trace.shapes)}};
}

Trace decodeTrace(const Json& object)
{
    return {.source = object.at("source"),
            .devices = decodeRows<TraceDevice>(object.at("devices")),
            .streams = Table<StreamId, Stream>(decodeRows<Stream>(object.at("streams"))),
            .names = Table<NameId, std::string>(object.at("names").get<std::vector<std::string>>()),
            .shapes = Table<ShapeId, LaunchShape>(decodeRows<LaunchShape>(object.at("shapes"))),
            .threads = decodeRows<Thread>(object.at("threads"))};
}

} // namespace

std::string toHex(std::string_view bytes)
{
    std::string text;
    boost::algorithm::hex_lower(bytes.begin(), bytes.end(), std::back_inserter(text));
    return text;
}

std::string fromHex(const std::string& text)
try {
    return boost::algorithm::unhex(text);
} catch (const boost::algorithm::hex_decode_error&) {
    failDamaged("it holds text in place of hexadecimal digits");
}

Json encodeKnobs(const Experiment& experiment)
{
    Json knobs = Json::object();
    for (const auto& [name, value] : savedForm(experiment))
        knobs[name] = value;
    return knobs;
}

Experiment decodeKnobs(const Json& object)
{
    const auto texts = object.get<std::map<std::string, std::string>>();
    return makeExperiment({texts.begin(), texts.end()});
}

Json encodeProfile(const DeviceProfile& profile)
{
    return Json::parse(serializeProfile(profile));
}

DeviceProfile decodeProfile(const Json& object)
{
    return parseProfile(object.dump());
}

Json encodeSource(const SourceProgram& source)
{
    return {{"files", source.files},
            {"include_folders", source.includeFolders},
            {"defines", source.defines},
            {"arguments", source.arguments},
            {"time_budget_ns", source.timeBudget},
            {"time_limit_ns", source.timeLimit},
            {"pipeline", source.pipeline}};
}

SourceProgram decodeSource(const Json& object)
{
    SourceProgram source{object.at("files"),     object.at("include_folders"), object.at("defines"),
                         object.at("arguments"), object.at("time_budget_ns"),  object.at("time_limit_ns"),
                         object.at("pipeline")};
    const auto isTime = [](Nanoseconds time) { return time >= 0 && time <= limits::length; };
    if (source.files.empty() || !isTime(source.timeBudget) || !isTime(source.timeLimit))
        failDamaged("it holds an impossible program");
    // This checks the knobs.
    makeExperiment(source.pipeline);
    return source;
}

Json encodeOutline(const Run& run)
{
    Json object{{"id", run.id},
                {"repeats_ns", run.repeatTimes},
                {"timing", run.timing},
                {"caveats", run.notes},
                {"trace", encodeTrace(run.trace)}};
    if (const CaptureFile* origin = run.captureFile()) {
        object["origin"] = {{"file", origin->fileName},
                            {"format", origin->format},
                            {"clock_ns", origin->clock},
                            {"skipped", origin->skipped},
                            {"device", run.device.name}};
    } else if (const SourceProgram* source = run.sourceProgram()) {
        object["source"] = encodeSource(*source);
        object["profile"] = encodeProfile(run.device);
    } else {
        object["knobs"] = encodeKnobs(run.experiment());
        object["profile"] = encodeProfile(run.device);
    }
    if (const auto& execution = run.execution)
        object["execution"] = {{"ending", execution->ending},
                               {"exit_status", execution->exitStatus},
                               {"sampled", execution->isSampled}};
    if (run.blocks)
        object["blocks"]["launch"] = encodeRows(std::span(&*run.blocks, 1)).front();
    if (!run.host.empty())
        object["host"] = run.host;
    if (run.calibration)
        object["calibration"] = encodeProfile(*run.calibration);
    if (!run.readings.empty())
        object["readings"] = encodeRows(run.readings);
    for (const Snapshot& snapshot : run.snapshots)
        object["snapshots"].push_back(toHex(std::string(snapshot.cells.begin(), snapshot.cells.end())));
    if (run.tracedTime)
        object["traced_ns"] = *run.tracedTime;
    if (const auto& check = run.verification)
        object["verification"] = {
            {"checked", check->checked}, {"wrong", check->wrong}, {"first", check->firstMismatch}};
    return object;
}

Run decodeOutline(const Json& object)
{
    Run run{.id = object.at("id"),
            .repeatTimes = object.at("repeats_ns"),
            .timing = object.at("timing"),
            .notes = object.at("caveats"),
            .trace = decodeTrace(object.at("trace"))};
    if (const auto origin = object.find("origin"); origin != object.end()) {
        run.origin = CaptureFile{origin->at("file"), origin->at("format"), origin->at("clock_ns"),
                                 origin->at("skipped")};
        run.device.name = origin->at("device");
    } else if (object.contains("source")) {
        run.origin = decodeSource(object["source"]);
        run.device = decodeProfile(object.at("profile"));
    } else {
        run.origin = decodeKnobs(object.at("knobs"));
        run.device = decodeProfile(object.at("profile"));
    }
    if (const auto brief = object.find("execution"); brief != object.end())
        run.execution = std::make_shared<const Execution>(Execution{.ending = brief->at("ending"),
                                                                    .exitStatus = brief->at("exit_status"),
                                                                    .isSampled = brief->at("sampled")});
    if (const auto blocks = object.find("blocks"); blocks != object.end()) {
        run.blocks = decodeRows<BlockTrace>(Json::array({blocks->at("launch")})).front();
        // Only format 1 has them here.
        run.blocks->records = decodeRows<BlockRecord>(blocks->value("records", Json::array()));
    }
    run.host = object.value("host", "");
    if (object.contains("calibration"))
        run.calibration = decodeProfile(object["calibration"]);
    run.readings = decodeRows<TimerReading>(object.value("readings", Json::array()));
    for (const Json& text : object.value("snapshots", Json::array()))
        run.snapshots.push_back(decodeSnapshot(text));
    if (object.contains("traced_ns"))
        run.tracedTime = object["traced_ns"].get<Nanoseconds>();
    if (const auto check = object.find("verification"); check != object.end())
        run.verification = Verification{check->at("checked"), check->at("wrong"), check->at("first")};
    return run;
}

Run completed(Run run)
{
    requireValid(run.trace);
    requireConsistent(run);
    if (run.hasProgram())
        requireValid(run.program);
    const auto namesOtherFile = [](const SourceLocation& location) { return location.file != 0; };
    if (run.execution)
        requireValid(*run.execution, run.program);
    else if (std::ranges::any_of(run.program.locations, namesOtherFile))
        failDamaged("its program names a file that it lacks");
    if (run.blocks && (!run.hasKnobs() || !isPossible(*run.blocks)))
        failDamaged("it holds an impossible block");
    run.trace.projections = projectRanges(run.trace);
    return run;
}

} // namespace warpline::stored
