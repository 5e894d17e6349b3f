#include "tests/support/ThisSystem.h"

#include "engine/base/ShellWords.h"
#include "engine/base/System.h"

#include <fmt/format.h>
#include <windows.h>

#include <cstdlib>
#include <regex>

namespace warpline::test {

bool isPosix()
{
    return false;
}

void setVariable(const char* name, const std::optional<std::string>& value)
{
    _putenv_s(name, value.value_or("").c_str());
}

int runWarplineIn(const std::filesystem::path& folder, const std::string& arguments)
{
    // Otherwise the program starts Wine's desktop, which inherits "out" and "err" and holds them open.
    GetDesktopWindow();
    std::string command = fmt::format(R"(cd /d "{}" && "{}")", folder.string(),
                                      runningProgram().replace_filename("warpline.exe").string());
    for (const std::string& word : shellWords(arguments)) {
        if (word.starts_with('<'))
            command += ' ' + word;
        else
            command += " \"" + std::regex_replace(word, std::regex("\""), "\\\"") + '"';
    }
    return std::system((command + " >out 2>err").c_str()); // NOLINT(cert-env33-c): the shell is the user here
}

} // namespace warpline::test
