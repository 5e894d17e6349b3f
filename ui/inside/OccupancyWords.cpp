#include "ui/inside/OccupancyWords.h"

#include "engine/base/Text.h"
#include "engine/reports/OccupancyReport.h"
#include "ui/Text.h"
#include "ui/Theme.h"

namespace warpline::ui {

Heading headingOf(const LaunchQuestion& question)
{
    const OccupancyAnswer occupancy = answer(question);
    Heading heading{explain(occupancy)};
    if (occupancy.blocksPerSm == 0)
        return heading;
    heading.figures = {{"Theoretical occupancy", formatPercent(occupancy.share()),
                        question.rounds ? "theoretical occupancy" : "occupancy, without rounding",
                        "How full an SM can be. It does not say how busy the GPU is."},
                       {"Blocks per SM", withCommas(occupancy.blocksPerSm),
                        occupancy.blocksPerSm == 1 ? "block per SM" : "blocks per SM",
                        "The blocks that are resident on one SM at once."}};
    if (const std::optional<GridUse> use = gridUseOf(question))
        heading.figures.push_back({"Waves", fmt::format("{:.2f}", use->waves),
                                   "waves on " + counted(question.sms, "SM"), describe(*use)});
    return heading;
}

std::string describeResources(const BlockResources& block)
{
    return fmt::format("{} per block, {} per thread and {}", counted(block.threads, "thread"),
                       counted(block.registersPerThread, "register"),
                       block.shared > 0 ? formatBytes(block.shared) + " of shared memory"
                                        : "no shared memory of its own");
}

std::string remarksOn(const LaunchQuestion& question)
{
    std::string text;
    if (const std::vector<std::string> gains = gainsOf(question); !gains.empty())
        text = fmt::format("To raise it: {}. ", joined(gains, "; "));
    return std::string(trimmed(text + describeRoundingEffect(question)));
}

QString stepsAsHtml(const LaunchQuestion& question)
{
    const Theme& colors = theme();
    const OccupancyAnswer occupancy = answer(question);
    const auto paragraph = [&](const QColor& color, const std::string& title, const std::string& text,
                               const std::string& aside) {
        QString body = html(text);
        if (!aside.empty())
            body += QString("<br><span style='color:%1'>%2</span>").arg(colors.muted.name(), html(aside));
        return QString("<p style='margin:0 0 9px 0'><b style='color:%1'>%2</b><br>%3</p>")
            .arg(color.name(), html(title), body);
    };
    if (occupancy.blocksPerSm == 0)
        return paragraph(colors.bad, "The kernel cannot launch", capitalized(occupancy.refusal) + ".",
                         describeSuggestion(question));
    QString text;
    for (const Step& step : stepsOf(question)) {
        const bool limits = std::ranges::count(occupancy.limiters, step.limiter) > 0;
        const std::string title(titleOf(step.limiter, question.rounds));
        text += paragraph(limits ? colors.warning : colors.text, limits ? title + " (the limit)" : title,
                          step.text, step.otherwise);
    }
    return text + paragraph(colors.text, "The smallest decides: " + formatPercent(occupancy.share()),
                            describe(occupancy) + ".", describeSuggestion(question));
}

} // namespace warpline::ui
