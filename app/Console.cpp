#include "app/Console.h"

#include "engine/base/System.h"

#include <cerrno>
#include <chrono>
#include <iostream>
#include <memory>

namespace warpline::app {

void print(std::string_view text)
{
    if (std::cout << text << std::flush)
        return;
    if (errno == EPIPE)
        exitOnClosedPipe();
    fail(ErrorKind::File, "Cannot write to standard output.");
}

void saveAndPrint(const std::function<void()>& save, std::string_view text)
{
    try {
        save();
    } catch (const Error&) {
        std::cout << text << std::flush;
        throw;
    }
    print(text);
}

void tell(std::string_view text)
{
    std::cerr << text << '\n';
}

ProgressCallback consoleProgress()
{
    using Clock = std::chrono::steady_clock;
    const auto textOf = [](const Progress& progress) {
        // Work of unknown length stays at 0.
        if (progress.fraction == 0)
            return progress.stage;
        return fmt::format("{:3.0f}% {}", progress.fraction * 100, progress.stage);
    };
    if (standardErrorIsTerminal()) {
        static constexpr std::string_view clearLine = "\r\x1b[K";
        // The last copy of the callback clears the line.
        const std::shared_ptr<std::ostream> terminal(&std::cerr,
                                                     [](std::ostream* out) { *out << clearLine; });
        return [=](const Progress& progress) { *terminal << clearLine << textOf(progress); };
    }
    return [=, lastLogged = std::make_shared<Clock::time_point>(Clock::now())](const Progress& progress) {
        if (Clock::now() - *lastLogged < std::chrono::seconds(2))
            return;
        *lastLogged = Clock::now();
        tell(textOf(progress));
    };
}

} // namespace warpline::app
