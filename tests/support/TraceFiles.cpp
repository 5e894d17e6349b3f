#include "tests/support/TraceFiles.h"

#include "engine/base/Files.h"
#include "engine/base/Gzip.h"
#include "engine/base/System.h"
#include "engine/files/session/SessionFile.h"
#include "engine/process/Nsys.h"

#include <sqlite3.h>

namespace warpline::test {

std::string dataFile(const std::string& name)
{
    // Under Wine, the path needs its drive.
    return absolutePath(WARPLINE_TEST_DATA "/" + name).generic_string();
}

std::string publicTrace(const std::string& name)
{
    return dataFile("../../../shared/traces/" + name);
}

RunPtr opened(const std::filesystem::path& path)
{
    return openFile(path, {}, ignoreProgress, nsys::exportReport).session.numbered({}).run.load();
}

RunPtr openedBytes(std::string_view bytes)
{
    const TemporaryFolder folder;
    writeFile(folder.file("input"), bytes);
    return opened(folder.file("input"));
}

void runSql(const std::string& database, const std::string& sql)
{
    sqlite3* connection = nullptr;
    sqlite3_open(database.c_str(), &connection);
    const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> owner(connection, sqlite3_close);
    if (sqlite3_exec(connection, ("PRAGMA synchronous = OFF;" + sql).c_str(), nullptr, nullptr, nullptr) !=
        SQLITE_OK)
        throw std::runtime_error(sqlite3_errmsg(connection));
}

std::string databaseBytes(const std::string& script, const std::string& moreSql)
{
    const TemporaryFolder folder;
    runSql(folder.file("database"), readFile(dataFile("traces/" + script), mib) + moreSql);
    return readFile(folder.file("database"), gib);
}

std::string gzipped(std::string_view bytes)
{
    return warpline::gzipped([&](const GzipSink& sink) { sink(bytes); });
}

std::string unzipped(std::string_view bytes)
{
    Input input = gunzipped(Input::ofBytes(bytes));
    return std::string(input.peek(gib));
}

ScopedVariable::ScopedVariable(const char* name, const std::string& value)
    : m_name(name), m_before(environmentVariable(name))
{
    setVariable(name, value);
}

ScopedVariable::~ScopedVariable()
{
    setVariable(m_name, m_before);
}

std::string makePretendNsys(const std::filesystem::path& folder)
{
    const std::filesystem::path script = folder / "nsys";
    writeFile(script, fmt::format(R"sh(#!/bin/sh
after() {{ flag=$1; shift; while [ $# -gt 1 ] && [ "$1" != "$flag" ]; do shift; done; [ $# -gt 1 ] && echo "$2"; }}
case $1 in
--version) echo "NVIDIA Nsight Systems version 2025.3.1.90" ;;
export)
    grep -q pretend "$6" || {{ echo "Invalid section table."; exit 1; }}
    gzip -dc '{0}/traces/h100-profile.sqlite.gz' >"$5" ;;
profile)
    printf '%s\n' "$@" >'{1}/arguments'
    echo "NVIDIA Tegra Profiler Report 2025@3@1@ pretend" >"$(after --output "$@").nsys-rep"
    if session=$(after -o "$@"); then cp '{0}/sessions/h100-profile.warpline' "$session"; fi ;;
esac
)sh",
                                  WARPLINE_TEST_DATA, folder.string()));
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
    return script.string();
}

} // namespace warpline::test
