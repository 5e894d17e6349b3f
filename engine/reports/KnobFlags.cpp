#include "engine/reports/KnobFlags.h"

namespace warpline {

void addKnobFlags(CLI::App& command, KnobTexts& texts)
{
    constexpr std::array namesByKnobType{"N", "SIZE", "TIME", "NAME", "", "LIST", "TEXT"};
    for (const Knob* knob : allKnobs()) {
        const std::string flag = fmt::format("--{}", knob->name);
        std::string help(knob->help);
        if (knob->type != KnobType::Flag && knob->type != KnobType::Text)
            help += fmt::format(":\n{}; default {}", knob->describeRange(), knob->defaultText);
        // Two workloads may each have a knob of this name.
        if (CLI::Option* existing = command.get_option_no_throw(flag)) {
            existing->description(existing->get_description() + '\n' + help);
            continue;
        }
        const auto set = [&texts, knob](const std::string& value) { texts.emplace_back(knob->name, value); };
        const auto setOnOrOff = [set](bool isOn) { set(isOn ? "on" : "off"); };
        CLI::Option* option = knob->type == KnobType::Flag
                                  ? command.add_option_function<bool>(flag, setOnOrOff, help)->expected(0)
                                  : command.add_option_function<std::string>(flag, set, help);
        option->type_name(namesByKnobType.at(indexOf(knob->type)))->group("Knobs");
        option->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    }
}

void addDeviceFlag(CLI::App& command, std::optional<std::string>& device)
{
    command.add_option("--device", device, "Simulate this built-in device or profile file; default h200")
        ->type_name("PROFILE")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

} // namespace warpline
