#include "ui/figure/Footer.h"

#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"
#include "ui/Text.h"

namespace warpline::ui {
namespace {

std::string sourceInFooter(const Section& section)
{
    const Run& run = section.shown->run();
    if (section.role == Section::Role::WhatIf)
        return "simulated";
    // A trace that Warpline has exported can come back as a capture.
    if (const CaptureFile* file = run.captureFile())
        return contains(file->format, "simulation") ? "simulated" : "measured";
    return run.trace.source == Source::Simulated ? "simulated" : "measured";
}

void addOnce(std::vector<std::string>& list, std::string text)
{
    if (std::ranges::count(list, text) == 0)
        list.push_back(std::move(text));
}

} // namespace

QString captionOf(const Scene& scene)
{
    QStringList lines;
    QStringList predictions;
    for (const Section& section : scene)
        (section.role == Section::Role::WhatIf ? predictions : lines) << qt(section.caption());
    return (lines + predictions).join('\n');
}

QString shortCaptionOf(const Scene& scene)
{
    if (scene.empty())
        return {};
    constexpr std::array roles{"baseline", "prediction", "other runs", "nsys", "prediction"};
    const std::string own = sourceInFooter(scene.back());
    std::vector<std::string> sources{own};
    std::vector<std::string> devices{scene.back().shown->run().whereItRan()};
    for (const Section& section : scene) {
        if (const std::string source = sourceInFooter(section); source != own)
            addOnce(sources, fmt::format("{} {}", roles.at(indexOf(section.role)), source));
        if (isSampled(section.shown->run()))
            addOnce(sources, "blocks sampled");
        if (section.role != Section::Role::WhatIf)
            addOnce(devices, section.shown->run().whereItRan());
    }
    const char* pattern = sources.size() == 1 ? "%1 on %2." : "%1. On %2.";
    QString caption =
        QString(pattern).arg(qt(capitalized(joined(sources, "; "))), qt(listed(devices, "and")));
    if (std::ranges::count(scene, Section::Role::WhatIf, &Section::role) > 0)
        caption += " The band is the prediction's range, and the dashes mark the end without the change.";
    return caption;
}

} // namespace warpline::ui
