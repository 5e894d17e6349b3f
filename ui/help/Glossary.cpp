#include "ui/help/Glossary.h"

#include "ui/Resources.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/help/HelpWindow.h"

#include <QRegularExpression>
#include <QSet>

namespace warpline::ui {
namespace {

constexpr const char* helpScheme = "help";
constexpr const char* glossaryPage = "glossary.md";

struct Glossary {
    /// Each spelling in lower case, with the anchor of its heading.
    QHash<QString, QString> anchors;
    /// Each heading and its definition as rich text, by anchor.
    QHash<QString, QString> definitions;
    /// Matches a link, any other tag or an entity, or else a term in the first group.
    QRegularExpression pattern;
};

/// A heading lists a term's spellings, with commas between them.
Glossary readGlossary()
{
    Glossary glossary;
    QStringList spellings;
    for (const QString& entry : resourceText(QString(":/docs/") + glossaryPage).split("\n### ").mid(1)) {
        const QString heading = entry.section('\n', 0, 0);
        const QString definition = entry.section("\n\n", 1, 1).simplified().remove('`');
        glossary.definitions[anchorOf(heading)] =
            QString("<p><b>%1</b><br>%2</p>").arg(heading.toHtmlEscaped(), definition.toHtmlEscaped());
        for (const QString& spelling : heading.toLower().split(", ")) {
            glossary.anchors[spelling] = anchorOf(heading);
            spellings << QRegularExpression::escape(spelling);
        }
    }
    // The longest goes first, so that "default stream" wins over "stream".
    std::ranges::stable_sort(spellings, std::greater<>(), &QString::size);
    glossary.pattern.setPattern(
        QString(R"(<(?:a|code|pre)\b.*?</(?:a|code|pre)>|<[^>]*>|&\w+;|(?<![\w./-])(%1)s?(?![\w/(-]|\.\w))")
            .arg(spellings.join('|')));
    glossary.pattern.setPatternOptions(QRegularExpression::CaseInsensitiveOption |
                                       QRegularExpression::DotMatchesEverythingOption);
    return glossary;
}

const Glossary& glossary()
{
    static const Glossary terms = readGlossary();
    return terms;
}

} // namespace

QString linkTermsIn(const QString& richText)
{
    QString linked;
    QSet<QString> seen;
    qsizetype copied = 0;
    for (const QRegularExpressionMatch& match : glossary().pattern.globalMatch(richText)) {
        const QString anchor = glossary().anchors.value(match.captured(1).toLower());
        if (anchor.isEmpty() || seen.contains(anchor))
            continue;
        seen.insert(anchor);
        linked += richText.mid(copied, match.capturedStart() - copied);
        linked += QString("<a href='%1:%2#%3' style='color: %4; text-underline-style: dotted'>%5</a>")
                      .arg(helpScheme, glossaryPage, anchor, theme().text.name(), match.captured());
        copied = match.capturedEnd();
    }
    return linked + richText.mid(copied);
}

QString withTermLinks(std::string_view text)
{
    return linkTermsIn(html(text));
}

QString helpLink(const QString& page, const QString& words)
{
    return QString("<a href='%1:%2'>%3</a>").arg(helpScheme, page, words.toHtmlEscaped());
}

bool followHelpLink(const QUrl& link)
{
    if (link.scheme() != helpScheme)
        return false;
    showHelp(link.path(), link.fragment());
    return true;
}

QString definitionBehind(const QUrl& link)
{
    if (link.scheme() != helpScheme || link.path() != glossaryPage)
        return {};
    return glossary().definitions.value(link.fragment());
}

} // namespace warpline::ui
