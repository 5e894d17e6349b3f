#include "ui/state/JobRunner.h"

#include <QTest>
#include <gtest/gtest.h>

#include <list>

namespace warpline::test {
namespace {

class Jobs : public testing::Test {
protected:
    static void waitUntilCancelled(const ui::JobContext& job)
    {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait(lock, job.stop, [] { return false; });
    }

    ui::Notifier notifier;
    ui::JobPool pool{notifier};
};

TEST_F(Jobs, WaitingJobsHoldUpNoOther)
{
    std::list<ui::JobRunner> waiting;
    for (int i = 0; i < QThread::idealThreadCount() + 2; ++i)
        waiting.emplace_back(pool).submit(waitUntilCancelled);
    ui::JobRunner quick(pool);
    bool hasDelivered = false;
    quick.submit([&](const ui::JobContext& job) { job.deliver([&] { hasDelivered = true; }); });
    EXPECT_TRUE(QTest::qWaitFor([&] { return hasDelivered; }));
    pool.cancel();
    EXPECT_TRUE(QTest::qWaitFor([&] { return !pool.isBusy(); }));
}

TEST_F(Jobs, OnlyTheNewestWaitingJobRuns)
{
    ui::JobRunner runner(pool);
    runner.submit(waitUntilCancelled);
    std::vector<int> ran;
    for (const int number : {1, 2, 3})
        runner.submit([&ran, number](const ui::JobContext&) { ran.push_back(number); });
    ASSERT_TRUE(QTest::qWaitFor([&] { return !runner.isBusy(); }));
    EXPECT_EQ(ran, std::vector{3});
}

} // namespace
} // namespace warpline::test
