#include "engine/lessons/NumberAnswers.h"

#include "engine/base/Text.h"

namespace warpline::lessons {
namespace {

struct AnswerUnit {
    std::string_view name;
    Unit measures;
    /// One of it, in the units of a formula.
    double size;
};

constexpr std::array answerUnits{AnswerUnit{"", Unit::None, 1},
                                 AnswerUnit{"x", Unit::None, 1},
                                 AnswerUnit{"×", Unit::None, 1},
                                 AnswerUnit{"times", Unit::None, 1},
                                 AnswerUnit{"%", Unit::Share, 0.01},
                                 AnswerUnit{"GB/s", Unit::Rate, 1},
                                 AnswerUnit{"ns", Unit::Time, 1},
                                 AnswerUnit{"µs", Unit::Time, microsecond},
                                 AnswerUnit{"us", Unit::Time, microsecond},
                                 AnswerUnit{"ms", Unit::Time, millisecond},
                                 AnswerUnit{"s", Unit::Time, second},
                                 AnswerUnit{"KiB", Unit::Size, kib},
                                 AnswerUnit{"MiB", Unit::Size, mib},
                                 AnswerUnit{"GiB", Unit::Size, gib}};

const AnswerUnit* findUnit(std::string_view name)
{
    for (const AnswerUnit& unit : answerUnits) {
        if (lowerCase(unit.name) == lowerCase(trimmed(name)))
            return &unit;
    }
    return nullptr;
}

/// Commas before groups of three digits separate thousands. Any other comma is a decimal point.
std::optional<double> parseNumber(std::string_view text)
{
    std::vector<std::string> groups;
    for (const std::string_view group : split(text, ','))
        groups.emplace_back(group);
    const auto hasThreeDigits = [](const std::string& group) {
        return group.substr(0, group.find('.')).size() == 3;
    };
    const bool areThousands =
        !text.starts_with('0') && std::all_of(groups.begin() + 1, groups.end(), hasThreeDigits);
    const std::optional<std::int64_t> millionths = parseDecimal(joined(groups, areThousands ? "" : "."), 6);
    if (!millionths)
        return std::nullopt;
    return ratio(*millionths, 1'000'000);
}

} // namespace

NumberAnswer parseNumberAnswer(const Passage& passage, const Runs& names)
{
    constexpr std::string_view within = " within ";
    constexpr std::string_view in = " in ";
    const std::size_t toleranceAt = passage.text.rfind(within);
    if (toleranceAt == std::string::npos)
        fail(ErrorKind::File, "Write this as \"answer: FORMULA within 10%\", or with a unit as in "
                              "\"answer: fast.total in ms within 0.5\".");
    const std::string head = passage.text.substr(0, toleranceAt);
    const std::size_t unitAt = head.rfind(in);
    const bool hasUnit = unitAt != std::string::npos && head.find('"', unitAt) == std::string::npos;
    NumberAnswer answer{.formula = {hasUnit ? head.substr(0, unitAt) : head, passage.location}};
    if (hasUnit)
        answer.unit = trimmed(head.substr(unitAt + in.size()));

    const Unit measured = valueOf(answer.formula, names).unit;
    if (measured == Unit::Truth)
        fail(ErrorKind::File, "An answer is a number. For a condition, write \"choice:\" lines.");
    const AnswerUnit* unit = findUnit(answer.unit);
    if (unit == nullptr || (unit->measures != measured && measured != Unit::None)) {
        std::vector<std::string> fitting;
        for (const AnswerUnit& each : answerUnits) {
            if (each.measures == measured && !each.name.empty())
                fitting.emplace_back(each.name);
        }
        fail(ErrorKind::File, "Before \"within\", write \"in\" and this answer's unit: {}.",
             listed(fitting, "or"));
    }

    const std::string tolerance = passage.text.substr(toleranceAt + within.size());
    answer.isRelative = tolerance.ends_with('%');
    const std::optional<double> number = answer.isRelative
                                             ? parseNumber(trimmed(tolerance.substr(0, tolerance.size() - 1)))
                                             : parseGuess(answer, tolerance);
    if (!number || *number < 0)
        fail(ErrorKind::File, "\"{}\" is no tolerance. Write one such as 10% or 0.5.",
             shortened(tolerance, 40));
    answer.tolerance = answer.isRelative ? *number / 100 : *number;
    return answer;
}

double rightNumber(const NumberAnswer& answer, const Runs& runs)
{
    const Quantity value = valueOf(answer.formula, runs);
    const AnswerUnit& unit = *findUnit(answer.unit);
    // A plain number is in the unit already, but a ratio is still to be turned into a percentage.
    if (value.unit == Unit::None && unit.measures != Unit::Share)
        return value.number;
    return value.number / unit.size;
}

std::optional<double> parseGuess(const NumberAnswer& answer, std::string_view text)
{
    text = trimmed(text);
    const std::size_t end = std::min(text.find_first_not_of("+-0123456789.,"), text.size());
    const AnswerUnit& asked = *findUnit(answer.unit);
    const AnswerUnit* typed = end == text.size() ? &asked : findUnit(text.substr(end));
    const std::optional<double> number = end > 0 ? parseNumber(text.substr(0, end)) : std::nullopt;
    if (!number || typed == nullptr || typed->measures != asked.measures)
        return std::nullopt;
    return *number * (typed->size / asked.size);
}

bool isCloseEnough(const NumberAnswer& answer, double guess, double right)
{
    const double allowed = answer.isRelative ? answer.tolerance * std::abs(right) : answer.tolerance;
    // A guess at the very edge must not fail by the rounding of a double.
    return std::abs(guess - right) <= allowed + 1e-9 * std::abs(right);
}

std::string formatNumber(const NumberAnswer& answer, double number)
{
    const bool needsSpace =
        !answer.unit.empty() && answer.unit != "%" && answer.unit != "x" && answer.unit != "×";
    return fmt::format("{}{}{}", formatted({number}), needsSpace ? " " : "", answer.unit);
}

std::string describeTolerance(const NumberAnswer& answer)
{
    if (answer.tolerance == 0)
        return "exactly";
    if (answer.isRelative)
        return fmt::format("within {:g}%", 100 * answer.tolerance);
    return "within " + formatNumber(answer, answer.tolerance);
}

} // namespace warpline::lessons
