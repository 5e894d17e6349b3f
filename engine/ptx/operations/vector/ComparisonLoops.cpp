#include "engine/ptx/operations/Comparisons.h"
#include "engine/ptx/operations/vector/Loops.h"

namespace warpline::ptx::vectorized {
namespace {
namespace comparisons {

template <typename T, unsigned Outcomes>
bool holds(T a, T b)
{
    if constexpr ((Outcomes & whenUnordered) != 0)
        return !holds<T, ~Outcomes&(whenLess | whenEqual | whenGreater)>(a, b);
    else if constexpr (Outcomes == whenLess)
        return a < b;
    else if constexpr (Outcomes == whenEqual)
        return a == b;
    else if constexpr (Outcomes == whenGreater)
        return a > b;
    else if constexpr (Outcomes == (whenLess | whenEqual))
        return a <= b;
    else if constexpr (Outcomes == (whenGreater | whenEqual))
        return a >= b;
    else if constexpr (std::is_integral_v<T>)
        return a != b;
    else if constexpr (Outcomes == (whenLess | whenGreater))
        return std::islessgreater(a, b);
    else
        return !std::isunordered(a, b);
}

/// Adds each comparison that the type has, from `Outcomes` on.
template <typename T, Subnormals Mode = Subnormals::Kept, unsigned Outcomes = 1>
void addSetp(Forms& forms, std::string_view type)
{
    constexpr unsigned last = std::is_integral_v<T> ? whenGreater | whenEqual : comparisonNames.size() - 1;
    const std::string pattern = std::string("setp.").append(comparisonNames[Outcomes]).append(type);
    forms.push_back(lanewise<holds<T, Outcomes>, Mode>(pattern));
    if constexpr (Outcomes < last)
        addSetp<T, Mode, Outcomes + 1>(forms, type);
}

template <typename T>
T choose(T a, T b, bool takesFirst)
{
    return takesFirst ? a : b;
}

} // namespace comparisons
} // namespace

Forms comparisonForms()
{
    using namespace comparisons;
    Forms forms{
        lanewise<choose<std::uint32_t>>("selp.{b16,u16,s16,b32,u32,s32,f32}"),
        lanewise<choose<std::uint64_t>>("selp.{b,u,s,f}64"),
        lanewise<holds<std::uint16_t, whenEqual>>("setp.eq.b16"),
        lanewise<holds<std::uint32_t, whenEqual>>("setp.eq.b32"),
        lanewise<holds<std::uint64_t, whenEqual>>("setp.eq.b64"),
        lanewise<holds<std::uint16_t, whenLess | whenGreater>>("setp.ne.b16"),
        lanewise<holds<std::uint32_t, whenLess | whenGreater>>("setp.ne.b32"),
        lanewise<holds<std::uint64_t, whenLess | whenGreater>>("setp.ne.b64"),
    };
    addSetp<std::uint16_t>(forms, ".u16");
    addSetp<std::int16_t>(forms, ".s16");
    addSetp<std::uint32_t>(forms, ".u32");
    addSetp<std::int32_t>(forms, ".s32");
    addSetp<std::uint64_t>(forms, ".u64");
    addSetp<std::int64_t>(forms, ".s64");
    addSetp<float>(forms, ".f32");
    addSetp<float, Subnormals::Flushed>(forms, ".ftz.f32");
    addSetp<double>(forms, ".f64");
    return forms;
}

} // namespace warpline::ptx::vectorized
