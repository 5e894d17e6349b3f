#include "engine/run/Knob.h"

#include "engine/base/Error.h"
#include "engine/base/Lines.h"
#include "engine/base/Text.h"
#include "engine/base/Units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace warpline {
namespace {

constexpr std::size_t maxGpus = 8;

[[noreturn]] void refuse(const Knob& knob, std::string_view text, std::string_view expected)
{
    fail(ErrorKind::Usage, "--{} must be {}, not \"{}\".", knob.name, expected, trimmed(text));
}

std::int64_t inRange(const Knob& knob, std::string_view text, std::optional<std::int64_t> number,
                     std::string_view form)
{
    if (!number)
        refuse(knob, text, form);
    if (*number < knob.minimum || *number > knob.maximum)
        refuse(knob, text, "from " + knob.describeRange());
    return *number;
}

GpuList parseGpus(const Knob& knob, std::string_view text)
{
    GpuList gpus;
    for (const std::string_view part : split(text, ',')) {
        const auto ordinal = parseInteger(part);
        if (!ordinal || *ordinal < knob.minimum || *ordinal > knob.maximum || gpus.size() == maxGpus)
            refuse(knob, text, knob.describeRange());
        gpus.push_back(static_cast<int>(*ordinal));
    }
    return gpus;
}

} // namespace

KnobValue Knob::parse(std::string_view text) const
{
    std::string word = lowerCase(trimmed(text));
    switch (type) {
    case KnobType::Count:
        return inRange(*this, text, parseInteger(text), "a whole number from " + describeRange());
    case KnobType::Size:
        return inRange(*this, text, parseBytes(text), "a size such as 128MiB, 100MB or 4096");
    case KnobType::Duration:
        return inRange(*this, text, parseDuration(text), "a time such as 4.31ms or 50us");
    case KnobType::GpuList: return parseGpus(*this, text);
    case KnobType::Text: {
        // The limit applies to the decoded text, because sessions store that and parse it again.
        std::string plain = plainText(text);
        if (std::ssize(plain) > maximum)
            fail(ErrorKind::Usage, "A {} can have {}, and this has {}.", name, formatBytes(maximum),
                 formatBytes(std::ssize(plain)));
        return plain;
    }
    case KnobType::Choice:
        if (std::ranges::find(choices, word, &Choice::name) != choices.end())
            return word;
        break;
    case KnobType::Flag:
        if (word == "on" || word == "true" || word == "1")
            return true;
        if (word == "off" || word == "false" || word == "0")
            return false;
        break;
    }
    refuse(*this, text, describeRange());
}

std::string Knob::format(const KnobValue& value) const
{
    switch (type) {
    case KnobType::Count: return std::to_string(std::get<std::int64_t>(value));
    case KnobType::Size: return exactBytes(std::get<std::int64_t>(value));
    case KnobType::Duration: return exactDuration(std::get<std::int64_t>(value));
    case KnobType::Flag: return std::get<bool>(value) ? "on" : "off";
    case KnobType::GpuList: return fmt::format("{}", fmt::join(std::get<GpuList>(value), ","));
    case KnobType::Text:
    case KnobType::Choice: break;
    }
    return std::get<std::string>(value);
}

std::string Knob::display(const KnobValue& value) const
{
    if (type == KnobType::Choice)
        return std::string(std::ranges::find(choices, std::get<std::string>(value), &Choice::name)->label);
    if (type == KnobType::Text)
        return counted(std::ranges::count(std::get<std::string>(value), '\n') + 1, "line");
    std::string text = format(value);
    if (type == KnobType::Size || type == KnobType::Duration) {
        const std::size_t unit = text.find_first_not_of("0123456789.");
        text = unit == std::string::npos ? text + " B" : text.insert(unit, " ");
    }
    return text;
}

std::string Knob::describeRange() const
{
    if (type == KnobType::Flag)
        return "on or off";
    if (type == KnobType::Text)
        return "text of up to " + formatBytes(maximum);
    if (type == KnobType::GpuList)
        return fmt::format("up to {} GPU numbers from {} to {}, such as 0,1", maxGpus, minimum, maximum);
    if (type != KnobType::Choice)
        return fmt::format("{} to {}", display(minimum), display(maximum));
    std::vector<std::string> names;
    for (const Choice& choice : choices)
        names.emplace_back(choice.name);
    return listed(names, "or");
}

std::vector<KnobValue> Knob::suggestedValues() const
{
    if (type == KnobType::Flag)
        return {false, true};
    std::vector<KnobValue> values;
    for (const Choice& choice : choices)
        values.emplace_back(std::string(choice.name));
    if (!stops.empty()) {
        for (const std::string_view stop : split(stops, ' '))
            values.push_back(parse(stop));
    }
    return values;
}

} // namespace warpline
