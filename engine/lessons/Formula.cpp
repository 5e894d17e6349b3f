#include "engine/lessons/Formula.h"

#include "engine/base/Text.h"
#include "engine/program/script/Tokens.h"

#include <algorithm>

namespace warpline::lessons {
namespace {

using script::Token;

enum class Unit : std::uint8_t { None, Time, Rate, Share, Truth };

struct Value {
    /// NaN where the run has no such figure, which makes any comparison false.
    double number;
    Unit unit = Unit::None;
};

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

double rateOf(const Result& result, OpKind kind)
{
    Bytes bytes = 0;
    Nanoseconds time = 0;
    for (const Operation& operation : result.run->trace.operations) {
        if (operation.kind == kind) {
            bytes += operation.bytes;
            time += operation.duration();
        }
    }
    return time > 0 ? ratio(bytes, time) : missing;
}

double busyShare(const Result& result, Engine engine)
{
    const auto use = std::ranges::find(result.whole.engines, engine, &EngineUse::engine);
    return use == result.whole.engines.end() ? missing : result.whole.shareOf(use->busy);
}

struct Metric {
    std::string_view name;
    Unit unit;
    double (*of)(const Result& result);
};

template <auto Field>
double summed(const Result& result)
{
    return static_cast<double>(result.whole.*Field);
}

constexpr std::array metrics{
    Metric{"total", Unit::Time, [](const Result& r) { return static_cast<double>(r.run->totalTime()); }},
    Metric{"kernel_time", Unit::Time, summed<&Summary::kernelTime>},
    Metric{"copy_time", Unit::Time, summed<&Summary::copyTime>},
    Metric{"kernels", Unit::None, summed<&Summary::kernels>},
    Metric{"copies", Unit::None, summed<&Summary::copies>},
    Metric{"streams", Unit::None, summed<&Summary::streams>},
    Metric{"overlap", Unit::Share, [](const Result& r) { return r.whole.overlapShare(); }},
    Metric{"upload_rate", Unit::Rate, [](const Result& r) { return rateOf(r, OpKind::Upload); }},
    Metric{"download_rate", Unit::Rate, [](const Result& r) { return rateOf(r, OpKind::Download); }},
    Metric{"upload_busy", Unit::Share, [](const Result& r) { return busyShare(r, Engine::Upload); }},
    Metric{"compute_busy", Unit::Share, [](const Result& r) { return busyShare(r, Engine::Compute); }},
    Metric{"bandwidth", Unit::Rate,
           [](const Result& r) { return r.bandwidth ? r.bandwidth->rate : missing; }},
    Metric{"occupancy", Unit::Share,
           [](const Result& r) {
               return r.analysis.occupancy ? r.analysis.occupancy->occupancy.share() : missing;
           }},
    Metric{"races", Unit::None, [](const Result& r) { return static_cast<double>(r.races.size()); }},
};

class Evaluator {
public:
    Evaluator(std::string_view formula, const Runs& runs) : m_tokens(formula), m_runs(runs) {}

    Value run()
    {
        const Value value = conjunction();
        m_tokens.expect(Token::Kind::End, "the formula's end");
        return value;
    }

private:
    static Value truth(bool holds) { return {holds ? 1.0 : 0.0, Unit::Truth}; }

    Value conjunction()
    {
        Value value = comparison();
        while (m_tokens.accept("and")) {
            const Value other = comparison();
            value = truth(value.number == 1 && other.number == 1);
        }
        return value;
    }

    Value comparison()
    {
        if (m_tokens.accept("not"))
            return truth(comparison().number == 0);
        const Value left = sum();
        const Token& sign = m_tokens.peek();
        if (!sign.is("<") && !sign.is("<=") && !sign.is(">") && !sign.is(">=") && !sign.is("=="))
            return left;
        m_tokens.take();
        const Value right = sum();
        if ((left.unit == Unit::Time) != (right.unit == Unit::Time))
            failAt(sign.location,
                   "This compares a time with something else. A time needs a unit, as in 8ms.");
        return truth((contains(sign.text, "<") && left.number < right.number) ||
                     (contains(sign.text, ">") && left.number > right.number) ||
                     (contains(sign.text, "=") && left.number == right.number));
    }

    Value sum()
    {
        Value value = product();
        while (m_tokens.peek().is("+") || m_tokens.peek().is("-")) {
            const double sign = m_tokens.take().is("+") ? 1 : -1;
            value.number += sign * product().number;
        }
        return value;
    }

    Value product()
    {
        Value value = factor();
        while (m_tokens.peek().is("*") || m_tokens.peek().is("/")) {
            const bool divides = m_tokens.take().is("/");
            const Value other = factor();
            if (divides)
                value.number = other.number != 0 ? value.number / other.number : missing;
            else
                value.number *= other.number;
            if (divides && value.unit == other.unit)
                value.unit = Unit::None;
            else if (value.unit == Unit::None)
                value.unit = other.unit;
        }
        return value;
    }

    Value factor()
    {
        if (m_tokens.accept("(")) {
            const Value inner = conjunction();
            m_tokens.expect(")");
            return inner;
        }
        if (m_tokens.peek().kind != Token::Kind::Number)
            return figure();
        const Token& token = m_tokens.take();
        if (const auto millionths = parseDecimal(token.text, 6))
            return {ratio(*millionths, 1'000'000)};
        if (const auto time = parseDuration(token.text))
            return {static_cast<double>(*time), Unit::Time};
        failAt(token.location, "\"{}\" is neither a number nor a time.", token.text);
    }

    Value figure()
    {
        const Token& run = m_tokens.expect(Token::Kind::Name, "a number or a run's name");
        const auto found = m_runs.find(run.text);
        if (found == m_runs.end())
            failAt(run.location, "There is no run called {}.", run.text);
        const Result* result = found->second.get();
        m_tokens.expect(".");
        const Token& name = m_tokens.expect(Token::Kind::Name, "a figure such as total");
        if (name.is("finds"))
            return finds(quotedArgument(), result);
        if (name.is("timer"))
            return timer(quotedArgument(), result);
        const auto* metric = std::ranges::find(metrics, name.text, &Metric::name);
        if (metric == metrics.end()) {
            std::vector<std::string> names{"finds", "timer"};
            for (const Metric& each : metrics)
                names.emplace_back(each.name);
            failAt(name.location, "A run has no figure {}. It has {}.", name.text, listed(names, "and"));
        }
        return {result != nullptr ? metric->of(*result) : missing, metric->unit};
    }

    std::string quotedArgument()
    {
        m_tokens.expect("(");
        const Token& name = m_tokens.expect(Token::Kind::Text, "a name in quotes");
        m_tokens.expect(")");
        return name.text;
    }

    static Value finds(const std::string& id, const Result* result)
    {
        if (std::ranges::count(findingIds, id) == 0)
            fail(ErrorKind::Usage, "There is no finding \"{}\".{}", id,
                 script::didYouMean(id, {findingIds.begin(), findingIds.end()}));
        return truth(result != nullptr &&
                     std::ranges::count(result->analysis.findings, id, &Finding::id) > 0);
    }

    static Value timer(const std::string& name, const Result* result)
    {
        if (result == nullptr)
            return {missing, Unit::Time};
        for (const TimerReading& reading : result->run->readings) {
            if (reading.name == name && reading.isReady)
                return {static_cast<double>(reading.time), Unit::Time};
        }
        return {missing, Unit::Time};
    }

    script::Tokens m_tokens;
    const Runs& m_runs;
};

std::string formatted(const Value& value)
{
    if (!(std::abs(value.number) < 1e18))
        return "–";
    switch (value.unit) {
    case Unit::Time: return formatDuration(std::llround(value.number));
    case Unit::Rate: return formatRate(value.number);
    case Unit::Share: return formatPercent(value.number);
    case Unit::Truth: return value.number == 1 ? "yes" : "no";
    case Unit::None: break;
    }
    const bool isWhole = value.number == std::floor(value.number) || std::abs(value.number) >= 100;
    if (isWhole)
        return withCommas(std::llround(value.number));
    return fmt::format("{:.{}f}", value.number, std::abs(value.number) < 10 ? 2 : 1);
}

/// A passage's lines are joined, so only its first line is known.
Value evaluate(std::string_view formula, SourceLocation location, const Runs& runs)
{
    try {
        return Evaluator(formula, runs).run();
    } catch (const Error& error) {
        failAt({location.line}, "In \"{}\": {}", shortened(printable(formula), 60), error.message());
    }
}

} // namespace

bool holds(const Passage& condition, const Runs& runs)
{
    const Value value = evaluate(condition.text, condition.location, runs);
    if (value.unit != Unit::Truth)
        failAt(condition.location, "\"{}\" is no condition. Compare it with something.",
               shortened(printable(condition.text), 60));
    return value.number == 1;
}

std::string filledIn(const Passage& passage, const Runs& runs)
{
    std::string text;
    std::string_view rest = passage.text;
    for (std::size_t open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
        const std::size_t close = rest.find('}', open);
        if (close == std::string_view::npos)
            failAt(passage.location, "A \"{{\" is never closed.");
        text += rest.substr(0, open);
        text += formatted(evaluate(rest.substr(open + 1, close - open - 1), passage.location, runs));
        rest.remove_prefix(close + 1);
    }
    return text.append(rest);
}

} // namespace warpline::lessons
