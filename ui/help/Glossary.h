#pragma once

#include <QString>
#include <QUrl>

#include <string_view>

/// Links from the window's text into Help. The glossary is docs/glossary.md, with a heading for each term.
namespace warpline::ui {

/// Escapes plain text for rich text, and links the first use of each term to the glossary. The result holds
/// the theme's text colour, so make it again when the theme changes.
QString withTermLinks(std::string_view text);
/// The same for text that is rich already. Tags and existing links stay as they are.
QString linkTermsIn(const QString& richText);

/// A link to a page of docs/, for rich text: helpLink("scripts.md", "Script reference").
QString helpLink(const QString& page, const QString& words);
/// Opens Help if the link is one of those above, and returns whether it was.
bool followHelpLink(const QUrl& link);
/// Returns the definition behind a term's link as a tooltip, or an empty text for any other link.
QString definitionBehind(const QUrl& link);

} // namespace warpline::ui
