#include "engine/process/source/Nvcc.h"

#include "engine/base/Text.h"
#include "engine/process/source/InstallNvcc.h"
#include "engine/process/source/ProcessGroup.h"

#include <algorithm>

namespace warpline {
namespace {

namespace fs = std::filesystem;

constexpr int oldestNvcc = 12;

/// The number that follows `words` in `text`, or 0.
int numberAfter(std::string_view text, std::string_view words)
{
    const std::size_t start = text.find(words);
    if (start == std::string_view::npos)
        return 0;
    text = text.substr(start + words.size(), 4);
    return static_cast<int>(parseInteger(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0));
}

/// A variable's value in the output of nvcc --dryrun.
std::string_view settingIn(std::string_view steps, std::string_view name)
{
    const std::string start = fmt::format("#$ {}=", name);
    for (const std::string_view line : split(steps, '\n')) {
        if (line.starts_with(start))
            return trimmed(line.substr(start.size()));
    }
    return {};
}

fs::path resolved(const fs::path& path)
{
    std::error_code ignored;
    return fs::weakly_canonical(path, ignored);
}

std::optional<std::string> chosenNvcc()
{
    std::optional<std::string> chosen = environmentVariable("WARPLINE_NVCC");
    if (chosen && chosen->empty())
        chosen.reset();
    return chosen;
}

fs::path requireNvcc()
{
    if (const auto found = findNvcc())
        return *found;
    if (const auto chosen = chosenNvcc())
        fail(ErrorKind::File, "This needs nvcc, and WARPLINE_NVCC names {}, which is no program.",
             printable(*chosen));
    fail(ErrorKind::File, "This needs nvcc, NVIDIA's compiler, which is not on the PATH or in "
                          "/usr/local/cuda. \"warpline install-nvcc\" installs it, with no root and no GPU.");
}

} // namespace

std::optional<fs::path> findNvcc()
{
    if (const auto chosen = chosenNvcc())
        return isExecutable(*chosen) ? std::optional(fs::absolute(*chosen)) : std::nullopt;
    std::vector<fs::path> places{findOnPath("nvcc").value_or(""), "/usr/local/cuda/bin/nvcc"};
    if (!userDataFolder().empty())
        places.push_back(installedToolkit() / "bin/nvcc");
    const auto found = std::ranges::find_if(places, isExecutable);
    return found != places.end() ? std::optional(*found) : std::nullopt;
}

Nvcc::Nvcc(const std::stop_token& stop) : m_program(requireNvcc())
{
    const auto readVersion = [&] {
        m_identity = runTool({m_program, {"--version"}}, stop).output;
        m_majorVersion = numberAfter(m_identity, "release ");
    };
    readVersion();
    // A distribution's old nvcc does not hide the copy that was installed to replace it.
    if (const fs::path installed = installedToolkit() / "bin/nvcc";
        m_majorVersion < oldestNvcc && !chosenNvcc() && installed.is_absolute() && isExecutable(installed)) {
        m_program = installed;
        readVersion();
    }
    if (m_majorVersion < oldestNvcc)
        fail(ErrorKind::File,
             "This needs the nvcc of CUDA {} or later, and {} is not that. \"warpline install-nvcc\" "
             "installs one, with no root and no GPU.",
             oldestNvcc, printable(m_program.string()));

    const Outcome steps = runTool({m_program, {"--dryrun", "-E", "-x", "cu", "/dev/null"}}, stop);
    if (steps.status != 0)
        fail(
            ErrorKind::File,
            "nvcc cannot use its host compiler. Install g++, as with \"sudo apt install g++\". nvcc says: {}",
            shortened(printable(trimmed(steps.output)), 300));
    m_toolkit = resolved(fs::path(settingIn(steps.output, "_HERE_")).parent_path());
    m_headerFolders = {resolved(m_toolkit / "include"), m_toolkit / "targets", "/usr/include", "/usr/lib"};

    const std::string codes = runTool({m_program, {"--list-gpu-code"}}, stop).output;
    for (const std::string_view line : split(codes, '\n')) {
        if (const int architecture = numberAfter(line, "sm_"); architecture > 0)
            m_architectures.push_back(architecture);
    }
    if (m_architectures.empty())
        fail(ErrorKind::File, "{} compiles for no GPU.", printable(m_program.string()));
    std::ranges::sort(m_architectures);

    m_identity += m_toolkit.string();
    if (const auto hostCompiler = findOnPath("gcc"))
        m_identity += runTool({*hostCompiler, {"--version"}}, stop).output;
    for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH"})
        m_identity += '\n' + environmentVariable(variable).value_or("");
}

int Nvcc::nearestArchitecture(ComputeCapability wanted) const
{
    const auto newer = std::ranges::upper_bound(m_architectures, wanted.major * 10 + wanted.minor);
    return newer == m_architectures.begin() ? *newer : *std::prev(newer);
}

bool Nvcc::ownsHeader(const fs::path& header) const
{
    const std::string path = resolved(header);
    return std::ranges::any_of(
        m_headerFolders, [&](const fs::path& folder) { return path.starts_with(folder.string() + '/'); });
}

Outcome Nvcc::run(const std::vector<std::string>& arguments, const fs::path& scratch,
                  const std::stop_token& stop) const
{
    // Its messages are parsed, so they must not be translated.
    return runTool({m_program, arguments, {"TMPDIR=" + scratch.string(), "LC_ALL=C"}}, stop);
}

} // namespace warpline
