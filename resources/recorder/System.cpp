// The linker's --wrap sends the program's calls of these functions here. engine/recorder/LayerBuild.cpp lists
// them.
#include "Call.h"

#include <pthread.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <ctime>

/// Declares the system's own function as __real_NAME, and begins the one that the program gets.
#define WRAP(Result, name, ...)                                                                              \
    extern "C" Result __real_##name(__VA_ARGS__);                                                            \
    extern "C" Result __wrap_##name(__VA_ARGS__)

extern "C" int __real_clock_gettime(clockid_t, timespec*);
extern "C" int __real_nanosleep(const timespec*, timespec*);

namespace warpline::layer {

constexpr int64_t nanosecondsPerSecond = 1'000'000'000;
std::atomic<bool> hasThreads = false;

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
        const timespec pause = timespecOf(std::clamp<int64_t>(time, 0, nanosecondsPerSecond / 10));
        __real_nanosleep(&pause, nullptr);
    }
}

void arrive(Handover handover)
{
    hasThreads = true;
    call("a thread", CallKind::NotCuda, [&] { runtime->host().arrive(handover); });
}

void follow(Handover handover)
{
    call("a thread", CallKind::NotCuda, [&] { runtime->host().follow(handover); });
}

} // namespace warpline::layer

// The program's exit handlers may call CUDA, so they must run before any of Warpline's own.
WRAP(void, exit, int status)
{
    runtime->exit(status, true);
}

WRAP(void, _exit, int status)
{
    runtime->exit(status, false);
}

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

// A new thread follows Handover::Start by itself, and arrives at Handover::End as it ends.
WRAP(int, pthread_create, pthread_t* thread, const pthread_attr_t* attributes, void* (*run)(void*),
     void* data)
{
    arrive(Handover::Start);
    return __real_pthread_create(thread, attributes, run, data);
}

WRAP(int, pthread_join, pthread_t thread, void** result)
{
    const int status = __real_pthread_join(thread, result);
    follow(Handover::End);
    return status;
}

// What std::thread's constructor calls, and std::thread::join()
WRAP(void, _ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE,
     void* thread, void* state, void (*dependency)())
{
    arrive(Handover::Start);
    __real__ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE(
        thread, state, dependency);
}

WRAP(void, _ZNSt6thread4joinEv, void* thread)
{
    __real__ZNSt6thread4joinEv(thread);
    follow(Handover::End);
}

// OpenMP's threads outlive each parallel region.
WRAP(void, GOMP_parallel, void (*run)(void*), void* data, unsigned threads, unsigned flags)
{
    auto region = [&] {
        follow(Handover::Start);
        run(data);
        arrive(Handover::End);
    };
    arrive(Handover::Start);
    __real_GOMP_parallel([](void* body) { (*static_cast<decltype(region)*>(body))(); }, &region, threads,
                         flags);
    follow(Handover::End);
}

WRAP(void, GOMP_barrier, void)
{
    arrive(Handover::End);
    __real_GOMP_barrier();
    follow(Handover::End);
    // No thread may arrive anew before all have followed.
    __real_GOMP_barrier();
}

// The operating system cannot use pinned or managed memory while Warpline guards its pages.
WRAP(ssize_t, read, int file, void* data, size_t bytes)
{
    runtime->beforeSystemCall(data, bytes, true);
    return __real_read(file, data, bytes);
}

WRAP(ssize_t, pread, int file, void* data, size_t bytes, off_t offset)
{
    runtime->beforeSystemCall(data, bytes, true);
    return __real_pread(file, data, bytes, offset);
}

WRAP(ssize_t, write, int file, const void* data, size_t bytes)
{
    runtime->beforeSystemCall(data, bytes, false);
    return __real_write(file, data, bytes);
}

WRAP(ssize_t, pwrite, int file, const void* data, size_t bytes, off_t offset)
{
    runtime->beforeSystemCall(data, bytes, false);
    return __real_pwrite(file, data, bytes, offset);
}

WRAP(size_t, fread, void* data, size_t size, size_t count, FILE* file)
{
    runtime->beforeSystemCall(data, size * count, true);
    return __real_fread(data, size, count, file);
}

WRAP(size_t, fwrite, const void* data, size_t size, size_t count, FILE* file)
{
    runtime->beforeSystemCall(data, size * count, false);
    return __real_fwrite(data, size, count, file);
}

WRAP(ssize_t, __read_chk, int file, void* data, size_t bytes, size_t room)
{
    runtime->beforeSystemCall(data, bytes, true);
    return __real___read_chk(file, data, bytes, room);
}

WRAP(size_t, __fread_chk, void* data, size_t room, size_t size, size_t count, FILE* file)
{
    runtime->beforeSystemCall(data, size * count, true);
    return __real___fread_chk(data, room, size, count, file);
}

// std::istream::read() and std::ostream::write()
WRAP(void*, _ZNSi4readEPcl, void* stream, char* data, long bytes)
{
    runtime->beforeSystemCall(data, bytes, true);
    return __real__ZNSi4readEPcl(stream, data, bytes);
}

WRAP(void*, _ZNSo5writeEPKcl, void* stream, const char* data, long bytes)
{
    runtime->beforeSystemCall(data, bytes, false);
    return __real__ZNSo5writeEPKcl(stream, data, bytes);
}
