#include "engine/files/session/SessionFile.h"

#include "engine/base/Gzip.h"
#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/files/session/PackedRows.h"
#include "engine/files/session/RunJson.h"
#include "engine/run/Validity.h"

#include <nlohmann/json.hpp>
#include <regex>

namespace warpline {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using Json = nlohmann::json;

constexpr std::string_view magic = "WARPLINE SESSION ";
constexpr Bytes maxManifestBytes = 256 * mib;
constexpr int maxManifestDepth = 16;
constexpr std::array baselineNames{"serial", "pinned", "none"};
constexpr std::array laneNames{"engines", "streams"};
constexpr std::array colorNames{"chunk", "stream", "kind"};

// Since format 2, a session is a row of gzip members. As in BGZF, each gives its length in its header's extra
// field. A reader can thus set a member aside without decompressing it, and zcat still reads them all.
constexpr std::size_t gzipHeaderBytes = 10;
constexpr std::size_t flagsOffset = 3;
constexpr char hasExtraField = 4;
/// An extra field of 16 bytes, which holds one subfield "WL" of 12.
constexpr std::string_view fieldStart = "\x10\0WL\x0C\0"sv;
constexpr std::size_t lengthDigits = 12;

/// The length comes from the file, so memory is taken only as the bytes arrive.
void appendFrom(Input& input, std::size_t count, std::string& bytes)
{
    while (count > 0 && !input.peek().empty()) {
        const std::string_view more = input.peek().substr(0, count);
        bytes += more;
        count -= more.size();
        input.skip(more.size());
    }
}

/// Adds the length to a gzip member.
std::string partOf(std::string member)
{
    member.at(flagsOffset) ^= hasExtraField;
    const std::size_t rest = member.size() - gzipHeaderBytes;
    member.insert(gzipHeaderBytes, fmt::format("{}{:0{}}", fieldStart, rest, lengthDigits));
    return member;
}

/// The next member, without its length. In a truncated file it is what is left, so the earlier runs still
/// open.
std::string readPart(Input& input)
{
    std::string member;
    std::string field;
    appendFrom(input, gzipHeaderBytes, member);
    appendFrom(input, fieldStart.size() + lengthDigits, field);
    if (input.peek().empty())
        return "\x1F\x8B";
    const std::int64_t rest = parseInteger(field.substr(fieldStart.size())).value_or(-1);
    if (!field.starts_with(fieldStart) || rest < 0)
        failDamaged("one of its parts has no length");
    member[flagsOffset] ^= hasExtraField;
    appendFrom(input, rest, member);
    return member;
}

template <class Choice, std::size_t Count>
Choice choiceIn(const Json& name, const std::array<const char*, Count>& names)
{
    const auto* found = std::ranges::find(names, name.get<std::string>());
    if (found == names.end())
        failDamaged("it names an unknown setting");
    return idAt<Choice>(found - names.begin());
}

Interval intervalIn(const Json& pair)
{
    const Interval time{pair.at(0), pair.at(1)};
    if (time.start < 0 || time.end < time.start || time.end > 4 * limits::length)
        failDamaged("its view is impossible");
    return time;
}

Json encodeView(const SavedView& view)
{
    Json object{{"lanes", laneNames.at(indexOf(view.lanes))},
                {"colours", colorNames.at(indexOf(view.colors))}};
    if (view.zoom)
        object["zoom_ns"] = {view.zoom->start, view.zoom->end};
    if (view.focus)
        object["focus_ns"] = {view.focus->time.start, view.focus->time.end};
    if (view.focus && view.focus->range)
        object["focus_range"] = *view.focus->range;
    return object;
}

SavedView decodeView(const Json& object)
{
    SavedView view{choiceIn<LaneMode>(object.at("lanes"), laneNames),
                   choiceIn<ColorMode>(object.at("colours"), colorNames)};
    if (object.contains("zoom_ns"))
        view.zoom = intervalIn(object["zoom_ns"]);
    if (object.contains("focus_ns"))
        view.focus = Focus{intervalIn(object["focus_ns"])};
    if (view.focus && object.contains("focus_range"))
        view.focus->range = object["focus_range"].get<std::uint32_t>();
    return view;
}

/// Paths are kept relative to the session, so that a folder can move with all that is in it.
std::string pathFrom(const fs::path& folder, const fs::path& path)
{
    if (path.empty())
        return "";
    const fs::path whole = normalPath(path);
    const fs::path relative = whole.lexically_proximate(folder);
    // On Windows, ".." does not lead from one network share to another.
    return withForwardSlashes(normalPath(folder / relative) == whole ? relative : whole);
}

fs::path folderOf(const fs::path& path)
{
    return normalPath(path).parent_path();
}

void resolveIn(const fs::path& folder, fs::path& path)
{
    // On Windows, joining would put the folder's drive before a network path.
    if (!path.empty())
        path = normalPath(path.has_root_directory() ? path : folder / path);
}

Json manifestOf(const Session& session, const fs::path& folder)
{
    Json manifest{{"runs", Json::array()},
                  {"baseline_mode", baselineNames.at(indexOf(session.baselineMode))},
                  {"notes", session.notes},
                  {"view", encodeView(session.view)}};
    for (const SessionRun& entry : session.runs) {
        Json& run = manifest["runs"].emplace_back(stored::encodeOutline(entry.run.outline()));
        run["name"] = entry.name;
        run["kept"] = entry.isKept;
        for (const Pin& pin : entry.pins)
            run["pins"].push_back({{"operation", pin.operation}, {"text", pin.text}});
        if (!entry.report.empty())
            run["report"] = pathFrom(folder, entry.report);
    }
    if (session.current)
        manifest["current"] = *session.current;
    if (session.baseline)
        manifest["baseline"] = *session.baseline;
    if (session.knobs)
        manifest["knobs"] = stored::encodeKnobs(*session.knobs);
    if (session.profile) {
        manifest["profile"] = stored::encodeProfile(*session.profile);
        manifest["real_gpu"] = session.profileIsOfRealGpu;
    }
    if (session.answerTo)
        manifest["lesson"] = {{"id", session.answerTo->id},
                              {"file", pathFrom(folder, session.answerTo->file)},
                              {"challenge", session.answerTo->challenge},
                              {"student", session.answerTo->student}};
    return manifest;
}

/// Someone else may have written the file, so its text is made safe to show. `key` is the value's own. Only a
/// profile has fractions, and only notes and scripts have line breaks.
void sanitize(Json& value, std::string_view key, std::string_view parentKey, int depth, bool inProfile)
{
    if (depth > maxManifestDepth || (value.is_number_float() && !inProfile))
        failDamaged("its list of runs has an impossible shape");
    if (printable(key) != key)
        failDamaged("it has a field with an impossible name");
    if (value.is_structured()) {
        for (const auto& entry : value.items())
            sanitize(entry.value(), entry.key(), key, depth + 1,
                     inProfile || ((key == "profile" || key == "calibration") && depth <= 3));
    } else if (value.is_string() && parentKey == "knobs" && key == "script") {
        // Reading the knob cleans it. Format 1 took these two separators for part of a comment.
        static const std::regex separator("\u2028|\u2029");
        value = std::regex_replace(value.get<std::string>(), separator, " ");
    } else if (value.is_string() && (depth != 1 || key != "notes")) {
        value = printable(value.get_ref<const std::string&>());
    }
}

/// Takes the rows of the run with this outline from the file.
using RowReader = std::function<StoredRun(Run outline, StoredRun::RowCounts needed)>;

std::optional<std::size_t> runIndexIn(const Json& manifest, const char* field)
{
    if (!manifest.contains(field))
        return std::nullopt;
    const auto index = manifest[field].get<std::size_t>();
    if (index >= manifest.at("runs").size())
        failDamaged("it points at a run that it lacks");
    return index;
}

Session decodeSession(Json manifest, const RowReader& readRows)
{
    sanitize(manifest, "", "", 0, false);
    Session session{.current = runIndexIn(manifest, "current"),
                    .baseline = runIndexIn(manifest, "baseline"),
                    .baselineMode = choiceIn<BaselineMode>(manifest.at("baseline_mode"), baselineNames),
                    .notes = manifest.at("notes"),
                    .view = decodeView(manifest.at("view"))};
    const std::optional<std::uint32_t> focusRange = session.view.focus.value_or(Focus{}).range;
    if (focusRange && !session.current)
        failDamaged("it points at a range that it lacks");

    for (Json& object : manifest.at("runs")) {
        std::vector<Pin> pins;
        StoredRun::RowCounts needed;
        for (const Json& pin : object.value("pins", Json::array())) {
            pins.push_back({pin.at("operation"), pin.at("text")});
            needed.operations = std::max(needed.operations, indexOf(pins.back().operation) + 1);
        }
        if (focusRange && session.current == session.runs.size())
            needed.ranges = std::size_t{*focusRange} + 1;
        StoredRun run = readRows(stored::completed(stored::decodeOutline(object)), needed);
        session.runs.push_back({std::move(run), object.at("name"), object.value("report", ""),
                                object.at("kept"), std::move(pins)});
        object = nullptr; // This frees its memory for the next outline.
    }
    if (manifest.contains("knobs"))
        session.knobs = stored::decodeKnobs(manifest["knobs"]);
    if (manifest.contains("profile")) {
        session.profile = stored::decodeProfile(manifest["profile"]);
        session.profileIsOfRealGpu = manifest.at("real_gpu");
    }
    if (manifest.contains("lesson"))
        session.answerTo = {manifest["lesson"].at("id"), manifest["lesson"].value("file", ""),
                            manifest["lesson"].value("challenge", ""),
                            manifest["lesson"].value("student", "")};
    return session;
}

Session readManifest(Input& manifest, Bytes limit, const RowReader& readRows)
{
    try {
        return decodeSession(Json::parse(manifest.readLine(limit).value_or("")), readRows);
    } catch (const Json::exception& error) {
        failDamaged(
            fmt::format("its list of runs cannot be read ({})", shortened(printable(error.what()), 160)));
    }
}

Session readManifestAndRows(Input& manifest, const RowReader& readRows)
{
    Session session = readManifest(manifest, maxManifestBytes, readRows);
    // Reaching the end also checks the checksum.
    if (!manifest.peek().empty())
        failDamaged("it goes on after its last run");
    return session;
}

Session readMembers(Input& input, int format)
{
    const std::string packedManifest = readPart(input);
    Input manifest = gunzipped(Input::ofBytes(packedManifest), stored::maxRowExpansion);
    const auto spool = std::make_shared<Spool>();
    return readManifestAndRows(manifest, [&](Run outline, StoredRun::RowCounts needed) {
        return StoredRun(std::move(outline), readPart(input), spool, needed, format);
    });
}

/// Reads the first line.
int readFormat(Input& input)
{
    const std::string_view start = input.peek(64).substr(0, 64);
    const std::size_t length = start.find('\n');
    const auto version = parseInteger(start.substr(magic.size(), length - magic.size()));
    if (length == std::string_view::npos || !version || *version < 1)
        failDamaged("its first line has no format version");
    if (*version > sessionVersion) {
        fail(ErrorKind::File,
             "A newer version of Warpline saved it, in format {}. This one reads up to format {}. Update "
             "Warpline.",
             *version, sessionVersion);
    }
    if (start[length - 1] == '\r')
        failDamaged("it was transferred as text, which changed its line ends");
    input.skip(length + 1);
    return static_cast<int>(*version);
}

Session readSession(Input input, const fs::path& path, const std::stop_token& stop)
{
    const int format = readFormat(input);
    if (format == 1)
        input = gunzipped(std::move(input), stored::maxRowExpansion);
    Session session = format == 1 ? readFormat1(input, stop) : readMembers(input, format);
    const fs::path folder = folderOf(path);
    int number = 0;
    for (SessionRun& entry : session.runs) {
        entry.run.setSourceName(fmt::format("{} at run {}", printable(path.string()), ++number));
        resolveIn(folder, entry.report);
    }
    if (session.answerTo)
        resolveIn(folder, session.answerTo->file);
    return session;
}

} // namespace

Session readFormat1(Input& body, const std::stop_token& stop)
{
    const auto spool = std::make_shared<Spool>();
    return readManifestAndRows(body, [&](Run run, StoredRun::RowCounts needed) {
        stored::unpackTraceRows(body, run.trace);
        return StoredRun(run, spool, needed, stop);
    });
}

void saveSession(const Session& session, const fs::path& path, const std::stop_token& stop)
{
    const std::string manifest =
        manifestOf(session, folderOf(path)).dump(-1, ' ', false, Json::error_handler_t::replace);
    if (std::ssize(manifest) > maxManifestBytes)
        fail(ErrorKind::File, "Cannot write {}: its names and notes pass {}. Remove some runs.",
             path.string(), formatBytes(maxManifestBytes));
    AtomicFile file(path);
    file.write(fmt::format("{}{}\n", magic, sessionVersion));
    file.write(partOf(gzipped([&](const stored::ByteSink& sink) { sink(manifest + '\n'); })));
    for (const SessionRun& entry : session.runs) {
        const std::string context = fmt::format("Cannot save the run \"{}\"", nameOf(entry));
        file.write(partOf(withContext(context, [&] { return entry.run.packed(stop); })));
    }
    throwIfStopped(stop);
    file.commit();
}

Session readSessionOutline(Input input)
{
    // Parsed JSON takes some ten times the room of its text, and a grader reads several files at once.
    constexpr Bytes maxOutlineBytes = 16 * mib;
    std::string packedManifest;
    if (readFormat(input) > 1) {
        packedManifest = readPart(input);
        input = Input::ofBytes(packedManifest);
    }
    Input manifest = gunzipped(std::move(input), stored::maxRowExpansion);
    return readManifest(manifest, maxOutlineBytes, [](Run outline, StoredRun::RowCounts /*needed*/) {
        return StoredRun(std::make_shared<const Run>(std::move(outline)));
    });
}

bool beginsSession(std::string_view start)
{
    return start.starts_with(magic);
}

bool isSessionFile(const fs::path& path)
{
    try {
        return lowerCase(path.string()).ends_with(sessionSuffix) ||
               Input::ofFile(path, {}, ignoreProgress).peek(64).starts_with(magic);
    } catch (const Error&) {
        return false;
    }
}

OpenedFile openFile(const fs::path& path, const std::stop_token& stop, const ProgressCallback& progress,
                    const NsysExporter& exporter)
{
    return withContext("Cannot open " + printable(path.string()), [&]() -> OpenedFile {
        Input input = Input::ofFile(path, stop, progress);
        const std::string_view start = input.peek(64);
        if (start.starts_with(magic))
            return {readSession(std::move(input), path, stop), true};
        if (!start.empty() && magic.starts_with(start))
            fail(ErrorKind::File, "It is truncated: it ends within its first line.");
        const fs::path report = isNsysReport(start) ? absolutePath(path) : fs::path();
        return {{{{importTrace(std::move(input), path, stop, progress, exporter), {}, report}}}};
    });
}

} // namespace warpline
