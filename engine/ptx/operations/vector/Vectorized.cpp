#include "engine/ptx/operations/vector/Vectorized.h"

#include "engine/ptx/operations/vector/Loops.h"

namespace warpline::ptx {

std::vector<VectorizedForms> vectorizedForms()
{
    using namespace vectorized;
#ifdef WARPLINE_NEEDS_AVX2
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return {};
#endif
    Forms all;
    for (const Forms& forms : {integerForms(), floatForms(), comparisonForms(), conversionForms()})
        all.insert(all.end(), forms.begin(), forms.end());
    return all;
}

} // namespace warpline::ptx
