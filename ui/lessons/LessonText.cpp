#include "ui/lessons/LessonText.h"

#include "engine/base/Text.h"
#include "engine/lessons/NumberAnswers.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/help/Glossary.h"

#include <QFontDatabase>
#include <QRegularExpression>

namespace warpline::ui {
namespace {

using lessons::PageKind;

QString paragraphs(const QStringList& parts)
{
    QString text;
    for (const QString& part : parts)
        text += QString("<p style='margin:%1px 0 0 0'>%2</p>").arg(text.isEmpty() ? 0 : 9).arg(part);
    return text;
}

QString colored(const QString& markup, const QColor& color)
{
    return QString("<span style='color:%1'>%2</span>").arg(color.name(), markup);
}

/// One row of a table, whose text wraps clear of its mark.
QString markedRow(const QString& mark, const QString& markup, const QColor& color)
{
    return QString("<tr><td style='padding:1px 7px 1px 0'><b>%1</b></td>"
                   "<td width='100%' style='padding:1px 0'>%2</td></tr>")
        .arg(colored(mark, color), markup);
}

QString tableOf(const QString& rows)
{
    return rows.isEmpty() ? rows : "<table cellspacing='0'>" + rows + "</table>";
}

/// Leaves out the sentences that need a run's figures. A goal that has no others keeps them, with dots.
std::string withoutFigures(std::string_view goal)
{
    const QString text = qt(goal);
    const QRegularExpression formula(R"(\{[^{}]*\})");
    const qsizetype end = text.left(text.indexOf(formula)).lastIndexOf(". ");
    if (!text.contains(formula) || end < 0)
        return QString(text).replace(formula, "…").toStdString();
    return text.left(end + 1).toStdString();
}

QString rightAnswerOf(const Classroom& classroom, std::size_t question)
{
    const lessons::QuestionResult& result = classroom.outcome().questions[question];
    if (const auto& number = classroom.lesson()->questions[question].number)
        return html(formatNumber(*number, result.number));
    const auto right = std::ranges::find(result.choices, true, &lessons::Verdict::holds);
    return right != result.choices.end() ? inlineMarkup(right->text) : "none of the choices";
}

QString verdictOn(const Classroom& classroom, std::size_t question)
{
    const Response response = classroom.responseTo(question).value_or(Response{});
    const bool isRight = classroom.isRight(question);
    QString given;
    if (response.choice)
        given = inlineMarkup(classroom.outcome().questions[question].choices[*response.choice].text);
    if (response.number)
        given = html(formatNumber(classroom.lesson()->questions[question].number.value(), *response.number));
    const QString right = "<b>" + rightAnswerOf(classroom, question) + "</b>";
    if (isRight && response.choice)
        return tableOf(markedRow("✓", colored("Right: <b>" + given + "</b>", theme().good), theme().good));
    if (isRight)
        return tableOf(markedRow(
            "✓", colored(QString("Right: %1. You said %2.").arg(right, given), theme().good), theme().good));
    QString rows;
    if (!given.isEmpty())
        rows = markedRow("✗", colored("You said: " + given, theme().bad), theme().bad);
    return tableOf(rows + markedRow("✓", colored("Answer: " + right, theme().good), theme().good));
}

} // namespace

QString inlineMarkup(std::string_view text)
{
    static const QString family = QFontDatabase::systemFont(QFontDatabase::FixedFont).family();
    const std::vector<std::string_view> parts = split(text, '`');
    QString markup;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (i % 2 == 0)
            markup += html(parts[i]);
        else if (i + 1 == parts.size())
            markup += '`' + html(parts[i]);
        else
            markup += QString("<code style='font-family:\"%1\"; background:%2'>%3</code>")
                          .arg(family, theme().grid.name(), html(parts[i]));
    }
    return markup;
}

QString answeredQuestionText(const Classroom& classroom)
{
    const lessons::Page& page = classroom.currentPage();
    if (page.kind != PageKind::Explanation || !page.question)
        return {};
    const std::string question = classroom.textOf(classroom.lesson()->questions[*page.question].words);
    return paragraphs({inlineMarkup(question)}) + verdictOn(classroom, *page.question);
}

QString pageText(const Classroom& classroom)
{
    const lessons::Page& page = classroom.currentPage();
    const std::string words = classroom.textOf(page.words);
    QStringList parts;
    for (const std::string_view paragraph : split(words, '\n')) {
        if (!paragraph.empty())
            parts << inlineMarkup(paragraph);
    }
    // A term's definition could give an answer away.
    return page.kind == PageKind::Question ? paragraphs(parts) : linkTermsIn(paragraphs(parts));
}

QString revealedAnswerText(const Classroom& classroom)
{
    const lessons::Page& page = classroom.currentPage();
    if (page.kind != PageKind::Question || !classroom.responseTo(page.question.value()))
        return {};
    const bool hasChoices = !classroom.outcome().questions[*page.question].choices.empty();
    return hasChoices ? QString() : verdictOn(classroom, *page.question);
}

QString standingText(const Classroom& classroom)
{
    const lessons::Challenge* challenge = classroom.challenge();
    if (challenge == nullptr)
        return {};
    const std::optional<lessons::Grade>& grade = classroom.gradeOf(classroom.currentPage().challenge.value());
    QString rows;
    if (!grade) {
        for (const lessons::Assertion& goal : challenge->goals)
            rows += markedRow("○", inlineMarkup(withoutFigures(goal.words.text)), theme().muted);
        return tableOf(rows);
    }
    for (const lessons::Verdict& check : grade->checks) {
        const QString text = inlineMarkup(shortened(check.text, 420));
        rows += check.holds ? markedRow("✓", text, theme().good) : markedRow("✗", text, theme().bad);
    }
    if (grade->passed())
        rows +=
            markedRow("★",
                      colored(qt(fmt::format("<b>Solved,</b> for {}.", counted(challenge->points, "point"))),
                              theme().good),
                      theme().good);
    return tableOf(rows);
}

QString hintsText(const Classroom& classroom)
{
    QString rows;
    for (const lessons::Passage& hint : classroom.hints().first(classroom.hintsShown()))
        rows += markedRow("Hint", inlineMarkup(classroom.textOf(hint)), theme().accent);
    return tableOf(rows);
}

QString footnoteText(const Classroom& classroom)
{
    const lessons::Page& page = classroom.currentPage();
    if (page.kind != PageKind::Explanation)
        return {};
    QStringList parts;
    for (const std::string& surprise : describeSurprises(classroom.outcome()))
        parts << colored("⚠ " + inlineMarkup(surprise), theme().warning);
    return paragraphs(parts << colored(html(describeSources(classroom.outcome())), theme().muted));
}

} // namespace warpline::ui
