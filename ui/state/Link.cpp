#include "ui/state/Link.h"

#include "engine/base/Gzip.h"
#include "engine/base/Text.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/lessons/Handout.h"
#include "engine/reports/CommandText.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"
#include "ui/Text.h"

#include <QRegularExpression>
#include <QUrlQuery>

namespace warpline::ui {
namespace {

/// This field gives the format. It comes last, so that a link that was cut short lacks it.
constexpr std::string_view linkFormatKey = "link";
constexpr int linkFormat = 1;
constexpr Bytes maxLinkedText = mib;

std::string packedForLink(std::string_view text)
{
    const std::string bytes = gzipped([&](const GzipSink& sink) { sink(text); });
    return QByteArray::fromStdString(bytes)
        .toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals)
        .toStdString();
}

std::string unpackedFromLink(const std::string& key, const std::string& packed)
{
    const std::string bytes =
        QByteArray::fromBase64(QByteArray::fromStdString(packed), QByteArray::Base64UrlEncoding)
            .toStdString();
    return withContext(fmt::format("Its {} cannot be unpacked", key), [&] {
        Input input = gunzipped(Input::ofBytes(bytes));
        const std::string_view text = input.peek(maxLinkedText + 1);
        if (std::ssize(text) > maxLinkedText)
            fail(ErrorKind::Limit, "It is larger than {}, which is the limit.", formatBytes(maxLinkedText));
        return std::string(text);
    });
}

KnobTexts linkFieldsOf(const lessons::LessonPtr& lesson)
{
    if (std::ranges::count(lessons::builtInLessons(), lesson) > 0)
        return {{"lesson", lesson->id}};
    const std::string handout = handoutOf(*lesson).text;
    withContext("A link cannot carry this lesson", [&] { return lessons::parseLesson(handout); });
    return {{"lesson-text", packedForLink(handout)}};
}

/// It leaves out what is at its default.
KnobTexts linkFieldsOf(const Link& link)
{
    KnobTexts fields;
    const std::string& workload = link.experiment.choice(knobs::workload);
    const KnobTexts defaults = savedForm(makeExperiment({{"workload", workload}}));
    for (const auto& field : savedForm(link.experiment)) {
        if (field.first == "script")
            fields.emplace_back(field.first, packedForLink(field.second));
        else if (field.first == "workload" || std::ranges::count(defaults, field) == 0)
            fields.push_back(field);
    }
    if (const std::string name = builtInNameOf(link.device); !name.empty())
        fields.emplace_back("device", name);
    else
        fields.emplace_back("profile", packedForLink(serializeProfile(link.device)));
    if (link.view != "timeline")
        fields.emplace_back("view", link.view);
    if (link.lanes == LaneMode::Streams)
        fields.emplace_back("rows", "streams");
    return fields;
}

/// Drops the line breaks that a mail puts in, and the brackets and punctuation that a sentence puts around
/// it.
QString bareLink(QString text)
{
    static const QRegularExpression clutter("^[<(\"'`]+|[>)\"'`.,;!]+$");
    static const QRegularExpression spaces(R"([\s\x{a0}\x{200b}\x{feff}])");
    return text.remove(spaces).remove(clutter).replace("&amp;", "&");
}

KnobTexts fieldsInLink(const QString& text)
{
    if (text.size() > 2 * maxLinkLength || bareLink(text).size() > maxLinkLength)
        fail(ErrorKind::Limit, "It has more than {} characters, which is the limit.",
             withCommas(maxLinkLength));
    KnobTexts fields;
    for (const auto& [key, value] : QUrlQuery(bareLink(text).section('#', 1)).queryItems(QUrl::FullyDecoded))
        fields.emplace_back(key.toStdString(), value.toStdString());
    const auto format = std::ranges::find(fields, linkFormatKey, &KnobTexts::value_type::first);
    const std::int64_t number = format == fields.end() ? 0 : parseInteger(format->second).value_or(0);
    if (number < 1)
        fail(ErrorKind::Usage, "It is cut short, or is not one of Warpline's. A whole one ends in \"{}={}\".",
             linkFormatKey, linkFormat);
    if (number > linkFormat)
        fail(ErrorKind::Usage, "It has format {}, and this Warpline reads up to {}. Update Warpline.", number,
             linkFormat);
    fields.erase(format);
    return fields;
}

lessons::LessonPtr builtInLessonCalled(const std::string& id)
{
    const auto found = std::ranges::find(lessons::builtInLessons(), lowerCase(id), &lessons::Lesson::id);
    if (found == lessons::builtInLessons().end())
        fail(ErrorKind::Usage, "No built-in lesson is called \"{}\".", shortened(printable(id), 60));
    return *found;
}

std::string viewCalled(const std::string& name)
{
    if (name != "sweep" && std::ranges::count(lessons::viewNames, name) == 0)
        fail(ErrorKind::Usage, "No view is called \"{}\".", shortened(printable(name), 60));
    return name;
}

LaneMode lanesCalled(const std::string& name)
{
    if (name != "engines" && name != "streams")
        fail(ErrorKind::Usage, "The rows are engines or streams, not \"{}\".",
             shortened(printable(name), 60));
    return name == "streams" ? LaneMode::Streams : LaneMode::Engines;
}

} // namespace

QString siteAddressOf(const QString& typed)
{
    const QUrl address(typed.trimmed().section('#', 0, 0), QUrl::TolerantMode);
    if (!address.isValid() || address.host().isEmpty() ||
        (address.scheme() != "https" && address.scheme() != "http")) {
        fail(ErrorKind::Usage, "\"{}\" is no web address. Give one such as https://example.edu/warpline/.",
             shortened(printable(typed.toStdString()), 60));
    }
    return address.toString(QUrl::FullyEncoded);
}

QString linkText(const Link& link, const QString& site)
{
    QString text = site + '#';
    for (const auto& [key, value] : link.lesson ? linkFieldsOf(link.lesson) : linkFieldsOf(link))
        text += qt(key) + '=' + QString::fromLatin1(QUrl::toPercentEncoding(qt(value), ",")) + '&';
    text += qt(fmt::format("{}={}", linkFormatKey, linkFormat));
    if (text.size() > maxLinkLength) {
        fail(ErrorKind::Limit,
             "The link would have more than {} characters, which is the limit. Pass a file on instead.",
             withCommas(maxLinkLength));
    }
    return text;
}

bool isLink(const QString& text)
{
    const QString start = bareLink(text.left(64)).toLower();
    return start.startsWith("https://") || start.startsWith("http://");
}

Link parseLink(const QString& text)
{
    Link link{.device = builtInProfile("h200")};
    KnobTexts knobTexts;
    for (const auto& [key, value] : fieldsInLink(text)) {
        if (key == "lesson")
            link.lesson = builtInLessonCalled(value);
        else if (key == "lesson-text")
            link.lesson =
                std::make_shared<const lessons::Lesson>(lessons::parseLesson(unpackedFromLink(key, value)));
        else if (key == "device")
            link.device = builtInProfile(lowerCase(shortened(printable(value), 60)));
        else if (key == "profile")
            link.device = parseProfile(unpackedFromLink(key, value));
        else if (key == "view")
            link.view = viewCalled(value);
        else if (key == "rows")
            link.lanes = lanesCalled(value);
        else if (key == "script")
            knobTexts.emplace_back(key, unpackedFromLink(key, value));
        else
            knobTexts.emplace_back(shortened(printable(key), 60), shortened(printable(value), 200));
    }
    link.experiment = makeExperiment(knobTexts);
    return link;
}

} // namespace warpline::ui
