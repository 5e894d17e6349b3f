#include "Wrap.h"

#include <pthread.h>

namespace warpline::layer {

void arrive(Handover handover)
{
    hasThreads = true;
    call("a thread", CallKind::NotCuda, [&] { runtime->host().arrive(handover); });
}

void follow(Handover handover)
{
    call("a thread", CallKind::NotCuda, [&] { runtime->host().follow(handover); });
}

using Region = void (*)(void*);

/// OpenMP's threads outlive each parallel region, so they are told when it starts.
template <class Start, class... Rest>
void runRegion(Start start, Region run, void* data, Rest... rest)
{
    auto region = [&] {
        follow(Handover::Start);
        run(data);
        arrive(Handover::End);
    };
    arrive(Handover::Start);
    start([](void* body) { (*static_cast<decltype(region)*>(body))(); }, &region, rest...);
    follow(Handover::End);
}

} // namespace warpline::layer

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

WRAP(void, GOMP_parallel, Region run, void* data, unsigned threads, unsigned flags)
{
    runRegion(__real_GOMP_parallel, run, data, threads, flags);
}

WRAP(void, GOMP_parallel_sections, Region run, void* data, unsigned threads, unsigned count, unsigned flags)
{
    runRegion(__real_GOMP_parallel_sections, run, data, threads, count, flags);
}

#define WRAP_LOOP(name)                                                                                      \
    WRAP(void, name, Region run, void* data, unsigned threads, long first, long end, long step, long chunk,  \
         unsigned flags)                                                                                     \
    {                                                                                                        \
        runRegion(__real_##name, run, data, threads, first, end, step, chunk, flags);                        \
    }
WRAP_LOOP(GOMP_parallel_loop_dynamic)
WRAP_LOOP(GOMP_parallel_loop_guided)
WRAP_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
WRAP_LOOP(GOMP_parallel_loop_nonmonotonic_guided)

WRAP(void, GOMP_parallel_loop_maybe_nonmonotonic_runtime, Region run, void* data, unsigned threads,
     long first, long end, long step, unsigned flags)
{
    runRegion(__real_GOMP_parallel_loop_maybe_nonmonotonic_runtime, run, data, threads, first, end, step,
              flags);
}

WRAP(void, GOMP_barrier, void)
{
    arrive(Handover::End);
    __real_GOMP_barrier();
    follow(Handover::End);
    // No thread may arrive anew before all have followed.
    __real_GOMP_barrier();
}
