#include "engine/reports/RunJson.h"

#include "engine/base/Attempt.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/run/Projection.h"
#include "engine/run/Validity.h"
#include "engine/workloads/Workloads.h"

#include <nlohmann/json.hpp>

namespace warpline::stored {

using Json = nlohmann::json;

static auto fieldsOf(LaunchShape& s)
{
    return std::tie(s.kernel, s.grid, s.block.threads, s.block.registersPerThread, s.block.shared,
                    s.block.barriers, s.gridSides, s.blockSides);
}

static auto fieldsOf(BlockRecord& b)
{
    return std::tie(b.start, b.end, b.sm, b.parent);
}

static auto fieldsOf(BlockTrace& t)
{
    return std::tie(t.resources.threads, t.resources.registersPerThread, t.resources.shared,
                    t.resources.barriers, t.blocks, t.every, t.sms, t.length, t.blockTime, t.activeSmTime,
                    t.maxResident);
}

static auto fieldsOf(TimerReading& r)
{
    return std::tie(r.kind, r.name, r.isReady, r.time);
}

static auto fieldsOf(Stream& s)
{
    return std::tie(s.name, s.kind, s.priority, s.gpu, s.process);
}

static auto fieldsOf(Thread& t)
{
    return std::tie(t.name, t.process);
}

static auto fieldsOf(TraceDevice& d)
{
    return std::tie(d.ordinal, d.name, d.capability.major, d.capability.minor, d.sms, d.copyEngines,
                    d.concurrentKernels, d.kernelQueues, d.copiesInIssueOrder, d.delayedKernelSignals,
                    d.integrated);
}

namespace {

/// Rows travel as arrays. Each list of fields serves both directions.
template <class List>
Json encodeRows(const List& rows)
{
    Json list = Json::array();
    for (auto row : rows)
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

constexpr std::string_view hexDigits = "0123456789abcdef";

std::string encodeSnapshot(const Snapshot& snapshot)
{
    std::string text;
    for (const std::uint8_t cell : snapshot.cells)
        text += {hexDigits[cell / 16], hexDigits[cell % 16]};
    return text;
}

Snapshot decodeSnapshot(const std::string& text)
{
    Snapshot snapshot;
    if (text.size() != 2 * snapshot.cells.size() || text.find_first_not_of(hexDigits) != std::string::npos)
        fail(ErrorKind::File, "It is damaged: it holds an impossible snapshot.");
    for (std::size_t i = 0; i < snapshot.cells.size(); ++i)
        snapshot.cells.at(i) = hexDigits.find(text[2 * i]) * 16 + hexDigits.find(text[2 * i + 1]);
    return snapshot;
}

Json encodeTrace(const Trace& trace, bool withRows)
{
    Json object{{"source", trace.source},
                {"devices", encodeRows(trace.devices)},
                {"streams", encodeRows(trace.streams)},
                {"threads", encodeRows(trace.threads)},
                {"names", std::vector(trace.names.begin(), trace.names.end())},
                {"shapes", encodeRows(trace.shapes)}};
    if (withRows)
        object["rows"] = Json::array(
            {encodeRows(trace.operations), encodeRows(trace.hostCalls), encodeRows(trace.ranges)});
    return object;
}

Trace decodeTrace(const Json& object)
{
    Trace trace{.source = object.at("source"),
                .devices = decodeRows<TraceDevice>(object.at("devices")),
                .streams = Table<StreamId, Stream>(decodeRows<Stream>(object.at("streams"))),
                .names = Table<NameId, std::string>(object.at("names").get<std::vector<std::string>>()),
                .shapes = Table<ShapeId, LaunchShape>(decodeRows<LaunchShape>(object.at("shapes"))),
                .threads = decodeRows<Thread>(object.at("threads"))};
    if (const auto rows = object.find("rows"); rows != object.end()) {
        trace.operations = Table<OpId, Operation>(decodeRows<Operation>(rows->at(0)));
        trace.hostCalls = Table<HostCallId, HostCall>(decodeRows<HostCall>(rows->at(1)));
        trace.ranges = decodeRows<HostRange>(rows->at(2));
    }
    return trace;
}

} // namespace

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

Json encodeRun(const Run& run, Rows rows)
{
    Json object{{"id", run.id},
                {"repeats_ns", run.repeatTimes},
                {"timing", run.timing},
                {"caveats", run.notes},
                {"trace", encodeTrace(run.trace, rows == Rows::OfTrace)}};
    if (const auto& origin = run.origin) {
        object["origin"] = {{"file", origin->fileName},
                            {"format", origin->format},
                            {"clock_ns", origin->clock},
                            {"skipped", origin->skipped},
                            {"device", run.device.name}};
    } else {
        object["knobs"] = encodeKnobs(run.experiment);
        object["profile"] = encodeProfile(run.device);
    }
    if (run.blocks)
        object["blocks"] = {
            {"launch", encodeRows(std::span(&*run.blocks, 1)).front()},
            {"records", rows == Rows::OfBlocks ? encodeRows(run.blocks->records) : Json::array()}};
    if (!run.host.empty())
        object["host"] = run.host;
    if (!run.readings.empty())
        object["readings"] = encodeRows(run.readings);
    for (const Snapshot& snapshot : run.snapshots)
        object["snapshots"].push_back(encodeSnapshot(snapshot));
    if (run.tracedTime)
        object["traced_ns"] = *run.tracedTime;
    if (const auto& check = run.verification)
        object["verification"] = {
            {"checked", check->checked}, {"wrong", check->wrong}, {"first", check->firstMismatch}};
    return object;
}

Run decodeRun(const Json& object)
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
    } else {
        run.experiment = decodeKnobs(object.at("knobs"));
        run.device = decodeProfile(object.at("profile"));
    }
    if (const auto blocks = object.find("blocks"); blocks != object.end()) {
        run.blocks = decodeRows<BlockTrace>(Json::array({blocks->at("launch")})).front();
        run.blocks->records = decodeRows<BlockRecord>(blocks->at("records"));
    }
    run.host = object.value("host", "");
    run.readings = decodeRows<TimerReading>(object.value("readings", Json::array()));
    for (const Json& text : object.value("snapshots", Json::array()))
        run.snapshots.push_back(decodeSnapshot(text));
    if (object.contains("traced_ns"))
        run.tracedTime = object["traced_ns"].get<Nanoseconds>();
    if (const auto check = object.find("verification"); check != object.end())
        run.verification = Verification{check->at("checked"), check->at("wrong"), check->at("first")};
    return run;
}

RunPtr complete(Run run)
{
    requireValid(run.trace);
    if (run.blocks && (run.origin || !isPossible(*run.blocks)))
        fail(ErrorKind::File, "It is damaged: it holds an impossible block.");
    const auto isTime = [](Nanoseconds time) { return time >= 0 && time <= limits::length; };
    const auto isCount = [](const auto& entry) {
        return entry.second >= 0 && entry.second <= limits::length;
    };
    const auto isReading = [&](const TimerReading& each) {
        return each.kind <= TimerReading::Kind::Query &&
               (isTime(each.time) || (each.time < 0 && each.time > -limits::length));
    };
    const bool originFits =
        !run.origin || (std::ranges::all_of(run.origin->skipped, isCount) &&
                        run.origin->clock / 2 < std::numeric_limits<Nanoseconds>::max() / 3);
    if (run.repeatTimes.empty() || !std::ranges::all_of(run.repeatTimes, isTime) ||
        !isTime(run.tracedTime.value_or(0)) || run.timing > BarTiming::Nsys ||
        run.origin.has_value() != (run.trace.source == Source::Imported) || !originFits ||
        !std::ranges::all_of(run.readings, isReading) ||
        (run.verification && (run.verification->wrong < 0 || run.verification->checked < 0 ||
                              run.trace.source != Source::Measured)) ||
        (!run.verification && run.trace.source == Source::Measured))
        fail(ErrorKind::File, "It is damaged: a run's figures contradict each other.");
    run.trace.projections = projectRanges(run.trace);
    if (!run.origin)
        run.program = attempt([&] { return buildProgram(run.experiment, run.device); }).value_or(Program{});
    return std::make_shared<const Run>(std::move(run));
}

} // namespace warpline::stored
