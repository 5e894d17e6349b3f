#include "engine/program/Expr.h"

#include "engine/base/Error.h"
#include "engine/base/Ids.h"

#include <algorithm>
#include <array>

namespace warpline {

namespace {

using Operator = Expr::Operator;

std::int64_t apply(Operator operation, std::int64_t left, std::int64_t right)
{
    std::int64_t result = 0;
    bool overflows = false;
    switch (operation) {
    case Operator::Add: overflows = __builtin_add_overflow(left, right, &result); break;
    case Operator::Subtract: overflows = __builtin_sub_overflow(left, right, &result); break;
    case Operator::Multiply: overflows = __builtin_mul_overflow(left, right, &result); break;
    case Operator::Minimum: return std::min(left, right);
    case Operator::Divide:
    case Operator::Remainder:
        if (right == 0)
            fail(ErrorKind::Usage, "This divides by zero.");
        return operation == Operator::Divide ? left / right : left % right;
    }
    // Refusing the smallest int64 too means that no division can overflow.
    if (overflows || result == std::numeric_limits<std::int64_t>::min())
        fail(ErrorKind::Usage, "A number here is too large for 64 bits.");
    return result;
}

} // namespace

struct Expr::Binary {
    Operator operation;
    Expr left;
    Expr right;
};

Expr Expr::of(Operator operation, Expr left, Expr right)
{
    using enum Operator;
    const std::optional<std::int64_t> a = left.number();
    const std::optional<std::int64_t> b = right.number();
    if (a && b)
        return apply(operation, *a, *b);
    const bool scales = operation == Multiply || operation == Divide;
    if ((b == 0 && (operation == Add || operation == Subtract)) || (b == 1 && scales) || (a == 0 && scales))
        return left;
    if ((a == 0 && operation == Add) || ((a == 1 || b == 0) && operation == Multiply))
        return right;
    const auto isSum = [](Operator each) { return each == Add || each == Subtract; };
    // (x + 1) - 3 becomes x - 2.
    const Binary* inner = left.m_binary.get();
    if (b && isSum(operation) && inner != nullptr && isSum(inner->operation) && inner->right.number()) {
        const std::int64_t sum = apply(operation, apply(inner->operation, 0, inner->right.m_value), *b);
        return of(sum < 0 ? Subtract : Add, inner->left, std::abs(sum));
    }
    Expr result;
    result.m_size = left.m_size + right.m_size + 1;
    result.m_binary = std::make_shared<Binary>(Binary{operation, std::move(left), std::move(right)});
    return result;
}

Expr Expr::named(std::string name)
{
    Expr result;
    result.m_name = std::move(name);
    return result;
}

std::int64_t Expr::evaluate(const Bindings& bindings) const
{
    if (!m_name.empty()) {
        const auto found = std::find_if(bindings.rbegin(), bindings.rend(),
                                        [this](const auto& binding) { return binding.first == m_name; });
        if (found == bindings.rend())
            fail(ErrorKind::Usage, "The name \"{}\" is not defined.", m_name);
        return found->second;
    }
    if (!m_binary)
        return m_value;

    return apply(m_binary->operation, m_binary->left.evaluate(bindings), m_binary->right.evaluate(bindings));
}

std::optional<std::int64_t> Expr::number() const
{
    return m_binary || !m_name.empty() ? std::nullopt : std::optional(m_value);
}

Expr Expr::substituted(const std::function<Expr(const std::string&)>& meaning) const
{
    if (m_binary)
        return of(m_binary->operation, m_binary->left.substituted(meaning),
                  m_binary->right.substituted(meaning));
    return m_name.empty() ? *this : meaning(m_name);
}

std::optional<Expr> Expr::dividedExactly(std::int64_t divisor) const
{
    if (number())
        return m_value % divisor == 0 ? std::optional<Expr>(m_value / divisor) : std::nullopt;
    if (!m_binary || m_binary->operation != Operator::Multiply)
        return std::nullopt;
    const std::optional<Expr> factor = m_binary->right.dividedExactly(divisor);
    return factor ? std::optional(m_binary->left * *factor) : std::nullopt;
}

int Expr::precedence() const
{
    constexpr std::array precedences{0, 0, 1, 1, 1, 2};
    return m_binary ? precedences.at(indexOf(m_binary->operation)) : 2;
}

std::string Expr::text(std::string_view minimumFunction) const
{
    if (!m_binary)
        return m_name.empty() ? std::to_string(m_value) : m_name;
    const auto side = [&](const Expr& operand, int minPrecedence) {
        const std::string inner = operand.text(minimumFunction);
        return operand.precedence() < minPrecedence ? "(" + inner + ")" : inner;
    };
    const auto& [operation, left, right] = *m_binary;
    if (operation == Operator::Minimum)
        return fmt::format("{}({}, {})", minimumFunction, side(left, 0), side(right, 0));
    return fmt::format("{} {} {}", side(left, precedence()), "+-*/%"[indexOf(operation)],
                       side(right, precedence() + 1));
}

} // namespace warpline
