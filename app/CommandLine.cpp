#include "app/Flags.h"
#include "app/Gui.h"
#include "app/Inputs.h"
#include "app/SourceInputs.h"
#include "app/Subcommands.h"
#include "engine/base/Version.h"

#include <algorithm>
#include <filesystem>

namespace warpline::app {
namespace {

/// Takes FILE out of "warpline FILE". As a positional option, it would also swallow a command's stray words.
std::optional<std::string> takeFileToOpen(const CLI::App& app, std::vector<std::string>& arguments)
{
    if (arguments.empty() || arguments.front().starts_with('-'))
        return std::nullopt;
    std::string word = arguments.front();
    if (!app.get_subcommands([&](const CLI::App* command) { return command->check_name(word); }).empty())
        return std::nullopt;
    if (std::error_code ignored; !std::filesystem::exists(word, ignored))
        fail(ErrorKind::Usage, "\"{}\" is neither a command nor a file. See \"warpline --help\".", word);
    arguments.erase(arguments.begin());
    return word;
}

/// Returns false where the arguments asked only for help or the version, which it has printed.
bool parseArguments(CLI::App& app, const std::vector<std::string>& arguments)
{
    try {
        app.parse(std::vector(arguments.rbegin(), arguments.rend()));
        return true;
    } catch (const CLI::Success& request) {
        app.exit(request);
        return false;
    } catch (const CLI::ParseError& error) {
        const auto commands = app.get_subcommands();
        fail(ErrorKind::Usage, "{}. See \"warpline {}--help\".", error.what(),
             commands.empty() ? "" : commands.front()->get_name() + " ");
    }
}

/// For "warpline FILE.cu", which has flags of its own.
ExitStatus openProgramInWindow(const std::vector<std::string>& arguments, Options& options)
{
    CLI::App app("Open a CUDA program in the window, and run it again whenever it is saved", "warpline");
    addSource(app, options);
    addRemote(app, options.remote);
    if (!parseArguments(app, arguments))
        return ExitStatus::Done;
    protectInputsOf(app);
    return openWindow(sourceProgramOf(options).value(), remoteHostOf(options.remote));
}

} // namespace

ExitStatus dispatch(std::vector<std::string> arguments)
{
    // ssh gives only its prompt. A worker that inherits the environment has more arguments.
    if (answersForSsh() && arguments.size() == 1)
        return askForSsh(arguments.front());
    Options options;
    // Before a source file is named, "--" only ends the flags.
    if (std::any_of(arguments.begin(), std::ranges::find(arguments, "--"), isSourceFile) &&
        (arguments.front() == "run" || arguments.front() == "sweep" || isSourceFile(arguments.front())))
        options.source.arguments = takeProgramArguments(arguments);
    if (!arguments.empty() && !arguments.front().starts_with('-') && isSourceFile(arguments.front()))
        return openProgramInWindow(arguments, options);

    CLI::App app("Warpline shows what a GPU's engines do. Without a command it opens the window, and "
                 "\"warpline FILE\" opens a CUDA program, a session, a trace, a script or a lesson in it",
                 "warpline");
    app.set_version_flag(
        "--version", [] { return versionReport(windowToolkit()); }, "Print what a bug report needs");
    RemoteOptions remote;
    addRemote(app, remote);
    app.require_subcommand(0, 1);
    app.get_formatter()->column_width(32);
    addSubcommands(app, options, arguments);
    app.parse_complete_callback([&] {
        if (remote.host && !app.get_subcommands().empty())
            fail(ErrorKind::Usage, "--remote comes after the command, as in \"warpline run --remote HOST\".");
    });

    const std::optional<std::string> file = takeFileToOpen(app, arguments);
    if (!parseArguments(app, arguments))
        return ExitStatus::Done;
    return app.get_subcommands().empty() ? openWindow(file, remoteHostOf(remote)) : ExitStatus::Done;
}

} // namespace warpline::app
