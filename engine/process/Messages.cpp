#include "engine/process/Messages.h"
#include "engine/reports/RunJson.h"

#include <nlohmann/json.hpp>

#include <charconv>

namespace warpline::messages {
namespace {

using Json = nlohmann::json;

using namespace stored;

Json encodeDevices(const DeviceList& devices)
{
    Json gpus = Json::array();
    for (const Gpu& gpu : devices.gpus) {
        Json properties = Json::array();
        for (const DeviceProperty& each : gpu.properties)
            std::visit(
                [&](const auto& value) {
                    properties.push_back(Json::array({each.key, each.label, value}));
                },
                each.value);
        gpus.push_back(
            {{"ordinal", gpu.ordinal}, {"profile", encodeProfile(gpu.profile)}, {"properties", properties}});
    }
    return {{"type", "device-list"}, {"gpus", gpus}, {"why_no_gpu", devices.whyNoGpu}};
}

DeviceList decodeDevices(const Json& object)
{
    DeviceList devices{{}, object.at("why_no_gpu")};
    for (const Json& entry : object.at("gpus")) {
        Gpu gpu{entry.at("ordinal"), decodeProfile(entry.at("profile"))};
        for (const Json& row : entry.at("properties")) {
            DeviceProperty property{row.at(0), row.at(1)};
            if (const Json& value = row.at(2); value.is_boolean())
                property.value = value.get<bool>();
            else if (value.is_string())
                property.value = value.get<std::string>();
            else
                property.value = value.get<std::int64_t>();
            gpu.properties.push_back(std::move(property));
        }
        devices.gpus.push_back(std::move(gpu));
    }
    return devices;
}

/// As JSON's own numbers, the many block records would take longer than the run.
Json encodeResult(const Run& run)
{
    Json object{{"type", "result"}, {"run", encodeRun(run, Rows::OfTrace)}};
    std::string records;
    for (const BlockRecord& each :
         run.blocks ? std::span(run.blocks->records) : std::span<const BlockRecord>())
        records += fmt::format("{} {} {} {} ", each.start, each.end, each.sm, each.parent);
    object["block_records"] = std::move(records);
    return object;
}

RunPtr decodeResult(const Json& object)
{
    Run run = decodeRun(object.at("run"));
    const auto& text = object.at("block_records").get_ref<const std::string&>();
    const char* end = text.data() + text.size();
    for (const char* next = text.data(); next != end && run.blocks;) {
        const auto take = [&](auto& field) {
            const auto [after, error] = std::from_chars(next, end, field);
            if (error != std::errc() || after == end)
                fail(ErrorKind::Worker, "A worker message is damaged: its blocks cannot be read.");
            next = after + 1;
        };
        BlockRecord& record = run.blocks->records.emplace_back();
        take(record.start);
        take(record.end);
        take(record.sm);
        take(record.parent);
    }
    return complete(std::move(run));
}

Message decodeObject(const Json& object)
{
    const std::string type = object.at("type");
    if (type == "hello")
        return Hello{object.at("protocol"), object.value("version", "unknown")};
    if (type == "devices")
        return ListDevices{};
    if (type == "cancel")
        return Cancel{};
    if (type == "progress")
        return Progress{object.at("fraction"), object.at("stage")};
    if (type == "device-list")
        return decodeDevices(object);
    if (type == "result")
        return decodeResult(object);
    if (type == "error")
        return Error(object.at("kind"), object.at("message"));
    if (type != "run")
        fail(ErrorKind::Worker, "\"{}\" is not a message of Warpline's worker protocol.", type);
    Request request{decodeKnobs(object.at("knobs"))};
    if (object.contains("profile"))
        request.simulated = decodeProfile(object["profile"]);
    return request;
}

} // namespace

std::string encode(const Message& message)
{
    const Json object = std::visit(
        Overloaded{
            [](const Hello& hello) -> Json {
                return {{"type", "hello"}, {"protocol", hello.protocol}, {"version", hello.version}};
            },
            [](const ListDevices&) -> Json {
                return {{"type", "devices"}};
            },
            [](const Cancel&) -> Json {
                return {{"type", "cancel"}};
            },
            [](const Request& request) {
                Json run{{"type", "run"}, {"knobs", encodeKnobs(request.experiment)}};
                if (request.simulated)
                    run["profile"] = encodeProfile(*request.simulated);
                return run;
            },
            [](const Progress& step) -> Json {
                return {{"type", "progress"}, {"fraction", step.fraction}, {"stage", step.stage}};
            },
            [](const DeviceList& devices) { return encodeDevices(devices); },
            [](const RunPtr& run) { return encodeResult(*run); },
            [](const Error& error) -> Json {
                return {{"type", "error"}, {"kind", error.kind()}, {"message", error.what()}};
            },
        },
        message);
    return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<Hello> greetingIn(std::string_view line)
{
    const std::size_t start = line.rfind('{');
    const Json object =
        start == std::string_view::npos ? Json() : Json::parse(line.substr(start), nullptr, false);
    if (!object.is_object() || object.value("type", Json()) != "hello" || !object.contains("protocol"))
        return std::nullopt;
    return std::get<Hello>(decode(line.substr(start)));
}

Message decode(std::string_view line)
{
    try {
        return decodeObject(Json::parse(line));
    } catch (const Json::exception& error) {
        fail(ErrorKind::Worker, "A worker message is damaged: {}", error.what());
    }
}

} // namespace warpline::messages
