#pragma once

#include "engine/base/Files.h"
#include "tests/support/TraceFiles.h"

#include <fmt/format.h>

namespace warpline::test {

/// The H200's depth-first capture, with its operations and their calls laid end to end until there are
/// enough.
inline void writeLargeTrace(const std::string& path, std::int64_t operations)
{
    constexpr std::int64_t operationsInCapture = 67;
    constexpr Nanoseconds period = 2054 * millisecond;
    constexpr std::int64_t correlationIds = 10'000;
    writeFile(path, unzipped(readFile(dataFile("traces/h200-depth-pinned.sqlite.gz"), mib)));
    std::string sql =
        "PRAGMA journal_mode = OFF; DELETE FROM CUPTI_ACTIVITY_KIND_RUNTIME WHERE correlationId NOT IN "
        "(SELECT correlationId FROM "
        "CUPTI_ACTIVITY_KIND_KERNEL UNION SELECT correlationId FROM CUPTI_ACTIVITY_KIND_MEMCPY); BEGIN;";
    for (const char* table : {"KERNEL", "MEMCPY", "RUNTIME"}) {
        sql += fmt::format("CREATE TEMP TABLE {0} AS SELECT * FROM CUPTI_ACTIVITY_KIND_{0};", table);
        for (std::int64_t copy = 1; copy < divideRoundingUp(operations, operationsInCapture); ++copy) {
            sql += fmt::format(
                R"(UPDATE {0} SET start = start + {1}, "end" = "end" + {1}, correlationId = correlationId + {2};)"
                "INSERT INTO CUPTI_ACTIVITY_KIND_{0} SELECT * FROM {0};",
                table, period, correlationIds);
        }
    }
    runSql(path, sql + "COMMIT;");
}

} // namespace warpline::test
