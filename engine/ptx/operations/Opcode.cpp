#include "engine/ptx/operations/Opcode.h"

#include "engine/base/Text.h"

#include <algorithm>
#include <array>

namespace warpline::ptx {
namespace {

std::optional<ValueType> findValueType(std::string_view name)
{
    using Kind = ValueType::Kind;
    static constexpr auto types = std::to_array<std::pair<std::string_view, ValueType>>({
        {"pred", {Kind::Predicate, 1}},
        {"b16", {Kind::Bits, 16}},
        {"b32", {Kind::Bits, 32}},
        {"b64", {Kind::Bits, 64}},
        {"u8", {Kind::Unsigned, 8}},
        {"u16", {Kind::Unsigned, 16}},
        {"u32", {Kind::Unsigned, 32}},
        {"u64", {Kind::Unsigned, 64}},
        {"s8", {Kind::Signed, 8}},
        {"s16", {Kind::Signed, 16}},
        {"s32", {Kind::Signed, 32}},
        {"s64", {Kind::Signed, 64}},
        {"f16", halfType},
        {"f16x2", {Kind::Float, 16, 10, true}},
        {"bf16", {Kind::Float, 16, 7}},
        {"bf16x2", {Kind::Float, 16, 7, true}},
        {"tf32", {Kind::Bits, 32}},
        {"f32", floatType},
        {"f64", doubleType},
    });
    for (const auto& [typeName, type] : types) {
        if (typeName == name)
            return type;
    }
    return std::nullopt;
}

Rounding roundingOf(const Opcode& opcode)
{
    if (opcode.has("rz") || opcode.has("rzi"))
        return Rounding::TowardZero;
    if (opcode.has("rm") || opcode.has("rmi"))
        return Rounding::Down;
    if (opcode.has("rp") || opcode.has("rpi"))
        return Rounding::Up;
    return Rounding::Nearest;
}

} // namespace

Opcode::Opcode(std::string_view text) : name(text.substr(0, text.find('.'))), normalForm(name)
{
    std::string types;
    text.remove_prefix(name.size());
    while (!text.empty()) {
        const std::string_view dotted = text.substr(0, text.find('.', 1));
        text.remove_prefix(dotted.size());
        if (const auto found = findValueType(dotted.substr(1))) {
            if (types.empty())
                firstType = *found;
            type = *found;
            types += dotted;
        } else {
            modifiers.emplace_back(dotted.substr(1));
        }
    }
    std::ranges::sort(modifiers);
    for (const std::string& modifier : modifiers)
        normalForm += '.' + modifier;
    normalForm += types;

    rounding = roundingOf(*this);
    roundsToInteger = has("rni") || has("rzi") || has("rmi") || has("rpi");
    flushesSubnormals = has("ftz");
    saturates = has("sat");
}

bool Opcode::has(std::string_view modifier) const
{
    return std::ranges::find(modifiers, modifier) != modifiers.end();
}

std::vector<std::string> expandBraces(std::string_view pattern)
{
    const std::size_t open = pattern.find('{');
    if (open == std::string_view::npos)
        return {std::string(pattern)};
    const std::size_t close = pattern.find('}');
    const std::vector<std::string> endings = expandBraces(pattern.substr(close + 1));
    std::vector<std::string> texts;
    for (const std::string_view choice : split(pattern.substr(open + 1, close - open - 1), ',')) {
        for (const std::string& ending : endings)
            texts.push_back(std::string(pattern.substr(0, open)).append(choice).append(ending));
    }
    return texts;
}

} // namespace warpline::ptx
