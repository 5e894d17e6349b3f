#include "engine/sweeps/SourceSweep.h"

#include "engine/base/ShellWords.h"
#include "engine/base/Text.h"
#include "engine/run/Execution.h"
#include "engine/sweeps/PointRunner.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptLets.h"

#include <algorithm>

namespace warpline {
namespace {

enum class SettingKind : std::uint8_t { Arguments, Machine, Pipeline, Macro };

SettingKind kindOfSetting(const SourceProgram& source, std::string_view name)
{
    if (name == argumentsSetting)
        return SettingKind::Arguments;
    if (source.isKernelInPipeline()) {
        const KnobTexts all = savedForm(makeExperiment(source.pipeline));
        if (std::ranges::any_of(all, [&](const auto& knob) { return knob.first == name; }))
            return SettingKind::Pipeline;
    }
    if (name == knobs::gpus.name || name == knobs::connections.name)
        return SettingKind::Machine;
    return SettingKind::Macro;
}

bool isMacroLetter(char letter)
{
    return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

bool hasWord(std::string_view text, std::string_view word)
{
    for (std::size_t start = text.find(word); start != std::string_view::npos;
         start = text.find(word, start + 1)) {
        const std::size_t end = start + word.size();
        if ((start == 0 || !isMacroLetter(text[start - 1])) &&
            (end == text.size() || !isMacroLetter(text[end])))
            return true;
    }
    return false;
}

void setMacro(std::vector<std::string>& defines, std::string_view name, const std::string& value)
{
    if (name.empty() || !std::ranges::all_of(name, isMacroLetter))
        fail(ErrorKind::Usage, "\"{}\" is neither a macro's name nor \"args\".", printable(name));
    const std::string start = fmt::format("{}=", name);
    std::erase_if(defines, [&](const std::string& each) { return each == name || each.starts_with(start); });
    defines.push_back(start + value);
}

/// The text is empty where the point counts.
std::string whyPointFailed(const Run& run, const KnobTexts& settings)
{
    if (run.execution->ending != Ending::Exited)
        return run.execution->endingMessage;
    for (const auto& [name, value] : settings) {
        if (std::string reason = whySettingIsIgnored(run, name); !reason.empty())
            return reason;
    }
    return {};
}

} // namespace

Request withSourceSetting(Request request, std::string_view name, const std::string& value)
{
    SourceProgram& source = request.source.value();
    const KnobTexts change{{std::string(name), value}};
    switch (kindOfSetting(source, name)) {
    case SettingKind::Arguments: source.arguments = shellWords(value); break;
    case SettingKind::Machine: request.experiment = withKnobs(request.experiment, change); break;
    case SettingKind::Macro: setMacro(source.defines, name, value); break;
    case SettingKind::Pipeline:
        request.experiment = withKnobs(makeExperiment(source.pipeline), change);
        source.pipeline = savedForm(request.experiment);
        break;
    }
    return request;
}

Request withSetting(Request request, std::string_view name, const std::string& value)
{
    if (request.source)
        return withSourceSetting(std::move(request), name, value);
    if (findLet(request.experiment, name))
        request.experiment = withLet(request.experiment, name, std::string_view(value));
    else
        request.experiment = withKnobs(request.experiment, {{lowerCase(name), value}});
    return request;
}

std::string whySettingIsIgnored(const Run& run, std::string_view name)
{
    const SourceProgram* source = run.sourceProgram();
    if (source == nullptr || kindOfSetting(*source, name) != SettingKind::Macro)
        return {};
    const std::string redefined = fmt::format("\"{}\" redefined", name);
    for (const Diagnostic& diagnostic : run.execution->diagnostics) {
        if (diagnostic.message.starts_with(redefined))
            return fmt::format("The source defines {0} itself at line {1}, which overrides -D. Put that line "
                               "between #ifndef {0} and #endif.",
                               name, diagnostic.location.line);
    }
    const auto usesMacro = [&](const SourceFile& file) { return hasWord(file.text, name); };
    if (std::ranges::none_of(run.execution->files, usesMacro))
        return fmt::format("The source never uses the macro {}.", name);
    return {};
}

SourceAxis parseSourceAxis(std::string_view name, std::string_view values)
{
    SourceAxis axis{std::string(trimmed(name))};
    const bool usesSemicolons = axis.name == knobs::gpus.name || contains(values, ";");
    for (const std::string_view text : split(values, usesSemicolons ? ';' : ',')) {
        if (!trimmed(text).empty())
            axis.values.emplace_back(trimmed(text));
    }
    if (axis.values.empty())
        fail(ErrorKind::Usage, "The sweep has no values for {}.", printable(axis.name));
    return axis;
}

std::vector<KnobTexts> SourceSweepPlan::points() const
{
    if (axes.empty() || axes.size() > 2)
        fail(ErrorKind::Usage, "A sweep varies one setting or two, not {}.", axes.size());
    if (axes.size() == 2 && axes[0].name == axes[1].name)
        fail(ErrorKind::Usage, "The sweep varies {} twice.", printable(axes[0].name));
    std::vector<KnobTexts> all(1);
    for (const SourceAxis& axis : axes) {
        requirePointCount(all.size() * axis.values.size());
        std::vector<KnobTexts> wider;
        for (const std::string& value : axis.values) {
            // This reports a wrong value before anything runs.
            withSetting(base, axis.name, value);
            for (const KnobTexts& settings : all)
                wider.emplace_back(settings).emplace_back(axis.name, value);
        }
        all = std::move(wider);
    }
    return all;
}

void runSweep(Backend& backend, const SourceSweepPlan& plan, const std::stop_token& stop,
              const ProgressCallback& progress, const PointCallback& onPoint)
{
    const std::vector<KnobTexts> points = plan.points();
    PointRunner runPoint{backend, nullptr, stop};
    for (std::size_t i = 0; i < points.size(); ++i) {
        throwIfStopped(stop);
        Request request = plan.base;
        for (const auto& [name, value] : points[i])
            request = withSetting(std::move(request), name, value);
        SweepPoint point = runPoint(request, reportPoint(progress, i, points.size()));
        point.settings = points[i];
        if (point.result && request.source)
            point.error = whyPointFailed(*point.result->run, point.settings);
        if (!point.error.empty())
            point.result = nullptr;
        onPoint(std::move(point));
    }
}

} // namespace warpline
