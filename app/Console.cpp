#include "app/Console.h"

#include "engine/base/System.h"

#include <chrono>
#include <iostream>
#include <memory>

namespace warpline::app {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::string_view clearLine = "\r\x1b[K";
constexpr std::chrono::seconds logInterval{2};

class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine()
    {
        if (m_terminal)
            std::cerr << clearLine;
    }

    void show(const Progress& progress)
    {
        const std::string text = fmt::format("{:3.0f}% {}", progress.fraction * 100, progress.stage);
        if (m_terminal) {
            std::cerr << clearLine << text << std::flush;
        } else if (Clock::now() - m_lastLogged >= logInterval) {
            m_lastLogged = Clock::now();
            tell(text);
        }
    }

private:
    bool m_terminal = standardErrorIsTerminal();
    Clock::time_point m_lastLogged = Clock::now();
};

} // namespace

void print(std::string_view text)
{
    if (!(std::cout << text << std::flush))
        fail(ErrorKind::File, "Cannot write to standard output.");
}

void tell(std::string_view text)
{
    std::cerr << text << '\n';
}

ProgressCallback consoleProgress()
{
    return [line = std::make_shared<ProgressLine>()](const Progress& progress) { line->show(progress); };
}

} // namespace warpline::app
