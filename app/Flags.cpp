#include "app/Flags.h"

#include "engine/base/Text.h"

#include <map>

namespace warpline::app {
namespace {

std::string helpFor(const Knob& knob)
{
    if (knob.type == KnobType::Flag || knob.type == KnobType::Text)
        return std::string(knob.help);
    return fmt::format("{}:\n{}; default {}", knob.help, knob.describeRange(), knob.defaultText);
}

const char* valueName(KnobType type)
{
    constexpr std::array names{"N", "SIZE", "TIME", "NAME", "", "LIST", "TEXT"};
    return names.at(indexOf(type));
}

} // namespace

void addKnobs(CLI::App& command, KnobTexts& texts)
{
    for (const Knob* knob : allKnobs()) {
        const std::string name(knob->name);
        if (CLI::Option* twin = command.get_option_no_throw("--" + name)) {
            twin->description(twin->get_description() + '\n' + helpFor(*knob));
            continue;
        }
        CLI::Option* option = nullptr;
        if (knob->type == KnobType::Flag) {
            option = command.add_flag_function("--" + name, [&texts, name](std::int64_t on) {
                texts.emplace_back(name, on > 0 ? "on" : "off");
            });
        } else {
            option = command.add_option_function<std::string>(
                "--" + name, [&texts, name](const std::string& value) { texts.emplace_back(name, value); });
            option->type_name(valueName(knob->type))->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
        }
        option->description(helpFor(*knob))->group("Knobs");
    }
}

void addChoice(CLI::App& command, const std::string& flag, std::string& value, const std::string& help,
               const std::vector<std::string>& choices)
{
    command.add_option(flag, value, fmt::format("{}; default {}", help, value))
        ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""))
        ->type_name(joined(choices, "|"));
}

void addJson(CLI::App& command, bool& json)
{
    command.add_flag("--json", json, "Print one JSON object");
}

void addRemote(CLI::App& command, RemoteOptions& remote)
{
    CLI::Option* host =
        command.add_option("--remote", remote.host, "Run on this machine, through ssh")->type_name("HOST");
    command
        .add_option("--launcher", remote.launcher, "Start it there under this, such as \"srun --gres=gpu:1\"")
        ->type_name("WORDS")
        ->needs(host);
    command.add_option("--remote-program", remote.program, "Warpline's path there; default warpline")
        ->type_name("PATH")
        ->needs(host);
    command
        .add_option("--remote-idle", remote.idle,
                    "Give its GPU back after so many idle minutes, or 0 for never; default 5")
        ->type_name("MINUTES")
        ->needs(host);
}

void addScript(CLI::App& command, std::optional<std::string>& file)
{
    command.add_option("file", file, "A script, in place of a built-in workload")->type_name("SCRIPT");
}

void addTarget(CLI::App& command, Target& target)
{
    addScript(command, target.scriptFile);
    addChoice(command, "--backend", target.backend, "auto takes a GPU if there is one and no --device",
              {"auto", "cuda", "sim"});
    command
        .add_option("--device", target.device, "Simulate this built-in device or profile file; default h200")
        ->type_name("PROFILE");
    command
        .add_option("--predict-with", target.predictWith, "Predict a real run with this calibrated profile")
        ->type_name("PROFILE");
    addRemote(command, target.remote);
    addKnobs(command, target.knobs);
}

void addLook(CLI::App& command, PictureOptions& look)
{
    addChoice(command, "--picture", look.picture, "What a picture shows",
              {"timeline", "window", "occupancy", "blocks", "lab", "latency", "snapshots"});
    addChoice(command, "--preset", look.preset, "A picture's size and look",
              {"screen", "slide", "column", "grey"});
    command
        .add_option("--figure-size", look.size,
                    "Its width, or width and height, in units of which its type is about 12 high")
        ->type_name("W[xH]");
    command.add_option("--scale", look.scale, "A PNG's pixels for each such unit")
        ->type_name("N")
        ->check(CLI::Range(0.25, 8.0).description(""));
    command.add_option("--title", look.title, "A line above it")->type_name("TEXT");
    command.add_flag("--legend", look.legend, "Say what its colours mean");
    command.add_option("--note", look.notes, "Pin a note to a bar of the last run, as in K3=waits")
        ->type_name("LABEL=TEXT")
        ->allow_extra_args(false);
    addChoice(command, "--theme", look.theme, "A picture's theme", {"light", "dark"});
    addChoice(command, "--lanes", look.lanes, "A picture's lanes", {"engines", "streams"});
    addChoice(command, "--colour,--color", look.colour, "What its colours tell apart",
              {"chunk", "stream", "kind"});
}

} // namespace warpline::app
