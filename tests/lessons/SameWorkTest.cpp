#include "engine/lessons/samework/SameWork.h"
#include "tests/lessons/LessonTest.h"

namespace warpline::test {
namespace {

std::string differenceBetween(const std::string& start, const std::string& answer)
{
    const DeviceProfile device = builtInProfile("h200");
    const Program program = buildProgram(scriptOf(answer), device);
    EXPECT_THAT(findRaces(program), testing::IsEmpty()) << answer;
    return lessons::compareWork(buildProgram(scriptOf(start), device), program).difference;
}

/// Expects each answer to do the work of the start, and the start that of each answer.
void expectSameWork(const std::string& start, std::initializer_list<std::string> answers,
                    bool bothWays = true)
{
    for (const std::string& answer : answers) {
        EXPECT_EQ(differenceBetween(start, answer), "") << answer;
        if (bothWays) {
            // NOLINTNEXTLINE(readability-suspicious-call-argument): They change places on purpose.
            EXPECT_EQ(differenceBetween(answer, start), "") << "As the start:\n" << answer;
        }
    }
}

/// Each edit of the answer is what to replace, its replacement, and words of the complaint.
void expectComplaints(const std::string& start, const std::string& answer,
                      std::initializer_list<std::array<const char*, 3>> edits)
{
    EXPECT_EQ(differenceBetween(start, answer), "");
    for (const auto& [old, with, words] : edits)
        EXPECT_THAT(differenceBetween(start, replaced(answer, old, with)), HasSubstr(words)) << with;
}

// NOLINTBEGIN(bugprone-throwing-static-initialization): the tests join these to other text.
const std::string buffers = "pinned in = 24MiB, out = 24MiB; device x = 24MiB, y = 24MiB\n";
const std::string serialWork = buffers + R"(cudaMemcpy(x, in)
K<<<full, 256>>>() time 8ms reads x writes y
cudaMemcpy(out, y))";
const std::string chunkedWork = buffers + R"(let n = 4
for i in 0..n {
  cudaMemcpyAsync(x[i of n], in[i of n])
  K<<<full, 256>>>() time 8ms / n reads x[i of n] writes y[i of n]
  cudaMemcpyAsync(out[i of n], y[i of n])
})";
// NOLINTEND(bugprone-throwing-static-initialization)

TEST(SameWork, HoweverItIsCut)
{
    const std::string unevenly = buffers + R"(cudaMemcpy(x[0, 1MiB], in[0, 1MiB])
        cudaMemcpy(x[1MiB, 23MiB], in[1MiB, 23MiB])
        K<<<full, 256>>>() time 6ms reads x[6MiB, 18MiB] writes y[6MiB, 18MiB]
        K<<<full, 256>>>() time 2ms reads x[0, 6MiB] writes y[0, 6MiB]
        for i in 0..5 { cudaMemcpy(out[i of 5], y[i of 5]) })";
    const std::string rounded = replaced(replaced(chunkedWork, "n = 4", "n = 3"), "8ms / n", "2.67ms");
    for (const std::string& start : {serialWork, chunkedWork})
        expectSameWork(start, {replaced(chunkedWork, "n = 4", "n = 7"),
                               replaced(chunkedWork, "n = 4", "n = 97"), unevenly, rounded});
}

TEST(SameWork, HoweverItIsOrderedNamedOrDeclared)
{
    const std::string backwards =
        replaced(chunkedWork, "for i in 0..n {", "for j in 0..n { let i = n - 1 - j");
    const std::string renamed = R"(device p = 24MiB, q = 24MiB; pinned result = 24MiB, source = 24MiB
        cudaMemcpy(q, source); square<<<full, 128>>>() writes p reads q time 8ms as "work"
        cudaMemcpy(result, p))";
    const std::string reusedBuffers = R"(pageable in = 24MiB, out = 24MiB; device x[2] = 3MiB, y[2] = 3MiB
        for i in 0..8 {
          cudaMemcpy(x[i % 2], in[i of 8])
          K<<<full, 256>>>() time 1ms reads x[i % 2] writes y[i % 2]
          cudaMemcpy(out[i of 8], y[i % 2])
        })";
    const std::string arrays = R"(pinned in[2] = 12MiB, a = 12MiB, b = 12MiB; device x = 24MiB
        cudaMemcpy(x[0 of 2], in[0]); cudaMemcpy(x[1 of 2], in[1])
        K<<<full, 256>>>() time 8ms reads x writes x
        cudaMemcpy(a, x[0 of 2]); cudaMemcpy(b, x[1 of 2]))";
    const std::string mapped =
        "mapped in = 24MiB, out = 24MiB; K<<<full, 256>>>() time 8ms reads in writes out";
    const std::string allocated =
        replaced(serialWork, "cudaMemcpy(x", "cudaMalloc(x); cudaMalloc(y); cudaMemset(y); cudaMemcpy(x") +
        "; hostRead(out); cudaFree(x); cudaFreeHost(out)";
    const std::string inGraph = buffers + R"(stream s; graph g; cudaStreamBeginCapture(s)
        cudaMemcpyAsync(x, in, s); K<<<full, 256, 0, s>>>() time 8ms reads x writes y; cudaMemcpyAsync(out, y, s)
        cudaStreamEndCapture(s, g); cudaGraphLaunch(g, s))";
    expectSameWork(serialWork, {backwards, renamed, reusedBuffers, inGraph});
    expectSameWork(serialWork, {arrays, mapped, allocated}, false);
}

TEST(SameWork, EachWayOfDoingOtherWorkIsNamed)
{
    expectComplaints(
        serialWork, chunkedWork,
        {{"8ms / n", "1ms",
          "K0 (line 5) states 1.00 ms, but it does 25% of the work of K, so it must state that share of 8.00 "
          "ms, which is 2ms"},
         {"8ms / n", "7.9ms / n", "must state that share"},
         {"8ms / n", "8ms", "must state that share"},
         {"0..n", "0..3", "does only 75% of the work of the starting script's K (line 3)"},
         {"in[i of n]", "in[0 of n]", "K1 (line 5) works on the original contents of in a second time"},
         {"cudaMemcpyAsync(x[i of n], in[i of n])", "", "K0 (line 5) finds memory that nothing has written"},
         {"out[i of n]", "out[n - 1 - i of n]",
          "out holds the output of K (from 18 MiB on), but it must hold the output of K."},
         {"cudaMemcpyAsync(out[i of n], y[i of n])", "", "out holds the original contents of out"},
         {"(out[i of n], y", "(out[i of n], x", "out holds the original contents of in"},
         {"(out[i of n]", "(in[i of n]", "At the end, out holds"},
         {"writes y[i of n]", "writes y[i of 8]", "are not cut alike"},
         {" reads x[i of n] writes y[i of n]", "",
          "names no ranges, but in the starting script it reads x and writes y"},
         {"pinned in", "device in", "keeps data in in, which is 24 MiB on the host"},
         {"let n", "hostWork(1us) as \"filler\"; let n",
          "filler (line 2) does work that the starting script does not have"},
         {"let n", "device z = 24MiB; cudaMemcpy(z, out); let n", "brings data to GPU 0 that nothing uses"},
         {"  K<<<", "cudaMemset(x[i of n]); K<<<", "finds zeros in x"},
         {"pinned in", "devices 2; pinned in", "has 1 GPU, and yours has 2"}});
}

TEST(SameWork, StepsKeepTheirOrderAndTheirInputs)
{
    const std::string head = "pinned h = 4MiB; device d = 4MiB; cudaMemcpy(d, h)\n";
    const std::string a = "A<<<full, 256>>>() time 1ms writes d\n";
    const std::string b = "B<<<full, 256>>>() time 1ms writes d\n";
    const std::string tail = "cudaMemcpy(h, d)";
    const std::string start = head + a + b + tail;
    EXPECT_THAT(differenceBetween(start, head + b + a + tail), HasSubstr("it needs the output of A"));
    EXPECT_THAT(differenceBetween(start, head + a + tail + "\n" + b), HasSubstr("must hold the output of B"));
    EXPECT_THAT(differenceBetween(start, head + a + "cudaFree(d); cudaMalloc(d)\n" + b + tail),
                HasSubstr("nothing has written"));
    EXPECT_THAT(differenceBetween(head + a + a + tail, head + replaced(a, "1ms", "2ms") + tail),
                HasSubstr("takes 1ms"));
    EXPECT_THAT(differenceBetween(head + a + tail + "\n" + a + tail, head + a + tail + "; device e = 4MiB\n" +
                                                                         replaced(a, "writes d", "writes e") +
                                                                         "cudaMemcpy(h, e)"),
                HasSubstr("it needs the output of A"));
}

TEST(SameWork, AKernelWithoutInputGoesByItsPlace)
{
    const std::string start = R"(pinned h = 24MiB; device d = 24MiB
        for i in 0..4 { K<<<full, 256>>>() time 1ms writes d[i of 4]; cudaMemcpy(h[i of 4], d[i of 4]) })";
    expectSameWork(
        start, {"pinned h = 24MiB; device e = 24MiB; K<<<full, 256>>>() time 4ms writes e; cudaMemcpy(h, e)",
                replaced(start, "for i in 0..4 {", "for j in 0..4 { let i = 3 - j;"),
                R"(pinned h = 24MiB; device d[2] = 4MiB
        for i in 0..6 { K<<<full, 256>>>() time 4ms / 6 writes d[i % 2]; cudaMemcpy(h[i of 6], d[i % 2]) })"});
    expectComplaints(start, start,
                     {{"h[i of 4]", "h[3 - i of 4]", "it must hold the output of K0"},
                      {", d[i of 4])", ", d[0 of 4])", "it must hold the output of K1"}});
}

TEST(SameWork, RangesMayDifferInSizeOrBeShared)
{
    const std::string head = R"(pinned in = 10MiB, out = 2560KiB, table = 16MiB
        device x = 10MiB, y = 2560KiB, t = 16MiB; cudaMemcpy(t, table); let n = 1
        for i in 0..n {
          cudaMemcpy(x[i of n], in[i of n])
          K<<<full, 256>>>() time 7ms / n reads t reads x[i of n] writes y[i of n]
          L<<<full, 256>>>() time 1ms / n writes y[i of n]
          cudaMemcpy(out[i of n], y[i of n])
        })";
    const std::string inSeven = replaced(head, "let n = 1", "let n = 7");
    expectSameWork(head,
                   {inSeven, replaced(head, "let n = 1", "let n = 3"),
                    replaced(inSeven, "for i in 0..n {", "for j in 0..n { let i = (3 * j) % n;")},
                   false);
    expectSameWork(replaced(head, "let n = 1", "let n = 3"), {inSeven}, false);
    expectComplaints(head, inSeven,
                     {{"cudaMemcpy(t, table)", "cudaMemcpy(t[0 of 2], table[0 of 2])",
                       "needs the original contents of table"},
                      {"out[i of n], y[i of n]", "out[0 of n], y[0 of n]", "At the end, out from"}});

    const std::string sum =
        R"(pinned in = 8MiB, out = 4; device x = 8MiB, total = 4; let n = 1; cudaMemset(total)
        for i in 0..n { cudaMemcpy(x[i of n], in[i of n]); K<<<full, 256>>>() time 1ms / n reads x[i of n] writes total }
        cudaMemcpy(out, total))";
    expectComplaints(sum, replaced(sum, "n = 1", "n = 4"),
                     {{"writes total }", "writes total; cudaMemset(total) }", "finds zeros in total"}});
}

TEST(SameWork, ABuiltInKernelMustReachEveryElement)
{
    const std::string start =
        R"(pinned a = 4MiB, b = 4MiB, c = 4MiB; device x = 4MiB, y = 4MiB, z = 4MiB; let n = 1
        for i in 0..n {
          cudaMemcpy(x[i of n], a[i of n]); cudaMemcpy(y[i of n], b[i of n])
          addPlain<<<4096 / n, 256>>>(x[i of n], y[i of n], z[i of n], 1048576 / n, 100)
          cudaMemcpy(c[i of n], z[i of n])
        })";
    expectComplaints(start, replaced(start, "n = 1", "n = 8"),
                     {{"4096 / n", "2048 / n", "only 50% of the work"},
                      {"1048576 / n", "1048576 / n - 1", "of the work"},
                      {", 100)", ", 99)", "has other arguments"},
                      {", 100)", ", 100) time 1us", "Remove that time"},
                      {"y[i of n], z", "x[i of n], z", "needs the original contents of b"}});
}

TEST(SameWork, WorkWithoutRangesCountsByItsTime)
{
    const std::string start = "K<<<full, 256>>>() time 4ms; hostWork(3ms) as \"think\"";
    expectSameWork(start,
                   {"for i in 0..7 { hostWork(3ms / 7); K<<<full, 256>>>() time 4ms / 7 }",
                    "stream s; cudaLaunchHostFunc(s) time 3ms; K<<<full, 256>>>() time 4ms"},
                   false);
    expectComplaints(start, start,
                     {{"(3ms)", "(2.9ms)", "does only 97% of the work of the starting script's think"},
                      {"time 4ms", "time 5ms", "does work that the starting script does not have"}});
}

TEST(SameWork, ThousandsOfLikeLaunchesAreCompared)
{
    const std::string a = "A<<<1, 32>>>() time 1us\n";
    const std::string b = "B<<<1, 32>>>() time 2us\n";
    EXPECT_EQ(differenceBetween("for i in 0..8000 {" + a + "}; for i in 0..8000 {" + b + "}",
                                "for i in 0..8000 {" + a + b + "}"),
              "");
}

TEST(SameWork, AStagingBufferMayChangeButItsDataMustArrive)
{
    const std::string start = R"(pinned h[1] = 4MiB; device d = 4MiB; cudaMemset(d)
        for i in 0..3 { step<<<full, 256>>>() time 1ms writes d; cudaMemcpy(h[0], d); hostWork(1ms) reads h[0] })";
    const std::string twoBuffers =
        replaced(replaced(replaced(start, "h[1]", "h[2]"), "h[0]", "h[i % 2]"), "h[0]", "h[i % 2]");
    expectComplaints(start, twoBuffers,
                     {{"reads h[i % 2]", "reads h[0]", "but it needs the output of step1"}});

    const std::string upload =
        "devices 2; pinned h = 4MiB; device d = 4MiB; cudaMemcpy(d, h); cudaSetDevice(1); cudaMemcpy(d, h)";
    expectComplaints(upload,
                     replaced(upload, "cudaSetDevice(1); cudaMemcpy(d, h)", "cudaMemcpyPeerAsync(d@1, d)"),
                     {{"cudaMemcpyPeerAsync(d@1, d)", "",
                       "brings the original contents of h to GPU 1, and yours leaves"}});
}

TEST(SameWork, ManagedResultsMustComeBack)
{
    expectComplaints(serialWork,
                     "managed in = 24MiB, out = 24MiB; K<<<full, 256>>>() time 8ms reads in writes "
                     "out\ncudaDeviceSynchronize(); hostRead(out)",
                     {{"hostRead(out)", "", "stay on the GPU"}});
}

TEST(SameWork, NarrowLaunchesGainNothingByRunningSideBySide)
{
    const lessons::Lesson lesson = lessons::parseLesson(R"(warpline lesson 2
id: narrow
title: Narrow launches
script given:
  pinned h = 64MiB; device d = 64MiB; stream s[4]
  for i in 0..4 {
    K<<<full, 256, 0, s[0]>>>() time 1ms writes d[i of 4]
    cudaMemcpyAsync(h[i of 4], d[i of 4], s[0])
  }
challenge: Be faster than overlap allows.
start: script=given
free: script
goal: Under 3 ms. | you.total < 3ms
challenge: Overlap.
start: script=given
free: script
goal: Under 4.8 ms. | you.total < 4.8ms
)");
    const std::string given = sourceTextOf(lesson.challenges[0].start.experiment);
    const Experiment narrow =
        scriptOf(replaced(replaced(replaced(given, "s[0]", "s[i]"), "s[0]", "s[i]"), "full", "full / 4"));
    EXPECT_THAT(complaintsOf(lessons::Judge(lesson.challenges[0]).grade(narrow)),
                HasSubstr("Launch it with <<<full, 256>>>"));
    EXPECT_EQ(complaintsOf(lessons::Judge(lesson.challenges[1]).grade(narrow)), "");
}

} // namespace
} // namespace warpline::test
