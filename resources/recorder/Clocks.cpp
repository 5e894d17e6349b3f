#include "Wrap.h"

#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

extern "C" int __real_clock_gettime(clockid_t, timespec*);
extern "C" int __real_nanosleep(const timespec*, timespec*);

namespace warpline::layer {

constexpr int64_t nanosecondsPerSecond = 1'000'000'000;

int64_t nanosecondsOf(const timespec& time)
{
    return time.tv_sec * nanosecondsPerSecond + time.tv_nsec;
}

timespec timespecOf(int64_t time)
{
    return {time / nanosecondsPerSecond, time % nanosecondsPerSecond};
}

int64_t realTime(clockid_t clock)
{
    timespec time{};
    __real_clock_gettime(clock, &time);
    return nanosecondsOf(time);
}

/// Every clock shows the simulator's time. The calendar's starts from the real date, which seeds many a
/// generator of random numbers.
int64_t readClock(clockid_t clock)
{
    static const int64_t calendarStart = realTime(CLOCK_REALTIME);
    static const int64_t monotonicStart = realTime(CLOCK_MONOTONIC);
    int64_t time = 0;
    call("a clock", CallKind::NotCuda, [&] { time = runtime->host().readClock(); });
    if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID)
        return time;
    return time +
           (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ? calendarStart : monotonicStart);
}

void sleepFor(int64_t time)
{
    call("sleep", CallKind::NotCuda, [&] { runtime->host().sleep(time); });
    // The thread may be waiting for another, which needs real time to get on.
    if (hasThreads) {
        const timespec pause = timespecOf(std::max<int64_t>(time, 0));
        __real_nanosleep(&pause, nullptr);
    }
}

} // namespace warpline::layer

WRAP(int, clock_gettime, clockid_t clock, timespec* time)
{
    *time = timespecOf(readClock(clock));
    return 0;
}

WRAP(int, timespec_get, timespec* time, int base)
{
    *time = timespecOf(readClock(CLOCK_REALTIME));
    return base;
}

WRAP(int, gettimeofday, timeval* time, void*)
{
    const timespec now = timespecOf(readClock(CLOCK_REALTIME));
    if (time != nullptr)
        *time = {now.tv_sec, now.tv_nsec / 1000};
    return 0;
}

WRAP(time_t, time, time_t* result)
{
    const time_t now = readClock(CLOCK_REALTIME) / nanosecondsPerSecond;
    if (result != nullptr)
        *result = now;
    return now;
}

WRAP(clock_t, clock, void)
{
    return readClock(CLOCK_PROCESS_CPUTIME_ID) / (nanosecondsPerSecond / CLOCKS_PER_SEC);
}

WRAP(double, omp_get_wtime, void)
{
    return static_cast<double>(readClock(CLOCK_PROCESS_CPUTIME_ID)) / nanosecondsPerSecond;
}

// std::chrono::steady_clock::now() and std::chrono::system_clock::now()
WRAP(int64_t, _ZNSt6chrono3_V212steady_clock3nowEv, void)
{
    return readClock(CLOCK_MONOTONIC);
}

WRAP(int64_t, _ZNSt6chrono3_V212system_clock3nowEv, void)
{
    return readClock(CLOCK_REALTIME);
}

WRAP(unsigned, sleep, unsigned seconds)
{
    sleepFor(seconds * nanosecondsPerSecond);
    return 0;
}

WRAP(int, usleep, useconds_t microseconds)
{
    sleepFor(int64_t{microseconds} * 1000);
    return 0;
}

WRAP(int, nanosleep, const timespec* time, timespec*)
{
    sleepFor(nanosecondsOf(*time));
    return 0;
}
