#include "engine/recorder/runtime/Names.h"
#include "engine/recorder/runtime/Imports.h"

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

TEST(RecordedNames, AVariableIsReadFromItsCall)
{
    struct Case {
        std::string_view text;
        std::string_view function;
        int argument;
        std::string_view name;
    };
    const std::vector<Case> cases{
        {"CHECK(cudaMalloc((void**)&d_a, n));", "cudaMalloc", 0, "d_a"},
        {"cudaMalloc( ( void ** ) &( d_a ), n);\r", "cudaMalloc", 0, "d_a"},
        {"cudaMalloc(reinterpret_cast<void**>(&plan[g[i]].in), n);", "cudaMalloc", 0, "plan.in"},
        {"cudaMalloc<float>(\n    &this->data,\n n);", "cudaMalloc", 0, "data"},
        {"cudaMallocHost(&größe, n, flags);", "cudaHostAlloc", 0, "größe"},
        {"cudaMemcpy(f(a, b), host.data() + i, n, kind);", "cudaMemcpy", 1, "host"},
        {"cudaMemcpy(thrust::raw_pointer_cast(v.data()), h, n, kind);", "cudaMemcpy", 0, "v"},
        {"thrust::device_vector<pair<int, int>> keys(n);", "cudaMalloc", 0, "keys"},
        {"allocate(&x);\ncudaMalloc(&next, n);", "cudaMalloc", 0, ""},
        {"cudaMemcpy(target(), h, n, kind);", "cudaMemcpy", 0, ""},
        {"cudaMalloc((", "cudaMalloc", 0, ""},
        {"cudaMemcpy(a", "cudaMemcpy", 1, ""},
    };
    for (const auto& [text, function, argument, name] : cases)
        EXPECT_EQ(recorder::variableInCall(text, function, argument), name) << text;

    const std::string_view line = "cudaMalloc(&a, n); cudaMalloc(&b, n); // cudaMalloc(&c, n);";
    EXPECT_EQ(recorder::variableInCall(line, "cudaMalloc", 0, 1), "b");
    EXPECT_EQ(recorder::variableInCall(line, "cudaMalloc", 0, 2), "a");
}

TEST(RecordedNames, AKernelKeepsOnlyShortTemplateArguments)
{
    EXPECT_EQ(recorder::kernelNameOf("add(float*, void (*)(int))"), "add");
    EXPECT_EQ(recorder::kernelNameOf("plain"), "plain");
    EXPECT_EQ(recorder::kernelNameOf("void (anonymous namespace)::sum<int, 32u>(int*)"), "sum<int, 32u>");
    EXPECT_EQ(
        recorder::kernelNameOf("void cub::V1::detail::Reduce<cub::V1::detail::policy<int, unsigned long>, "
                               "std::plus<int> >(int*)"),
        "cub::Reduce<…>");
}

TEST(RecordedNames, OnlyFunctionsOfCudaAndItsLibrariesAreRefused)
{
    using testing::HasSubstr;
    EXPECT_THAT(recorder::reasonToRefuse("cuMemAlloc_v2"), HasSubstr("cuMemAlloc (the driver API)"));
    EXPECT_THAT(recorder::reasonToRefuse("cudaIpcGetMemHandle"), HasSubstr("cudaIpcGetMemHandle, which"));
    EXPECT_EQ(recorder::reasonToRefuse("cubeRoot"), "");
    EXPECT_EQ(recorder::reasonToRefuse("_Z7cudaAddPf"), "");
}

} // namespace
} // namespace warpline::test
