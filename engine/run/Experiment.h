#pragma once

#include "engine/run/Knob.h"

#include <string>
#include <utility>
#include <vector>

namespace warpline {

/// Knob names and values as text: flags, and the saved form of an Experiment.
using KnobTexts = std::vector<std::pair<std::string, std::string>>;

/// A value for every knob of one workload.
class Experiment {
public:
    struct Setting {
        const Knob* knob;
        KnobValue value;
        bool operator==(const Setting&) const = default;
    };

    Experiment() = default;
    /// Every knob starts at its default.
    explicit Experiment(const std::vector<const Knob*>& knobs);

    const std::vector<Setting>& settings() const { return m_settings; }
    bool has(const Knob& knob) const;
    const KnobValue& value(const Knob& knob) const;
    std::int64_t number(const Knob& knob) const { return std::get<std::int64_t>(value(knob)); }
    const std::string& choice(const Knob& knob) const { return std::get<std::string>(value(knob)); }
    bool flag(const Knob& knob) const { return std::get<bool>(value(knob)); }
    const GpuList& gpus(const Knob& knob) const { return std::get<GpuList>(value(knob)); }
    bool isDefault(const Knob& knob) const { return value(knob) == knob.parse(knob.defaultText); }

    /// Returns a copy with one knob changed. Throws an Error where the value is out of range.
    Experiment with(const Knob& knob, const KnobValue& value) const;

    /// Lists the knobs that differ from their defaults, as flags on one line.
    std::string commandLine() const;

    bool operator==(const Experiment&) const = default;

private:
    std::vector<Setting> m_settings;
};

} // namespace warpline
