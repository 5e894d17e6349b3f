#include "engine/base/Files.h"
#include "engine/base/Statistics.h"
#include "engine/base/System.h"
#include "engine/process/Spawn.h"
#include "tests/benchmarks/LargeTrace.h"

#include <benchmark/benchmark.h>
#include <sqlite3.h>
#include <sys/resource.h>

#include <chrono>

namespace warpline::test {
namespace {

void readEveryColumn(const std::string& path)
{
    sqlite3* database = nullptr;
    sqlite3_open_v2(path.c_str(), &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    for (const std::string table : {"KERNEL", "MEMCPY", "RUNTIME"}) {
        sqlite3_stmt* rows = nullptr;
        sqlite3_prepare_v2(database, ("SELECT * FROM CUPTI_ACTIVITY_KIND_" + table).c_str(), -1, &rows,
                           nullptr);
        for (const int columns = sqlite3_column_count(rows); sqlite3_step(rows) == SQLITE_ROW;) {
            for (int column = 0; column < columns; ++column)
                benchmark::DoNotOptimize(sqlite3_column_int64(rows, column));
        }
        sqlite3_finalize(rows);
    }
    sqlite3_close(database);
}

template <class Work>
double secondsFor(Work work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The argument is the number of operations. The peak is that of the largest so far.
void importReport(benchmark::State& state)
{
    const TemporaryFolder folder;
    const std::string path = folder.file("large.sqlite");
    writeLargeTrace(path, state.range(0));
    const Command report{runningProgram().replace_filename("warpline"), {"report", path}};
    std::vector<double> loop;
    std::vector<double> own;
    int status = 0;
    while (state.KeepRunning()) {
        loop.push_back(secondsFor([&] { readEveryColumn(path); }));
        own.push_back(secondsFor([&] { status |= runToEnd(report, {}).status; }));
    }
    if (status != 0)
        return state.SkipWithError("The report failed.");
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    state.counters = {
        {"report_s", median(own)}, {"loop_s", median(loop)}, {"peak_MiB", ratio(usage.ru_maxrss, kib)}};
}
BENCHMARK(importReport)->Arg(1'000'000)->Arg(10'000'000)->Iterations(5)->Unit(benchmark::kSecond);

} // namespace
} // namespace warpline::test
