#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace warpline {

enum class KnobType { Count, Size, Duration, Choice, Flag, GpuList, Text };

/// Where the window puts the knob.
enum class KnobGroup { Work, Streams, Memory, More };

struct Choice {
    std::string_view name;
    std::string_view label;
    std::string_view help;
};

using GpuList = std::vector<int>;

/// A number for Count, Size and Duration; the choice's name for Choice; lines for Text.
using KnobValue = std::variant<std::int64_t, std::string, bool, GpuList>;

/// The one declaration from which a knob's control, flag, check and saved form come.
struct Knob {
    std::string_view name;
    std::string_view label;
    std::string_view help;
    KnobGroup group;
    KnobType type;
    std::string_view defaultText;
    std::int64_t minimum = 0;
    std::int64_t maximum = 0;
    /// Where the slider stops, and what a sweep offers. Any value in range can be typed.
    std::string_view stops = {};
    std::span<const Choice> choices = {};

    /// Throws an Error that names the knob and its limit.
    KnobValue parse(std::string_view text) const;
    /// Writes the form that parse() reads.
    std::string format(const KnobValue& value) const;
    /// Writes the form for people: "128 MiB", "Depth-first".
    std::string display(const KnobValue& value) const;
    /// "1 to 4096", "plain or tuned".
    std::string describeRange() const;
    /// Lists the stops, the choices, or off and on.
    std::vector<KnobValue> suggestedValues() const;
};

} // namespace warpline
