#include "engine/files/import/Import.h"

#include "engine/base/Files.h"
#include "engine/base/Gzip.h"
#include "engine/base/Text.h"
#include "engine/files/import/Readers.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

constexpr std::size_t sniffBytes = 4 * kib;
constexpr int maxGzipLayers = 2;

/// Names the files that people mistake for traces.
void refuseLookalikes(std::string_view start)
{
    const std::map<std::string_view, std::string_view> lookalikes{
        {"version https://git-lfs",
         "It is a Git LFS pointer, not the trace itself. Run \"git lfs pull\" where it came from."},
        {"PK\x03\x04",
         "It is a zip archive or a spreadsheet's own file. Unpack it, or save the sheet as CSV."},
        {"\x89PNG", "It is a picture, not a trace."},
        {"%PDF", "It is a PDF document, not a trace."},
        {"\177ELF", "It is a program, not a trace. \"warpline profile -- PROGRAM\" captures one."},
        {"NVR\0"sv, "It is a report of Nsight Compute, which has no timeline. Capture with Nsight Systems."},
        {"WARPLINE SESSION", "It is a session that was compressed again. Unpack it first."},
    };
    for (const auto& [beginning, message] : lookalikes) {
        if (start.starts_with(beginning))
            throw Error(ErrorKind::File, message);
    }
    if (start.empty())
        fail(ErrorKind::File, "It is empty.");
    if (start.starts_with("<?xml") && contains(start, "<session"))
        fail(
            ErrorKind::File,
            "It is a Visual Profiler session, which holds settings and no trace. Open what nvprof -o wrote.");
    if (contains(start.substr(0, sniffBytes), "\0\0"sv))
        fail(ErrorKind::File,
             "It is a binary file of no format that Warpline reads, or its start is damaged.");
}

Run readDatabase(const fs::path& path, const std::stop_token& stop, const ProgressCallback& progress)
{
    import::Database database(path, stop, progress);
    if (database.has("StringTable"))
        return import::readNvprof(database);
    if (!database.has("StringIds") && !database.has("CUPTI_ACTIVITY_KIND_MEMCPY"))
        fail(ErrorKind::File, "It is an SQLite database, but not from nsys or nvprof: it has no table "
                              "StringIds or StringTable.");
    return import::readNsysExport(database);
}

/// A log line such as "[INFO] starting" may stand before a CSV, so a bracket alone does not make JSON.
bool isJson(std::string_view start)
{
    const std::string_view text = trimmed(start);
    if (!text.starts_with('{') && !text.starts_with('['))
        return false;
    const std::string_view rest = trimmed(text.substr(1));
    // A log of one JSON object a line is no trace either.
    const std::string_view firstLine = trimmed(text.substr(0, text.find('\n')));
    const bool isLog = firstLine.starts_with('{') && firstLine.ends_with('}') &&
                       firstLine.size() < text.size() && !contains(firstLine, "traceEvents");
    const std::string_view mayFollow = text.starts_with('{') ? "\"}" : "{]";
    return !isLog && !contains(text, "GrdX") && contains(mayFollow, rest.substr(0, 1));
}

Run readAnything(Input input, const fs::path& path, const std::stop_token& stop,
                 const ProgressCallback& progress, const NsysExporter& exporter)
{
    int layers = 0;
    for (; isGzip(input.peek(2)); ++layers) {
        if (layers == maxGzipLayers)
            fail(ErrorKind::File, "It is compressed more than {} times over, which is the limit.",
                 maxGzipLayers);
        input = gunzipped(std::move(input));
    }

    const bool isDatabase = input.peek(sniffBytes).starts_with("SQLite format 3\0"sv);
    if (isDatabase && layers == 0 && fs::is_regular_file(path))
        return readDatabase(path, stop, progress);
    if (isDatabase || isNsysReport(input.peek(sniffBytes))) {
        const TemporaryFolder folder;
        if (isDatabase) {
            input.saveAs(folder.file("trace.sqlite"));
        } else {
            if (!exporter)
                fail(ErrorKind::File,
                     "It is a report that only nsys can read. Run \"nsys export --type sqlite\" on it.");
            // nsys gets a copy, since it may upgrade an old report in place.
            input.saveAs(folder.file("trace.nsys-rep"));
            progress({0, "Exporting with nsys"});
            exporter(folder.file("trace.nsys-rep"), folder.file("trace.sqlite"), stop);
        }
        return readDatabase(folder.file("trace.sqlite"), stop, progress);
    }

    input = asUtf8(std::move(input));
    refuseLookalikes(input.peek(sniffBytes));
    return isJson(input.peek(sniffBytes)) ? import::readKineto(input) : import::readGpuTrace(input);
}

} // namespace

bool isNsysReport(std::string_view start)
{
    return start.starts_with("NVIDIA Tegra Profiler Report");
}

RunPtr importTrace(Input input, const fs::path& path, const std::stop_token& stop,
                   const ProgressCallback& progress, const NsysExporter& exporter)
{
    Run run = readAnything(std::move(input), path, stop, progress, exporter);
    std::get<CaptureFile>(run.origin).fileName = printable(path.filename().string());
    return std::make_shared<const Run>(std::move(run));
}

} // namespace warpline
