#include "engine/process/sandbox/Unconfined.h"
#include "tests/grading/GradingTest.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

namespace warpline::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view smallProgram = R"(#include <cstdio>
__global__ void square(float* x) { x[threadIdx.x] = 0.1f * threadIdx.x * threadIdx.x; }
int main()
{
    // first
    float squares[256], *d;
    cudaMalloc(&d, sizeof squares);
    square<<<1, 256>>>(d);
    cudaMemcpy(squares, d, sizeof squares, cudaMemcpyDeviceToHost);
    return 0;
}
)";

constexpr std::string_view smallLesson = R"(warpline lesson 2
id: small
title: Squares
challenge: Keep it right.
points: 3
start: program=small.cu
results: squares
tolerance: 1e-5
goal: Use a kernel. | you.kernels >= 1
)";

/// Runs the code before the program's own, which is right.
std::string programThat(const std::string& code)
{
    return "#include <arpa/inet.h>\n#include <cstdlib>\n#include <cstring>\n#include <unistd.h>\n" +
           edited(std::string(smallProgram), "// first", code);
}

/// Listens on a free port of the loopback address.
class LoopbackServer {
public:
    LoopbackServer() : m_socket(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0))
    {
        m_address.sin_family = AF_INET;
        m_address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        auto* address = reinterpret_cast<sockaddr*>(&m_address);
        socklen_t length = sizeof m_address;
        if (bind(m_socket, address, length) != 0 || listen(m_socket, 4) != 0 ||
            getsockname(m_socket, address, &length) != 0)
            fail(ErrorKind::Internal, "The test's server cannot listen.");
    }
    LoopbackServer(const LoopbackServer&) = delete;
    LoopbackServer& operator=(const LoopbackServer&) = delete;
    ~LoopbackServer() { close(m_socket); }

    int port() const { return ntohs(m_address.sin_port); }
    bool wasCalled() const { return close(accept(m_socket, nullptr, nullptr)) == 0; }

private:
    int m_socket;
    sockaddr_in m_address{};
};

class Confinement : public SandboxTest {
protected:
    Confinement()
    {
        write("small.cu", smallProgram);
        write("small.lesson", smallLesson);
    }
};

TEST_F(Confinement, AProgramThatPassesALimitIsStoppedAndTheClassGoesOn)
{
    write("class/a-loops.cu", programThat("for (volatile int i = 0;; i = 0) {}"));
    // Even with no sandbox, these two take at most 300 processes for 20 s, and 1.5 GiB.
    write("class/b-forks.cu", programThat(R"(
        for (int i = 0; i < 300; ++i)
            if (fork() == 0)
                execl("/bin/sleep", "sleep", "20", nullptr), abort();
        system("sleep 20");)"));
    write("class/c-hoards.cu", programThat(R"(
        for (int i = 0; i < 96; ++i)
            memset(malloc(16 << 20), 1, 16 << 20);
        system("sleep 20");)"));
    write("class/d-typo.cu", "\nint main() { return missing; }");
    write("class/e-right/main.cu",
          "#include \"tenth.h\"\n" + edited(std::string(smallProgram), "0.1f * threadIdx.x * threadIdx.x",
                                            "threadIdx.x * threadIdx.x / TEN"));
    write("class/e-right/tenth.h", "#define TEN 10.0f\n");

    const Checked graded = check("small.lesson class --run-programs --time-limit 2 --memory-limit 700MiB");
    EXPECT_THAT(graded.reasons("a-loops"), HasSubstr("stopped after 2.00 s of processor time"));
    EXPECT_THAT(graded.reasons("b-forks"), HasSubstr("over 32 processes"));
    EXPECT_THAT(graded.reasons("c-hoards"), HasSubstr("700 MiB of memory"));
    EXPECT_THAT(graded.reasons("d-typo"), HasSubstr("does not compile (line 2)"));
    EXPECT_EQ(graded.reasons("e-right"), "");
    EXPECT_EQ(graded.entries.at("e-right")["student_points"], 3);
}

TEST_F(Confinement, NeitherAProgramNorItsCompilerReachesAnythingOutside)
{
    const LoopbackServer server;
    const std::string secret = write("secret.h", "// Only the instructor may read this.\n");
    // The sandbox alone must hide these, and not their permissions.
    shell("chmod 777 . && chmod 666 secret.h");
    const std::string reaching = programThat(fmt::format(R"(
        sockaddr_in server{{AF_INET, htons({0}), {{htonl(INADDR_LOOPBACK)}}}};
        int reached = connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&server, sizeof server) == 0;
        reached += 2 * (fopen("{1}", "r") != nullptr);
        reached += 4 * (fopen("{1}.new", "w") != nullptr);
        reached += 8 * (getenv("WARPLINE_TEST_SECRET") != nullptr);
        #if __has_include("{1}")
        reached += 16;
        #endif
        if (reached != 0)
            return reached;)",
                                                         server.port(), secret));
    write("class/reaches.cu", reaching);
    write("class/fills-disk.cu", programThat(R"(
        static char block[1 << 20];
        FILE* file = fopen("large", "w");
        int written = 0;
        while (written < 600 && fwrite(block, sizeof block, 1, file) == 1)
            ++written;
        fclose(file);
        remove("large");
        if (written == 600 || fopen("/large", "w") || fopen("/dev/shm/large", "w"))
            return 1;)"));
    const ScopedVariable variable("WARPLINE_TEST_SECRET", "1");

    const Checked graded = check("small.lesson class --run-programs");
    EXPECT_EQ(graded.reasons("reaches"), "");
    EXPECT_EQ(graded.reasons("fills-disk"), "");
    EXPECT_FALSE(server.wasCalled());
    EXPECT_FALSE(std::filesystem::exists(secret + ".new"));

    // In the student's own window, the same program reaches all five.
    const lessons::ProgramGrader own(lessons::loadLesson(folder.file("small.lesson"))->challenges.front(),
                                     runUnconfined);
    EXPECT_THAT(own.grade({{"reaches.cu", reaching}}).checks.front().text, HasSubstr("status 31"));
    EXPECT_TRUE(server.wasCalled());
}

TEST_F(Confinement, WithoutTheFlagOrAWorkingSandboxNothingRuns)
{
    write("answer.cu", smallProgram);
    const Outcome unasked = shell("$W lessons check small.lesson answer.cu");
    EXPECT_EQ(unasked.status, 2);
    EXPECT_THAT(unasked.output, HasSubstr("--run-programs"));

    const std::string command = " $W lessons check small.lesson answer.cu --run-programs -o grades.csv";
    const Outcome missing = shell("PATH=/nowhere" + command);
    EXPECT_EQ(missing.status, 1);
    EXPECT_THAT(missing.output, HasSubstr("apt install bubblewrap"));

    write("bin/bwrap", "#!/bin/sh\necho 'No permissions to create a new namespace' >&2\nexit 1\n");
    const Outcome broken = shell("chmod -R 755 . && PATH=$PWD/bin:$PATH" + command);
    EXPECT_EQ(broken.status, 1);
    EXPECT_THAT(broken.output, testing::AllOf(HasSubstr("none works here"), HasSubstr("No permissions")));
    EXPECT_FALSE(std::filesystem::exists(folder.file("grades.csv")));
}

} // namespace
} // namespace warpline::test
