#include "ui/panels/HeadingBar.h"

#include "ui/Text.h"
#include "ui/help/Glossary.h"

namespace warpline::ui {
namespace {

constexpr int maxFigures = 4;
constexpr int headingMargin = 14;
constexpr int figureGap = 18;

} // namespace

HeadingBar::HeadingBar() : m_sentence(richLabel("What ran")), m_figures(new QWidget)
{
    makeCard(*this);
    m_sentence->setAlignment(Qt::AlignTop);
    m_sentence->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    // The figures are placed by hand, so that a new one costs no layout of the window.
    for (int i = 0; i < maxFigures; ++i) {
        const Cell& cell = m_cells.emplace_back(Cell{plainLabel(), mutedLabel()});
        scaleType(*cell.value, 1.55, true);
        cell.value->setParent(m_figures);
        cell.caption->setParent(m_figures);
    }
    setContents(*this, {headingMargin, 7, headingMargin, 6}, vbox({{m_sentence}, {m_figures}}, 2));
    followType(*m_cells.back().caption, [this] { fit(); });
    followType(*m_cells.back().value, [this] { fit(); });
    followTheme(*this, [this] { showSentence(); });
}

void HeadingBar::showHeading(const Heading& heading)
{
    const bool isNewSentence = heading.sentence != m_heading.sentence;
    m_heading = heading;
    if (isNewSentence)
        showSentence();
    fit();
}

void HeadingBar::showSentence()
{
    m_sentence->setText(withTermLinks(m_heading.sentence));
}

void HeadingBar::fit()
{
    const int room = width() - 2 * (headingMargin + frameWidth());
    const int line = fontMetrics().lineSpacing();
    const int usualLines = room < 90 * line ? 2 : 1;
    const QRect text = fontMetrics().boundingRect(0, 0, std::max(room, 30 * line), 0, Qt::TextWordWrap,
                                                  qt(m_heading.sentence));
    m_sentence->setFixedHeight(std::max(usualLines, qRound(ratio(text.height(), line))) * (line + 1));
    placeFigures(room);
}

/// The figures get equal widths where they fit. Otherwise a long caption borrows what the short ones leave,
/// and the last figure gives way before a caption is cut.
std::vector<int> HeadingBar::figureWidths(int room) const
{
    std::vector<int> widths;
    int spare = room + figureGap;
    for (const HeadlineFigure& figure : m_heading.figures) {
        const int needed =
            figureGap + 2 +
            std::max(m_cells.front().caption->fontMetrics().horizontalAdvance(qt(figure.caption)),
                     m_cells.front().value->fontMetrics().horizontalAdvance(qt(figure.value)));
        if (widths.size() == m_cells.size() || (needed > spare && !widths.empty()))
            break;
        widths.push_back(needed);
        spare -= needed;
    }
    if (widths.empty())
        return widths;
    const int count = static_cast<int>(widths.size());
    const int line = fontMetrics().height();
    const int equal = std::min((room + figureGap) / count, 16 * line);
    const bool fitsEqually = std::ranges::max(widths) <= equal;
    for (int& each : widths)
        each = fitsEqually ? equal : each + std::min(spare / count, 4 * line);
    return widths;
}

void HeadingBar::placeFigures(int room)
{
    const int valueHeight = m_cells.front().value->fontMetrics().lineSpacing() + 1;
    const int captionHeight = m_cells.front().caption->fontMetrics().height();
    m_figures->setFixedHeight(valueHeight + captionHeight);
    const std::vector<int> widths = figureWidths(room);
    int left = 0;
    for (std::size_t i = 0; i < m_cells.size(); ++i) {
        const Cell& cell = m_cells[i];
        cell.value->setVisible(i < widths.size());
        cell.caption->setVisible(i < widths.size());
        if (i >= widths.size())
            continue;
        const HeadlineFigure& figure = m_heading.figures[i];
        cell.value->setGeometry(left, 0, widths[i] - figureGap, valueHeight);
        cell.value->setText(qt(figure.value));
        cell.value->setAccessibleName(qt(figure.name));
        cell.value->setToolTip(tip(figure.explanation));
        cell.caption->setGeometry(left, valueHeight, widths[i] - figureGap, captionHeight);
        cell.caption->setText(qt(figure.caption));
        cell.caption->setToolTip(tip(figure.explanation));
        left += widths[i];
    }
}

} // namespace warpline::ui
