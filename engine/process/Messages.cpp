#include "engine/process/Messages.h"
#include "engine/base/Gzip.h"
#include "engine/base/Text.h"
#include "engine/files/session/PackedRows.h"
#include "engine/files/session/RunJson.h"
#include "engine/program/Program.h"

#include <nlohmann/json.hpp>

namespace warpline::messages {
namespace {

using Json = nlohmann::json;

using namespace stored;

Json encodeGpus(const std::vector<Gpu>& list)
{
    Json gpus = Json::array();
    for (const Gpu& gpu : list) {
        Json properties = Json::array();
        for (const DeviceProperty& each : gpu.properties) {
            const Json value = std::visit([](const auto& held) { return Json(held); }, each.value);
            properties.push_back(Json::array({each.key, each.label, value}));
        }
        gpus.push_back({{"ordinal", gpu.ordinal},
                        {"profile", encodeProfile(gpu.profile)},
                        {"properties", properties},
                        {"why_no_code", gpu.whyNoCode}});
    }
    return gpus;
}

std::vector<Gpu> decodeGpus(const Json& list)
{
    std::vector<Gpu> gpus;
    for (const Json& entry : list) {
        Gpu gpu{entry.at("ordinal"), decodeProfile(entry.at("profile"))};
        gpu.whyNoCode = printable(entry.value("why_no_code", ""));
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
        gpus.push_back(std::move(gpu));
    }
    return gpus;
}

Json encodeDevices(const DeviceList& devices)
{
    return {{"type", "device-list"},
            {"gpus", encodeGpus(devices.gpus)},
            {"why_no_gpu", devices.whyNoGpu},
            {"without_code", encodeGpus(devices.withoutCode)}};
}

DeviceList decodeDevices(const Json& object)
{
    return {decodeGpus(object.at("gpus")), object.at("why_no_gpu"),
            decodeGpus(object.value("without_code", Json::array()))};
}

Json encodeRequest(const Request& request)
{
    const std::string program =
        gzipped([&](const ByteSink& sink) { packProgram(request.program.value(), sink); });
    Json object{{"type", "run"}, {"knobs", encodeKnobs(request.experiment)}, {"program", toHex(program)}};
    if (request.simulated)
        object["profile"] = encodeProfile(*request.simulated);
    return object;
}

Request decodeRequest(const Json& object)
{
    Request request{decodeKnobs(object.at("knobs"))};
    if (object.contains("profile"))
        request.simulated = decodeProfile(object["profile"]);
    const std::string bytes = fromHex(object.at("program").get_ref<const std::string&>());
    Input input = gunzipped(Input::ofBytes(bytes), maxRowExpansion);
    request.program = unpackProgram(input);
    requireValid(*request.program);
    return request;
}

Json encodeSentSource(const SentSource& sent)
{
    const Request& request = sent.request;
    Json object{{"type", "run-source"},
                {"knobs", encodeKnobs(request.experiment)},
                {"source", encodeSource(request.source.value())},
                {"files", Json::array()}};
    // A source file need not be UTF-8.
    for (const SourceFile& file : sent.files)
        object["files"].push_back({{"path", file.path}, {"bytes", toHex(file.text)}});
    if (request.simulated)
        object["profile"] = encodeProfile(*request.simulated);
    return object;
}

SentSource decodeSentSource(const Json& object)
{
    SentSource sent{
        {.experiment = decodeKnobs(object.at("knobs")), .source = decodeSource(object.at("source"))}, {}};
    for (const Json& file : object.at("files"))
        sent.files.push_back({file.at("path"), fromHex(file.at("bytes").get_ref<const std::string&>())});
    if (object.contains("profile"))
        sent.request.simulated = decodeProfile(object["profile"]);
    return sent;
}

Json encodeResult(const Run& run)
{
    const std::string rows = gzipped([&](const ByteSink& sink) { packRows(run, sink); });
    return {{"type", "result"}, {"run", encodeOutline(run)}, {"rows", toHex(rows)}};
}

RunPtr decodeResult(const Json& object)
{
    Run run = decodeOutline(object.at("run"));
    const std::string bytes = fromHex(object.at("rows").get_ref<const std::string&>());
    Input input = gunzipped(Input::ofBytes(bytes), maxRowExpansion);
    unpackRows(input, run);
    return std::make_shared<const Run>(completed(std::move(run)));
}

Error decodeError(const Json& object)
{
    const SourceLocation location{object.value("line", 0), object.value("column", 0)};
    return {object.at("kind"), printable(object.at("message").get<std::string>()), location};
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
        return decodeError(object);
    if (type == "run")
        return decodeRequest(object);
    if (type == "run-source")
        return decodeSentSource(object);
    fail(ErrorKind::Worker, "\"{}\" is not a message of Warpline's worker protocol.",
         shortened(printable(type), 40));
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
            [](const Request& request) { return encodeRequest(request); },
            [](const SentSource& sent) { return encodeSentSource(sent); },
            [](const Progress& step) -> Json {
                return {{"type", "progress"}, {"fraction", step.fraction}, {"stage", step.stage}};
            },
            [](const DeviceList& devices) { return encodeDevices(devices); },
            [](const RunPtr& run) { return encodeResult(*run); },
            [](const Error& error) -> Json {
                const auto [line, column, file] = error.location().value_or(SourceLocation{});
                return {{"type", "error"},
                        {"kind", error.kind()},
                        {"message", error.message()},
                        {"line", line},
                        {"column", column}};
            },
        },
        message);
    return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<Hello> greetingIn(std::string_view line)
{
    line.remove_prefix(std::min(line.rfind('{'), line.size()));
    const Json object = line.empty() ? Json() : Json::parse(line, nullptr, false);
    if (!object.is_object() || object.value("type", Json()) != "hello" || !object.contains("protocol"))
        return std::nullopt;
    return std::get<Hello>(decode(line));
}

Message decode(std::string_view line)
{
    try {
        return decodeObject(Json::parse(line));
    } catch (const Json::exception& error) {
        fail(ErrorKind::Worker, "A worker message is damaged: {}", printable(error.what()));
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::File)
            throw;
        fail(ErrorKind::Worker, "A worker message cannot be used. {}", error.what());
    }
}

} // namespace warpline::messages
