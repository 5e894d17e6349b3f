#pragma once

#include "ui/Text.h"
#include "ui/Theme.h"

namespace warpline::ui {

enum class Emphasis : std::uint8_t { Usual, Primary };

/// Makes a link for rich text that looks like a button, and does not break across lines.
inline QString buttonLink(const QString& target, std::string_view text, Emphasis emphasis = Emphasis::Usual)
{
    const Theme& colors = theme();
    const bool isPrimary = emphasis == Emphasis::Primary;
    const QColor ground = isPrimary ? colors.accent : blended(colors.accent, colors.card, 0.15);
    return QString("<a href='%1' style='color:%2; background-color:%3; text-decoration:none; "
                   "white-space:nowrap'>&nbsp;&nbsp;%4&nbsp;&nbsp;</a>")
        .arg(target, (isPrimary ? colors.onAccent : colors.accent).name(), ground.name(), html(text));
}

} // namespace warpline::ui
