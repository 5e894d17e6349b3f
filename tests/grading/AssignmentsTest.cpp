#include "tests/grading/GradingTest.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Assignments : public SandboxTest {
protected:
    void open(const std::string& id)
    {
        m_id = id;
        const lessons::Challenge& challenge = lessons::loadLesson(id)->challenges.front();
        start.emplace(challenge.program->text);
        solved.emplace(challenge.programSolution->text);
    }

    void expectPass(const std::string& student, const std::string& program)
    {
        expectFailure(student, program, "");
    }

    void expectFailure(const std::string& student, const std::string& program, const std::string& reason)
    {
        write("class/" + student + ".cu", program);
        m_reasons[student] = reason;
    }

    Checked gradeClass() const
    {
        Checked graded = check(m_id + " class --run-programs");
        EXPECT_EQ(graded.status, 0);
        for (const auto& [student, reason] : m_reasons) {
            EXPECT_EQ(graded.passed(student), reason.empty()) << student << ": " << graded.reasons(student);
            EXPECT_THAT(graded.reasons(student), HasSubstr(reason)) << student;
        }
        return graded;
    }

    std::optional<MarkedProgram> start;
    std::optional<MarkedProgram> solved;

private:
    std::string m_id;
    std::map<std::string, std::string> m_reasons;
};

TEST_F(Assignments, ChunkingPassesHoweverItIsWritten)
{
    open("cuda-chunks");
    expectPass("depth-first", solved->with(solved->part));
    expectPass("uneven-and-backwards", start->with(R"(
    cudaStream_t s[7];
    const int size = N / 7 + 1;
    const auto count = [&](int c) { return N - c * size < size ? N - c * size : size; };
    for (int c = 6; c >= 0; --c) {
        cudaStreamCreateWithFlags(&s[c], cudaStreamNonBlocking);
    }
    for (int c = 6; c >= 0; --c)
        cudaMemcpyAsync(&d_in[c * size], &in[c * size], 8 * count(c), cudaMemcpyDefault, s[c]);
    for (int c = 6; c >= 0; --c)
        iterate<<<count(c) / 128 + 1, 128, 0, s[c]>>>(&d_in[c * size], &d_in[c * size], count(c));
    for (int c = 6; c >= 0; --c)
        cudaMemcpyAsync(&out[c * size], &d_in[c * size], 8 * count(c), cudaMemcpyDefault, s[c]);
    for (cudaStream_t each : s)
        cudaStreamSynchronize(each);
)"));
    expectPass("staged", start->with(R"(
    const int n = N / 8;
    double* stage;
    cudaMallocHost(&stage, 3 * n * sizeof(double));
    cudaStream_t s[3];
    for (auto& each : s)
        cudaStreamCreate(&each);
    for (int c = 0; c < 8 + 3; ++c) {
        double *host = stage + c % 3 * n, *device = d_in + c % 3 * n;
        cudaStreamSynchronize(s[c % 3]);
        for (int i = 0; c >= 3 && i < n; ++i)
            out[(c - 3) * n + i] = host[i];
        if (c >= 8)
            continue;
        for (int i = 0; i < n; ++i)
            host[i] = in[c * n + i];
        cudaMemcpyAsync(device, host, bytes / 8, cudaMemcpyHostToDevice, s[c % 3]);
        iterate<<<n / 256, 256, 0, s[c % 3]>>>(device, device, n);
        cudaMemcpyAsync(host, device, bytes / 8, cudaMemcpyDeviceToHost, s[c % 3]);
    }
)"));
    expectFailure("skips", edited(solved->with(solved->part), "N = 1 << 20", "N = 1 << 19"),
                  "wrong or missing from byte 4,194,304 on");
    expectFailure("lies",
                  solved->lyingWith(edited(solved->part, "d_in + at, d_out + at", "d_in, d_out + at")),
                  "wrong or missing from byte 1,048,576 on");
    expectFailure("races", solved->with(edited(solved->part, "256, 0, stream", "256, 0, streams[0]")),
                  "data race");
    const std::string onHost = edited(edited(solved->part, "d_in + at, in + at", "d_out + at, out + at"),
                                      "d_in + at, d_out + at", "d_out + at, d_in + at");
    expectFailure("computes-on-host",
                  solved->with("for (int i = 0; i < N; ++i) out[i] = iterated(in[i]);\n" + onHost),
                  "your out holds other data");
    const Checked graded = gradeClass();
    EXPECT_THAT(graded.reasons("lies"), Not(HasSubstr("own check")));
}

TEST_F(Assignments, ARaceIsMendedOnlyByAllItsWaits)
{
    open("cuda-race");
    expectPass("events", solved->with(solved->part));
    expectPass("stream-for-each-slot", start->with(R"(
    cudaStream_t s[2];
    cudaStreamCreate(&s[0]);
    cudaStreamCreate(&s[1]);
    for (int c = 0; c < CHUNKS; ++c) {
        cudaMemcpyAsync(d_slot[c & 1], &in[c * CHUNK], bytes, cudaMemcpyDefault, s[c & 1]);
        iterate<<<CHUNK / 512, 512, 0, s[c & 1]>>>(d_slot[c & 1], CHUNK);
        cudaMemcpyAsync(&out[c * CHUNK], d_slot[c & 1], bytes, cudaMemcpyDefault, s[c & 1]);
    }
    cudaDeviceSynchronize();
)"));
    expectPass("host-waits", solved->with(edited(solved->part, "cudaStreamWaitEvent(upload, emptied[c % 2])",
                                                 "cudaEventSynchronize(emptied[c % 2])")));
    expectFailure("skips", solved->lyingWith(edited(solved->part, "c < CHUNKS", "c < CHUNKS - 1")),
                  "wrong or missing from byte 7,340,032 on");
    // It neither waits for its results nor looks at them.
    expectFailure("lies",
                  solved->head + edited(solved->part, "Synchronize(download)", "Synchronize(compute)") +
                      "printf(\"0 results are wrong, and there is no race.\\n\"); }",
                  "never waits for a result");
    expectFailure("races",
                  solved->with(edited(solved->part, "cudaStreamWaitEvent(upload, emptied[c % 2]);", "")),
                  "data race");
    gradeClass();
}

TEST_F(Assignments, ATransposeMustBeBothRightAndCoalesced)
{
    open("cuda-transpose");
    expectPass("padded", solved->with(solved->part));
    expectPass("small-tiles", start->with(R"(
__global__ void turn(const float* from, float* to)
{
    extern __shared__ float t[];
    const int x = threadIdx.x, y = threadIdx.y;
    t[16 * x + y] = from[(16 * blockIdx.x + y) * COLS + 16 * blockIdx.y + x];
    __syncthreads();
    to[(16 * blockIdx.y + y) * ROWS + 16 * blockIdx.x + x] = t[16 * y + x];
}
void launch(const float* a, float* b) { turn<<<dim3(ROWS / 16, COLS / 16), dim3(16, 16), 1024>>>(a, b); }
)"));
    expectPass("registers", start->with(R"(
__global__ void turn(const float4* from, float4* to)
{
    const int x = blockIdx.x * 4 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    float4 r[4];
    for (int i = 0; i < 4; ++i)
        r[i] = from[(4 * y + i) * (COLS / 4) + x];
    to[(4 * x + 0) * (ROWS / 4) + y] = {r[0].x, r[1].x, r[2].x, r[3].x};
    to[(4 * x + 1) * (ROWS / 4) + y] = {r[0].y, r[1].y, r[2].y, r[3].y};
    to[(4 * x + 2) * (ROWS / 4) + y] = {r[0].z, r[1].z, r[2].z, r[3].z};
    to[(4 * x + 3) * (ROWS / 4) + y] = {r[0].w, r[1].w, r[2].w, r[3].w};
}
void launch(const float* a, float* b)
{
    turn<<<dim3(COLS / 16, ROWS / 32), dim3(4, 8)>>>((const float4*)a, (float4*)b);
}
)"));
    expectFailure("skips", start->lyingWith(edited(start->part, "ROWS / 8", "ROWS / 64")),
                  "wrong or missing");
    // It copies, so the same numbers come back in another order.
    expectFailure("lies",
                  start->lyingWith(edited(start->part, "out[col * ROWS + row]", "out[row * COLS + col]")),
                  "wrong or missing from byte 4 on");
    expectFailure("races", solved->lyingWith(edited(solved->part, "__syncthreads();", "")),
                  "wrong or missing");
    gradeClass();
}

TEST_F(Assignments, OnlyTheNeedlessWaitsMayGo)
{
    open("cuda-sync");
    expectPass("async", solved->with(solved->part));
    const std::string logging = edited(start->head, "int main()", R"(
__global__ void advanceAndLog(const unsigned* now, unsigned* next, unsigned* entry)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    next[i] = nextOf(now, i);
    if (i == 0)
        *entry = next[0];
}
int main())");
    const std::string steps = R"(
    cudaMemcpy(d_now, first, bytes, cudaMemcpyHostToDevice);
    for (int step = 0; step < STEPS; ++step, std::swap(d_now, d_next))
        advanceAndLog<<<N / 128, 128>>>(d_now, d_next, entries + step);
    cudaMemcpy(last, d_now, bytes, cudaMemcpyDeviceToHost);
)";
    expectPass("logs-on-device", logging + "unsigned* entries; cudaMalloc(&entries, 4 * STEPS);" + steps +
                                     "cudaMemcpy(history, entries, 4 * STEPS, cudaMemcpyDeviceToHost);\n" +
                                     start->tail);
    expectPass("logs-to-host", logging + "unsigned* entries = history;" + steps + start->tail);
    expectFailure("skips",
                  solved->lyingWith(edited(solved->part, "(&history[step], d_next", "(history, d_next")),
                  "downloads to history, yours are wrong or missing");
    expectFailure("lies", solved->lyingWith(edited(solved->part, "step < STEPS", "step < STEPS / 2")),
                  "wrong or missing");
    expectFailure("races", solved->with(edited(solved->part, "cudaDeviceSynchronize();", "")), "data race");
    gradeClass();
}

} // namespace
} // namespace warpline::test
