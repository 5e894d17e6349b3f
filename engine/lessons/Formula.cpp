#include "engine/lessons/Formula.h"

#include "engine/base/Text.h"
#include "engine/program/script/Tokens.h"

#include <algorithm>

namespace warpline::lessons {
namespace {

using script::Token;

class Evaluator {
public:
    Evaluator(std::string_view formula, const Runs& runs) : m_tokens(formula), m_runs(runs) {}

    Quantity run()
    {
        const Quantity value = disjunction();
        m_tokens.expect(Token::Kind::End, "the formula's end");
        return value;
    }

private:
    static Quantity truth(bool holds) { return {holds ? 1.0 : 0.0, Unit::Truth}; }

    Quantity disjunction()
    {
        Quantity value = conjunction();
        while (m_tokens.accept("or")) {
            const Quantity other = conjunction();
            value = truth(value.number == 1 || other.number == 1);
        }
        return value;
    }

    Quantity conjunction()
    {
        Quantity value = comparison();
        while (m_tokens.accept("and")) {
            const Quantity other = comparison();
            value = truth(value.number == 1 && other.number == 1);
        }
        return value;
    }

    Quantity comparison()
    {
        if (m_tokens.accept("not"))
            return truth(comparison().number == 0);
        const Quantity left = sum();
        const Token& sign = m_tokens.peek();
        if (!sign.is("<") && !sign.is("<=") && !sign.is(">") && !sign.is(">=") && !sign.is("=="))
            return left;
        m_tokens.take();
        const Quantity right = sum();
        if ((left.unit == Unit::Time) != (right.unit == Unit::Time))
            failAt(sign.location,
                   "This compares a time with something else. A time needs a unit, as in 8ms.");
        return truth((contains(sign.text, "<") && left.number < right.number) ||
                     (contains(sign.text, ">") && left.number > right.number) ||
                     (contains(sign.text, "=") && left.number == right.number));
    }

    Quantity sum()
    {
        Quantity value = product();
        while (m_tokens.peek().is("+") || m_tokens.peek().is("-")) {
            const double sign = m_tokens.take().is("+") ? 1 : -1;
            value.number += sign * product().number;
        }
        return value;
    }

    Quantity product()
    {
        Quantity value = factor();
        while (m_tokens.peek().is("*") || m_tokens.peek().is("/")) {
            const bool divides = m_tokens.take().is("/");
            const Quantity other = factor();
            if (divides)
                value.number = other.number != 0 ? value.number / other.number : noFigure;
            else
                value.number *= other.number;
            if (divides && value.unit == other.unit)
                value.unit = Unit::None;
            else if (value.unit == Unit::None)
                value.unit = other.unit;
        }
        return value;
    }

    Quantity factor()
    {
        if (m_tokens.accept("(")) {
            const Quantity inner = disjunction();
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
        if (const auto bytes = parseBytes(token.text))
            return {static_cast<double>(*bytes), Unit::Size};
        failAt(token.location, "\"{}\" is not a number, a time or a size.", token.text);
    }

    Quantity figure()
    {
        const Token& run = m_tokens.expect(Token::Kind::Name, "a number or a run's name");
        const auto found = m_runs.find(run.text);
        if (found == m_runs.end())
            failAt(run.location, "There is no run called {}.", run.text);
        const Result* result = found->second.get();
        m_tokens.expect(".");
        const Token& name = m_tokens.expect(Token::Kind::Name, "a figure such as total");
        std::vector<std::string> names;
        for (const Figure& each : figures()) {
            if (name.is(each.name))
                return {result != nullptr ? each.of(*result) : noFigure, each.unit};
            names.emplace_back(each.name);
        }
        for (const FigureFunction& each : figureFunctions()) {
            if (name.is(each.name))
                return call(each, result);
            names.emplace_back(each.name);
        }
        failAt(name.location, "A run has no figure {}. It has {}.", name.text, listed(names, "and"));
    }

    Quantity call(const FigureFunction& function, const Result* result)
    {
        const std::string argument = quotedArgument();
        if (function.check != nullptr)
            function.check(argument);
        return {result != nullptr ? function.of(*result, argument) : noFigure, function.unit};
    }

    std::string quotedArgument()
    {
        m_tokens.expect("(");
        const Token& name = m_tokens.expect(Token::Kind::Text, "a name in quotes");
        m_tokens.expect(")");
        return name.text;
    }

    script::Tokens m_tokens;
    const Runs& m_runs;
};

/// A passage's lines are joined, so only its first line is known.
Quantity evaluate(std::string_view formula, SourceLocation location, const Runs& runs)
{
    try {
        return Evaluator(formula, runs).run();
    } catch (const Error& error) {
        failAt({location.line}, "In \"{}\": {}", shortened(printable(formula), 60), error.message());
    }
}

} // namespace

std::string formatted(const Quantity& value)
{
    if (!(std::abs(value.number) < 1e18))
        return "–";
    switch (value.unit) {
    case Unit::Time: return formatDuration(std::llround(value.number));
    case Unit::Size: return formatBytes(std::llround(value.number));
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

Quantity valueOf(const Passage& formula, const Runs& runs)
{
    return evaluate(formula.text, formula.location, runs);
}

bool holds(const Passage& condition, const Runs& runs)
{
    const Quantity value = valueOf(condition, runs);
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
        if (rest.substr(open).starts_with("{{")) {
            text += rest.substr(0, open + 1);
            rest.remove_prefix(open + 2);
            continue;
        }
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
