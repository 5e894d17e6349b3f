#include "engine/analysis/Totals.h"
#include "engine/run/Communication.h"
#include "tests/traces/Samples.h"

#include <set>

namespace warpline::test {
namespace {

TEST(KernelNames, AWrapperIsNamedAfterWhatItRuns)
{
    const std::map<std::string, std::string> names{
        {"void cutlass::Kernel2<cutlass_80_simt_sgemm_64x64_nn>(T1::Params)",
         "cutlass_80_simt_sgemm_64x64_nn"},
        {"void at::native::vectorized_elementwise_kernel<(int)4, at::native::AUnaryFunctor<float, float, "
         "float, "
         "at::native::binary_internal::MulFunctor<float>>, std::array<char *, 2>>(int, T2, T3)",
         "MulFunctor"},
        {"void at::native::elementwise_kernel<128, 2, at::native::gpu_kernel_impl<at::native::(anonymous "
         "namespace)::copy_kernel(at::TensorIteratorBase&)::{lambda()#2}>(int)::{lambda(int)#1}>(int)",
         "copy_kernel"},
        {"std::enable_if<!T7, void>::type internal::gemvx::kernel<int, float>(T13)", "gemvx::kernel"},
        {"_ZN7cutlass6KernelINS_4conv6kernel23ImplicitGemmConvolutionILi64E", "ImplicitGemmConvolution"},
        {"void reduce_kernel<Sum>(float*)", "reduce_kernel"}};
    for (const auto& [name, expected] : names)
        EXPECT_EQ(shortKernelName(name), expected);
}

TEST(KernelNames, NamesakesGetTheWordsInWhichTheyDiffer)
{
    EXPECT_THAT(distinctKernelNames({"void a::fill<float, 4>(T*)", "void a::fill<long, 4>(T*)",
                                     "void a::fill<long, 2>(T*)", "add(int)", "add(int)"}),
                testing::ElementsAre("fill<float>", "fill<long, 4>", "fill<long, 2>", "add", "add"));
    EXPECT_THAT(distinctKernelNames({"void fill<2, long>(T*)", "void fill<4, float>(T*)"}),
                testing::ElementsAre("fill<long>", "fill<float>"));
    const std::string stem(100, 'x');
    EXPECT_THAT(distinctKernelNames({stem + "_nn", stem + "_tn"}, 40),
                testing::ElementsAre(testing::EndsWith("…<nn>"), testing::EndsWith("…<tn>")));
}

TEST(KernelNames, CommunicationIsToldFromCompute)
{
    for (const char* name :
         {"ncclDevKernel_AllGather_RING_LL(ncclDevKernelArgsStorage<4096ul>)", "rccl_main_kernel(Args*)",
          "void nvshmemi_proxy_rma_entrypoint(void*)",
          "void vllm::cross_device_reduce_1stage<half, 2>(Data*)",
          "void trt::oneShotAllReduceKernel<half>(Params)", "_Z42ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t"})
        EXPECT_TRUE(isCommunicationKernel(name)) << name;
    for (const char* name :
         {"block_all_reduce_sum(float*)", "small_gather", "syncclusters", "scale(ncclComm*)",
          "triton_poi_fused_all_reduce_0", "void at::native::reduce_kernel<512>(T)"})
        EXPECT_FALSE(isCommunicationKernel(name)) << name;
}

TEST_F(SharedTraces, EveryKernelOfAFileHasALabelOfItsOwn)
{
    for (const char* file : {"nsys-csv/l20-vllm-5streams.csv", "kineto/v100-nccl-exposed.json.gz",
                             "pairs/h100-torch-sync-after.json.gz"}) {
        const RunPtr run = opened(pathOf(file));
        const Trace& trace = run->trace;
        const CommunicationKernels communication(trace);
        std::set<NameId> kernels;
        std::set<std::string> labels;
        for (const Operation& each : trace.operations) {
            if (each.kind != OpKind::Kernel || !kernels.insert(kernelNameOf(trace, each)).second)
                continue;
            const std::string label = trace.labelOf(each);
            EXPECT_TRUE(labels.insert(label).second) << label;
            EXPECT_FALSE(label.starts_with("Kernel") || label.starts_with("vectorized_elementwise")) << label;
            EXPECT_EQ(communication.contains(each), label.starts_with("nccl")) << label;
        }
    }
}

} // namespace
} // namespace warpline::test
