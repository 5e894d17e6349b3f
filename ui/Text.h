#pragma once

#include <QFile>
#include <QString>
#include <string_view>

namespace warpline::ui {

inline QString qt(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Encodes a path as the engine's file functions expect it.
inline std::string native(const QString& path)
{
    return QFile::encodeName(path).toStdString();
}

inline QString fromNative(const std::string& path)
{
    return QFile::decodeName(path.c_str());
}

/// Escapes text for rich text. Tooltips need this too, since Qt reads any markup in them.
inline QString html(std::string_view text)
{
    return qt(text).toHtmlEscaped();
}

/// Makes a tooltip whose lines wrap.
inline QString tip(std::string_view text)
{
    return "<p>" + html(text) + "</p>";
}

} // namespace warpline::ui
