#pragma once

#include <QFile>
#include <QString>
#include <string_view>

namespace warpline::ui {

inline QString qt(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// A path as the engine takes it.
inline std::string native(const QString& path)
{
    return QFile::encodeName(path).toStdString();
}

inline QString fromNative(const std::string& path)
{
    return QFile::decodeName(path.c_str());
}

/// For rich text, which tooltips always may be: a device's name must never be read as markup.
inline QString html(std::string_view text)
{
    return qt(text).toHtmlEscaped();
}

/// A tooltip that wraps.
inline QString tip(std::string_view text)
{
    return "<p>" + html(text) + "</p>";
}

} // namespace warpline::ui
