#include "app/Inputs.h"

#include "engine/base/Error.h"
#include "engine/base/Files.h"
#include "engine/base/Lines.h"

namespace warpline::app {

std::int64_t parseNumber(std::string_view flag, KnobType type, std::int64_t minimum, std::int64_t maximum,
                         const std::string& text)
{
    const Knob knob{
        .name = flag, .group = KnobGroup::More, .type = type, .minimum = minimum, .maximum = maximum};
    return std::get<std::int64_t>(knob.parse(text));
}

ToolOutput readToolOutput(const std::string& path)
{
    const std::string text = readFile(path == "-" ? "/dev/stdin" : path, maxPastedTextBytes);
    try {
        return parseToolOutput(text);
    } catch (const Error& error) {
        fail(ErrorKind::File, "Cannot use {}. {}", path == "-" ? "standard input" : path, error.what());
    }
}

} // namespace warpline::app
