// A program takes a wait's deadline from the simulator's clock, and the system keeps it by the real one.
#include "Wrap.h"

#include <pthread.h>
#include <semaphore.h>

#include <cerrno>
#include <ctime>

namespace warpline::layer {

/// Gives `wait` the real time that lies as far ahead as the deadline does. It returns whether that time came,
/// and the simulator's clock then reaches the deadline too.
template <class Wait>
void waitUntil(clockid_t clock, const timespec& deadline, Wait wait)
{
    // A deadline that stands for "never" would overflow in nanoseconds.
    constexpr time_t maxSeconds = 8'000'000'000;
    if (deadline.tv_sec > maxSeconds) {
        wait(deadline);
        return;
    }
    const int64_t length = std::max<int64_t>(nanosecondsOf(deadline) - readClock(clock), 0);
    if (wait(timespecOf(realTime(clock) + length)))
        call("sleep", CallKind::NotCuda, [&] { runtime->host().sleep(length); });
}

/// For a function that returns its error, and takes the deadline last.
template <class Function, class... Arguments>
int statusOfWait(clockid_t clock, const timespec* deadline, Function function, Arguments... arguments)
{
    int status = 0;
    waitUntil(clock, *deadline, [&](const timespec& real) {
        status = function(arguments..., &real);
        return status == ETIMEDOUT;
    });
    return status;
}

using FutexWait = bool (*)(void*, unsigned*, unsigned, bool, int64_t, int64_t);

bool waitForFuture(FutexWait wait, clockid_t clock, void* self, unsigned* word, unsigned value,
                   bool hasDeadline, const timespec& deadline)
{
    if (!hasDeadline)
        return wait(self, word, value, false, 0, 0);
    bool isWoken = false;
    waitUntil(clock, deadline, [&](const timespec& real) {
        isWoken = wait(self, word, value, true, real.tv_sec, real.tv_nsec);
        return !isWoken;
    });
    return isWoken;
}

} // namespace warpline::layer

WRAP(int, pthread_cond_timedwait, pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline)
{
    // The condition keeps its clock to itself. The monotonic one counts from the machine's start, and so is
    // far behind the calendar.
    const bool isOfCalendar = deadline->tv_sec > realTime(CLOCK_REALTIME) / nanosecondsPerSecond / 2;
    return statusOfWait(isOfCalendar ? CLOCK_REALTIME : CLOCK_MONOTONIC, deadline,
                        __real_pthread_cond_timedwait, condition, mutex);
}

WRAP(int, pthread_cond_clockwait, pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
     const timespec* deadline)
{
    return statusOfWait(clock, deadline, __real_pthread_cond_clockwait, condition, mutex, clock);
}

WRAP(int, pthread_mutex_timedlock, pthread_mutex_t* mutex, const timespec* deadline)
{
    return statusOfWait(CLOCK_REALTIME, deadline, __real_pthread_mutex_timedlock, mutex);
}

WRAP(int, pthread_mutex_clocklock, pthread_mutex_t* mutex, clockid_t clock, const timespec* deadline)
{
    return statusOfWait(clock, deadline, __real_pthread_mutex_clocklock, mutex, clock);
}

WRAP(int, sem_timedwait, sem_t* semaphore, const timespec* deadline)
{
    const int error = statusOfWait(CLOCK_REALTIME, deadline, [&](const timespec* real) {
        return __real_sem_timedwait(semaphore, real) == 0 ? 0 : errno;
    });
    if (error == 0)
        return 0;
    errno = error;
    return -1;
}

WRAP(int, clock_nanosleep, clockid_t clock, int flags, const timespec* time, timespec*)
{
    const int64_t from = (flags & TIMER_ABSTIME) != 0 ? readClock(clock) : 0;
    sleepFor(nanosecondsOf(*time) - from);
    return 0;
}

// What std::future's wait_for and wait_until call, for system_clock and for steady_clock.
#define WRAP_FUTEX_WAIT(name, clock)                                                                         \
    WRAP(bool, name, void* self, unsigned* word, unsigned value, bool hasDeadline, int64_t seconds,          \
         int64_t nanoseconds)                                                                                \
    {                                                                                                        \
        return waitForFuture(__real_##name, clock, self, word, value, hasDeadline, {seconds, nanoseconds});  \
    }
WRAP_FUTEX_WAIT(
    _ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE,
    CLOCK_REALTIME)
WRAP_FUTEX_WAIT(
    _ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE,
    CLOCK_MONOTONIC)
