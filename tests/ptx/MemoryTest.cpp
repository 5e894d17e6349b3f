#include "engine/gpu/BankConflicts.h"
#include "tests/ptx/TestKernels.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <set>

namespace warpline::test {
namespace {

using testing::ElementsAre;

/// Such as "1 write 8+4 x64/16": the buffer, the kind, the offset and the bytes, and any count and stride.
std::vector<std::string> describeTouches(const ptx::LaunchResult& result)
{
    std::vector<std::string> texts;
    for (const program::Touch& touch : result.touches) {
        const std::string_view write = touch.isAtomic ? "atomic" : "write";
        texts.push_back(fmt::format("{} {} {}+{}", indexOf(touch.range.buffer), touch.writes ? write : "read",
                                    touch.range.offset, touch.range.bytes));
        if (touch.count > 1)
            texts.back() += fmt::format(" x{}/{}", touch.count, touch.stride);
    }
    return texts;
}

std::set<int> writtenWords(const ptx::LaunchResult& result)
{
    std::set<int> words;
    for (const program::Touch& touch : result.touches) {
        for (std::int64_t i = 0; touch.writes && i < touch.count; ++i) {
            for (Bytes byte = 0; byte < touch.range.bytes; byte += 4)
                words.insert(static_cast<int>((touch.range.offset + i * touch.stride + byte) / 4));
        }
    }
    return words;
}

TEST(PtxMemory, AVectorAddIsComputedAndCounted)
{
    TestKernels gpu("memory");
    constexpr int count = 100'001;
    const auto a = gpu.allocate<float>(count);
    const auto b = gpu.allocate<float>(count);
    const auto c = gpu.allocate<float>(count);
    std::iota(a.begin(), a.end(), 0.0F);
    std::ranges::fill(b, 0.5F);
    const ptx::LaunchResult result = gpu.run("add", 391, 256, a, b, c, count);

    for (int i = 0; i < count; ++i)
        ASSERT_EQ(c[i], static_cast<float>(i) + 0.5F);
    EXPECT_THAT(describeTouches(result),
                ElementsAre("0 read 0+400004", "1 read 0+400004", "2 write 0+400004"));
    EXPECT_EQ(result.total.loads.requests, 2 * 3126);
    EXPECT_EQ(result.total.loads.sectors, 2 * 12'501);
    EXPECT_EQ(result.total.stores.idealSectors, 12'501);
    EXPECT_EQ(result.total.branches, 391 * 8);
    EXPECT_EQ(result.total.divergentBranches, 1);
    EXPECT_EQ(result.work.loadLines + result.work.storeLines, 3 * 3126);
    EXPECT_EQ(result.work.blockLoadSectors, result.total.loads.sectors);
    EXPECT_EQ(countsAt(result, gpu.lineWith("c[i] =")).counts.stores.sectors, 12'501);
    EXPECT_THAT(result.outOfBounds, testing::IsEmpty());
}

TEST(PtxMemory, SectorsFollowTheStrideAndTheOffset)
{
    TestKernels gpu("memory");
    const auto from = gpu.allocate<int>(4096);
    const auto to = gpu.allocate<int>(4096);
    for (const auto& [offset, stride, sectors, ideal] : std::vector<std::array<int, 4>>{{0, 1, 4, 4},
                                                                                        {1, 1, 5, 4},
                                                                                        {0, 2, 8, 4},
                                                                                        {0, 8, 32, 4},
                                                                                        {0, 33, 32, 4},
                                                                                        {5, 0, 1, 1},
                                                                                        {31, -1, 4, 4}}) {
        SCOPED_TRACE(fmt::format("offset {}, stride {}", offset, stride));
        const LineCounts line =
            countsAt(gpu.run("strided", 1, 32, from, to, offset, stride), gpu.lineWith("= from[i]"));
        EXPECT_EQ(line.counts.loads.sectors, sectors);
        EXPECT_EQ(line.counts.loads.idealSectors, ideal);
        ASSERT_EQ(line.globalSample.addresses.size(), 32U);
        EXPECT_EQ(line.globalSample.addresses[1], 4 * (offset + stride));
    }
}

TEST(PtxMemory, BankConflictsAreThoseOfTheLab)
{
    TestKernels gpu("memory");
    const auto places = gpu.allocate<int>(32);
    const auto out = gpu.allocate<int>(8);
    std::mt19937 random(1); // NOLINT(cert-msc32-c, cert-msc51-cpp): The cases must repeat.
    for (int trial = 0; trial < 150; ++trial) {
        const int width = 4 << (trial % 3);
        const unsigned stride = 1 + random() % 32;
        std::vector<Bytes> addresses;
        for (unsigned lane = 0; lane < 32; ++lane) {
            places[lane] = static_cast<int>(trial < 60 ? random() % 100 : lane / (1 + trial % 2) * stride);
            addresses.push_back(places[lane] * width);
        }
        const auto result = gpu.run(fmt::format("banks{}", width), 1, 32, places, out);
        const WarpCounts counts = countsAt(result, gpu.lineWith("*out = words")).counts;
        const BankAccess expected = bankAccess(addresses, width);
        ASSERT_EQ(counts.sharedPasses, expected.passes) << trial;
        ASSERT_EQ(counts.idealSharedPasses, expected.leastPasses) << trial;
    }
}

TEST(PtxMemory, APictureOfTheBanksNeverContradictsTheCounts)
{
    TestKernels gpu("memory");
    const LineCounts line =
        countsAt(gpu.run("middleLanes", 1, 32, gpu.allocate<double>(32)), gpu.lineWith("= doubles["));
    EXPECT_EQ(line.counts.sharedPasses, 2);
    EXPECT_THAT(line.sharedSample.addresses, testing::IsEmpty());
}

TEST(PtxTouches, InterleavedAccessesAreStridedRanges)
{
    TestKernels gpu("memory");
    const auto from = gpu.allocate<int>(40'000);
    const auto to = gpu.allocate<int>(40'000);
    EXPECT_THAT(describeTouches(gpu.run("strided", 100, 200, from, to, 1, 2)),
                ElementsAre("0 read 4+4 x20000/8", "1 write 4+4 x20000/8"));
    EXPECT_THAT(describeTouches(gpu.run("twoFields", 10, 100, to)),
                ElementsAre("1 write 0+4 x1000/32", "1 write 8+8 x1000/32"));
}

TEST(PtxTouches, ScatteredAccessesAreExactOrSaidToBePartial)
{
    TestKernels gpu("memory");
    const auto places = gpu.allocate<int>(8192);
    const auto to = gpu.allocate<int>(200'000);
    std::mt19937 random(2); // NOLINT(cert-msc32-c, cert-msc51-cpp): The cases must repeat.
    std::ranges::generate(places, [&] { return static_cast<int>(random() % to.size()); });

    const ptx::LaunchResult few = gpu.run("scatter", 8, 128, places, to);
    EXPECT_FALSE(few.hasPartialTouches);
    EXPECT_EQ(writtenWords(few), std::set(places.begin(), places.begin() + 1024));

    const ptx::LaunchResult many = gpu.run("scatter", 64, 128, places, to);
    const std::set<int> listed = writtenWords(many);
    EXPECT_TRUE(many.hasPartialTouches);
    EXPECT_LE(many.touches.size(), 1025U);
    EXPECT_TRUE(std::ranges::includes(std::set(places.begin(), places.end()), listed));
    EXPECT_LT(*listed.begin(), 2000);
    EXPECT_GT(*listed.rbegin(), 198'000);
}

TEST(PtxMemory, AnAccessOutsideABufferIsRecordedAndLeftOut)
{
    TestKernels gpu("memory");
    const auto from = gpu.allocate<int>(100, "from");
    const auto to = gpu.allocate<int>(110, "to");
    std::fill_n(from.data(), 128, 7);
    const ptx::LaunchResult result = gpu.run("strided", 2, 64, from, to, 0, 1);

    EXPECT_EQ(to[99], 8);
    EXPECT_EQ(to[100], 1);
    EXPECT_EQ(*std::to_address(to.end()), 0);
    EXPECT_THAT(describeTouches(result), ElementsAre("0 read 0+400", "1 write 0+440"));
    ASSERT_EQ(result.outOfBounds.size(), 2U);
    const OutOfBounds& load = result.outOfBounds[0];
    EXPECT_EQ(load.location.line, gpu.lineWith("= from[i]"));
    EXPECT_EQ(std::tuple(load.count, load.block.x, load.thread.x, load.writes), std::tuple(28, 1, 36, false));
    EXPECT_EQ(std::tuple(load.buffer, load.bufferBytes, load.offset), std::tuple("from", 400, 400));
    EXPECT_TRUE(result.outOfBounds[1].writes);
    EXPECT_EQ(gpu.run("strided", 1, 32, from, to, -2, 1).outOfBounds.at(0).offset, -8);
}

TEST(PtxMemory, OneRequestMayReachSeveralBuffersButNotTheHost)
{
    TestKernels gpu("memory");
    const auto pointers = gpu.allocate<int*>(4);
    const auto first = gpu.allocate<int>(1);
    const auto other = gpu.allocate<int>(1);
    int host = 0;
    std::ranges::copy(std::array<int*, 4>{first.data(), &host, other.data(), nullptr}, pointers.begin());
    const ptx::LaunchResult result = gpu.run("writeThrough", 1, 4, pointers);
    EXPECT_EQ(std::tuple(first[0], host, other[0]), std::tuple(1, 0, 3));
    EXPECT_EQ(result.total.stores.requests, 1);
    EXPECT_EQ(result.outOfBounds.at(0).count, 2);

    pointers[0] = reinterpret_cast<int*>(reinterpret_cast<std::byte*>(pointers.data()) + 1);
    EXPECT_EQ(gpu.run("writeThrough", 1, 1, pointers).fault.value().kind, ptx::Fault::Kind::Misaligned);
}

TEST(PtxMemory, SharedAndLocalMemoryHaveBoundsToo)
{
    TestKernels gpu("memory");
    const auto values = gpu.allocate<int>(64);
    std::iota(values.begin(), values.end(), 100);
    gpu.settings.dynamicShared = 256;
    EXPECT_EQ(gpu.module().findEntry("reverse")->staticShared, 4);
    EXPECT_THAT(gpu.run("reverse", 1, 64, values, 63).outOfBounds, testing::IsEmpty());
    EXPECT_EQ(std::tuple(values[0], values[63]), std::tuple(263, 200));
    EXPECT_EQ(gpu.run("reverse", 1, 64, values, 64).outOfBounds.at(0).buffer, "shared memory");

    gpu.run("localArray", 1, 64, values, 3);
    EXPECT_EQ(std::tuple(values[0], values[4], values[34]), std::tuple(3, 15, 1));
    EXPECT_EQ(gpu.run("localArray", 1, 64, values, 16).outOfBounds.at(0).buffer, "local memory");
}

TEST(PtxMemory, NarrowAndVectorValuesKeepTheirSigns)
{
    struct Mixed {
        std::int8_t small;
        std::int16_t medium;
        double large;
        std::array<int, 4> list;
    };
    TestKernels gpu("memory");
    const auto bytes = gpu.allocate<std::int8_t>(40);
    const auto shorts = gpu.allocate<std::uint16_t>(160);
    const auto out = gpu.allocate<std::int64_t>(40);
    std::iota(bytes.begin(), bytes.end(), -20);
    std::iota(shorts.begin(), shorts.end(), 60'000);
    gpu.run("widths", 1, 40, Mixed{-1, -300, -1e6, {0, 10, 20, 30}}, bytes, shorts, out);
    for (int i = 0; i < 40; ++i)
        EXPECT_EQ(out[i], -1'000'301 + i % 4 * 10 + (i - 20) + 240'006 + 16 * i);
}

TEST(PtxMemory, AWordMayGoToAndFromAWideRegister)
{
    TestKernels gpu("memory");
    const auto from = gpu.allocate<int>(96);
    const auto wide = gpu.allocate<std::int64_t>(96);
    const auto large = gpu.allocate<std::int64_t>(96);
    const auto narrow = gpu.allocate<int>(96);
    for (int i = 0; i < 96; ++i) {
        from[i] = i - 50;
        large[i] = from[i] * mib;
    }
    gpu.run("widen", 1, 96, from, wide, large, narrow);
    EXPECT_TRUE(std::ranges::equal(wide, from));
    EXPECT_TRUE(std::ranges::equal(narrow, from));
}

TEST(PtxMemory, AnUnsignedIndexThatWrapsRoundIsOutOfBounds)
{
    TestKernels gpu("memory");
    gpu.settings.cores = 1;
    const ptx::LaunchResult result =
        gpu.run("previous", 3, 32, gpu.allocate<int>(128), gpu.allocate<int>(32));
    EXPECT_EQ(result.outOfBounds.at(0).count, 3);
}

TEST(PtxMemory, AGenericPointerMayBeToAnySpaceInEachLane)
{
    TestKernels gpu("memory");
    const auto values = gpu.allocate<int>(32);
    const ptx::LaunchResult result = gpu.run("anySpace", 1, 32, values);
    EXPECT_THAT(values.first(6), ElementsAre(11, 121, 231, 11, 121, 231));
    EXPECT_EQ(countsAt(result, gpu.lineWith("++*pointer")).counts.sharedRequests, 2);
}

TEST(PtxMemory, VariablesStartWithTheirInitializers)
{
    TestKernels gpu("memory");
    const auto out = gpu.allocate<float>(2);
    EXPECT_TRUE(gpu.module().findVariable("weights")->isConstant);
    gpu.module().findVariable("table")->memory[12] = std::byte{100};
    EXPECT_EQ(gpu.run("variables", 1, 2, out).work.constantPasses, 2);
    EXPECT_THAT(out, ElementsAre(109, 115));
}

TEST(PtxMemory, AtomicsHoldAcrossCoresAndCountAtThePersonsLine)
{
    TestKernels gpu("memory");
    const auto bins = gpu.allocate<int>(4);
    const auto sum = gpu.allocate<float>(1);
    const ptx::LaunchResult result = gpu.run("histogram", 1000, 64, bins, sum);
    EXPECT_THAT(bins, testing::Each(16'000));
    EXPECT_EQ(sum[0], 64'000);
    EXPECT_THAT(describeTouches(result), ElementsAre("0 atomic 0+16", "1 atomic 0+4"));
    EXPECT_EQ(countsAt(result, gpu.lineWith("atomicAdd(sum")).counts.atomics.requests, 2000);
    EXPECT_EQ(result.work.atomicSectors, 2000 * 80 + 1000);
    // The two buffers may lie in one slice.
    EXPECT_GE(result.work.hottestAtomicSectors, 2000 * 80);
    // Each warp issues the predicated store and load, and its increments take one pass.
    EXPECT_EQ(result.work.sharedPasses, 3 * 2000);
}

TEST(PtxMemory, AnAsynchronousCopyFillsUpWithZeros)
{
    TestKernels gpu("memory");
    const auto from = gpu.allocate<int>(128);
    const auto to = gpu.allocate<int>(128);
    std::iota(from.begin(), from.end(), 0);
    gpu.run("copyAsync", 1, 32, from, to);
    EXPECT_THAT(to.first(12), ElementsAre(0, 0, 0, 0, 4, 5, 0, 0, 8, 9, 10, 11));
}

TEST(PtxMemory, TheHeapOutlastsALaunchAndCanRunOut)
{
    TestKernels gpu("memory");
    const auto kept = gpu.allocate<int*>(8);
    const auto out = gpu.allocate<int>(8);
    gpu.run("heap", 1, 8, kept, out, 1 << 20);
    gpu.run("heap", 1, 8, kept, out, 0);
    EXPECT_THAT(out, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
    gpu.run("heap", 1, 2, kept, out, 5 << 20);
    EXPECT_NE(kept[0], nullptr);
    EXPECT_EQ(kept[1], nullptr);
    EXPECT_FALSE(gpu.run("heap", 1, 1, kept, out, 0).fault);
    EXPECT_THAT(gpu.run("heap", 1, 1, kept, out, 0).fault.value().message,
                testing::HasSubstr("not allocated"));
}

TEST(PtxMemory, BothMatrixProductsAgreeAndOnlyTheNaiveOneLoadsTwice)
{
    constexpr int side = 48;
    TestKernels gpu("speed");
    const auto a = gpu.allocate<float>(side * side);
    const auto naive = gpu.allocate<float>(side * side);
    const auto tiled = gpu.allocate<float>(side * side);
    for (int i = 0; i < side * side; ++i)
        a[i] = static_cast<float>(i % 7);
    const ptx::LaunchResult plain = gpu.run("naiveMatmul", {3, 3}, {16, 16}, a, a, naive, side);
    const ptx::LaunchResult staged = gpu.run("tiledMatmul", {3, 3}, {16, 16}, a, a, tiled, side);
    for (int i = 0; i < side * side; ++i) {
        float sum = 0;
        for (int k = 0; k < side; ++k)
            sum += a[i / side * side + k] * a[k * side + i % side];
        ASSERT_EQ(std::pair(naive[i], tiled[i]), std::pair(sum, sum));
    }
    EXPECT_EQ(plain.total.loads.sectors, 9 * 8 * side * 4);
    EXPECT_EQ(staged.total.loads.sectors, 9 * 2 * side * 2);
    EXPECT_EQ(plain.work.blockLoadSectors, staged.work.blockLoadSectors);
    EXPECT_EQ(staged.total.sharedPasses, staged.total.idealSharedPasses);
}

} // namespace
} // namespace warpline::test
