#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace warpline {

/// The names in scope and their values, innermost last.
using Bindings = std::vector<std::pair<std::string, std::int64_t>>;

/// An integer expression that keeps its names, so that a Schedule can be printed as readable code.
class Expr {
public:
    enum class Operator { Add, Subtract, Multiply, Divide, Remainder, Minimum };

    Expr(std::int64_t value = 0) : m_value(value) {} // NOLINT(google-explicit-constructor): numbers mix in
    /// Leaves out what a person would not write, such as "+ 0", and works out what has no names.
    static Expr of(Operator operation, Expr left, Expr right);
    static Expr named(std::string name);

    /// It is empty unless the expression is a plain name.
    const std::string& name() const { return m_name; }
    /// Counts its numbers, names and operators.
    std::int64_t size() const { return m_size; }
    /// It is empty unless the expression is a plain number.
    std::optional<std::int64_t> number() const;
    /// Throws an Error for an overflow, a division by zero or an unknown name.
    std::int64_t evaluate(const Bindings& bindings) const;

    /// Replaces each name with what `meaning` gives for it.
    Expr substituted(const std::function<Expr(const std::string& name)>& meaning) const;
    /// Returns nothing unless the divisor can be taken out of a constant factor.
    std::optional<Expr> dividedExactly(std::int64_t divisor) const;
    /// Prints it in C's notation, with only the brackets that it needs.
    std::string text(std::string_view minimumFunction = "min") const;

    friend Expr operator+(const Expr& a, const Expr& b) { return of(Operator::Add, a, b); }
    friend Expr operator-(const Expr& a, const Expr& b) { return of(Operator::Subtract, a, b); }
    friend Expr operator*(const Expr& a, const Expr& b) { return of(Operator::Multiply, a, b); }
    friend Expr operator/(const Expr& a, const Expr& b) { return of(Operator::Divide, a, b); }
    friend Expr operator%(const Expr& a, const Expr& b) { return of(Operator::Remainder, a, b); }
    friend Expr minimum(const Expr& a, const Expr& b) { return of(Operator::Minimum, a, b); }

private:
    struct Binary;
    int precedence() const;
    std::int64_t m_value = 0;
    std::int64_t m_size = 1;
    std::string m_name;
    std::shared_ptr<const Binary> m_binary;
};

} // namespace warpline
