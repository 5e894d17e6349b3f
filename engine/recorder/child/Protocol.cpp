#include "engine/recorder/child/Protocol.h"

#include "engine/base/Text.h"
#include "engine/files/session/PackedRows.h"
#include "engine/gpu/ProfileFile.h"

#include <algorithm>
#include <fstream>

namespace warpline::recorder::child {
namespace {

namespace fs = std::filesystem;

/// A reader sees all of the message or none. It need not outlast a power cut, so nothing is synced.
void deliver(const MessageWriter& message, const fs::path& path)
{
    const fs::path partial = path.string() + ".part";
    std::ofstream file(partial, std::ios::binary);
    file << message.bytes();
    file.close();
    if (!file || std::rename(partial.c_str(), path.c_str()) != 0)
        fail(ErrorKind::File, "Cannot write {}: {}.", path.string(), std::generic_category().message(errno));
}

bool hasArrived(const fs::path& message)
{
    std::error_code ignored;
    return fs::is_regular_file(message, ignored);
}

/// A share travels as a whole number of these parts.
constexpr std::int64_t shareParts = 1000;

Bytes memoryFigure(int pid, std::string_view name)
{
    std::ifstream status(fmt::format("/proc/{}/status", pid));
    Bytes kibibytes = 0;
    for (std::string word; status >> word;) {
        if (word == name && status >> kibibytes)
            break;
    }
    return kibibytes * kib;
}

void putPieces(MessageWriter& message, const std::vector<HostTraffic::Piece>& pieces)
{
    message.put(std::ssize(pieces));
    for (const HostTraffic::Piece& piece : pieces) {
        message.put(piece.array);
        message.put(piece.bytes);
        message.put(piece.times);
        message.put(piece.isFinal ? 1 : 0);
    }
}

std::vector<HostTraffic::Piece> takePieces(MessageReader& message)
{
    std::vector<HostTraffic::Piece> pieces;
    for (std::int64_t left = message.takeNumber(); left > 0; --left) {
        HostTraffic::Piece& piece = pieces.emplace_back();
        piece.array = printable(message.takeText());
        piece.bytes = message.takeText();
        piece.times = message.takeNumber();
        piece.isFinal = message.takeNumber() != 0;
        if (pieces.size() > HostTraffic::maxPieces || piece.bytes.empty() || piece.times < 1 ||
            piece.times > maxCalls)
            failDamaged("it lists impossible transfers");
    }
    return pieces;
}

} // namespace

void Mailbox::writeSetup(const Setup& setup) const
{
    MessageWriter message;
    message.put(setup.library);
    message.put(setup.arguments);
    message.put(setup.sourcePaths);
    message.put(serializeProfile(setup.device));
    message.put(setup.gpuCount);
    message.put(setup.timeBudget);
    message.put(setup.recordsOnlyProfiledRange ? 1 : 0);
    message.put(setup.recordsTraffic ? 1 : 0);
    message.put(std::ssize(setup.kernels));
    for (const CompiledKernel& kernel : setup.kernels) {
        message.put(kernel.name);
        message.put(kernel.resources.registersPerThread);
        message.put(kernel.resources.shared);
        message.put(kernel.resources.barriers);
        message.put(kernel.spilled);
    }
    deliver(message, m_folder / "setup");
}

Setup Mailbox::readSetup() const
{
    MessageReader message(m_folder / "setup");
    Setup setup;
    setup.library = message.takeText();
    setup.arguments = message.takeList();
    setup.sourcePaths = message.takeList();
    setup.device = parseProfile(message.takeText());
    setup.gpuCount = message.takeInt();
    setup.timeBudget = message.takeNumber();
    setup.recordsOnlyProfiledRange = message.takeNumber() != 0;
    setup.recordsTraffic = message.takeNumber() != 0;
    for (std::int64_t left = message.takeNumber(); left > 0; --left) {
        CompiledKernel& kernel = setup.kernels.emplace_back();
        kernel.name = message.takeText();
        kernel.resources.registersPerThread = message.takeInt();
        kernel.resources.shared = message.takeNumber();
        kernel.resources.barriers = message.takeInt();
        kernel.spilled = message.takeNumber();
    }
    return setup;
}

void Mailbox::writeActivity(const Activity& activity) const
{
    MessageWriter message;
    message.put(activity.calls);
    message.put(activity.kernel);
    message.put(static_cast<std::int64_t>(activity.share * shareParts));
    deliver(message, m_folder / "activity");
}

std::optional<Activity> Mailbox::readActivity() const
{
    if (!hasArrived(m_folder / "activity"))
        return std::nullopt;
    MessageReader message(m_folder / "activity");
    Activity activity;
    activity.calls = message.takeNumber();
    activity.kernel = shortened(printable(message.takeText()), 80);
    activity.share = std::clamp(ratio(message.takeNumber(), shareParts), 0.0, 1.0);
    return activity;
}

void putRecording(MessageWriter& message, const Recording& recording)
{
    std::string packed;
    const auto append = [&](std::string_view bytes) { packed += bytes; };
    stored::packProgram(recording.program, append);
    stored::packExecution(recording.execution, append);
    message.put(packed);
    message.put(recording.notes);
    putPieces(message, recording.traffic.uploads);
    putPieces(message, recording.traffic.downloads);
    message.put(recording.traffic.uploadedBytes);
    message.put(recording.traffic.isComplete ? 1 : 0);
}

Recording takeRecording(MessageReader& message)
{
    Recording recording;
    Input packed = Input::ofBytes(message.takeText());
    recording.program = stored::unpackProgram(packed);
    recording.execution = stored::unpackExecution(packed);
    for (const std::string& note : message.takeList())
        recording.notes.push_back(printable(note));
    recording.traffic.uploads = takePieces(message);
    recording.traffic.downloads = takePieces(message);
    recording.traffic.uploadedBytes = message.takeNumber();
    recording.traffic.isComplete = message.takeNumber() != 0;
    return recording;
}

void Mailbox::writeReport(const Report& report) const
{
    MessageWriter message;
    putRecording(message, report.recording);
    message.put(report.peakMemory);
    deliver(message, m_folder / "report");
}

std::optional<Report> Mailbox::readReport() const
{
    if (!hasArrived(m_folder / "report"))
        return std::nullopt;
    MessageReader message(m_folder / "report");
    Report report{takeRecording(message)};
    report.peakMemory = message.takeNumber();
    return report;
}

Bytes peakMemoryOf(int pid)
{
    return memoryFigure(pid, "VmHWM:");
}

Bytes heldMemoryOf(int pid)
{
    return memoryFigure(pid, "VmRSS:") - memoryFigure(pid, "RssShmem:") / 2;
}

} // namespace warpline::recorder::child
