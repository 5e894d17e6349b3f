#pragma once

#include "engine/lessons/Lesson.h"

#include <QString>

namespace warpline::ui {

/// What a link to the site carries: a lesson, or else knobs or a script with their device and view. All of it
/// stands after the "#", which a browser sends to no server.
struct Link {
    lessons::LessonPtr lesson = {};
    Experiment experiment = {};
    /// It is always simulated.
    DeviceProfile device = {};
    /// One of lessons::viewNames, or "sweep".
    std::string view = "timeline";
    LaneMode lanes = LaneMode::Engines;
};

constexpr qsizetype maxLinkLength = 100'000;

/// Returns the address without a "#" and what follows it. Throws an Error unless it is a web address.
QString siteAddressOf(const QString& typed);

/// A lesson goes without its solutions. Throws an Error where it needs other files, or the link would be too
/// long.
QString linkText(const Link& link, const QString& site);

bool isLink(const QString& text);
/// Anyone can write a link, so this reads no file. It takes one as pasted from a mail or a chat, and throws
/// an Error that names what is wrong with it.
Link parseLink(const QString& text);

} // namespace warpline::ui
