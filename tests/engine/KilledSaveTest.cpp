#include "engine/base/Files.h"
#include "engine/files/session/SessionFile.h"
#include "tests/engine/Expect.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace warpline::test {
namespace {

TEST(KilledSave, NeverDamagesThePreviousFile)
{
    const TemporaryFolder folder;
    const std::string path = folder.file("s.warpline");
    const auto bytesOf = [&](const Session& session) {
        saveSession(session, path);
        return readFile(path, gib);
    };
    warpline::Run large = *simulated("");
    large.trace = madeUpTrace(200'000);
    const Session next{{{std::make_shared<const warpline::Run>(std::move(large))}}};
    const std::string whole = bytesOf(next);
    int interrupted = 0;
    for (int round = 0; round < 20; ++round) {
        const std::string previous = bytesOf({{{simulated("")}}});
        const auto parts = [&] {
            return std::distance(std::filesystem::directory_iterator(folder.path()), {});
        };
        const auto before = parts();
        const pid_t child = fork();
        if (child == 0) {
            saveSession(next, path);
            _exit(0);
        }
        while (parts() == before && std::filesystem::file_size(path) == previous.size())
            std::this_thread::yield();
        std::this_thread::sleep_for(std::chrono::milliseconds(round * round / 8));
        kill(child, SIGKILL);
        waitpid(child, nullptr, 0);
        const std::string found = readFile(path, gib);
        EXPECT_TRUE(found == previous || found == whole) << round;
        interrupted += found == previous ? 1 : 0;
    }
    EXPECT_GT(interrupted, 0);
}

} // namespace
} // namespace warpline::test
