#include "ui/timeline/Callouts.h"

#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/Widgets.h"

#include <QFontMetricsF>
#include <QTextLayout>

namespace warpline::ui {
namespace {

constexpr std::size_t maxNoteBytes = 400;
constexpr double calloutGap = 3;

/// A note whose bar is out of view stays at the edge, and says which bar it is about.
Callout calloutFor(const Shown& shown, const Pin& pin, const TimeScale& scale, const QFont& font)
{
    const ItemRef item = ItemRef::of(pin.operation);
    const Interval time = timeOf(shown.trace(), item);
    const double start = scale.xOf(static_cast<double>(time.start + shown.shift));
    const double end = scale.xOf(static_cast<double>(time.end + shown.shift));
    const double right = scale.left + scale.width;
    const bool isInView = end >= scale.left && start <= right;
    std::string text = shortened(printable(pin.text), maxNoteBytes);
    if (!isInView) {
        text = fmt::format("{} ({}): {}", shortened(labelOf(shown.trace(), item), 40),
                           start > right ? "later" : "earlier", text);
    }

    const QFontMetricsF metrics(font);
    const double maxWidth = std::min(scale.width, 22 * metrics.height()) - 2 * calloutPadding.width();
    Callout callout{.item = item, .lines = wrappedLines(qt(text), font, maxWidth), .isInView = isInView};
    double width = 0;
    for (const QString& line : callout.lines)
        width = std::max(width, metrics.horizontalAdvance(line));
    const double height = static_cast<double>(callout.lines.size()) * metrics.lineSpacing();
    callout.box.setSize(QSizeF(width, height) + 2 * calloutPadding);
    const double middle = (std::clamp(start, scale.left, right) + std::clamp(end, scale.left, right)) / 2;
    callout.tip.setX(middle);
    const double left = std::min(middle - calloutPadding.width(), right - callout.box.width());
    callout.box.moveBottomLeft({std::max(left, scale.left), 0});
    return callout;
}

/// Lifts the callout until it is clear of the others of its lane.
void stack(Callout& callout, const std::vector<Callout>& others)
{
    const auto isInTheWay = [&](const Callout& other) {
        return other.section == callout.section && other.lane == callout.lane &&
               other.box.adjusted(-calloutGap, 0, calloutGap, 0).intersects(callout.box);
    };
    for (auto other = std::ranges::find_if(others, isInTheWay); other != others.end();
         other = std::ranges::find_if(others, isInTheWay))
        callout.box.moveBottom(other->box.top() - calloutGap);
}

} // namespace

std::vector<Callout> arrangeCallouts(const Scene& scene, LaneMode mode, const TimeScale& scale,
                                     const QFont& font)
{
    std::vector<Callout> callouts;
    for (std::size_t section = 0; section < scene.size(); ++section) {
        const Shown& shown = *scene[section].shown;
        // A note reaches to the right of its bar, and earlier ones go higher, so lines seldom cross a note.
        std::vector<Pin> pins = scene[section].pins;
        std::ranges::stable_sort(pins, std::greater<>(), [&](const Pin& pin) {
            return shown.trace().operations[pin.operation].start;
        });
        for (const Pin& pin : pins) {
            Callout callout = calloutFor(shown, pin, scale, calloutFont(font));
            callout.section = section;
            callout.lane = laneHolding(shown, mode, callout.item);
            stack(callout, callouts);
            if (callout.lane != nullptr)
                callouts.push_back(std::move(callout));
        }
    }
    return callouts;
}

QFont calloutFont(const QFont& font)
{
    QFont unhinted = scaledFont(font, 0.95);
    unhinted.setHintingPreference(QFont::PreferNoHinting);
    return unhinted;
}

QStringList wrappedLines(const QString& text, const QFont& font, double width)
{
    QTextLayout layout(QString(text).replace('\n', QChar::LineSeparator), font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    option.setUseDesignMetrics(true);
    layout.setTextOption(option);
    layout.beginLayout();
    QStringList lines;
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        lines << text.mid(line.textStart(), line.textLength()).trimmed();
    }
    layout.endLayout();
    return lines;
}

} // namespace warpline::ui
