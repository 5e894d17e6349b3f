#include "app/Commands.h"
#include "app/Console.h"
#include "engine/base/Text.h"
#include "engine/process/source/InstallNvcc.h"
#include "engine/process/source/Nvcc.h"

#include <iostream>

namespace warpline::app {
namespace {

bool personAgrees()
{
    std::cerr << "Go on? [y/N] ";
    std::string line;
    std::getline(std::cin, line);
    const std::string answer = lowerCase(trimmed(line));
    return answer == "y" || answer == "yes";
}

} // namespace

void installNvccCommand(const Options& options)
{
    if (const auto present = findNvcc())
        tell(fmt::format("This machine already has {}.", printable(present->string())));
    tell(describeNvccInstall());
    if (!options.agreesToInstall && !personAgrees())
        fail(ErrorKind::Cancelled, "Nothing was installed. --yes installs without asking.");

    const std::filesystem::path installed = installNvcc({}, consoleProgress());
    print(fmt::format("Installed {}.\n", printable(installed.string())));
    if (!findOnPath("g++"))
        tell("nvcc needs g++, which is not on the PATH. Install it, as with \"sudo apt install g++\".");
    if (const auto used = findNvcc(); used && *used != installed)
        tell(fmt::format("{} comes first. Set WARPLINE_NVCC to the new one in order to use it.",
                         printable(used->string())));
}

} // namespace warpline::app
