#include "engine/recorder/LayerBuild.h"

#include <array>

namespace warpline::recorder {
namespace {

/// The layer stands between the program and these functions of the system.
constexpr std::array wrappedFunctions{
    "exit",
    "_exit",
    "clock",
    "clock_gettime",
    "gettimeofday",
    "time",
    "timespec_get",
    "omp_get_wtime",
    "_ZNSt6chrono3_V212steady_clock3nowEv",
    "_ZNSt6chrono3_V212system_clock3nowEv",
    "sleep",
    "usleep",
    "nanosleep",
    "clock_nanosleep",
    "pthread_cond_timedwait",
    "pthread_cond_clockwait",
    "pthread_mutex_timedlock",
    "pthread_mutex_clocklock",
    "sem_timedwait",
    // clang-format off
    "_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE",
    "_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE",
    // clang-format on
    "pthread_create",
    "pthread_join",
    "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE",
    "_ZNSt6thread4joinEv",
    "GOMP_parallel",
    "GOMP_parallel_sections",
    "GOMP_parallel_loop_dynamic",
    "GOMP_parallel_loop_guided",
    "GOMP_parallel_loop_nonmonotonic_dynamic",
    "GOMP_parallel_loop_nonmonotonic_guided",
    "GOMP_parallel_loop_maybe_nonmonotonic_runtime",
    "GOMP_barrier",
    "read",
    "pread",
    "write",
    "pwrite",
    "fread",
    "fwrite",
    "__read_chk",
    "__fread_chk",
    "_ZNSi4readEPcl",
    "_ZNSo5writeEPKcl",
};

} // namespace

std::vector<std::string> layerFlags()
{
    return {"-std=c++17", "-Xcompiler", "-fPIC,-fno-omit-frame-pointer,-fno-optimize-sibling-calls"};
}

std::vector<std::string> programFlags()
{
    // A call's line comes from the chain of return addresses, in which a tail call would leave a gap.
    return {"-Xcompiler", "-fPIC,-g1,-fno-omit-frame-pointer,-fno-optimize-sibling-calls"};
}

std::vector<std::string> linkerFlags()
{
    std::vector<std::string> flags{"-Bsymbolic", "-zlazy"};
    for (const char* name : wrappedFunctions)
        flags.push_back(std::string("--wrap=") + name);
    return flags;
}

} // namespace warpline::recorder
